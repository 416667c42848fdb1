import { mainBody, messageTypeOf, type Message } from "../../messages/index.ts";
import type { DocumentType } from "../../schemas/index.ts";
import { Token, type TextEncoding, type XmlReader } from "../../xml/index.ts";
import type { PipelineRun } from "../pipeline.ts";
import { explainFormat } from "../sniff.ts";
import { Demotion, type TagEdit } from "./demotion.ts";
import { feed, readerFor } from "./reading.ts";

/** Reads a message's XML for an assembler: first up to its root, then on through it, demoting as it goes. */
export class Rewriter {
  /** The instructions and comments before the root, once `open` has read them. */
  readonly prolog: { readonly text: string; readonly isInstruction: boolean }[] = [];
  readonly #message: Message;
  readonly #reader: XmlReader;
  readonly #input: AsyncIterator<void>;

  constructor(message: Message, run: PipelineRun) {
    this.#message = message;
    this.#reader = readerFor(message, run);
    this.#input = feed(this.#reader, mainBody(message))[Symbol.asyncIterator]();
  }

  /** Gives the message type. */
  async open(): Promise<string> {
    const reader = this.#reader;
    try {
      for (let token: Token = Token.NeedInput; token !== Token.StartElement; token = reader.next()) {
        if (token === Token.NeedInput) await this.#input.next();
        else if (token === Token.Comment || token === Token.ProcessingInstruction) {
          const text = reader.buffer.toString("utf8", reader.start, reader.end);
          this.prolog.push({ text, isInstruction: token === Token.ProcessingInstruction });
        }
      }
    } catch (error) {
      throw await explainFormat(error, mainBody(this.#message), "XML", "send");
    }
    return messageTypeOf(reader.name.namespace, reader.name.local);
  }

  /**
   * The root element as UTF-8. `narrow` is an encoding that it is bound for and that lacks some characters: those are
   * refused where no character reference can stand in for them.
   */
  async *root(type: DocumentType, narrow?: TextEncoding): AsyncIterable<Buffer> {
    const reader = this.#reader;
    const demotion = new Demotion(type, this.#message.context);
    let pieces: Buffer[] = [];
    reader.startCopy();
    for (let token = reader.token; token !== Token.EndOfDocument;) {
      if (token === Token.NeedInput) {
        yield* [...pieces, ...reader.takeCopy()];
        pieces = [];
        await this.#input.next();
      } else if (reader.depth > 0 || token === Token.EndElement) {
        if (narrow) requireEncodable(reader, narrow);
        const edits = demotion.take(reader, token);
        if (edits?.length) pieces.push(...withEditedTag(reader.takeCopy(), edits));
        if (reader.depth === 0) pieces = pieces.concat(reader.stopCopy());
      }
      token = demotion.isDone && !narrow && reader.depth > 0 ? reader.skipToEndOf(1) : reader.next();
    }
    yield* pieces;
  }

  async close(): Promise<void> {
    await this.#input.return?.();
  }
}

/** Opens each message in turn. It is closed when the next is asked for. */
export async function* eachOpened(
  messages: readonly Message[],
  run: PipelineRun,
): AsyncIterable<{ rewriter: Rewriter; messageType: string }> {
  for (const message of messages) {
    const rewriter = new Rewriter(message, run);
    try {
      yield { rewriter, messageType: await rewriter.open() };
    } finally {
      await rewriter.close();
    }
  }
}

/** The last piece ends with the current tag, and no tag holds a "<" but its first. */
function withEditedTag(pieces: Buffer[], edits: readonly TagEdit[]): Buffer[] {
  const last = pieces.pop()!;
  const start = last.lastIndexOf("<");
  const tag = edits.reduce((text, edit) => edit(text), last.toString("utf8", start));
  return [Buffer.concat([...pieces, last.subarray(0, start), Buffer.from(tag)])];
}

function requireEncodable(reader: XmlReader, encoding: TextEncoding): void {
  if (reader.token === Token.Text || reader.token === Token.EndElement) return;
  const check = (text: string): unknown => /[^ -~\t\r\n]/.test(text) && encoding.encode(text);
  if (reader.token !== Token.StartElement) return void check(reader.buffer.toString("utf8", reader.start, reader.end));
  check(reader.name.qualified);
  for (const { prefix } of reader.declaredNamespaces()) check(prefix);
  for (let index = 0; index < reader.attributeCount; index++) check(reader.attributeName(index).qualified);
}
