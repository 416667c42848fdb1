import { hasCode, KiB, WaybillError, type Limits } from "../../base/index.ts";
import { mainBody, messageTypeOf } from "../../messages/index.ts";
import { elementsIn, type Element } from "../../schemas/index.ts";
import { escapeAttribute, escapeText, isLocalName, xsiNamespace } from "../../xml/index.ts";
import { textOf } from "../bodies.ts";
import { badSettings, standardComponent } from "../component.ts";
import { flag, text } from "../settings.ts";
import { explainFormat } from "../sniff.ts";
import { converter } from "../step.ts";
import { asXml } from "../xml/reading.ts";
import { childOf } from "./children.ts";
import { JsonScanner, scalarText, type Container, type JsonListener, type ScalarKind } from "./scanner.ts";

export const jsonDecoder = standardComponent({
  name: "jsonDecoder",
  className: "Microsoft.BizTalk.Component.JsonDecoder",
  direction: "receive",
  settings: {
    root: text("RootNode"),
    namespace: text("RootNodeNamespace"),
    allowEmpty: flag("AddMessageBodyForEmptyMessage"),
  },
  create({ root, namespace = "", allowEmpty }, { types }) {
    if (root !== undefined && !isLocalName(root))
      throw badSettings(`"${root}" is not an XML name.`, "Correct RootNode.");
    return converter(async (message, { limits, spool }) => {
      const { context, parts } = message;
      const declarationOf = (name: string): Element | undefined =>
        types.deployed(messageTypeOf(namespace, name), context)?.root;
      const builder = new XmlBuilder({ root, namespace, declarationOf }, limits);
      const isEmpty = allowEmpty && mainBody(message).size === 0;
      try {
        return asXml(message, await spool.collect(builder.convert(isEmpty ? ["{}"] : textOf(parts[0]))), context);
      } catch (error) {
        throw hasCode(error, "json.malformed")
          ? await explainFormat(error, mainBody(message), "JSON", "receive")
          : error;
      }
    });
  },
});

interface Target {
  /** Without one, the JSON must be an object with one member, which becomes the root. */
  readonly root: string | undefined;
  readonly namespace: string;
  declarationOf(root: string): Element | undefined;
}

/** A name that elements are written under. */
interface Slot {
  readonly tag: string;
  readonly declaration: Element | undefined;
  /** The namespace declaration that the tag needs. */
  readonly xmlns: string;
}

interface Frame {
  readonly slot: Slot;
  readonly kind: Container;
  /** The number of the piece that holds its start tag, or -1 for an array that only repeats an element. */
  readonly piece: number;
}

/** About this much output is held back, so that a late "@name" can still join its start tag. */
const heldLength = 128 * KiB;

/** Writes JSON as XML in Json.NET's way: an array repeats its element, "@a" is an attribute and "#text" is text. */
class XmlBuilder implements JsonListener {
  readonly #target: Target;
  readonly #scanner: JsonScanner;
  readonly #open: Frame[] = [];
  #pieces: string[] = [];
  #piecesGone = 0;
  #length = 0;
  #sawRoot = false;

  constructor(target: Target, limits: Limits) {
    this.#target = target;
    this.#scanner = new JsonScanner(this, limits);
  }

