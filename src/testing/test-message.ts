import { bodyOf, Context, mainBody, readBody, type Message, type PropertyValue } from "../messages/index.ts";
import { compileXPath, decodeText, encodingOfMark, parseTree, toText, type XmlTree } from "../xml/index.ts";
import { misuse } from "./misuse.ts";

/** Text or bytes as they are, and anything else as JSON. */
export type Content = string | Uint8Array | object;
export type Properties = Readonly<Record<string, PropertyValue>>;

export function bytesOf(content: Content): Buffer {
  if (content === undefined) throw misuse("no-content", "The message is undefined. Give text, bytes or an object.");
  return Buffer.from(typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content));
}

export function messageOf(content: Content, properties: Properties = {}): Message {
  return {
    context: new Context(undefined, Object.entries(properties)),
    parts: [{ name: "body", body: bodyOf(bytesOf(content)) }],
  };
}

/** What came out of a port, a map or a pipeline. */
export class TestMessage {
  readonly bytes: Buffer;
  /** Promoted and written alike, such as `BTS.MessageType`. */
  readonly properties: Properties;
  /** By the test's clock. */
  readonly at: Date;
  #tree: XmlTree | undefined;

  constructor(bytes: Buffer, at: number, properties: Properties = {}) {
    this.bytes = bytes;
    this.at = new Date(at);
    this.properties = properties;
  }

  static async of(message: Message, at: number): Promise<TestMessage> {
    const { promoted, written } = message.context;
    return new TestMessage(
      await readBody(mainBody(message), Infinity),
      at,
      Object.fromEntries([...written, ...promoted]),
    );
  }

  /** UTF-8, unless a byte order mark says otherwise. */
  get text(): string {
    return decodeText(this.bytes, encodingOfMark(this.bytes));
  }

  json(): unknown {
    return JSON.parse(this.text);
  }

  /** The text at a path such as `/Order/Line/@sku`, whose steps match by local name. Throws unless there is just one. */
  value(path: string): string {
    const values = this.values(path);
    if (values.length === 1) return values[0]!;
    throw misuse("not-one-value", `The message has ${values.length} values at ${path}: ${this.text.slice(0, 500)}`);
  }

  values(path: string): string[] {
    if (/^\s*[{[]/.test(this.bytes.toString("utf8", 0, 100)))
      throw misuse("not-xml", "The message is JSON, and paths are for XML. Read it with json().");
    const tree = (this.#tree ??= parseTree(this.bytes));
    const byLocalName = path.replace(/(?<=\/@?)[\p{L}_][\p{L}\p{N}_.-]*(?=$|[/[])/gu, "*[local-name()='$&']");
    return compileXPath(byLocalName)
      .nodes(tree)
      .map((node) => toText(tree, [node]));
  }
}
