// Streams, readers and writers in memory. There are none over files.
import { Encoding } from "../runtime/encoding.ts";
import { DotNetException, outOfRange } from "../runtime/exceptions.ts";
import { formatComposite } from "../runtime/text.ts";
import { enumOf, type TypeDefinition } from "../types/definition.ts";
import { bytesIn } from "./convert.ts";
import { each, fields, nothing, optional, overloads } from "./members.ts";
import { StringBuilder, withText, writableTypes } from "./string-builder.ts";

export class MemoryStream {
  position = 0;
  length: number;
  private buffer: Uint8Array;

  constructor(bytes: Uint8Array = new Uint8Array()) {
    this.buffer = bytes;
    this.length = bytes.length;
  }

  get bytes(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }

  read(count = Infinity): Uint8Array {
    const bytes = this.bytes.subarray(this.position, this.position + count);
    this.position += bytes.length;
    return bytes;
  }

  write(bytes: Uint8Array): void {
    this.resize(Math.max(this.length, this.position + bytes.length));
    this.buffer.set(bytes, this.position);
    this.position += bytes.length;
  }

  resize(length: number): void {
    if (length > this.buffer.length) {
      const larger = new Uint8Array(Math.max(length, 2 * this.buffer.length));
      larger.set(this.bytes);
      this.buffer = larger;
    }
    this.buffer.fill(0, length, this.length);
    this.length = length;
  }

  seek(offset: bigint, origin = 0): bigint {
    const position = [0, this.position, this.length][origin]! + Number(offset);
    if (position < 0)
      throw new DotNetException(
        "System.IO.IOException",
        "An attempt was made to move the position before the beginning of the stream.",
      );
    return BigInt((this.position = position));
  }
}

export class Reader {
  private readonly load: () => string;
  private loaded: string | undefined;
  private at = 0;

  constructor(load: () => string) {
    this.load = load;
  }

  private get text(): string {
    return (this.loaded ??= this.load());
  }

  peek(): number {
    return this.at < this.text.length ? this.text.charCodeAt(this.at) : -1;
  }

  take(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.at;
    const match = sticky.exec(this.text);
    this.at += match?.[0].length ?? 0;
    return match;
  }
}

export interface Writer {
  NewLine: string;
  readonly encoding: Encoding;
  readonly write: (text: string) => unknown;
}

export function stringWriter(builder = new StringBuilder()): Writer & { builder: StringBuilder; toString(): string } {
  return {
    NewLine: "\r\n",
    encoding: new Encoding("utf-16"),
    builder,
    write: (text) => builder.append(text),
    toString: () => builder.text,
  };
}

export function streamWriter(stream: MemoryStream, encoding = new Encoding("utf-8", false)): Writer {
  if (stream.position === 0) stream.write(encoding.preamble);
  return { NewLine: "\r\n", encoding, write: (text) => stream.write(encoding.encode(text)) };
}

const closing = overloads(["void Close()", "void Flush()"], nothing);

