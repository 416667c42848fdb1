import { escapeRegExp, WaybillError } from "../../base/index.ts";
import { describeCodePoint, type TextEncoding } from "../../xml/index.ts";
import {
  describeDelimiter,
  positionalStops,
  spellingsOf,
  type FlatField,
  type FlatFile,
  type FlatRecord,
} from "./layout.ts";

/** The value of a field, from its text in the file, which has already lost its wrap and its padding. */
export function readValue(text: string, field: FlatField, escape: string, wrapped: boolean, file: FlatFile): string {
  const doubled = wrapped && field.wrap + field.wrap;
  let value = text;
  if (escape !== "" && escape !== field.wrap) {
    const special = new RegExp(`${escapeRegExp(escape)}([^]?)${doubled ? `|${escapeRegExp(doubled)}` : ""}`, "g");
    value = text.replace(special, (_, escaped?: string) => escaped ?? field.wrap);
  } else if (doubled) value = text.replaceAll(doubled, () => field.wrap);
  checkRestricted(value, file);
  if (field.dates === undefined || value === "") return value;
  return (
    field.dates.toIso(value) ??
    refuse(
      "bad-date",
      `It is not a date of the form ${field.dates.format}.`,
      "Correct it, or the field's datetime_format.",
    )
  );
}

export interface WriteSettings {
  readonly file: FlatFile;
  readonly encoding: TextEncoding;
  readonly widthOf: ((codePoint: number) => number) | undefined;
  readonly truncate: boolean;
}

/** Makes the function that gives a field's text in the file. `around` holds the delimiters that would end it. */
export function fieldWriter(
  field: FlatField,
  record: FlatRecord,
  around: readonly string[],
  settings: WriteSettings,
): (value: string) => string {
  const { file, encoding } = settings;
  const delimiters = record.positional ? positionalStops(around, file) : around;
  const protect = protector(
    field,
    record,
    delimiters.flatMap((delimiter) => spellingsOf(delimiter, file)),
  );
  const length = record.positional ? field.length : field.minLength;
  const skipped = fit("", { ...field, pad: " " }, field.offset, settings);
  return (given) => {
    let value = given;
    if (field.dates && value !== "") {
      value =
        field.dates.fromIso(value) ??
        refuse("bad-date", "It is not a date or time in ISO 8601 form.", "Write it like 2024-12-31T23:59:00.");
    }
    if (file.letterCase) value = file.letterCase === "upper" ? value.toUpperCase() : value.toLowerCase();
    checkRestricted(value, file);
    // Encoding the value by itself lets an error name the field.
    if (encoding.byteOrderMark.length === 0 && /[^ -~]/.test(value)) encoding.encode(value);
    if (record.positional) value = cut(value, field, settings);
    return skipped + protect(length > 0 ? fit(value, field, length, settings) : value);
  };
}

export function measure(text: string, { widthOf }: WriteSettings): number {
  if (widthOf === undefined && !/[\ud800-\udbff]/.test(text)) return text.length;
  let width = 0;
  for (const character of text) width += widthOf?.(character.codePointAt(0)!) ?? 1;
  return width;
}

function fit(value: string, field: FlatField, length: number, settings: WriteSettings): string {
  const pad = field.pad || " ";
  const padding = pad.repeat(Math.max(0, length - measure(value, settings)) / measure(pad, settings));
  return field.rightJustified ? padding + value : value + padding;
}

/** Padding may always be cut. Data may only if the port says so. */
function cut(value: string, field: FlatField, settings: WriteSettings): string {
  const width = measure(value, settings);
  if (width <= field.length) return value;
  const characters = field.rightJustified ? Array.from(value).reverse() : Array.from(value);
  for (let left = width; left > field.length;) {
    const lost = characters.pop()!;
    if (lost !== (field.pad || " ") && !settings.truncate) {
      refuse(
        "too-long",
        `It takes ${width} positions, and the field has ${field.length}.`,
        "Shorten it, or set truncate: true.",
      );
    }
    left -= measure(lost, settings);
  }
  return (field.rightJustified ? characters.reverse() : characters).join("");
}

/** Keeps a value from being read as structure. */
function protector({ wrap }: FlatField, record: FlatRecord, stops: readonly string[]): (value: string) => string {
  const { escape, suppressesTrailing, preservesEmpty } = record;
  const anyOf = (characters: readonly string[]): RegExp =>
    new RegExp(characters.filter(Boolean).map(escapeRegExp).join("|") || "[]", "g");
  const starts = stops.map((stop) => String.fromCodePoint(stop.codePointAt(0)!));
  if (wrap !== "" || escape !== "") {
    const special = anyOf(wrap === "" ? [escape, ...starts] : [escape, wrap]);
    const mark = (character: string): string => (escape || wrap) + character;
    const empty = suppressesTrailing || !preservesEmpty ? "" : wrap + wrap;
    return (value) => (value === "" ? empty : wrap + value.replace(special, mark) + wrap);
  }
  const suspect = anyOf(starts);
  return (value) => {
    if (value.search(suspect) < 0) return value;
    // The end of the value may also join the delimiter after it to form one.
    const followed = value + record.delimiter;
    const stop = stops.find((text) => followed.includes(text) && followed.indexOf(text) < value.length);
    if (stop === undefined) return value;
    const hint = record.positional
      ? "Remove it."
      : "Remove it, or give the field a wrap_char or the record an escape_char.";
    return refuse("holds-delimiter", `It holds ${describeDelimiter(stop)}, which would end the field.`, hint);
  };
}

function checkRestricted(value: string, { restricted }: FlatFile): void {
  const found = restricted?.exec(value)?.[0];
  if (found === undefined) return;
  refuse(
    "restricted-character",
    `It holds ${describeCodePoint(found.codePointAt(0)!)}, which the schema restricts.`,
    "Remove that character.",
  );
}

/** The same error, saying which field it is about. */
export function inField(error: unknown, field: FlatField, record: FlatRecord): WaybillError {
  if (!(error instanceof WaybillError)) throw error;
  const message = `Field ${field.name} of record ${record.name}: ${error.message}`;
  return new WaybillError(error.code, { message, hint: error.hint });
}

function refuse(code: string, message: string, hint: string): never {
  throw new WaybillError(`flat-file.${code}`, { message, hint });
}
