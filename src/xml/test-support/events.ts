/// <reference types="node" />
import { Token, type XmlOptions, XmlReader } from "../index.ts";

export function inChunks(bytes: Buffer, size: number): Buffer[] {
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  );
}

/** Yields the reader at each token, and feeds it the chunks only as it asks for them. */
export function* tokensOf(chunks: Iterable<Buffer>, options?: XmlOptions) {
  const reader = new XmlReader(options);
  const input = chunks[Symbol.iterator]();
  while (reader.next() !== Token.EndOfDocument) {
    if (reader.token !== Token.NeedInput) yield reader;
    else {
      const { done, value } = input.next();
      if (done) reader.finish();
      else reader.write(value);
    }
  }
}

/** What a document says, as lines such as `<{urn:a}b c=1`, `"text` and `>`. Neighbouring texts are joined. */
export class Events {
  readonly lines: string[] = [];

  start(name: string, attributes: string[]) {
    this.lines.push([`<${name}`, ...attributes].join(" "));
  }

  text(text: string) {
    if (this.lines.at(-1)?.startsWith('"')) this.lines.push(this.lines.pop() + text);
    else if (text !== "") this.lines.push(`"${text}`);
  }
}

export const expanded = (namespace: string, local: string) => (namespace ? `{${namespace}}${local}` : local);

export function eventsOf(input: string | Buffer | Buffer[], options?: XmlOptions): string[] {
  const events = new Events();
  for (const reader of tokensOf(Array.isArray(input) ? input : [Buffer.from(input)], options)) {
    if (reader.token === Token.StartElement) {
      const attributes = Array.from({ length: reader.attributeCount }, (_, index) => {
        const { namespace, local } = reader.attributeName(index);
        return `${expanded(namespace, local)}=${reader.attributeValue(index)}`;
      });
      events.start(expanded(reader.name.namespace, reader.name.local), attributes);
    } else if (reader.token === Token.EndElement) events.lines.push(">");
    else if (reader.token === Token.Text || reader.token === Token.CData) events.text(reader.text());
    else if (reader.token === Token.Comment) events.lines.push(`!${reader.text()}`);
    else if (reader.token === Token.ProcessingInstruction) events.lines.push(`?${reader.name.local} ${reader.text()}`);
  }
  return events.lines;
}

export function errorOf(action: () => unknown): unknown {
  try {
    action();
  } catch (error) {
    return error;
  }
  return undefined;
}
