import { errorAt, KiB, WaybillError, type Limits } from "../../base/index.ts";
import { isBlank, Token, utf8, XmlReader, xsiNamespace, type TextEncoding } from "../../xml/index.ts";
import { messageTypeOf } from "../model.ts";
import { widthIn, type FlatFile } from "./layout.ts";
import type { Chunks } from "./reader.ts";
import { planOf, RecordWriter, type FieldSlot, type Plan } from "./record-writer.ts";

export interface FlatWriteOptions {
  readonly limits: Limits;
  /** Of the XML, where it is not the one that it declares. */
  readonly charset?: string | undefined;
  /** Of the output. The default is the schema's code page, or UTF-8. */
  readonly encoding?: TextEncoding | undefined;
  /** Cut a value that is too long for its field, rather than fail. */
  readonly truncate?: boolean | undefined;
}

const pieceLength = 64 * KiB;
const plans = new WeakMap<FlatFile, Map<string, Plan>>();

/** Writes an XML document as a flat file, with no byte order mark. It does not validate. */
export async function* writeFlatFile(file: FlatFile, xml: Chunks, options: FlatWriteOptions): AsyncGenerator<Buffer> {
  const { limits, charset, encoding = file.encoding ?? utf8, truncate = false } = options;
  const planned = plans.get(file) ?? new Map<string, Plan>();
  const key = `${encoding.name} ${truncate}`;
  const plan =
    planned.get(key) ?? planOf(file.root, [], { file, encoding, truncate, widthOf: widthIn(encoding, file) });
  plans.set(file, planned.set(key, plan));

  const reader = new XmlReader({ limits, charset });
  const writer = new DocumentWriter(plan, reader, limits);
  function* advance(): Generator<Buffer> {
    while (writer.run()) yield encoding.encode(writer.take());
  }
  for await (const chunk of xml) {
    reader.write(chunk);
    yield* advance();
  }
  reader.finish();
  yield* advance();
  yield encoding.encode(writer.take());
}

class DocumentWriter {
  readonly #plan: Plan;
  readonly #reader: XmlReader;
  readonly #limits: Limits;
  readonly #sink = { text: "" };
  readonly #open: RecordWriter[] = [];
  #field: FieldSlot | undefined;
  #value = "";

  constructor(plan: Plan, reader: XmlReader, limits: Limits) {
    this.#plan = plan;
    this.#reader = reader;
    this.#limits = limits;
  }

  /** True if it stopped because there is text to take, and false if the input ran out. */
  run(): boolean {
    const reader = this.#reader;
    try {
      while (this.#sink.text.length < pieceLength) {
        const token = reader.next();
        if (token === Token.StartElement) this.#start(reader.name.local);
        else if (token === Token.EndElement) this.#end();
        else if (token === Token.Text || token === Token.CData) this.#text(reader.text());
        else if (token === Token.NeedInput || token === Token.EndOfDocument) return false;
      }
      return true;
    } catch (error) {
      throw errorAt(error, reader.place());
    }
  }

  take(): string {
    const { text } = this.#sink;
    this.#sink.text = "";
    return text;
  }

  #start(name: string): void {
    if (this.#field)
      throw misplaced(`Field ${this.#field.node.name} holds the element ${name}.`, "A field can hold only text.");
    const parent = this.#open.at(-1);
    const slot = parent?.enter(name);
    if (slot && slot.plan === undefined) {
      this.#field = slot;
      return;
    }
    const plan = slot?.plan ?? this.#plan;
    if (parent === undefined && name !== plan.record.name) {
      throw misplaced(
        `The root is ${name}, and the schema is for ${messageTypeOf(plan.record)}.`,
        "Use the document's own schema.",
      );
    }
    this.#open.push(new RecordWriter(plan, parent ?? this.#sink, this.#attributes(plan)));
  }

  #attributes({ slots, record }: Plan): Map<string, string> | undefined {
    const reader = this.#reader;
    let values: Map<string, string> | undefined;
    for (let index = 0; index < reader.attributeCount; index++) {
      const { local, namespace } = reader.attributeName(index);
      if (namespace === xsiNamespace) continue;
      if (!slots.some(({ node }) => node.kind === "field" && node.attribute && node.name === local)) {
        throw misplaced(
          `Record ${record.name} has no place for the attribute ${local}.`,
          "Remove it, or add it to the schema.",
        );
      }
      (values ??= new Map()).set(local, reader.attributeValue(index));
    }
    return values;
  }

  #text(text: string): void {
    if (this.#field === undefined) {
      if (isBlank(text)) return;
      throw misplaced(
        `Record ${this.#open.at(-1)?.plan.record.name} holds text of its own.`,
        "Put the text in one of its fields.",
      );
    }
    this.#value += text;
    if (this.#value.length <= this.#limits.treeBytes) return;
    throw new WaybillError("limit.too-large", {
      message: `Field ${this.#field.node.name} is longer than ${this.#limits.treeBytes.toLocaleString("en-US")} characters.`,
      hint: "Shorten it, or raise limits.treeBytes in waybill.yaml.",
    });
  }

  #end(): void {
    if (this.#field === undefined) return this.#open.pop()!.close();
    this.#open.at(-1)!.field(this.#field, this.#value);
    this.#field = undefined;
    this.#value = "";
  }
}

function misplaced(message: string, hint: string): WaybillError {
  return new WaybillError("flat-file.unexpected-element", { message, hint });
}
