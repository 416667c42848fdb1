import type { Value } from "./instances.ts";

/** So that Excel reads the file as UTF-8. */
export const csvStart = "\uFEFF";

/** A spreadsheet runs text that begins like a formula, so such text gets an apostrophe. Numbers stay numbers. */
export function csvLine(values: readonly Value[]): string {
  const cells = values.map((value) => {
    if (typeof value !== "string") return String(value ?? "");
    const text = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(value) ? `'${value}` : value;
    // A semicolon or tab parts the cells in some countries.
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  });
  return `${cells.join(",")}\r\n`;
}
