// Streams of bytes. There are none over files.
import { deflateRawSync, gunzipSync, gzipSync, inflateRawSync } from "node:zlib";
import { codeOf, defaultLimits } from "../../base/index.ts";
import type { Encoding } from "../runtime/encoding.ts";
import { DotNetException } from "../runtime/exceptions.ts";
import { DeferredStream, dispatched, MemoryStream, Stream } from "../runtime/streams.ts";
import { enumOf, type Members, type TypeDefinition } from "../types/definition.ts";
import { bytesIn } from "./convert.ts";
import { each, optional, overloads, refused } from "./members.ts";

const range = "byte[]! buffer, int offset, int count";

function copy(source: Stream, target: Stream): void {
  const to = dispatched(target);
  for (const chunk of dispatched(source).chunks()) to.write(chunk);
}

const streamMembers: Members = {
  "new()": () => new Stream(),
  "virtual bool CanRead": (self: Stream) => self.canRead,
  "virtual bool CanWrite": (self: Stream) => self.canWrite,
  "virtual bool CanSeek": (self: Stream) => self.canSeek,
  "virtual long Length": (self: Stream) => BigInt(self.length),
  "virtual long Position": (self: Stream) => BigInt(self.position),
  ...overloads(
    ["virtual set long Position", "virtual long Seek(long offset, SeekOrigin origin)"],
    (self: Stream, offset: bigint, origin?: number) => BigInt(self.seek(Number(offset), origin)),
  ),
  "virtual void SetLength(long)": (self: Stream, length: bigint) => self.resize(Number(length)),
  [`virtual int Read(${range})`]: (self: Stream, target: Uint8Array, start: number, count: number) =>
    self.readInto(bytesIn(target, start, count)),
  [`virtual void Write(${range})`]: (self: Stream, bytes: Uint8Array, start: number, count: number) =>
    self.write(bytesIn(bytes, start, count)),
  "virtual int ReadByte()": (self: Stream) => dispatched(self).read(1)[0] ?? -1,
  "virtual void WriteByte(byte)": (self: Stream, byte: number) => dispatched(self).write(Uint8Array.of(byte)),
  "virtual void Flush()": (self: Stream) => self.flush(),
  "virtual void Close()": (self: Stream) => self.close(),
  "virtual void Dispose(bool disposing)": (self: Stream) => self.release(),
  ...optional("void CopyTo", ["Stream! destination"], ["int bufferSize"], copy),
};

/** Packs what is written to it when it is closed. */
class PackingStream extends Stream {
  private readonly finish: (bytes: Uint8Array) => void;
  private held: MemoryStream | undefined = new MemoryStream();

  constructor(finish: (bytes: Uint8Array) => void) {
    super();
    this.finish = finish;
  }

  override get canRead(): boolean {
    return false;
  }

  override get canWrite(): boolean {
    return this.held !== undefined;
  }

  override write(bytes: Uint8Array): void {
    if (!this.held) throw new DotNetException("System.ObjectDisposedException", "Cannot access a closed Stream.");
    this.held.write(bytes);
  }

  override release(): void {
    const { held } = this;
    this.held = undefined;
    if (held) this.finish(held.bytes);
  }
}

function unpacked(source: Stream, unpack: typeof gunzipSync): Stream {
  const packed = dispatched(source).read();
  const most = defaultLimits.treeBytes;
  try {
    return new MemoryStream(packed.length === 0 ? packed : unpack(packed, { maxOutputLength: most }));
  } catch (error) {
    const isLarge = codeOf(error) === "ERR_BUFFER_TOO_LARGE";
    const message = isLarge ? `The data unpacks to over ${most} bytes.` : "Found invalid data while decoding.";
    throw new DotNetException("System.IO.InvalidDataException", message);
  }
}

function compressionType(name: string, pack: typeof gzipSync, unpack: typeof gunzipSync): TypeDefinition {
  const packing = (stream: Stream, _level: number, leavesOpen = false): Stream =>
    new PackingStream((bytes) => {
      dispatched(stream).write(pack(bytes));
      if (!leavesOpen) stream.dispose();
    });
  const either = (stream: Stream, packs: number, leavesOpen?: boolean): Stream =>
    packs ? packing(stream, 0, leavesOpen) : new DeferredStream(() => unpacked(stream, unpack));
  return {
    name: `System.IO.Compression.${name}`,
    supertypes: ["Stream"],
    members: {
      ...optional("new", ["Stream! stream", "CompressionMode mode"], ["bool leaveOpen"], either),
      ...optional("new", ["Stream! stream", "CompressionLevel compressionLevel"], ["bool leaveOpen"], packing),
    },
  };
}

/** A BinaryReader or BinaryWriter. */
interface Binary {
  readonly stream: Stream;
  dispose(): void;
}