  async *convert(json: AsyncIterable<string> | Iterable<string>): AsyncIterable<Buffer> {
    for await (const text of json) {
      this.#scanner.write(text);
      if (this.#length > 2 * heldLength) yield this.#take(Math.ceil(this.#pieces.length / 2));
    }
    this.#scanner.finish();
    if (!this.#sawRoot) throw needsRoot();
    yield this.#take(this.#pieces.length);
  }

  open(kind: Container): void {
    if (this.#target.root === undefined && this.#scanner.path.length === 0 && kind === "object") return;
    const parent = this.#open.at(-1);
    const slot = this.#slotIn(parent);
    const onlyRepeats = kind === "array" && parent?.kind === "object";
    this.#open.push({ slot, kind, piece: onlyRepeats ? -1 : this.#piecesGone + this.#pieces.length });
    if (!onlyRepeats) this.#write(`<${slot.tag}${slot.xmlns}>`);
  }

  close(): void {
    const frame = this.#open.pop();
    if (frame && frame.piece >= 0) this.#write(`</${frame.slot.tag}>`);
  }

  scalar(kind: ScalarKind, source: string): void {
    const parent = this.#open.at(-1);
    const key = this.#scanner.path.at(-1);
    const text = kind === "null" ? "" : scalarText(kind, source);
    if (parent && key === "#text") return this.#write(escapeText(text));
    if (parent && typeof key === "string" && /^@./.test(key)) return this.#addAttribute(parent, key, text);
    const { tag, xmlns, declaration } = this.#slotIn(parent);
    const nil = kind === "null" && declaration?.nillable ? ` xmlns:xsi="${xsiNamespace}" xsi:nil="true"` : "";
    this.#write(kind === "null" ? `<${tag}${xmlns}${nil}/>` : `<${tag}${xmlns}>${escapeText(text)}</${tag}>`);
  }

  #slotIn(parent: Frame | undefined): Slot {
    const key = this.#scanner.path.at(-1);
    if (!parent) {
      const { root = typeof key === "string" ? xmlNameFor(key) : undefined, namespace } = this.#target;
      if (root === undefined || this.#sawRoot) throw needsRoot();
      this.#sawRoot = true;
      const xmlns = namespace && ` xmlns:ns0="${escapeAttribute(namespace)}"`;
      return { tag: namespace ? `ns0:${root}` : root, xmlns, declaration: this.#target.declarationOf(root) };
    }
    if (parent.kind === "object") return this.#childSlot(parent.slot, xmlNameFor(key as string));
    if (parent.piece < 0) return parent.slot;
    // The items of an array that has no name of its own take that of the schema's only child, or else their parent's.
    const { tag, declaration } = parent.slot;
    const children = declaration?.type.kind === "complex" ? elementsIn(declaration.type.content) : [];
    return this.#childSlot(parent.slot, children.length === 1 ? children[0]!.name : tag.slice(tag.indexOf(":") + 1));
  }

  /** A child is in no namespace, unless the deployed schema puts it in one. */
  #childSlot(parent: Slot, name: string): Slot {
    const declaration = childOf(parent.declaration, name)?.element;
    if (!declaration?.namespace) return { tag: name, xmlns: "", declaration };
    if (declaration.namespace === this.#target.namespace) return { tag: `ns0:${name}`, xmlns: "", declaration };
    return { tag: `ns1:${name}`, xmlns: ` xmlns:ns1="${escapeAttribute(declaration.namespace)}"`, declaration };
  }

  #addAttribute({ piece }: Frame, key: string, text: string): void {
    // Namespaces come from the settings and the schema, and never from the message.
    if (/^@xmlns(:|$)/.test(key)) return;
    const index = piece - this.#piecesGone;
    if (index < 0) {
      throw new WaybillError("json.late-attribute", {
        message: `The attribute "${key.slice(0, 80)}" comes after the start of its element has been written.`,
        hint: 'In a large object, put the members that begin with "@" first.',
      });
    }
    this.#pieces[index] =
      `${this.#pieces[index]!.slice(0, -1)} ${xmlNameFor(key.slice(1))}="${escapeAttribute(text)}">`;
  }

  #write(text: string): void {
    this.#pieces.push(text);
    this.#length += text.length;
  }

  #take(count: number): Buffer {
    const text = this.#pieces.splice(0, count).join("");
    this.#piecesGone += count;
    this.#length -= text.length;
    return Buffer.from(text);
  }
}

/** As .NET encodes a name: a character that may not stand in one becomes `_x0020_` or the like. */
function xmlNameFor(key: string): string {
  if (isLocalName(key)) return key;
  const encode = (character: string, index: number): string => {
    if (isLocalName(index === 0 ? character : `a${character}`)) return character;
    const digits = character.codePointAt(0)!.toString(16).toUpperCase();
    return `_x${digits.padStart(digits.length > 4 ? 8 : 4, "0")}_`;
  };
  return key.replace(/./gsu, encode) || "_";
}

function needsRoot(): WaybillError {
  return new WaybillError("json.no-root", {
    message: "The JSON is not an object with exactly one member, so it gives no root element.",
    hint: "Name one with the decoder's setting RootNode.",
  });
}
