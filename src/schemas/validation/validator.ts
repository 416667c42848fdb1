import type * as Libxml from "libxml2-wasm";
import { findingOf, WaybillError, type Finding, type Limits } from "../../base/index.ts";
import { decodeText, readerOf, Token, utf8 } from "../../xml/index.ts";
import type { Schema } from "../schema.ts";
import { flatten } from "./flatten.ts";
import { describeViolation, withoutNamespaces } from "./violations.ts";

export interface Validator {
  /** The first few ways in which a document breaks its schema. Throws if it is not XML, or is past a limit. */
  violations(document: Buffer, limits: Limits): WaybillError[];
  /** Throws the first violation. */
  validate(document: Buffer, limits: Limits): void;
}

const mostViolations = 20;
const validators = new WeakMap<Schema, Promise<Validator>>();

/** What keeps documents from being validated against a schema that is otherwise fine. */
export function validationFindings(schema: Schema): Finding[] {
  try {
    flatten(schema.file);
    return [];
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
    return [findingOf(error, "unsupported")];
  }
}

export function validatorFor(schema: Schema): Promise<Validator> {
  const validator = validators.get(schema) ?? createValidator(schema);
  validators.set(schema, validator);
  return validator;
}

let library: Promise<[typeof Libxml, typeof import("libxml2-wasm/lib/libxml2.mjs")]> | undefined;

/** Once this has finished, validation waits for no file. */
export function loadValidation(): NonNullable<typeof library> {
  return (library ??= Promise.all([import("libxml2-wasm"), import("libxml2-wasm/lib/libxml2.mjs")]));
}

async function createValidator(schema: Schema): Promise<Validator> {
  const [libxml, { XmlErrorStruct }] = await loadValidation();
  const errorStruct: { node: (error: number) => number } = XmlErrorStruct;
  const compiled = compile(libxml, schema);

  function violations(bytes: Buffer, limits: Limits): WaybillError[] {
    const text = checkedUtf8(bytes, limits);
    // The library finds the path of every error by counting siblings, which takes hours for a million bad rows.
    const nodeOf = errorStruct.node;
    let errors = 0;
    errorStruct.node = (error) => (errors++ < mostViolations ? nodeOf(error) : 0);
    let document: Libxml.XmlDocument | undefined;
    try {
      compiled.validate(
        (document = libxml.XmlDocument.fromBuffer(text, { encoding: "utf-8", option: parseOption(libxml) })),
      );
      return [];
    } catch (cause) {
      if (!(cause instanceof libxml.XmlValidateError) || cause.details.length === 0) throw tooDemanding(cause);
      return cause.details.slice(0, mostViolations).map((detail) => describeViolation(detail, document));
    } finally {
      errorStruct.node = nodeOf;
      document?.dispose();
    }
  }

  function validate(bytes: Buffer, limits: Limits): void {
    const [first] = violations(bytes, limits);
    if (first) throw first;
  }
  return { violations, validate };
}

/** The document is known to be well formed, so all that is left to go wrong is libxml2's memory or its own limits. */
function tooDemanding(cause: unknown): WaybillError {
  return new WaybillError("limit.too-large", {
    message: "The document has too many nodes, or too deep or long a one, to be validated in memory.",
    hint: "Split it into smaller documents first.",
    cause,
  });
}

/** Our reader has applied the limits and found any real error. libxml2 would add namespaces that are not URIs. */
function parseOption({ ParseOption: options }: typeof Libxml): Libxml.ParseOption {
  const confined = options.XML_PARSE_NOENT | options.XML_PARSE_NO_XXE | options.XML_PARSE_NONET;
  return (
    confined |
    options.XML_PARSE_NOERROR |
    options.XML_PARSE_HUGE |
    options.XML_PARSE_BIG_LINES |
    options.XML_PARSE_COMPACT
  );
}

/** libxml2 can reach no file or address but the documents that it is handed here. */
function compile(libxml: typeof Libxml, schema: Schema): Libxml.XsdValidator {
  const documents = [...flatten(schema.file)].map(([name, text]) => [name, Buffer.from(text)] as const);
  const [url, main] = documents[0]!;
  libxml.xmlRegisterInputProvider(new libxml.XmlBufferInputProvider(Object.fromEntries(documents)));
  try {
    const document = libxml.XmlDocument.fromBuffer(main, { url, option: parseOption(libxml) });
    const validator = libxml.XsdValidator.fromDoc(document);
    // The validator points into its document, which would otherwise be collected first.
    return Object.assign(validator, { document });
  } catch (cause) {
    if (!(cause instanceof libxml.XmlLibError)) throw cause;
    const reason = withoutNamespaces(cause.details.find(({ level }) => level > 1)?.message ?? cause.message).trim();
    const message = `The schema breaks a rule of XSD, so nothing can be validated against it. ${reason}`;
    throw new WaybillError("schema.invalid", { message, hint: "Correct the schema.", file: schema.path, cause });
  } finally {
    libxml.xmlCleanupInputProvider();
  }
}

/** Our own reader goes first, so that limits, encodings and errors are the same as everywhere else. */
function checkedUtf8(bytes: Buffer, limits: Limits): Buffer {
  if (bytes.length > limits.treeBytes) {
    throw new WaybillError("limit.too-large", {
      message: `The document is larger than ${limits.treeBytes.toLocaleString("en-US")} bytes, so it cannot be validated.`,
      hint: "Split it, or raise limits.treeBytes in waybill.yaml.",
    });
  }
  const reader = readerOf(bytes, { limits, dtd: "parse" });
  while (reader.next() !== Token.EndOfDocument);
  return reader.encoding === utf8 ? bytes : Buffer.from(decodeText(bytes, reader.encoding));
}
