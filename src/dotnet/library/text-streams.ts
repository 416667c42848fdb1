// Readers and writers of text.
import { Encoding } from "../runtime/encoding.ts";
import { checkRange } from "../runtime/exceptions.ts";
import { textOfChars } from "../runtime/objects.ts";
import { dispatched, type Stream } from "../runtime/streams.ts";
import { Reader, StreamReader, streamWriter, type Writer } from "../runtime/text-streams.ts";
import { formatComposite } from "../runtime/text.ts";
import type { Members, TypeDefinition } from "../types/definition.ts";
import { each, fields, nothing, optional, overloads } from "./members.ts";
import { StringBuilder, withText, writableTypes } from "./string-builder.ts";

export function stringWriter(builder = new StringBuilder()): Writer & { builder: StringBuilder; toString(): string } {
  return {
    NewLine: "\r\n",
    encoding: new Encoding("utf-16"),
    builder,
    write: (text) => builder.append(text),
    toString: () => builder.text,
  };
}

const range = "(char[]! buffer, int index, int count)";

function readChars(self: Reader, target: number[], start: number, count: number): number {
  checkRange(start, count, target.length, "index");
  const text = self.read(count);
  for (let index = 0; index < text.length; index++) target[start + index] = text.charCodeAt(index);
  return text.length;
}

function writing(name: string): Members {
  const write = (self: Writer, text: string): unknown => self.write(name === "Write" ? text : text + self.NewLine);
  return {
    ...each(writableTypes, (type) => ({
      [`void ${name}(${type})`]: withText(
        type,
        (textOf) => (self: Writer, value: unknown) => write(self, textOf(value)),
      ),
    })),
    [`void ${name}${range}`]: (self: Writer, chars: number[], start: number, count: number) => {
      checkRange(start, count, chars.length, "index");
      write(self, textOfChars(chars.slice(start, start + count)));
    },
    [`void ${name}(string! format, params object[]! arg)`]: (self: Writer, format: string, values: unknown[]) =>
      write(self, formatComposite(format, values, null)),
  };
}

export const textStreamTypes: readonly TypeDefinition[] = [
  {
    name: "System.IO.TextReader",
    class: Reader,
    supertypes: ["IDisposable"],
    members: {
      "void Close()": nothing,
      "int Peek()": (self: Reader) => self.peek(),
      "int Read()": (self: Reader) => (self.peek() < 0 ? -1 : self.read(1).charCodeAt(0)),
      ...overloads([`int Read${range}`, `int ReadBlock${range}`], readChars),
      "string ReadLine()": (self: Reader) => self.readLine(),
      "string ReadToEnd()": (self: Reader) => self.read(),
    },
  },
  {
    name: "System.IO.StringReader",
    supertypes: ["TextReader"],
    members: { "new(string! s)": (text: string) => new Reader(text) },
  },
  {
    name: "System.IO.StreamReader",
    class: StreamReader,
    supertypes: ["TextReader"],
    members: {
      ...optional(
        "new",
        ["Stream! stream"],
        ["Encoding! encoding", "bool detectEncodingFromByteOrderMarks", "int bufferSize", "bool leaveOpen"],
        (stream: Stream, encoding?: Encoding, detects?: boolean) => new StreamReader(stream, encoding, detects),
      ),
      "new(Stream! stream, bool detectEncodingFromByteOrderMarks)": (stream: Stream, detects: boolean) =>
        new StreamReader(stream, undefined, detects),
      "bool EndOfStream": (self: Reader) => self.peek() < 0,
      "Stream BaseStream": (self: StreamReader) => self.stream,
      "Encoding CurrentEncoding": (self: StreamReader) => self.encoding,
      "void DiscardBufferedData()": (self: StreamReader) => self.discard(),
    },
  },
  {
    name: "System.IO.TextWriter",
    supertypes: ["IDisposable"],
    members: {
      "void Close()": (self: Writer) => self.dispose?.(),
      "void Flush()": ({ stream }: Writer) => stream && dispatched(stream).flush(),
      ...fields("string", "NewLine"),
      "virtual Encoding Encoding": (self: Writer) => self.encoding,
      "void WriteLine()": (self: Writer) => self.write(self.NewLine),
      ...each(["Write", "WriteLine"], writing),
    },
  },
  {
    name: "System.IO.StringWriter",
    supertypes: ["TextWriter"],
    members: {
      ...optional("new", [], ["StringBuilder! sb"], stringWriter),
      "StringBuilder GetStringBuilder()": (self: { builder: StringBuilder }) => self.builder,
      "string ToString()": (self: { builder: StringBuilder }) => self.builder.text,
    },
  },
  {
    name: "System.IO.StreamWriter",
    supertypes: ["TextWriter"],
    members: {
      ...optional(
        "new",
        ["Stream! stream"],
        ["Encoding! encoding", "int bufferSize", "bool leaveOpen"],
        (stream: Stream, encoding?: Encoding, _size?: number, leavesOpen?: boolean) =>
          streamWriter(stream, encoding, leavesOpen),
      ),
      "Stream BaseStream": (self: Writer) => self.stream,
      "set bool AutoFlush": nothing,
    },
  },
];
