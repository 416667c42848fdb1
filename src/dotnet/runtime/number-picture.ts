// Custom numeric formats, such as `#,##0.00;(#,##0.00)`.
import type { NumberFormat } from "./culture.ts";
import { type Digits, endsGroup, exponentText, fractionPart, rounded, shifted, wholePart } from "./digits.ts";

const tokenPattern = /'[^']*'?|"[^"]*"?|\\[^]?|[eE][+-]?0+|[^]/g;

interface Picture {
  readonly tokens: readonly string[];
  /** The digit placeholders on each side of the point. */
  readonly whole: string;
  readonly fraction: string;
  readonly hasGroups: boolean;
  readonly isScientific: boolean;
  /** The power of ten that percent signs and trailing commas multiply by. */
  readonly shift: number;
}

function pictureOf(tokens: readonly string[]): Picture {
  const significant = tokens.filter((token) => token.length === 1 && "0#.,".includes(token)).join("");
  const [before = "", ...after] = significant.split(".");
  const commas = before.replace(/^,+/, "");
  const beforeScaling = commas.replace(/,+$/, "");
  const count = (symbol: string): number => tokens.filter((token) => token === symbol).length;
  return {
    tokens,
    whole: commas.replaceAll(",", ""),
    fraction: after.join("").replaceAll(",", ""),
    hasGroups: beforeScaling.includes(","),
    isScientific: tokens.some(isExponent),
    shift: 2 * count("%") + 3 * count("‰") - 3 * (commas.length - beforeScaling.length),
  };
}

function isExponent(token: string): boolean {
  return token.length > 1 && (token[0] === "e" || token[0] === "E");
}

export function formatCustom(number: Digits, format: string, info: NumberFormat): string {
  const sections: string[][] = [[]];
  for (const token of format.match(tokenPattern)!) {
    if (token === ";") sections.push([]);
    else sections.at(-1)!.push(token);
  }
  const sectionFor = ({ digits, isNegative }: Digits): number => {
    const wanted = digits ? Number(isNegative) : 2;
    return sections[wanted]?.length ? wanted : 0;
  };
  let section = sectionFor(number);
  let picture = pictureOf(sections[section]!);
  const scaled = shifted(number, picture.shift);
  const result = rounded(
    scaled,
    (picture.isScientific ? picture.whole.length : scaled.point) + picture.fraction.length,
  );
  if (sectionFor(result) !== section) picture = pictureOf(sections[(section = sectionFor(result))]!);
  return (result.isNegative && section === 0 ? info.NegativeSign : "") + draw(result, picture, info);
}

function draw(number: Digits, picture: Picture, info: NumberFormat): string {
  const exponent = picture.isScientific && number.digits ? number.point - picture.whole.length : 0;
  const shown = shifted(number, -exponent);
  const whole = wholePart(shown).padStart(picture.whole.replace(/^#+/, "").length, "0");
  const fraction = fractionPart(shown).padEnd(picture.fraction.replace(/#+$/, "").length, "0");
  let text = "";
  let written = 0;
  let placesLeft = picture.whole.length;
  let fractionIndex = -1;
  let hasExponent = false;
  // The first placeholder takes all the digits that have none of their own.
  const writeWhole = (): void => {
    for (; written < whole.length - placesLeft; written++) {
      text +=
        whole[written]! +
        (picture.hasGroups && endsGroup(whole.length - written - 1, info) ? info.NumberGroupSeparator : "");
    }
  };
  for (const token of picture.tokens) {
    if (token === "0" || token === "#") {
      if (fractionIndex >= 0) text += fraction[fractionIndex++] ?? "";
      else placesLeft--;
      writeWhole();
    } else if (token === ".") {
      if (fractionIndex >= 0) continue;
      writeWhole();
      fractionIndex = 0;
      if (fraction) text += info.NumberDecimalSeparator;
    } else if (isExponent(token) && !hasExponent) {
      hasExponent = true;
      text += exponentText(token[0]!, exponent, token.length - token.indexOf("0"), token[1] === "+");
    } else if (token !== ",") text += token === "%" ? info.PercentSymbol : literalOf(token);
  }
  return text;
}

/** The text of a quoted or escaped part of a format. */
export function literalOf(token: string): string {
  const [first] = token;
  if (first !== "'" && first !== '"') return first === "\\" ? token.slice(1) : token;
  return token.slice(1, token.length > 1 && token.endsWith(first) ? -1 : undefined);
}
