import { isUtf8 } from "node:buffer";
import { WaybillError } from "../../base/index.ts";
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
  const found = unclosed ? "the end of the file" : describeFound(input, at, file);
  return new WaybillError("flat-file.unexpected", {
    message: `Expected ${expected}, but found ${found}.`,
    hint: hintFor(file, line.toString()),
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

function hintFor({ root }: FlatFile, line: string): string {
  if (line.includes("\0"))
    return "The file looks like UTF-16 without a byte order mark. Give the schema codepage 1200.";
  if (/\r[^\n]/.test(line)) return "The lines end in a carriage return alone. Save the file with CRLF or LF.";
  const own = delimitersWithin(root).filter((text) => commonDelimiters.includes(text));
  const other = commonDelimiters.find((text) => !own.includes(text) && line.includes(text));
  if (other !== undefined && own.length > 0 && !own.some((text) => line.includes(text))) {
    return `The line seems to be separated by ${describeDelimiter(other)}. Change the file or the schema's child_delimiter.`;
  }
  return "Correct the file, or the schema if the file is right.";
}
