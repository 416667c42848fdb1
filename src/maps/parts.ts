import { WaybillError, type Limits } from "../base/index.ts";
import { messageTypeOf } from "../schemas/index.ts";
import { escapeAttribute, readerOf, Token, type XmlReader } from "../xml/index.ts";

/** A map with several inputs or outputs sees them as the parts of one document, whose root is in this namespace. */
export const partsNamespace = "http://schemas.microsoft.com/BizTalk/2003/aggschema";
export const partsType = `${partsNamespace}#Root`;

function readerAtRoot(document: Buffer, limits: Limits): XmlReader {
  const reader = readerOf(document, { limits, dtd: "parse" });
  while (reader.next() !== Token.StartElement);
  return reader;
}

export function rootTypeOf(document: Buffer, limits: Limits): string {
  const { local, namespace } = readerAtRoot(document, limits).name;
  return messageTypeOf({ name: local, namespace });
}

/** A stylesheet that is given another type would write nothing, or the input's bare text, and call that success. */
export function expectType(document: Buffer, expected: string, map: string, limits: Limits, which = "input"): void {
  const found = rootTypeOf(document, limits);
  if (found === expected) return;
  throw new WaybillError("map.wrong-input", {
    message: `The map ${map} takes ${expected}, but its ${which} is ${found}.`,
    hint: "Check the name and the namespace of the root element.",
    symbol: found,
  });
}

/** The element that the reader is on, in UTF-8, with the namespaces that it inherits. */
function copyElement(reader: XmlReader): Buffer[] {
  const own = new Set(reader.declaredNamespaces().map(({ prefix }) => prefix));
  const inherited = [...reader.namespaces()].filter(
    ([prefix, uri]) => !own.has(prefix) && prefix !== "xml" && uri !== partsNamespace,
  );
  reader.startCopy(
    inherited.map(([prefix, uri]) => ` xmlns${prefix && `:${prefix}`}="${escapeAttribute(uri)}"`).join(""),
  );
  reader.skipToEndOf(reader.depth);
  return reader.stopCopy();
}

/** An empty message is left out. */
export function joinParts(messages: readonly Buffer[], role: "Input" | "Output", limits: Limits): Buffer {
  const parts = messages.flatMap((message, index) => {
    if (message.length === 0) return [];
    const name = `${role}MessagePart_${index}`;
    const reader = readerAtRoot(message, limits);
    const root = copyElement(reader);
    // Whatever is wrong after the root is an error here too, as it is in a map's only input.
    while (reader.next() !== Token.EndOfDocument);
    return [Buffer.from(`<${name}>`), ...root, Buffer.from(`</${name}>`)];
  });
  return Buffer.concat([
    Buffer.from(`<parts:Root xmlns:parts="${partsNamespace}">`),
    ...parts,
    Buffer.from("</parts:Root>"),
  ]);
}

/** A message that the map did not make is empty. */
export function splitParts(whole: Buffer, count: number, limits: Limits): Buffer[] {
  const messages: Buffer[] = Array.from({ length: count }, () => Buffer.alloc(0));
  if (whole.length === 0) return messages;
  const reader = readerAtRoot(whole, limits);
  let index = NaN;
  for (let token = reader.next(); token !== Token.EndOfDocument; token = reader.next()) {
    if (token !== Token.StartElement) continue;
    if (reader.depth === 2) index = Number(/^OutputMessagePart_(\d+)$/.exec(reader.name.local)?.[1]);
    else if (messages[index]?.length === 0) messages[index] = Buffer.concat(copyElement(reader));
    else {
      throw new WaybillError("map.stray-output", {
        message: `The map wrote <${reader.name.qualified}> where no output message belongs.`,
        hint: "Each OutputMessagePart holds one root element.",
      });
    }
  }
  return messages;
}
