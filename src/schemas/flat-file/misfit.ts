import { isUtf8 } from "node:buffer";
import { WaybillError } from "../../base/index.ts";
import { plainHeading } from "./headings.ts";
import { carriageReturn, lineFeed, type Input } from "./input.ts";
import { Op, type Instruction } from "./instructions.ts";
import { describeDelimiter, delimitersWithin, type FlatFile } from "./layout.ts";
import { notUtf8 } from "./renderer.ts";

const commonDelimiters = [",", ";", "\t", "|"];
const mostExpectations = 6;
const longestLineExamined = 4_096;

/** Says where a file leaves its schema, and what was expected there. It quotes none of the data. */
export function describeMisfit(
  file: FlatFile,
  input: Input,
  at: number,
  misfits: readonly Instruction[],
): WaybillError {
  const place = input.placeAt(at);
  const line = lineAround(input.bytes, at);
  if (line.length < longestLineExamined && !isUtf8(line)) return notUtf8().at(place);

  const telling = misfits.filter(({ expected }) => expected !== "");
  const byRecord = (step: Instruction): string =>
    step.op === Op.AtEnd ? step.expected : `${step.expected} in record ${step.record.name}`;
  const expected = [...new Set(telling.map(byRecord))].slice(0, mostExpectations).join(" or ") || "the end of the file";
  const unclosed = telling.some(({ op }) => op === Op.DelimitedField);
  const found = unclosed ? "none" : describeFound(input, at, file);
  const hint = unclosed
    ? "Close the field, and double the mark where it is data."
    : (savingHint(file, line.toString()) ?? tableHint(telling, found, input, at));
  return new WaybillError("flat-file.unexpected", {
    message: `Expected ${expected}, but found ${found}.`,
    hint: hint ?? "Correct the file, or the schema if the file is right.",
    ...place,
  });
}

function describeFound({ bytes }: Input, at: number, { root }: FlatFile): string {
  if (at >= bytes.length) return "the end of the file";
  if (bytes[at] === carriageReturn && bytes[at + 1] !== lineFeed) return "a carriage return alone";
  if (bytes[at] === lineFeed || bytes[at] === carriageReturn) return "the end of the line";
  const ahead = bytes.toString("utf8", at, at + 400);
  const delimiter = delimitersWithin(root).find((text) => ahead.startsWith(text));
  return delimiter === undefined ? "other data" : `another ${describeDelimiter(delimiter).replace(/^a /, "")}`;
}

function lineAround(bytes: Buffer, at: number): Buffer {
  const before = bytes.subarray(Math.max(0, at - longestLineExamined), at);
  const after = bytes.subarray(at, at + longestLineExamined);
  const lineEnd = after.indexOf(lineFeed);
  const end = lineEnd < 0 && after.length < longestLineExamined ? after.length : lineEnd;
  return bytes.subarray(at - before.length + before.lastIndexOf(lineFeed) + 1, end < 0 ? at : at + end);
}

function savingHint({ root }: FlatFile, line: string): string | undefined {
  if (line.includes("\0"))
    return "The file looks like UTF-16 without a byte order mark. Give the schema codepage 1200.";
  if (/\r[^\n]/.test(line)) return "The lines end in a carriage return alone. Save the file with CRLF or LF.";
  const own = delimitersWithin(root).filter((text) => commonDelimiters.includes(text));
  const other = commonDelimiters.find((text) => !own.includes(text) && line.includes(text));
  if (other !== undefined && own.length > 0 && !own.some((text) => line.includes(text))) {
    return `The line seems to be separated by ${describeDelimiter(other)}. Change the file or the schema's child_delimiter.`;
  }
  if (/[ÃÂ][\xa0-\xbf]|â[€‚]/.test(line))
    return "The file looks like UTF-8. Save it in the schema's code page, or give the schema codepage 65001.";
  return undefined;
}

function tableHint(misfits: readonly Instruction[], found: string, input: Input, at: number): string | undefined {
  const heading = misfits.find(({ op }) => op === Op.Heading);
  if (heading) {
    const lines = input.bytes.toString("utf8", at, at + longestLineExamined).split("\n");
    const below = lines.findIndex((line) => plainHeading(line) === plainHeading(heading.record.tag));
    if (below > 0) {
      return `The headings are on line ${input.placeAt(at).line + below}. Remove what is above them, or infer the schema from this file.`;
    }
  }
  if (found.startsWith("another") && misfits.some(({ op }) => op === Op.TakeLineEnd))
    return "The line has more fields than the schema. Add them to it, or put quotes around a value that holds the delimiter.";
  return undefined;
}
