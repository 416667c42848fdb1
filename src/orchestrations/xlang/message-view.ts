import { withArticle, type Limits } from "../../base/index.ts";
import type { Type } from "../../dotnet/index.ts";
import {
  bodyOf,
  Context,
  distinguishedKey,
  parseScalar,
  type Body,
  type Message,
  type Part,
  type Scalar,
} from "../../messages/index.ts";
import type { DocumentType, FieldPath, Promotion } from "../../schemas/index.ts";
import type { Property } from "../../pipelines/index.ts";
import { xsiNamespace } from "../../xml/index.ts";
import { HeldMessage } from "../engine/values.ts";
import { xlangException, type Contents } from "./contents.ts";

export interface PartKind {
  readonly name: string;
  /** The body part is the first. */
  readonly index: number;
  /** Undefined if a schema types it. */
  readonly type: Type | undefined;
  readonly documents: readonly DocumentType[];
  /** Empty if it may hold anything. */
  readonly messageTypes: readonly string[];
}

export interface MessageKind {
  readonly isMultiPart: boolean;
  readonly parts: readonly PartKind[];
}

export const contentTypeKey = "Microsoft.XLANGs.BaseTypes.ContentType";
const typeKey = "BTS.MessageType";
const emptyBody = bodyOf("");
const isDistinguished = (key: string): boolean => key.startsWith(distinguishedKey(""));

export function blankMessage({ parts }: MessageKind): HeldMessage {
  return new HeldMessage({ context: new Context(), parts: parts.map(({ name }) => ({ name, body: emptyBody })) });
}

/** Parts in the order of a type: by their names where those agree, and otherwise as they come. */
export function arranged(given: readonly Part[], { isMultiPart, parts }: MessageKind): readonly Part[] {
  if (!isMultiPart && given.length > 0) return given;
  const others = given.filter(({ name }) => !parts.some((part) => part.name === name));
  const own = parts.map(({ name }) => ({
    body: emptyBody,
    ...(given.find((part) => part.name === name) ?? others.shift()),
    name,
  }));
  return [...own, ...others];
}

/**
 * A message with its type, which C# knows as `XLANGMessage`. While `BTS.MessageType` is promoted, the body is as a
 * pipeline read it, so its fields are taken from the context. Any change to the body ends that.
 */
export class MessageView {
  readonly message: HeldMessage;
  readonly kind: MessageKind;
  readonly name: string;
  readonly limits: Limits;
  readonly contents: Contents;

  constructor(
    message: HeldMessage,
    { kind, name }: Pick<MessageView, "kind" | "name">,
    contents: Contents,
    limits: Limits,
  ) {
    this.message = message;
    this.kind = kind;
    this.name = name;
    this.contents = contents;
    this.limits = limits;
  }

  part(index: number): Part {
    return this.message.parts[index] ?? { name: "body", body: emptyBody };
  }

  get messageType(): string | undefined {
    const expected = this.kind.parts[0]?.messageTypes ?? [];
    if (expected.length === 1) return expected[0];
    return this.message.context.text(typeKey) ?? this.contents.rootTypeOf(this.part(0), this.limits);
  }

