import { defaultLimits, MiB, WaybillError, withinStack, type Sources } from "../../base/index.ts";
import { decodeText, encodingOfMark, findEncoding, parseElement, utf8, type TextEncoding } from "../../xml/index.ts";
import { flatFileOf } from "../flat-file/read-layout.ts";
import { readFlatFile } from "../flat-file/reader.ts";
import { parseJson } from "../json-text.ts";
import { SchemaLoader } from "../loader.ts";
import { startsLikeXml } from "../sniff.ts";
import { delimitedTable, detectDelimiter } from "./delimited.ts";
import { fixedWidthTable } from "./fixed-width.ts";
import { flatSchemaOf, splitRootsOf } from "./flat-schema.ts";
import { jsonSchemaOf } from "./json-schema.ts";
import type { Table, TableOptions } from "./table.ts";
import { xmlSchemaOf } from "./xml-schema.ts";
import { nameFrom } from "./xsd-writer.ts";

export interface InferOptions extends TableOptions {
  /** The sample's file name, which names the root and hints at the format. */
  readonly name: string;
  readonly root?: string | undefined;
  readonly namespace?: string | undefined;
  readonly charset?: string | undefined;
  /** Each row of a table is to be a document of its own. */
  readonly split?: boolean | undefined;
}

export interface Inferred {
  /** XSD, or JSON Schema for a JSON sample. */
  readonly schema: string;
  /** What was assumed, or left for a person to decide. */
  readonly notes: readonly string[];
}

const largestTree = 32 * MiB;
const mostColumns = 2_000;
const mostCharactersOfTable = 4_000_000;

export async function inferSchema(sample: Buffer, options: InferOptions): Promise<Inferred> {
  const { name, charset, delimiter, widths, split = false } = options;
  refuseBinary(sample);
  const isTable = split || delimiter !== undefined || widths !== undefined || isCsv(name);
  if (!isTable && startsLikeXml(sample))
    return ofTree(() => xmlSchemaOf(parseElement(smallEnough(sample), { charset })));

  const encoding = encodingOfMark(sample) ?? findEncoding(charset ?? utf8.name);
  const text = decode(sample, encoding);
  const root = nameFrom(options.root ?? name.replace(/\.[^.]*$/, ""), "Root");
  if (text.trim() === "")
    throw new WaybillError("infer.empty", { message: "The sample is empty.", hint: "Use one with a few records." });
  if (!isTable && (/\.json$/i.test(name) || /^\s*(\{\s*["}]|\[\s*[[{"\]\d-])/.test(text)))
    return ofTree(() => jsonSchemaOf(parseJson(smallEnough(text)), root));

  const head = headOf(text);
  const table = tableOf(head, options);
  if (table.columns > mostColumns) {
    const message = `The sample has more than ${mostColumns.toLocaleString("en-US")} columns.`;
    throw new WaybillError("limit.too-large", { message, hint: "Check its line ends, and its --delimiter." });
  }
  const notes = assumptionsIn(table, options);
  if (head !== text) notes.push(`Only the first ${table.rows.length.toLocaleString("en-US")} rows were looked at.`);
  const namespace = options.namespace ?? `urn:example:${encodeURIComponent(root.toLowerCase())}`;
  const saving = { encoding, lineEnd: /\r?\n/.exec(text)?.[0] ?? "\r\n" };
  const schema = flatSchemaOf(table, { root, namespace, split }, saving, notes);
  const roots = split ? splitRootsOf(table, root) : { document: root };
  await proveOn(encoding.encode(head), schema, roots, split);
  if (split) {
    const settings = Object.entries(roots).map(([setting, value]) => `${setting}: ${root}.xsd#${value}`);
    notes.push(`Save it as ${root}.xsd, and use it as flatFileDisassembler: { ${settings.join(", ")} }`);
  }
  return { schema, notes };
}

function ofTree(describe: () => string): Inferred {
  return { schema: withinStack("The sample", {}, describe), notes: [] };
}

