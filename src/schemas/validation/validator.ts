import type * as Libxml from "libxml2-wasm";
import type * as Native from "libxml2-wasm/lib/libxml2.mjs";
import { findingOf, WaybillError, type Finding, type Limits } from "../../base/index.ts";
import { decodeText, readerOf, Token, utf8 } from "../../xml/index.ts";
import type { Schema } from "../schema.ts";
import { flatten } from "./flatten.ts";
import { trimmerFor } from "./padded-dates.ts";
import { describeViolation, withoutNamespaces } from "./violations.ts";

export interface Validator {
  /** The first few ways in which a document breaks its schema. Throws if it is not XML, or is past a limit. */
  violations(document: Buffer, limits: Limits): WaybillError[];
  /** Throws the first violation. */
  validate(document: Buffer, limits: Limits): void;
}

interface CompiledSchema {
  readonly validator: Libxml.XsdValidator;
  /** The validator points into it. */
  readonly document: Libxml.XmlDocument;
}

const mostViolations = 20;
const validators = new WeakMap<Schema, Promise<Validator>>();
// The library frees a document that has been collected, but never a validator. Each deployment makes new ones.
const unused = new FinalizationRegistry<CompiledSchema>(({ validator, document }) => {
  validator.dispose();
  document.dispose();
});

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

let library: Promise<[typeof Libxml, typeof Native]> | undefined;

/** Once this has finished, validation waits for no file. */
export function loadValidation(): NonNullable<typeof library> {
  return (library ??= Promise.all([import("libxml2-wasm"), import("libxml2-wasm/lib/libxml2.mjs")]));
}

async function createValidator(schema: Schema): Promise<Validator> {
  const [libxml, native] = await loadValidation();
  const errorStruct: { node: (error: number) => number } = native.XmlErrorStruct;
  const compiled = compile(libxml, schema);

  /** `onError` is given libxml2's pointers to each error and its node. */
  function errorsIn(
    document: Libxml.XmlDocument,
    onError?: (error: number, node: number) => void,
  ): Libxml.ErrorDetail[] {
    const nodeOf = errorStruct.node;
    let errors = 0;
    errorStruct.node = (error) => {
      onError?.(error, nodeOf(error));
      // The library finds the path of every error by counting siblings, which takes hours for a million bad rows.
      return errors++ < mostViolations ? nodeOf(error) : 0;
    };
    try {
      compiled.validator.validate(document);
      return [];
    } catch (error) {
      if (!(error instanceof libxml.XmlValidateError) || error.details.length === 0) throw error;
      return error.details.slice(0, mostViolations);
    } finally {
      errorStruct.node = nodeOf;
    }
  }

  function violationsIn(document: Libxml.XmlDocument): WaybillError[] {
    const trimmers: (() => void)[] = [];
    const errors = errorsIn(document, (error, node) => {
      const trim = trimmerFor(native, error, node);
      if (trim) trimmers.push(trim);
    });
    for (const trim of trimmers) trim();
    return (trimmers.length > 0 ? errorsIn(document) : errors).map((detail) => describeViolation(detail, document));
  }

  function violations(bytes: Buffer, limits: Limits): WaybillError[] {
    const text = checkedUtf8(bytes, limits);
    let document: Libxml.XmlDocument | undefined;
    try {
      document = libxml.XmlDocument.fromBuffer(text, { encoding: "utf-8", option: parseOption(libxml) });
      return violationsIn(document);
    } catch (cause) {
      throw tooDemanding(cause);
    } finally {
      document?.dispose();
    }
  }

  function validate(bytes: Buffer, limits: Limits): void {
    const [first] = violations(bytes, limits);
    if (first) throw first;
  }
  unused.register(violations, compiled);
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
    // As in our reader, CDATA is text like any other, and a DTD's defaults are attributes.
    options.XML_PARSE_NOCDATA |
    options.XML_PARSE_DTDATTR |
    options.XML_PARSE_NOERROR |
    options.XML_PARSE_HUGE |
    options.XML_PARSE_BIG_LINES |
    options.XML_PARSE_COMPACT
  );
}

/** libxml2 can reach no file or address but the documents that it is handed here. */
function compile(libxml: typeof Libxml, schema: Schema): CompiledSchema {
  const documents = [...flatten(schema.file)].map(([name, text]) => [name, Buffer.from(text)] as const);
  const [url, main] = documents[0]!;
  libxml.xmlRegisterInputProvider(new libxml.XmlBufferInputProvider(Object.fromEntries(documents)));
  try {
    const document = libxml.XmlDocument.fromBuffer(main, { url, option: parseOption(libxml) });
    return { validator: libxml.XsdValidator.fromDoc(document), document };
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
