import { MiB, WaybillError, type Limits } from "../../base/index.ts";
import { bodyOf, type Body, type Part, type Spool } from "../../messages/index.ts";
import { escapeAttribute, Token, XmlReader } from "../../xml/index.ts";

/** What becomes of an element: it is the result, is passed over, is looked into, or is handed to a function. */
export type Choice = "keep" | "skip" | "enter" | ((xml: Buffer) => void);

export interface Reading {
  readonly limits: Limits;
  /** For a large result. */
  readonly spool: () => Spool;
  /** The result will stand inside a default namespace that is not its own. */
  readonly resetsDefault?: boolean;
}

interface Copy {
  readonly choice: Exclude<Choice, "enter">;
  readonly depth: number;
  readonly nameBytes: number;
  /** The namespaces that it has from the elements around it. Undefined once they have been declared. */
  inherited: Map<string, string> | undefined;
}

/** What is handed to functions goes into a message's context. */
const mostHandedBytes = MiB;

/**
 * Reads a document through, which checks it, and gives the element that `choose` keeps as UTF-8 that stands alone.
 * Its bytes are copied and not rewritten, and a large document is never held whole.
 */
export function copyElement(
  { body, charset }: Pick<Part, "body" | "charset">,
  reading: Reading,
  choose: (reader: XmlReader) => Choice,
): Body | Promise<Body> {
  const reader = new XmlReader({ limits: reading.limits, charset });
  const copier = new Copier(reader, choose, reading.resetsDefault ?? false);
  if (body.bytes) {
    reader.finish(body.bytes);
    return bodyOf(joined(copier.read()));
  }
  async function* pieces(): AsyncIterable<Buffer> {
    for await (const chunk of body.chunks()) {
      reader.write(chunk);
      yield* copier.read();
    }
    reader.finish();
    yield* copier.read();
  }
  return reading.spool().collect(pieces());
}

/** A body between two texts. */
export function between(before: string, body: Body, after: string): Body {
  const [head, tail] = [Buffer.from(before), Buffer.from(after)];
  if (body.bytes) return bodyOf(Buffer.concat([head, body.bytes, tail]));
  return {
    size: head.length + body.size + tail.length,
    bytes: undefined,
    async *chunks() {
      yield head;
      yield* body.chunks();
      yield tail;
    },
  };
}

export function declaration(prefix: string, namespace: string): string {
  return ` xmlns${prefix && ":"}${prefix}="${escapeAttribute(namespace)}"`;
}

function joined(pieces: readonly Buffer[]): Buffer {
  return pieces.length === 1 ? pieces[0]! : Buffer.concat(pieces);
}

class Copier {
  readonly #reader: XmlReader;
  readonly #choose: (reader: XmlReader) => Choice;
  readonly #resetsDefault: boolean;
  #open: Copy | undefined;
  #handedBytes = 0;

  constructor(reader: XmlReader, choose: (reader: XmlReader) => Choice, resetsDefault: boolean) {
    this.#reader = reader;
    this.#choose = choose;
    this.#resetsDefault = resetsDefault;
  }

  /** Reads as far as the input goes, and gives the bytes that were kept on the way. */
  read(): Buffer[] {
    const reader = this.#reader;
    const kept: Buffer[] = [];
    for (;;) {
      const copy = this.#open;
      if (!copy) {
        const token = reader.next();
        if (token <= Token.EndOfDocument) return kept;
        if (token === Token.StartElement) this.#start();
        continue;
      }
      const startedAt = reader.endOffset;
      const isWhole = reader.skipToEndOf(copy.depth) !== Token.NeedInput;
      if (copy.choice === "keep") kept.push(declared(copy, isWhole ? reader.stopCopy() : reader.takeCopy(), isWhole));
      else if (copy.choice !== "skip") {
        this.#countHanded(reader.endOffset - startedAt);
        if (isWhole) copy.choice(declared(copy, reader.stopCopy(), true));
      }
      if (!isWhole) return kept;
      this.#open = undefined;
    }
  }

  #start(): void {
    const reader = this.#reader;
    const choice = this.#choose(reader);
    if (choice === "enter") return;
    const inherited = reader.depth > 1 ? reader.namespaces() : new Map<string, string>();
    if (choice === "keep" && this.#resetsDefault && !inherited.has("")) inherited.set("", "");
    if (inherited.size > 0) for (const { prefix } of reader.declaredNamespaces()) inherited.delete(prefix);
    this.#open = { choice, depth: reader.depth, nameBytes: Buffer.byteLength(reader.name.qualified), inherited };
    if (choice === "skip") return;
    if (choice !== "keep") this.#countHanded(reader.endOffset - reader.startOffset);
    reader.startCopy();
  }

  #countHanded(bytes: number): void {
    if ((this.#handedBytes += bytes) <= mostHandedBytes) return;
    const message = "The SOAP headers are larger than 1 MB.";
    throw new WaybillError("limit.too-large", { message, hint: "Carry large data in the body." });
  }
}

/** The first bytes of a copy gain its inherited namespaces: of a whole one, only those whose prefixes it holds. */
function declared(copy: Copy, pieces: readonly Buffer[], isWhole: boolean): Buffer {
  const bytes = joined(pieces);
  const { inherited, nameBytes } = copy;
  copy.inherited = undefined;
  if (!inherited?.size) return bytes;
  // A prefix may also stand in a value, as in xsi:type="a:Order".
  const text = isWhole ? bytes.toString("latin1") : undefined;
  let declarations = "";
  for (const [prefix, namespace] of inherited)
    if (text === undefined || !/^\w+$/.test(prefix) || holdsPrefix(text, prefix))
      declarations += declaration(prefix, namespace);
  if (declarations === "") return bytes;
  return Buffer.concat([bytes.subarray(0, nameBytes + 1), Buffer.from(declarations), bytes.subarray(nameBytes + 1)]);
}

function holdsPrefix(text: string, prefix: string): boolean {
  for (let at = text.indexOf(`${prefix}:`); at >= 0; at = text.indexOf(`${prefix}:`, at + 1))
    if (!/\w/.test(text[at - 1]!)) return true;
  return false;
}
