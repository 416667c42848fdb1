// The values that XmlSerializer writes in another way than XmlConvert does.
import { invariantCulture } from "../runtime/culture.ts";
import { toText } from "../runtime/text.ts";
import { dateFromXml, dateToXml } from "../runtime/xml-dates.ts";
import type { DateTime } from "../runtime/date-time.ts";
import { invalidOperation } from "../runtime/exceptions.ts";
import type { Type } from "../types/type.ts";

export interface TextForm {
  write(value: unknown, dataType: string | undefined): string;
  read(text: string, dataType: string | undefined): unknown;
}

const binaryEncoding = (dataType: string | undefined): "hex" | "base64" =>
  dataType === "hexBinary" ? "hex" : "base64";
const datePictures: Readonly<Record<string, string>> = { date: "yyyy-MM-dd", time: "HH:mm:ss.fffffffzzz" };

export const textForms: Readonly<Record<string, TextForm>> = {
  string: { write: (value) => value as string, read: (text) => text },
  base64Binary: {
    write(value, dataType) {
      const text = Buffer.from(value as Uint8Array).toString(binaryEncoding(dataType));
      return dataType === "hexBinary" ? text.toUpperCase() : text;
    },
    read: (text, dataType) => new Uint8Array(Buffer.from(text.trim(), binaryEncoding(dataType))),
  },
  dateTime: {
    write(value, dataType = "") {
      const picture = datePictures[dataType];
      return picture ? toText(value, picture, invariantCulture) : dateToXml(value as DateTime);
    },
    read: (text) => dateFromXml(text),
  },
};

export function enumForm(type: Type, names: ReadonlyMap<string, number>): TextForm {
  const invalid = (text: unknown): Error =>
    invalidOperation(`Instance validation error: '${String(text)}' is not a valid value for ${type.shortName}.`);
  return {
    write(value) {
      const exact = [...names].filter(([, each]) => each === value).slice(0, 1);
      if (exact.length === 0 && !type.isFlags) throw invalid(value);
      const parts =
        exact.length > 0 ? exact : [...names].filter(([, bits]) => bits && ((value as number) & bits) === bits);
      return parts.map(([name]) => name).join(" ");
    },
    read: (text) =>
      (type.isFlags ? (text.match(/\S+/g) ?? []) : [text]).reduce((all, name) => {
        if (!names.has(name)) throw invalid(name);
        return all | names.get(name)!;
      }, 0),
  };
}
