import { bodyOf, mainBody, messageTypeOf, tooLarge, withBodyPart } from "../../messages/index.ts";
import { textTypeOf, type Element, type Type } from "../../schemas/index.ts";
import { isBlank, Token, xsiNamespace, type XmlReader } from "../../xml/index.ts";
import { standardComponent } from "../component.ts";
import { flag } from "../settings.ts";
import { explainFormat } from "../sniff.ts";
import { converter } from "../step.ts";
import { isNil } from "../xml/fields.ts";
import { feed, readerFor } from "../xml/reading.ts";
import { childOf } from "./children.ts";

export const jsonEncoder = standardComponent({
  name: "jsonEncoder",
  className: "Microsoft.BizTalk.Component.JsonEncoder",
  direction: "send",
  settings: { removeRoot: flag("RemoveOuterEnvelope") },
  create: ({ removeRoot }, { types }) =>
    converter(async (message, run) => {
      const body = mainBody(message);
      // Equal names may stand anywhere among their siblings, so no object is complete before its end tag.
      if (body.size > run.limits.treeBytes) throw tooLarge("treeBytes", run.limits.treeBytes);
      const reader = readerFor(message, run);
      const builder = new JsonBuilder((messageType) => types.deployed(messageType, message.context)?.root);
      try {
        for await (const _ of feed(reader, body)) while (reader.next() > Token.EndOfDocument) builder.take(reader);
      } catch (error) {
        throw await explainFormat(error, body, "XML", "send");
      }
      const json = removeRoot ? builder.rootValue : `{${keyFor(builder.rootName)}:${builder.rootValue}}`;
      return withBodyPart(message, { body: bodyOf(json), contentType: "application/json", charset: "utf-8" });
    }),
});

interface Frame {
  readonly declaration: Element | undefined;
  readonly isNil: boolean;
  /** Attributes and children, each with its values as JSON. */
  members: Map<string, string[]> | undefined;
  text: string;
}

/** The reverse of the decoder. The schema says what is an array, a number or a boolean. */
class JsonBuilder {
  rootName = "";
  rootValue = "";
  readonly #rootOf: (messageType: string) => Element | undefined;
  readonly #open: Frame[] = [];

  constructor(rootOf: (messageType: string) => Element | undefined) {
    this.#rootOf = rootOf;
  }

  take(reader: XmlReader): void {
    if (reader.token === Token.StartElement) this.#start(reader);
    else if (reader.token === Token.EndElement) this.#end(reader.name.local);
    else if (reader.token === Token.Text || reader.token === Token.CData) this.#open.at(-1)!.text += reader.text();
  }

  #start(reader: XmlReader): void {
    const { namespace, local } = reader.name;
    const parent = this.#open.at(-1);
    const declaration = parent
      ? childOf(parent.declaration, local)?.element
      : this.#rootOf(messageTypeOf(namespace, local));
    const frame: Frame = { declaration, isNil: isNil(reader), members: undefined, text: "" };
    const declared = declaration?.type.kind === "complex" ? declaration.type.attributes : [];
    for (let index = 0; index < reader.attributeCount; index++) {
      const name = reader.attributeName(index);
      if (name.namespace === xsiNamespace) continue;
      const type = declared.find((attribute) => attribute.name === name.local)?.type;
      add(frame, `@${name.local}`, scalarFor(reader.attributeValue(index), type));
    }
    this.#open.push(frame);
  }

  #end(name: string): void {
    const value = valueOf(this.#open.pop()!);
    const parent = this.#open.at(-1);
    if (parent) add(parent, name, value);
    else [this.rootName, this.rootValue] = [name, value];
  }
}

function add(frame: Frame, name: string, value: string): void {
  const values = (frame.members ??= new Map()).get(name);
  if (values) values.push(value);
  else frame.members.set(name, [value]);
}

function valueOf({ declaration, isNil, members, text }: Frame): string {
  const type = declaration?.type;
  if (!members) {
    if (isNil) return "null";
    const isRecord = type?.kind === "complex" && !type.text && !type.mixed;
    return isRecord && isBlank(text) ? "{}" : scalarFor(text, type);
  }
  const written = Array.from(members, ([name, values]) => {
    const isArray = values.length > 1 || childOf(declaration, name)?.repeats;
    return `${keyFor(name)}:${isArray ? `[${values.join(",")}]` : values[0]}`;
  });
  if (!isBlank(text)) written.push(`"#text":${scalarFor(text, type)}`);
  // Joining makes one flat string, where concatenation would keep every piece alive.
  return ["{", written.join(","), "}"].join("");
}

/** A number keeps its digits. Text that is not of its declared type stays text. */
function scalarFor(text: string, type: Type | undefined): string {
  const primitive = type && textTypeOf(type)?.primitive;
  const trimmed = text.trim();
  if (primitive === "boolean" && /^(true|false|[01])?$/.test(trimmed)) {
    return trimmed === "" ? "null" : String(trimmed === "true" || trimmed === "1");
  }
  if (primitive === "decimal" || primitive === "float" || primitive === "double") {
    if (trimmed === "") return "null";
    const [whole, sign, integer = "", fraction, exponent = ""] =
      /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(e[+-]?\d+)?$/i.exec(trimmed) ?? [];
    if (whole)
      return `${sign === "-" ? "-" : ""}${integer.replace(/^0+/, "") || "0"}${fraction ? `.${fraction}` : ""}${exponent}`;
  }
  return JSON.stringify(text);
}

/** Undoes the decoder's `_x0020_`. */
function keyFor(name: string): string {
  const decode = (_: string, digits: string): string => String.fromCodePoint(Number.parseInt(digits, 16));
  return JSON.stringify(name.replace(/_x([\dA-F]{4}|000[\dA-F]{5})_/g, decode));
}
