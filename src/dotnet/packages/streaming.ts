// The streams of Microsoft.BizTalk.Streaming that make another stream seekable.
import { overloads } from "../library/members.ts";
import { DeferredStream, dispatched, MemoryStream, type Stream } from "../runtime/streams.ts";
import { enumOf, type TypeDefinition } from "../types/definition.ts";

const streaming = "Microsoft.BizTalk.Streaming";

function seekableOver(stream: Stream): DeferredStream {
  return new DeferredStream(() => {
    const source = dispatched(stream);
    return source.canSeek ? source : new MemoryStream(source.read());
  });
}

const typed = <T extends object>(name: string, made: T): T => Object.assign(made, { typeName: `${streaming}.${name}` });
const memoryFlag = `${streaming}.VirtualStream.MemoryFlag`;

export const streamingTypes: readonly TypeDefinition[] = [
  {
    name: `${streaming}.VirtualStream`,
    class: DeferredStream,
    supertypes: ["Stream"],
    // The SDK has its source, which projects copy. That spills to a file.
    supplants: "shortName",
    members: {
      ...overloads(
        ["", "int", "int, int", memoryFlag, `int, ${memoryFlag}`, `int, int, ${memoryFlag}`].map(
          (list) => `new(${list})`,
        ),
        () => typed("VirtualStream", seekableOver(new MemoryStream())),
      ),
      "new(Stream! stream)": (stream: Stream) => typed("VirtualStream", seekableOver(stream)),
      "Stream UnderlyingStream": (self: Stream) => self,
    },
  },
  enumOf(memoryFlag, "AutoOverFlowToDisk OnlyInMemory OnlyToDisk"),
  {
    name: `${streaming}.ReadOnlySeekableStream`,
    class: DeferredStream,
    supertypes: ["Stream"],
    members: overloads(
      ["", ", int", ", Stream", ", Stream, int"].map((more) => `new(Stream! source${more})`),
      (stream: Stream) => typed("ReadOnlySeekableStream", seekableOver(stream)),
    ),
  },
  {
    name: `${streaming}.MarkableForwardOnlyEventingReadStream`,
    class: DeferredStream,
    supertypes: ["Stream"],
    members: {
      "new(Stream! stream)": (stream: Stream) => typed("MarkableForwardOnlyEventingReadStream", seekableOver(stream)),
      "void MarkPosition()": (self: Stream & { mark?: number }) => (self.mark = self.position),
      "void ResetPosition()": (self: Stream & { mark?: number }) => self.seek(self.mark ?? 0),
    },
  },
];