export const streamTypes: readonly TypeDefinition[] = [
  {
    name: "System.IO.Stream",
    supertypes: ["IDisposable"],
    members: {
      ...closing,
      ...overloads(["bool CanRead", "bool CanWrite", "bool CanSeek"], () => true),
      "long Length": (self: MemoryStream) => BigInt(self.length),
      "long Position": (self: MemoryStream) => BigInt(self.position),
      ...overloads(
        ["set long Position", "long Seek(long offset, SeekOrigin origin)"],
        (self: MemoryStream, offset: bigint, origin?: number) => self.seek(offset, origin),
      ),
      "void SetLength(long)": (self: MemoryStream, length: bigint) => {
        if (length < 0n) throw outOfRange("value");
        self.resize(Number(length));
        self.position = Math.min(self.position, self.length);
      },
      "int Read(byte[]! buffer, int offset, int count)": (
        self: MemoryStream,
        target: Uint8Array,
        start: number,
        count: number,
      ) => {
        const bytes = self.read(bytesIn(target, start, count).length);
        target.set(bytes, start);
        return bytes.length;
      },
      "int ReadByte()": (self: MemoryStream) => self.read(1)[0] ?? -1,
      "void Write(byte[]! buffer, int offset, int count)": (
        self: MemoryStream,
        bytes: Uint8Array,
        start: number,
        count: number,
      ) => self.write(bytesIn(bytes, start, count)),
      "void WriteByte(byte)": (self: MemoryStream, byte: number) => self.write(Uint8Array.of(byte)),
      ...optional(
        "void CopyTo",
        ["Stream! destination"],
        ["int bufferSize"],
        (self: MemoryStream, target: MemoryStream) => target.write(self.read()),
      ),
    },
  },
  {
    name: "System.IO.MemoryStream",
    class: MemoryStream,
    supertypes: ["Stream"],
    members: {
      ...optional("new", [], ["int capacity"], () => new MemoryStream()),
      ...optional("new", ["byte[]! buffer"], ["bool writable"], (bytes: Uint8Array) => new MemoryStream(bytes)),
      "new(byte[]! buffer, int index, int count)": (bytes: Uint8Array, start: number, count: number) =>
        new MemoryStream(bytesIn(bytes, start, count)),
      ...overloads(["byte[] ToArray()", "byte[] GetBuffer()"], (self: MemoryStream) => self.bytes.slice()),
      "void WriteTo(Stream! stream)": (self: MemoryStream, target: MemoryStream) => target.write(self.bytes),
    },
  },
  enumOf("System.IO.SeekOrigin", "Begin Current End"),
  {
    name: "System.IO.TextReader",
    class: Reader,
    supertypes: ["IDisposable"],
    members: {
      ...closing,
      "int Peek()": (self: Reader) => self.peek(),
      "int Read()": (self: Reader) => self.take(/[^]/y)?.[0].charCodeAt(0) ?? -1,
      "string ReadLine()": (self: Reader) => self.take(/(?=[^])([^\r\n]*)(?:\r\n?|\n)?/y)?.[1] ?? null,
      "string ReadToEnd()": (self: Reader) => self.take(/[^]*/y)![0],
    },
  },
  {
    name: "System.IO.StringReader",
    supertypes: ["TextReader"],
    members: { "new(string! s)": (text: string) => new Reader(() => text) },
  },
  {
    name: "System.IO.StreamReader",
    supertypes: ["TextReader"],
    members: {
      ...optional(
        "new",
        ["Stream! stream"],
        ["Encoding! encoding", "bool detectEncodingFromByteOrderMarks"],
        (stream: MemoryStream, encoding = new Encoding("utf-8")) =>
          new Reader(() => encoding.decodeMarked(stream.read())),
      ),
      "bool EndOfStream": (self: Reader) => self.peek() < 0,
    },
  },
  {
    name: "System.IO.TextWriter",
    supertypes: ["IDisposable"],
    members: {
      ...closing,
      ...fields("string", "NewLine"),
      "Encoding Encoding": (self: Writer) => self.encoding,
      "void WriteLine()": (self: Writer) => self.write(self.NewLine),
      ...each(["Write", "WriteLine"], (name) => {
        const write = (self: Writer, text: string): unknown =>
          self.write(name === "Write" ? text : text + self.NewLine);
        return {
          ...each(writableTypes, (type) => ({
            [`void ${name}(${type})`]: withText(
              type,
              (textOf) => (self: Writer, value: unknown) => write(self, textOf(value)),
            ),
          })),
          [`void ${name}(string! format, params object[]! arg)`]: (self: Writer, format: string, values: unknown[]) =>
            write(self, formatComposite(format, values, null)),
        };
      }),
    },
  },
  {
    name: "System.IO.StringWriter",
    supertypes: ["TextWriter"],
    members: {
      ...optional("new", [], ["StringBuilder! sb"], stringWriter),
      "StringBuilder GetStringBuilder()": (self: { builder: StringBuilder }) => self.builder,
    },
  },
  {
    name: "System.IO.StreamWriter",
    supertypes: ["TextWriter"],
    members: {
      ...optional("new", ["Stream! stream"], ["Encoding! encoding"], streamWriter),
      "set bool AutoFlush": nothing,
    },
  },
];