const binaryMembers: Members = {
  ...optional(
    "new",
    ["Stream! stream"],
    ["Encoding encoding", "bool leaveOpen"],
    (stream: Stream, _encoding?: Encoding, leavesOpen = false): Binary => ({
      stream,
      dispose: () => (leavesOpen ? undefined : stream.dispose()),
    }),
  ),
  "Stream BaseStream": (self: Binary) => self.stream,
  "void Close()": (self: Binary) => self.dispose(),
};

/** Each is little-endian: its type, its name in a method, its size, and its name in a DataView. */
const binaryNumbers = [
  ["byte", "Byte", 1, "Uint8"],
  ["short", "Int16", 2, "Int16"],
  ["ushort", "UInt16", 2, "Uint16"],
  ["int", "Int32", 4, "Int32"],
  ["uint", "UInt32", 4, "Uint32"],
  ["long", "Int64", 8, "BigInt64"],
  ["double", "Double", 8, "Float64"],
] as const;

const binaryReading: Members = {
  "byte[] ReadBytes(int count)": ({ stream }: Binary, count: number) => new Uint8Array(dispatched(stream).read(count)),
  [`int Read(${range})`]: ({ stream }: Binary, target: Uint8Array, start: number, count: number) =>
    dispatched(stream).readInto(bytesIn(target, start, count)),
  ...each(binaryNumbers, ([type, name, size, view]) => ({
    [`${type} Read${name}()`]: ({ stream }: Binary) => {
      const bytes = dispatched(stream).read(size);
      if (bytes.length === size) return new DataView(bytes.buffer, bytes.byteOffset)[`get${view}`](0, true);
      throw new DotNetException("System.IO.EndOfStreamException", "Unable to read beyond the end of the stream.");
    },
  })),
};

const binaryWriting: Members = {
  ...overloads(
    ["void Write(byte[]! buffer)", `void Write(${range})`],
    ({ stream }: Binary, bytes: Uint8Array, start = 0, count = bytes.length) =>
      dispatched(stream).write(bytesIn(bytes, start, count)),
  ),
  ...each(binaryNumbers, ([type, , size, view]) => ({
    [`void Write(${type})`]: ({ stream }: Binary, value: never) => {
      const bytes = new Uint8Array(size);
      new DataView(bytes.buffer)[`set${view}`](0, value, true);
      dispatched(stream).write(bytes);
    },
  })),
  // Without these, C# would widen such a value to one of the above, and write other bytes than .NET does.
  ...each(["char", "sbyte", "ulong", "float"], (type) => ({
    [`void Write(${type})`]: refused(`BinaryWriter.Write(${type})`),
  })),
  "void Flush()": ({ stream }: Binary) => dispatched(stream).flush(),
};

export const streamTypes: readonly TypeDefinition[] = [
  { name: "System.IO.Stream", class: Stream, supertypes: ["IDisposable"], members: streamMembers },
  {
    name: "System.IO.MemoryStream",
    class: MemoryStream,
    supertypes: ["Stream"],
    members: {
      ...optional("new", [], ["int capacity"], () => new MemoryStream()),
      ...optional("new", ["byte[]! buffer"], ["bool writable"], (bytes: Uint8Array) => new MemoryStream(bytes)),
      ...optional(
        "new",
        ["byte[]! buffer", "int index", "int count"],
        ["bool writable", "bool publiclyVisible"],
        (bytes: Uint8Array, start: number, count: number) => new MemoryStream(bytesIn(bytes, start, count)),
      ),
      ...overloads(["byte[] ToArray()", "byte[] GetBuffer()"], (self: MemoryStream) => new Uint8Array(self.bytes)),
      "void WriteTo(Stream! stream)": (self: MemoryStream, target: Stream) => dispatched(target).write(self.bytes),
    },
  },
  {
    name: "System.IO.BufferedStream",
    supertypes: ["Stream"],
    members: optional(
      "new",
      ["Stream! stream"],
      ["int bufferSize"],
      (stream: Stream) => new DeferredStream(() => dispatched(stream)),
    ),
  },
  enumOf("System.IO.SeekOrigin", "Begin Current End"),
  compressionType("GZipStream", gzipSync, gunzipSync),
  compressionType("DeflateStream", deflateRawSync, inflateRawSync),
  enumOf("System.IO.Compression.CompressionMode", "Decompress Compress"),
  enumOf("System.IO.Compression.CompressionLevel", "Optimal Fastest NoCompression"),
  { name: "System.IO.BinaryReader", supertypes: ["IDisposable"], members: { ...binaryMembers, ...binaryReading } },
  { name: "System.IO.BinaryWriter", supertypes: ["IDisposable"], members: { ...binaryMembers, ...binaryWriting } },
];