  get #document(): DocumentType | undefined {
    const documents = this.kind.parts[0]?.documents ?? [];
    if (documents.length <= 1) return documents[0];
    const { messageType } = this;
    return documents.find((document) => document.messageType === messageType);
  }

  get #isAsRead(): boolean {
    return this.message.context.promoted.has(typeKey);
  }

  become(source: HeldMessage): void {
    this.message.shareContextOf(source);
    this.message.parts = arranged(source.parts, this.kind);
  }

  setPart(index: number, content: Omit<Part, "name">): void {
    const { message } = this;
    message.parts = message.parts.with(index, { ...content, name: this.part(index).name });
    if (index > 0) return;
    const context = message.editContext().remove(typeKey).remove("BTS.SchemaStrongName");
    for (const key of context.written.keys()) if (isDistinguished(key)) context.remove(key);
    for (const { promotions } of this.kind.parts[0]?.documents ?? [])
      for (const { property } of promotions) context.remove(property.key);
  }

  setXml(index: number, body: Body): void {
    this.setPart(index, { body, contentType: "text/xml", context: this.part(index).context });
  }

  /** Copies all the properties of another, but for those that describe a body. */
  copyContext({ message: { context: source } }: MessageView): void {
    const context = this.message.editContext();
    const own = this.#document?.promotions.map(({ property }) => property.key) ?? [];
    if (this.#document) own.push(typeKey, "BTS.SchemaStrongName");
    for (const [key, value] of [...source.written, ...source.promoted])
      if (!isDistinguished(key) && !own.includes(key)) context.write(key, value);
  }

  field(index: number, field: FieldPath): string | undefined {
    const known = index === 0 && this.#isAsRead ? this.message.context.text(distinguishedKey(field.xpath)) : undefined;
    if (known !== undefined) return known;
    const tree = this.contents.treeOf(this.part(index), this.limits);
    const [node] = this.contents.xpath(this.contents.pathOf(field)).nodes(tree);
    if (node === undefined) return field.default;
    return /^\s*(true|1)\s*$/.test(tree.text(tree.attribute(node, "nil", xsiNamespace))) ? undefined : tree.text(node);
  }

  /** False if there is nothing at the path. */
  replace(index: number, xpath: string, content: unknown): boolean {
    const { contents } = this;
    const bytes = contents.embedding.objects.replace(contents.bytesOf(this.part(index), this.limits), xpath, content);
    if (bytes) this.setXml(index, bodyOf(bytes));
    return bytes !== undefined;
  }

  property(key: string): Scalar | undefined {
    const { context } = this.message;
    const promotion = this.#promotionOf(key);
    const value = promotion ? (this.#promoted(promotion) ?? context.read(key)) : context.read(key);
    if (value === undefined && key === typeKey) return this.messageType;
    return typeof value === "object" ? value[0] : value;
  }

  /** `part` counts only for a property that its schema gives to parts. */
  setProperty({ key, type, builtIn, base }: Property, value: unknown, given: Type, part = 0): void {
    const { contents } = this;
    const form = builtIn === undefined ? contents.embedding.textFormOf(given) : contents.formOf(builtIn);
    const text = form ? form.format(value) : String(value);
    if (base === "PartContextPropertyBase") return new PartView(this, part).setProperty(key, text);
    const promotion = this.#promotionOf(key);
    if (promotion && this.replace(0, contents.pathOf(promotion), text)) return;
    const isPlain = builtIn === undefined && (typeof value === "number" || typeof value === "boolean");
    const dated = builtIn === "date" ? `${text}Z` : text;
    this.message.editContext().write(key, isPlain ? value : (parseScalar(dated, type) ?? text));
  }

  /** The message to publish. It is sure to have the `wanted` properties, if they can be had. */
  outgoing(wanted: readonly string[]): Message {
    const context = this.message.context.demoted();
    const document = this.#document;
    const messageType = this.kind.parts[0]?.messageTypes.length ? this.messageType : undefined;
    if (messageType !== undefined) context.promote(typeKey, messageType);
    if (document?.strongName !== undefined) context.promote("BTS.SchemaStrongName", document.strongName);
    for (const promotion of document?.promotions ?? []) {
      const value = this.#promoted(promotion) ?? context.read(promotion.property.key);
      if (value !== undefined) context.promote(promotion.property.key, value);
    }
    for (const key of wanted) {
      const value = context.read(key) === undefined ? this.property(key) : undefined;
      if (value !== undefined) context.write(key, value);
    }
    return { context, parts: this.message.parts };
  }

  #promotionOf(key: string): Promotion | undefined {
    return this.#document?.promotions.find(({ property }) => property.key === key);
  }

  #promoted(promotion: Promotion): Scalar | readonly Scalar[] | undefined {
    const { key, type } = promotion.property;
    const known = this.#isAsRead ? this.message.context.promoted.get(key) : undefined;
    const { size, bytes } = this.part(0).body;
    // A large body is not parsed only to confirm that an optional field is absent.
    if (known !== undefined || size === 0 || (this.#isAsRead && !bytes)) return known;
    const text = this.field(0, promotion);
    const value = text === undefined ? undefined : parseScalar(text, type);
    if (value !== undefined || !text?.trim()) return value;
    throw xlangException(
      "InvalidPropertyValueException",
      `The field of ${this.name} that is promoted to ${key} is not ${withArticle(type)}.`,
    );
  }
}

/** What C# knows as `XLANGPart`. */
export class PartView {
  readonly owner: MessageView;
  readonly index: number;

  constructor(owner: MessageView, index: number) {
    this.owner = owner;
    this.index = index;
  }

  get part(): Part {
    return this.owner.part(this.index);
  }

  property(key: string): string | null {
    return (key === contentTypeKey ? this.part.contentType : this.part.context?.text(key)) ?? null;
  }

  setProperty(key: string, value: string | null): void {
    const { part, index, owner } = this;
    const context = part.context?.clone() ?? new Context();
    const changes =
      key === contentTypeKey
        ? { contentType: value ?? undefined }
        : { context: value === null ? context.remove(key) : context.write(key, value) };
    owner.message.parts = owner.message.parts.with(index, { ...part, ...changes });
  }

  /** Takes another part, a stream, XML, a simple value or an object. */
  load(value: unknown, type: Type): void {
    const { owner, index } = this;
    if (value instanceof PartView) owner.setPart(index, value.part);
    else if (value instanceof MessageView) owner.setPart(index, value.part(0));
    else if (type.ancestor("System.IO.Stream")) owner.setPart(index, { body: owner.contents.bodyFrom(value, type) });
    else owner.setXml(index, owner.contents.bodyFrom(value, type));
  }
}
