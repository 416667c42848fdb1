import { basename, dirname, join } from "node:path";
import { sourcesAround } from "../../applications/index.ts";
import {
  blocks,
  defaultLimits as limits,
  describeError,
  didYouMean,
  isBadInput,
  WaybillError,
} from "../../base/index.ts";
import {
  elementsIn,
  flatFileOf,
  loadSchemaTools,
  messageTypeOf,
  readFlatFile,
  SchemaLoader,
  startsLikeXml,
  validatorFor,
  writeFlatFile,
  type Chunks,
  type Element,
  type FlatFile,
  type InferOptions,
  type Schema,
} from "../../schemas/index.ts";
import { findEncoding, utf8 } from "../../xml/index.ts";
import { about, read, whole } from "./input-files.ts";
import { print } from "../terminal.ts";

export interface SchemaOptions {
  readonly root?: string;
  readonly charset?: string;
  readonly truncate?: boolean;
}

export async function parse(path: string, file: string, { root, charset }: SchemaOptions): Promise<void> {
  const document = flatFileAt(path, root);
  await about(file, () => printAll(xmlOf(read(file), document, charset)));
  await print("\n");
}

export async function write(path: string, file: string, { root, charset, truncate }: SchemaOptions): Promise<void> {
  const layout = flatFileAt(path, root);
  const encoding = charset === undefined ? (layout.encoding ?? utf8) : findEncoding(charset);
  await about(file, () => printAll(writeFlatFile(layout, read(file), { limits, encoding, truncate })));
}

export async function validate(path: string, files: readonly string[], options: SchemaOptions): Promise<void> {
  const check = isJson(path)
    ? (await import("./json-validation.ts")).jsonValidator(path)
    : xsdValidator(loadSchema(path), path, options);
  for (const file of files) {
    const violations = await about(file, async () => check(await whole(read(file)))).catch((error: unknown) => {
      if (isBadInput(error)) return [error];
      throw error;
    });
    for (const violation of violations) console.error(`error: ${describeError(violation.at({ file }))}`);
    if (violations.length > 0) process.exitCode = 1;
    else console.log(`${file} is valid.`);
  }
}

export async function sample(path: string, { root, seed }: SchemaOptions & { readonly seed: number }): Promise<void> {
  const schema = loadSchema(path);
  const { sampleOf } = await loadSchemaTools();
  await print(sampleOf(schema, rootOf(schema, root, path), seed));
}

export async function types(path: string, { root }: SchemaOptions): Promise<void> {
  const { typesFromJsonSchema, typesFromXsd } = await loadSchemaTools();
  if (isJson(path)) {
    const around = sourcesAround(path);
    await print(typesFromJsonSchema(around.sources, around.path, root));
  } else {
    const schema = loadSchema(path);
    const roots = root === undefined ? schema.documents.flatMap((document) => document.root ?? []) : [];
    await print(typesFromXsd(roots.length > 0 ? roots : [rootOf(schema, root, path)]));
  }
}

export async function infer(file: string, options: Omit<InferOptions, "name">): Promise<void> {
  const { inferSchema } = await loadSchemaTools();
  const { schema, notes } = await about(file, async () =>
    inferSchema(await whole(read(file)), { ...options, name: basename(file) }),
  );
  for (const note of notes) console.error(`note: ${note}`);
  await print(schema);
}

function isJson(path: string): boolean {
  return /\.json$/i.test(path);
}

function xsdValidator(
  schema: Schema,
  path: string,
  options: SchemaOptions,
): (bytes: Buffer) => Promise<WaybillError[]> {
  return async (bytes) => {
    const validator = await validatorFor(schema);
    if (schema.kind !== "flat-file" || startsLikeXml(bytes)) return validator.violations(bytes, limits);
    const xml = await whole(xmlOf([bytes], layoutOf(schema, options.root, path), options.charset));
    // The lines of the XML mean nothing to someone who has only the flat file. The path gives the record and the field.
    return validator.violations(xml, limits).map(({ code, message }) => new WaybillError(code, { message }));
  };
}

async function* xmlOf(chunks: Chunks, document: FlatFile, charset: string | undefined): AsyncGenerator<Buffer> {
  for await (const pieces of readFlatFile(chunks, { document, charset, limits })) {
    for (const piece of pieces) if (piece.role === "document") yield piece.xml;
  }
}

function loadSchema(file: string): Schema {
  if (isJson(file)) {
    const hint = "Only `schema validate` and `schema types` take a JSON Schema.";
    throw new WaybillError("schema.not-xsd", {
      message: "This command takes an .xsd file.",
      hint,
      blame: "usage",
      file,
    });
  }
  const { sources, path } = sourcesAround(file);
  const { value, findings } = new SchemaLoader(sources).load(path);
  if (value) return value;
  const errors = findings.filter((finding) => blocks(finding) || finding.code === "schema.not-found");
  const [last, ...earlier] = errors
    .map((finding) => new WaybillError(finding.code, { ...finding, file: join(dirname(file), finding.file ?? path) }))
    .reverse();
  for (const error of earlier.reverse()) console.error(`error: ${describeError(error)}`);
  throw last!;
}

/** With no name, the first root that no other refers to. */
function rootOf({ elements, documents, components }: Schema, name: string | undefined, file: string): Element {
  const roots = documents.flatMap(({ root }) => root ?? []);
  const named = (element: Element): boolean => element.name === name;
  const root =
    name === undefined
      ? (outermost(roots) ?? elements[0])
      : (elements.find(named) ?? components.elements().find(named));
  if (root) return root;
  const names = elements.map((element) => element.name);
  throw new WaybillError("schema.unknown-root", {
    message: name === undefined ? "The schema declares no root element." : `The schema has no root "${name}".`,
    hint:
      names.length === 0
        ? "Use a schema that does."
        : (didYouMean(name ?? "", names) ?? `Its roots are ${names.slice(0, 20).join(", ")}.`),
    blame: name === undefined ? "input" : "usage",
    file,
  });
}

function outermost(roots: readonly Element[]): Element | undefined {
  const inner = new Set(
    roots.flatMap(({ type }) => (type.kind === "complex" ? elementsIn(type.content) : [])).map(({ ref }) => ref),
  );
  return roots.find((root) => root.type.kind === "complex" && !inner.has(root)) ?? roots[0];
}

function flatFileAt(path: string, root: string | undefined): FlatFile {
  return layoutOf(loadSchema(path), root, path);
}

function layoutOf(schema: Schema, name: string | undefined, path: string): FlatFile {
  const root = rootOf(schema, name, path);
  return flatFileOf({ schema, root, messageType: messageTypeOf(root) });
}

async function printAll(chunks: AsyncIterable<Buffer>): Promise<void> {
  for await (const chunk of chunks) await print(chunk);
}
