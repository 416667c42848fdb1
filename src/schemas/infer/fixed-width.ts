import { WaybillError } from "../../base/index.ts";
import { looksLikeHeader, type Row, type Span, type Table, type TableOptions } from "./table.ts";

interface Line {
  readonly text: string;
  readonly characters: readonly string[];
  readonly line: number;
}

/** From `start` up to, but not including, `end`. */
interface Range {
  start: number;
  end: number;
}

const mostTitles = 4;
const isRuler = ({ text }: Line): boolean => /^[-=][-= ]*$/.test(text);

/** Columns are found by the gaps that run through every line. Without gaps, `widths` must give them. */
export function fixedWidthTable(text: string, options: TableOptions): Table {
  const all = text
    .split(/\r?\n/)
    .map((raw, index): Line => ({ text: raw.trimEnd(), characters: Array.from(raw), line: index + 1 }));
  const filled = all.filter((line) => line.text !== "");
  // A title or a footer stands apart, by an empty line.
  const breaks = filled.flatMap(({ line }, index) => (index > 0 && line > filled[index - 1]!.line + 1 ? index : []));
  const rulerAt = filled.slice(0, mostTitles + 2).findLastIndex(isRuler);
  const top =
    rulerAt > 0 ? rulerAt - 1 : (breaks.findLast((index) => index <= mostTitles && index < filled.length / 2) ?? 0);
  const last = breaks.at(-1) ?? 0;
  const bottom =
    last === filled.length - 1 && last > top + 1 && filled[last]!.text.length < filled[last - 1]!.text.length
      ? last
      : filled.length;
  const lines = filled.slice(top, bottom);
  const ruler = rulerAt > 0 ? filled[rulerAt] : undefined;

  const width = lines.reduce((longest, { characters }) => Math.max(longest, characters.length), 0);
  const given = options.widths && rangesOfWidths(options.widths);
  let ranges = given ?? occupied(ruler ? [ruler] : lines, width);
  const cut = (line: Line): Row => ({
    ...line,
    cells: ranges.map(({ start, end }) => line.characters.slice(start, end).join("")),
  });
  const headed =
    options.header ??
    (ruler !== undefined || (lines.length > 1 && looksLikeHeader(cut(lines[0]!), lines.slice(1, 100).map(cut))));
  const body = lines.slice(headed ? 1 : 0).filter((line) => line !== ruler);
  if (given === undefined) {
    if (headed && ruler === undefined) ranges = joinPhrases(ranges, lines[0]!, body);
    if (ranges.length < 2) throw noColumns();
    ranges = closeGaps(ranges, body, width);
  }
  const { end } = ranges.at(-1)!;
  const long = body.find((line) => Array.from(line.text).length > end);
  if (long) throw tooNarrow(long, end);
  const rows = body.map(cut);
  return {
    titleLines: top,
    header: headed ? cut(lines[0]!) : undefined,
    ruler: ruler && cut(ruler),
    rows,
    spaced: false,
    footers: filled.slice(bottom).map(cut),
    ragged: body.some(({ characters }) => characters.length < end),
    columns: ranges.length,
    layout: {
      spans: ranges.map((range, index): Span => ({
        gap: (ranges[index + 1]?.start ?? range.end) - range.end,
        length: range.end - range.start,
        rightJustified: leansRight(range, body),
      })),
    },
  };
}

function rangesOfWidths(widths: readonly number[]): Range[] {
  let end = 0;
  return widths.map((width) => ({ start: end, end: (end += width) }));
}

function occupied(lines: readonly Line[], width: number): Range[] {
  const ranges: Range[] = [];
  for (let at = 0; at < width; at++) {
    if (lines.every((line) => isBlankAt(line, at))) continue;
    const last = ranges.at(-1);
    if (last?.end === at) last.end++;
    else ranges.push({ start: at, end: at + 1 });
  }
  return ranges;
}

/** A space inside every value, or inside a heading, looks like a gap. A real column has both a heading and values. */
function joinPhrases(ranges: readonly Range[], header: Line, body: readonly Line[]): Range[] {
  const joined: Range[] = [];
  const fills = (line: Line, { start, end }: Range): boolean =>
    line.characters.slice(start, end).join("").trim() !== "";
  for (const range of ranges) {
    const last = joined.at(-1);
    const whole = (part: Range): boolean => fills(header, part) && body.some((line) => fills(line, part));
    const close = last !== undefined && range.start - last.end === 1;
    if (last && (!fills(header, range) || (close && !(whole(range) && whole(last))))) last.end = range.end;
    else joined.push({ ...range });
  }
  return joined;
}

/** Gives each gap to the column that can grow into it, or half to each if both can. */
function closeGaps(ranges: readonly Range[], body: readonly Line[], width: number): Range[] {
  const starts = ranges.map((range, index) => {
    const before = ranges[index - 1];
    if (before === undefined) return 0;
    if (!leansRight(range, body)) return range.start;
    return leansRight(before, body) ? before.end : Math.ceil((before.end + range.start) / 2);
  });
  return starts.map((start, index) => {
    const next = starts[index + 1];
    const range = ranges[index]!;
    return { start, end: next === undefined ? width : leansRight(range, body) ? range.end : next };
  });
}

function leansRight({ start, end }: Range, body: readonly Line[]): boolean {
  const cells = body
    .map(({ characters }) => characters.slice(start, end).join(""))
    .filter((cell) => cell.trim() !== "");
  return cells.some((cell) => cell.startsWith(" ")) && new Set(cells.map((cell) => cell.trimEnd().length)).size === 1;
}

function isBlankAt({ characters }: Line, at: number): boolean {
  return (characters[at] ?? " ") === " ";
}

function tooNarrow({ text, line }: Line, sum: number): WaybillError {
  return new WaybillError("infer.too-narrow", {
    message: `This line has ${Array.from(text).length} characters, and the widths add up to ${sum}.`,
    hint: "Give the length of every field.",
    line,
  });
}

function noColumns(): WaybillError {
  return new WaybillError("infer.no-columns", {
    message: "No delimiter parts the lines evenly, and no gap runs through all of them.",
    hint: "Give --delimiter, or the lengths of the fields, as in --widths 6,10,8.",
  });
}