function isCsv(name: string): boolean {
  return /\.(csv|tsv)$/i.test(name);
}

function assumptionsIn({ titleLines, header, footers, ragged, layout }: Table, options: TableOptions): string[] {
  const widths = "spans" in layout && layout.spans.flatMap(({ length, gap }) => (gap ? [length, gap] : length));
  return [
    titleLines > 0 &&
      `The first ${titleLines === 1 ? "line is" : `${titleLines} lines are`} taken as a title, not as data.`,
    header &&
      options.header === undefined &&
      `Line ${header.line} is taken to name the columns. If it is data, add --no-header.`,
    footers[0] && `From line ${footers[0].line} on is taken as a footer, not as data.`,
    ragged && !widths && "Some rows are short. If there are several kinds of row, give each a record with a tag_name.",
    widths && !options.widths && `The widths are taken to be ${widths.join()}. Where fields touch, give --widths.`,
  ].filter((note) => typeof note === "string");
}

function smallEnough<T extends Buffer | string>(document: T): T {
  if (document.length <= largestTree) return document;
  throw new WaybillError("limit.too-large", {
    message: `The sample is larger than ${largestTree / MiB} MB.`,
    hint: "Use one with fewer records.",
  });
}

/** The first lines of a long table, up to a line break that is not inside quotes. */
function headOf(text: string): string {
  if (text.length <= mostCharactersOfTable) return text;
  let [end, quoted] = [mostCharactersOfTable, false];
  for (let at = 0; at < mostCharactersOfTable; at++) {
    if (text[at] === '"') quoted = !quoted;
    else if (text[at] === "\n" && !quoted) end = at + 1;
  }
  return text.slice(0, end);
}

function tableOf(text: string, options: InferOptions): Table {
  // DOS ends a file with Control-Z.
  const lines = text.endsWith("\x1a") ? text.slice(0, -1) : text;
  if (/\r/.test(lines) && !/\n/.test(lines)) {
    throw new WaybillError("infer.line-ends", {
      message: "The lines end in a carriage return alone.",
      hint: "Save the file with CRLF or LF.",
    });
  }
  const delimiter = options.widths
    ? undefined
    : (options.delimiter ?? detectDelimiter(lines) ?? (isCsv(options.name) ? "," : undefined));
  return delimiter === undefined ? fixedWidthTable(lines, options) : delimitedTable(lines, delimiter, options);
}

function decode(sample: Buffer, encoding: TextEncoding): string {
  try {
    const text = decodeText(sample, encoding);
    if (!text.includes("\0")) return text;
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
  }
  throw new WaybillError("encoding.bad-bytes", {
    message: `The sample is not ${encoding.name} text.`,
    hint: 'Name its encoding with --charset. Excel saves plain "CSV" as windows-1252 in Western Europe and the Americas.',
  });
}

function refuseBinary(sample: Buffer): void {
  if (!["504b0304", "d0cf11e0"].includes(sample.toString("hex", 0, 4))) return;
  throw new WaybillError("infer.binary", {
    message: "This is a workbook or an archive, not text.",
    hint: "Save the sheet as CSV.",
  });
}

/** A schema that cannot read its own sample is not given out. */
async function proveOn(sample: Buffer, schema: string, roots: Record<string, string>, split: boolean): Promise<void> {
  const sources: Sources = {
    paths: () => [],
    read: () => Buffer.from(schema),
    findFile: () => undefined,
    findType: () => undefined,
    typeOf: () => undefined,
  };
  const { value, findings } = new SchemaLoader(sources).load("inferred.xsd");
  if (value === undefined) throw new WaybillError("infer.failed", { message: findings[0]!.message });
  const [document, header, trailer] = [roots.document, roots.header, roots.trailer].map((name) => {
    const type = value.documents.find(({ root }) => root?.name === name);
    return type && flatFileOf(type);
  });
  const reading = readFlatFile([sample], { document: document!, header, trailer, split, limits: defaultLimits });
  while (!(await reading.next()).done);
}
