import { mainBody, messageTypeOf, readBody, type Body, type Context, type Message } from "../../messages/index.ts";
import { detectXmlEncoding, Token, utf8, XmlReader } from "../../xml/index.ts";
import type { Direction } from "../component.ts";
import type { PipelineRun } from "../pipeline.ts";
import { explainFormat } from "../sniff.ts";

/** Writes a body to a reader, pausing after each chunk for the caller to read its tokens. */
export async function* feed(reader: XmlReader, body: Body): AsyncIterable<void> {
  if (!body.bytes) {
    for await (const chunk of body.chunks()) yield void reader.write(chunk);
  }
  yield void reader.finish(body.bytes);
}

/** A reader for a message that has been let in already, so a DTD is not held against it. */
export function readerFor(message: Message, { limits }: PipelineRun): XmlReader {
  return new XmlReader({ limits, dtd: "parse", charset: message.parts[0]?.charset });
}

/** The message type of an XML body, which is read no further than its root's start tag. */
export async function rootTypeOf(message: Message, run: PipelineRun, direction: Direction): Promise<string> {
  const reader = readerFor(message, run);
  const body = mainBody(message);
  try {
    for await (const _ of feed(reader, body)) {
      while (reader.next() > Token.StartElement);
      if (reader.token === Token.StartElement) break;
    }
  } catch (error) {
    throw await explainFormat(error, body, "XML", direction);
  }
  return messageTypeOf(reader.name.namespace, reader.name.local);
}

/** The message with UTF-8 XML for its body part. */
export function asXml({ parts }: Message, body: Body, context: Context): Message {
  const first = parts[0];
  const part = {
    name: first?.name ?? "body",
    body,
    contentType: "text/xml",
    charset: "utf-8",
    context: first?.context,
  };
  return { context, parts: parts.length > 1 ? parts.with(0, part) : [part] };
}

/** The whole body, in a form that says its own encoding, for work that takes nothing but bytes. */
export async function readXml(message: Message, { limits }: PipelineRun): Promise<Buffer> {
  const bytes = await readBody(mainBody(message), limits.treeBytes);
  const charset = message.parts[0]?.charset;
  if (charset === undefined) return bytes;
  const encoding = detectXmlEncoding(bytes, charset);
  if (encoding === detectXmlEncoding(bytes)) return bytes;
  return Buffer.concat([utf8.byteOrderMark, Buffer.from(encoding.decode(bytes))]);
}
