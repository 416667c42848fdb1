import { invariantCulture } from "./culture.ts";
import { numberParser, numberStyles, type Numeric } from "./number-parse.ts";

/** Reads numbers of one type as `XmlConvert` does. */
export function numberFromXml(keyword: string): (text: string) => Numeric {
  const parser = numberParser(keyword);
  const styles =
    keyword === "double" || keyword === "float"
      ? numberStyles.Float
      : numberStyles.Integer | (keyword === "decimal" ? numberStyles.AllowDecimalPoint : 0);
  return (text) => parser.parse(text.replace("INF", "Infinity"), styles, invariantCulture.NumberFormat);
}
