import { WaybillError } from "../../base/index.ts";
import type { Program } from "../compiler/program.ts";
import type { Type } from "../types/type.ts";

/** .NET objects as XML, and as saved state. */
export interface Objects {
  /** An `XmlDocument`, which is empty if there are no bytes. */
  documentOf(bytes: Buffer): unknown;
  /** An `XmlNode`, or the first of an `XmlNodeList`, as a document in UTF-8. Undefined for any other value. */
  bytesOf(value: unknown): Buffer | undefined;
  /** An `XmlNodeList`, and its first `XmlNode` or null. */
  select(bytes: Buffer, xpath: string): { readonly list: unknown; readonly first: unknown };
  /**
   * The document with the first match changed: text becomes its content, and an `XmlNode` takes its place. Undefined
   * if nothing matches.
   */
  replace(bytes: Buffer, xpath: string, content: unknown): Buffer | undefined;
  /** As `XmlSerializer` would. */
  toXml(value: unknown, type: Type): Buffer;
  fromXml(bytes: Buffer, type: Type): unknown;
  rootOf(type: Type): { readonly name: string; readonly namespace: string } | undefined;
  /** A `MemoryStream`. */
  streamOf(bytes: Buffer): unknown;
  /** What is left to read in a `Stream`. Undefined for any other value. */
  restOf(value: unknown): Buffer | undefined;
  /** JSON data, from which `restore` makes equal values. */
  save(values: readonly unknown[]): unknown;
  restore(saved: unknown): unknown[];
}

export function objectsOf(_program: Program): Objects {
  const lacking = (): never => {
    throw new WaybillError("csharp.unsupported", { message: "System.Xml and saved objects are not supported yet." });
  };
  const names = [
    "documentOf",
    "bytesOf",
    "select",
    "replace",
    "toXml",
    "fromXml",
    "streamOf",
    "restOf",
    "save",
    "restore",
  ];
  return { ...Object.fromEntries(names.map((name) => [name, lacking])), rootOf: () => undefined } as unknown as Objects;
}
