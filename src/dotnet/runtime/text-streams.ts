import { StringDecoder } from "node:string_decoder";
import { encodingOfMark } from "../../xml/index.ts";
import { Encoding } from "./encoding.ts";
import { overrideOf } from "./objects.ts";
import { chunkBytes, dispatched, type Stream } from "./streams.ts";

const lineBreak = /\r\n?|\n/g;

/** .NET's TextReader, over text that is all there. */
export class Reader {
  protected text: string;
  protected at = 0;

  constructor(text: string) {
    this.text = text;
  }

  /** The next piece of text, or undefined at the end. */
  protected more(): string | undefined {
    return undefined;
  }

  private fill(): boolean {
    const piece = this.more();
    if (piece === undefined) return false;
    [this.text, this.at] = [this.text.slice(this.at) + piece, 0];
    return true;
  }

  peek(): number {
    while (this.at === this.text.length) if (!this.fill()) return -1;
    return this.text.charCodeAt(this.at);
  }

  read(most = Infinity): string {
    let text = "";
    while (text.length < most && this.peek() >= 0) {
      const piece = this.text.slice(this.at, this.at + most - text.length);
      this.at += piece.length;
      text += piece;
    }
    return text;
  }

  readLine(): string | null {
    if (this.peek() < 0) return null;
    let line = "";
    do {
      lineBreak.lastIndex = this.at;
      const found = lineBreak.exec(this.text);
      line += this.text.slice(this.at, found?.index);
      this.at = found ? lineBreak.lastIndex : this.text.length;
      if (found?.[0] === "\r" && this.peek() === 10) this.at++;
      if (found) break;
    } while (this.peek() >= 0);
    return line;
  }
}

const nodeNames: Readonly<Record<string, BufferEncoding>> = { "utf-8": "utf8", "utf-16": "utf16le" };

export class StreamReader extends Reader {
  readonly stream: Stream;
  encoding: Encoding;
  private looksForMark = true;
  private readonly detectsEncoding: boolean;
  private decoder: StringDecoder | undefined = undefined;

  constructor(stream: Stream, encoding = new Encoding("utf-8"), detectsEncoding = true) {
    super("");
    this.stream = stream;
    this.encoding = encoding;
    this.detectsEncoding = detectsEncoding;
  }

  discard(): void {
    [this.text, this.at, this.decoder] = ["", 0, undefined];
  }

  protected override more(): string | undefined {
    const source = dispatched(this.stream);
    let bytes = Buffer.from(source.read(chunkBytes));
    if (bytes.length === 0) return this.decoder?.end() || undefined;
    if (this.looksForMark) bytes = this.withoutMark(bytes);
    const name = nodeNames[this.encoding.strict.name];
    if (name) return (this.decoder ??= new StringDecoder(name)).write(bytes);
    // A character of another encoding may be cut in two, so the rest is decoded at once.
    return this.encoding.decode(Buffer.concat([bytes, source.read()]));
  }

  private withoutMark(bytes: Buffer<ArrayBuffer>): Buffer<ArrayBuffer> {
    this.looksForMark = false;
    const marked = encodingOfMark(bytes);
    const isOwn = marked?.name === this.encoding.strict.name && this.encoding.preamble.length > 0;
    if (!marked || !(isOwn || this.detectsEncoding)) return bytes;
    this.encoding = new Encoding(marked.codePage);
    return bytes.subarray(marked.byteOrderMark.length);
  }
}

/** .NET's TextWriter. */
export interface Writer {
  NewLine: string;
  readonly encoding: Encoding;
  readonly write: (text: string) => unknown;
  readonly stream?: Stream;
  readonly dispose?: () => void;
}

/** A class derived from StringWriter usually exists to say another encoding. */
export function encodingOf(writer: Writer): Encoding {
  return (overrideOf(writer, "get_Encoding/0")?.(writer) as Encoding | undefined) ?? writer.encoding;
}

export function streamWriter(stream: Stream, encoding = new Encoding("utf-8", false), leavesOpen = false): Writer {
  const target = dispatched(stream);
  if (encoding.preamble.length > 0 && (!target.canSeek || target.position === 0)) target.write(encoding.preamble);
  return {
    NewLine: "\r\n",
    encoding,
    stream,
    write: (text) => target.write(encoding.encode(text)),
    dispose: () => (leavesOpen ? target.flush() : target.dispose()),
  };
}
