import { defaultLimits } from "../../base/index.ts";
import {
  flatFileOf,
  readFlatFile,
  writeFlatFile,
  type FlatFile,
  type FlatPiece,
  type FlatReadOptions,
  type FlatWriteOptions,
} from "../index.ts";
import { annotation, attributesOf, schemaOf, xsd } from "./schemas.ts";

type Info = Record<string, unknown>;

export const optional = { minOccurs: 0 };
export const many = { maxOccurs: "unbounded" };
export const positional = { structure: "positional" };
export const quoted = { wrap_char_type: "char", wrap_char: '"' };

export const by = (delimiter: string, order?: string) => ({
  child_delimiter_type: "char",
  child_delimiter: delimiter,
  child_order: order,
});
export const lines = { child_delimiter_type: "hex", child_delimiter: "0xD 0xA", child_order: "postfix" };

export function field(
  name: string,
  { minOccurs, maxOccurs, type = "xs:string", fallback, ...info }: Info = {},
  tag = "element",
) {
  const attributes = attributesOf({ name, type, minOccurs, maxOccurs, default: fallback });
  return `<xs:${tag}${attributes}>${annotation(`<b:fieldInfo${attributesOf(info)}/>`)}</xs:${tag}>`;
}

export const fields = (names: string, info: Info = {}) => names.split(" ").map((name) => field(name, info));

export function record(name: string, { minOccurs, maxOccurs, ...info }: Info, ...children: (string | string[])[]) {
  const isAttribute = (child: string) => child.startsWith("<xs:attribute");
  const all = children.flat();
  return `<xs:element${attributesOf({ name, minOccurs, maxOccurs })}>${annotation(`<b:recordInfo${attributesOf(info)}/>`)}
    <xs:complexType><xs:sequence>${all.filter((child) => !isAttribute(child)).join("")}</xs:sequence>
    ${all.filter(isAttribute).join("")}</xs:complexType></xs:element>`;
}

export const group = (kind: string, occurs: Info, ...children: string[]) =>
  `<xs:${kind}${attributesOf(occurs)}>${children.join("")}</xs:${kind}>`;

export const flatXsd = (root: string, info: Info = {}, inside = "", namespace = "") =>
  xsd(annotation(`<b:schemaInfo standard="Flat File"${attributesOf(info)}>${inside}</b:schemaInfo>`) + root, namespace);

export const layout = (...parts: Parameters<typeof flatXsd>) => flatFileOf(schemaOf(flatXsd(...parts)).documents[0]!);

/** A file of rows with these comma-separated fields. */
export const csv = (children: string[], row: Info = {}, info: Info = {}) =>
  layout(record("File", lines, record("Row", { ...by(","), ...many, ...row }, children)), info);

export function chunked(input: string | Buffer, size = Infinity) {
  const bytes = Buffer.from(input);
  const chunks = [];
  for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, Math.min(bytes.length, at + size)));
  return chunks;
}

type ReadOptions = Partial<FlatReadOptions> & { chunkSize?: number };

export async function piecesOf(document: FlatFile, input: string | Buffer, options: ReadOptions = {}) {
  const pieces: FlatPiece[] = [];
  const chunks = chunked(input, options.chunkSize);
  for await (const batch of readFlatFile(chunks, { document, limits: defaultLimits, ...options }))
    pieces.push(...batch);
  return pieces;
}

export async function parse(document: FlatFile, input: string | Buffer, options?: ReadOptions) {
  const pieces = await piecesOf(document, input, options);
  return Buffer.concat(pieces.map((piece) => (piece.role === "failed" ? piece.bytes : piece.xml))).toString();
}

/** XML as `Row(a=1 b=2)`, which is easier to read in a test. */
export const brief = (xml: string) =>
  xml
    .replace(/<(\w+)>([^<]*)<\/\1>/g, " $1=$2")
    .replace(/<\/\w+>/g, ")")
    .replace(/<(\w+)>/g, " $1(")
    .replaceAll("( ", "(")
    .trimStart();

export const read = async (...parts: Parameters<typeof parse>) => brief(await parse(...parts));

export async function writeBytes(file: FlatFile, xml: string, options: Partial<FlatWriteOptions> = {}) {
  const chunks = [];
  for await (const chunk of writeFlatFile(file, chunked(xml), { limits: defaultLimits, ...options }))
    chunks.push(chunk);
  return Buffer.concat(chunks);
}

export const write = async (...parts: Parameters<typeof writeBytes>) => (await writeBytes(...parts)).toString();
