import { didYouMean, WaybillError } from "../../base/index.ts";
import { parseElement, type XmlElement } from "../../xml/index.ts";

export function faultIn(element: XmlElement, message: string, hint?: string): WaybillError {
  return new WaybillError("bam.bad-definition", { message, hint, ...element.place });
}

export function rootOf(bytes: Buffer, file: string, expected: string): XmlElement {
  const root = parseElement(bytes, { file });
  if (root.is(expected)) return root;
  throw faultIn(root, `Its root is ${root.local}, not ${expected}.`);
}

export function required(element: XmlElement, attribute: string): string {
  const value = element.attribute(attribute)?.trim();
  if (value) return value;
  throw faultIn(element, `${element.local} has no ${attribute}.`, "Add it, or export the file again.");
}

/** The meaning of a word, in any letter case. `meanings` has them in lower case. */
export function meaningOf<T>(element: XmlElement, word: string, meanings: Readonly<Record<string, T>>): T {
  const key = word.trim().toLowerCase();
  if (Object.hasOwn(meanings, key)) return meanings[key]!;
  const known = Object.keys(meanings);
  throw faultIn(element, `${element.local} cannot be "${word}".`, didYouMean(key, known) ?? `Use ${known.join(", ")}.`);
}

export function numberIn(element: XmlElement, text: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw faultIn(element, `"${text}" is not a number.`, "Write it with a point, as in 1000.5.");
}
