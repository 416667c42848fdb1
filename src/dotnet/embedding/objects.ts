import type { Finding, Place } from "../../base/index.ts";
import { value as compiled } from "../compiler/values.ts";
import type { Program } from "../compiler/program.ts";
import { dispatched, MemoryStream, Stream } from "../runtime/streams.ts";
import { ObjectSaver, type SavedObjects } from "../serialization/saved-objects.ts";
import type { Type } from "../types/type.ts";
import { nodeTypes } from "../xml/node-types.ts";
import { bytesOfXml, nodeListOf, XmlDocument, XmlNode, XmlNodeList } from "../xml/nodes.ts";
import { selectNodes } from "../xml/select.ts";

/** .NET objects as XML, and as saved state. */
export interface Objects {
  /** An `XmlDocument`, which is empty if there are no bytes. */
  documentOf(bytes: Buffer): unknown;
  /** An `XmlNode`, or the first of an `XmlNodeList`, as a document in UTF-8. Undefined for any other value. */
  bytesOf(value: unknown): Buffer | undefined;
  /** An `XmlNodeList`, and its first `XmlNode` or null. */
  select(bytes: Buffer, xpath: string): { readonly list: unknown; readonly first: unknown };
  /**
   * The document with the first match changed: text or an `XmlNodeList` becomes its content, and an `XmlNode` takes its place. Undefined
   * if nothing matches.
   */
  replace(bytes: Buffer, xpath: string, content: unknown): Buffer | undefined;
  /** As `XmlSerializer` would. */
  toXml(value: unknown, type: Type): Buffer;
  fromXml(bytes: Buffer, type: Type): unknown;
  /** What would stop those two. */
  faultsIn(type: Type, at: Place): readonly Finding[];
  rootOf(type: Type): { readonly name: string; readonly namespace: string } | undefined;
  /** A `MemoryStream`. */
  streamOf(bytes: Buffer): unknown;
  /** What is left to read in a `Stream`. Undefined for any other value. */
  restOf(value: unknown): Buffer | undefined;
  /** JSON data, from which `restore` makes equal values. */
  save(values: readonly unknown[]): unknown;
  restore(saved: unknown): unknown[];
}

export function objectsOf(program: Program): Objects {
  const { xml } = program;
  const saver = new ObjectSaver(xml.reflection);
  const { rootOf } = xml.mapping;
  // A loop that takes one record after another from a message must not parse it each time.
  const read = new WeakMap<Buffer, XmlDocument>();
  const documentFor = (bytes: Buffer): XmlDocument => {
    if (!read.get(bytes)?.source) read.set(bytes, new XmlDocument(bytes));
    return read.get(bytes)!;
  };
  return {
    documentOf: (bytes) => new XmlDocument(bytes),
    bytesOf(value) {
      const node = nodeIn(value);
      return node && bytesOfXml(node);
    },
    select(bytes, xpath) {
      const nodes = selectNodes(documentFor(bytes), xpath);
      return { list: nodeListOf(nodes), first: nodes[0] ?? null };
    },
    replace(bytes, xpath, content) {
      const document = Object.assign(new XmlDocument(bytes), { preservesWhitespace: true });
      const [match] = selectNodes(document, xpath);
      if (!match) return undefined;
      assign(match, content);
      return bytesOfXml(document);
    },
    toXml: (value, type) => bytesOfXml(xml.write(value, rootOf(type))),
    fromXml(bytes, type) {
      const document = Object.assign(new XmlDocument(bytes), { preservesWhitespace: true });
      return xml.read(() => document.root, rootOf(type));
    },
    faultsIn: (type, at) =>
      program.entry(at, [], (_, { unit }) => (unit.use(program.serialized(type)), compiled(type, "null"))).findings,
    rootOf(type) {
      if (!type.isFromSource && !type.keyword) return undefined;
      const { name, namespace = "" } = rootOf(type);
      return { name, namespace };
    },
    streamOf: (bytes) => new MemoryStream(new Uint8Array(bytes)),
    restOf: (value) => (value instanceof Stream ? Buffer.from(dispatched(value).read()) : undefined),
    save: (values) => saver.save(values),
    restore: (saved) => saver.restore(saved as SavedObjects),
  };
}

function nodeIn(value: unknown): XmlNode | undefined {
  return value instanceof XmlNodeList ? value.nodes()[0] : value instanceof XmlNode ? value : undefined;
}

function assign(match: XmlNode, content: unknown): void {
  const node = nodeIn(content);
  const element = node instanceof XmlDocument ? node.root : node;
  // One `xpath()` assigned to another gives a list too, of the element that is to take the place of its like.
  const list = content instanceof XmlNodeList ? content.nodes() : undefined;
  const isContent = list && (list.length !== 1 || node!.name.local !== match.name.local);
  if (match.type !== nodeTypes.Element || node?.type === nodeTypes.Attribute || !(element ?? list))
    match.text = node?.text ?? (typeof content === "string" ? content : "");
  else if (isContent) match.replaceChildren(list.map((each) => each.clone(true, match.document)));
  else match.replaceWith(element!);
}
