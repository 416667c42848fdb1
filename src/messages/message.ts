import { bodyOf, type Body } from "./body.ts";
import type { Context } from "./context.ts";

export interface Part {
  readonly name: string;
  readonly body: Body;
  /** Without parameters, such as `text/xml`. */
  readonly contentType?: string | undefined;
  readonly charset?: string | undefined;
  /** Properties held on the part, such as `MIME.FileName`. */
  readonly context?: Context | undefined;
}

/**
 * A context and zero or more parts, of which the first is the body part. Until a message is published, whoever holds
 * it may change its context. A published one never changes: a send port works on a copy.
 */
export interface Message {
  readonly context: Context;
  readonly parts: readonly Part[];
}

const emptyBody = bodyOf("");

/** The bytes of the body part. */
export function mainBody(message: Message): Body {
  return message.parts[0]?.body ?? emptyBody;
}

/** The message with its body part changed. It shares the context and the other parts. */
export function withBodyPart(message: Message, changes: Partial<Part> & Pick<Part, "body">): Message {
  const [first, ...others] = message.parts;
  return { context: message.context, parts: [{ name: "body", ...first, ...changes }, ...others] };
}

/** The message with each of its bodies replaced, one after another. It shares the context. */
export async function mapBodies(message: Message, change: (body: Body) => Body | Promise<Body>): Promise<Message> {
  const parts: Part[] = [];
  for (const part of message.parts) parts.push({ ...part, body: await change(part.body) });
  return { context: message.context, parts };
}

export function isInMemory({ parts }: Message): boolean {
  return parts.every(({ body }) => body.bytes !== undefined);
}

export function bytesInMemory({ parts }: Message): number {
  let size = 0;
  for (const { body } of parts) size += body.bytes?.length ?? 0;
  return size;
}

/** The bytes of all their parts. */
export function sizeOf(messages: readonly Message[]): number {
  let size = 0;
  for (const { parts } of messages) for (const { body } of parts) size += body.size;
  return size;
}

/** Root namespace, `#`, root name; the bare name where there is no namespace. */
export function messageTypeOf(namespace: string, rootName: string): string {
  return namespace === "" ? rootName : `${namespace}#${rootName}`;
}

/** The root element that a message type names. */
export function splitMessageType(messageType: string): { readonly namespace: string; readonly local: string } {
  const hash = messageType.lastIndexOf("#");
  return { namespace: messageType.slice(0, Math.max(hash, 0)), local: messageType.slice(hash + 1) };
}
