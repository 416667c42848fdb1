import { blocks, type Compiled } from "../../../base/index.ts";
import type { Env } from "../../model.ts";
import { bodyOf, Context, distinguishedKey, type Message, type Part, type Scalar } from "../../../messages/index.ts";
import { rootTypeOf } from "../../../maps/index.ts";
import { compileXPath, parseTree } from "../../../xml/index.ts";
import { HeldMessage } from "../../engine/values.ts";
import type { MessageView } from "../../xlang/message-view.ts";
import type { AnyMessage, Properties } from "../api.ts";
import { bodyPart, bytesOf, fieldIn, readValue, scalarOf, textOf } from "./bodies.ts";
import type { Kind, Kit } from "./kit.ts";

export const typeKey = "BTS.MessageType";
const strongNameKey = "BTS.SchemaStrongName";
const noPart: Part = { name: "body", body: bodyOf("") };

/** A message as its author sees it. While `BTS.MessageType` is promoted, so are the fields of the body. */
export class MessageValue implements AnyMessage {
  readonly #held: HeldMessage;
  readonly #kind: Kind | undefined;
  readonly #kit: Kit;
  #body: unknown;
  #described: Context | undefined;

  /** With no kind, it has that of its context. */
  constructor(message: Message, kind: Kind | undefined, kit: Kit) {
    const type = kind ? undefined : message.context.text(typeKey);
    this.#held = message instanceof HeldMessage ? message : new HeldMessage(message);
    this.#kind = type === undefined ? kind : kit.kind(type);
    this.#kit = kit;
  }

  static expect(value: unknown): MessageValue {
    if (value instanceof MessageValue) return value;
    const what = value === undefined || value === null ? String(value) : `a plain ${typeof value}`;
    throw new TypeError(`A message is needed here, and this is ${what}. Make one with flow.message or flow.raw.`);
  }

  static contentsOf(value: MessageValue): { readonly held: HeldMessage; readonly kind: Kind | undefined } {
    return { held: value.#held, kind: value.#kind };
  }

  /** To publish. Only its type and its fields are promoted. */
  static outgoing(value: unknown, correlated: readonly string[] = []): Message {
    const message = MessageValue.expect(value);
    if (message.#kind?.dotNet) return message.#view().outgoing(correlated);
    const source = message.#context;
    const context = source.demoted();
    for (const key of message.#kind ? keysOfBody(message.#kind) : []) {
      const known = source.read(key);
      if (known !== undefined) context.promote(key, known);
    }
    return { context, parts: message.#held.parts };
  }

  get type(): string | undefined {
    return this.#kind?.name ?? this.#held.context.text(typeKey);
  }

  get body(): unknown {
    return (this.#body ??= readValue(this.#part, this.#kind, this.#kit.limits));
  }

  get text(): string {
    return textOf(this.#part, this.#kit.limits);
  }

  get bytes(): Buffer {
    return Buffer.from(bytesOf(this.#part, this.#kit.limits));
  }

  get parts(): string[] {
    return this.#held.parts.map(({ name }) => name);
  }

  property(name: string): Scalar | undefined {
    const { key } = this.#kit.property(name);
    const value = this.#kind?.dotNet ? this.#view().property(key) : this.#context.read(key);
    return typeof value === "object" ? value[0] : value;
  }

  requiredProperty(name: string): unknown {
    return this.#evaluate(`m(${checkedPath(name)})`);
  }

  field(path: string): unknown {
    return this.#evaluate(`m.${checkedPath(path)}`);
  }

  withField(path: string, value: unknown): AnyMessage {
    return this.#assign(`m.${checkedPath(path)}`, value);
  }

  withXPath(expression: string, text: string | null): AnyMessage {
    return this.#changed(
      `(ref message ${this.#dotNetName} m, string p, string v) => xpath(m, p) = v`,
      expression,
      text,
    );
  }

  as(type: string): AnyMessage {
    const kind = kindNamed(type, this.#kit);
    return new MessageValue(
      kind.dotNet ? this.#kit.dotNet.shaped(this.#held, kind.dotNet) : this.#held,
      kind,
      this.#kit,
    );
  }

  withBody(content: unknown): AnyMessage {
    return this.withPart(this.#part.name, content);
  }

  xpath(expression: string): string[] | Scalar {
    const { limits } = this.#kit;
    const tree = parseTree(bytesOf(this.#part, limits), { limits, charset: this.#part.charset });
    const value = compileXPath(expression).evaluate(tree);
    return Array.isArray(value) ? value.map((node: number) => tree.text(node)) : (value as Scalar);
  }

  part(name: string, type?: string): AnyMessage | undefined {
    const part = this.#held.parts.find((each) => each.name === name);
    const usual = this.#kind?.dotNet && "System.Xml.XmlDocument";
    const kind = (type ?? usual) === undefined ? undefined : kindNamed((type ?? usual)!, this.#kit);
    return (
      part && new MessageValue({ context: part.context?.demoted() ?? new Context(), parts: [part] }, kind, this.#kit)
    );
  }

  with(fields: object): AnyMessage {
    const kit = this.#kit;
    const kind = this.#kind ?? kindNamed(rootTypeOf(bytesOf(this.#part, kit.limits), kit.limits), kit);
    const part = { ...bodyPart({ ...(this.body as object), ...fields }, kind, kit.limits), name: this.#part.name };
    if (kind.dotNet) return this.#edited((view) => view.setXml(0, part.body));
    const context = withoutBody(this.#held.context, kind);
    return new MessageValue({ context, parts: [part, ...this.#held.parts.slice(1)] }, kind, kit);
  }

  withProperties(properties: Properties | AnyMessage): AnyMessage {
    if (this.#kind?.dotNet) return this.#withDotNetProperties(properties);
    const context = this.#context.clone();
    if (properties instanceof MessageValue) {
      for (const [key, value] of withoutBody(properties.#context, this.#kind).written) context.write(key, value);
    } else {
      for (const [name, given] of Object.entries(properties)) {
        const property = this.#kit.property(name);
        const value = scalarOf(given, property);
        if (value === undefined) context.remove(property.key);
        else context.write(property.key, value);
      }
    }
    return new MessageValue({ context, parts: this.#held.parts }, this.#kind, this.#kit);
  }

  withPart(name: string, content: unknown): AnyMessage {
    const { context, parts } = this.#held;
    const index = parts.findIndex((each) => each.name === name);
    if (this.#kind?.dotNet && index >= 0) {
      const value = content instanceof MessageValue ? content.#view() : content;
      return this.#edited((view) => this.#kit.dotNet.load(view, index, value));
    }
    const source = MessageValue.expect(content);
    const part = { ...source.#part, name, context: withoutBody(source.#held.context, source.#kind) };
    const changed = index < 0 ? [...parts, part] : parts.with(index, part);
    if (index !== 0) return new MessageValue({ context, parts: changed }, this.#kind, this.#kit);
    return new MessageValue({ context: withoutBody(context, this.#kind), parts: changed }, source.#kind, this.#kit);
  }

  toJSON(): unknown {
    return this.body;
  }

  #view(held = this.#held): MessageView {
    return this.#kit.dotNet.view(held, this.#kind?.dotNet ?? { isMultiPart: false, parts: [] }, this.#kit.limits);
  }

  #edited(edit: (view: MessageView) => void): MessageValue {
    const view = this.#view(this.#held.copy());
    edit(view);
    return new MessageValue(view.message, this.#kind, this.#kit);
  }

  #withDotNetProperties(properties: Properties | AnyMessage): MessageValue {
    if (properties instanceof MessageValue) return this.#edited((view) => view.copyContext(properties.#view()));
    const { dotNet } = this.#kit;
    return this.#edited((view) => {
      for (const [name, given] of Object.entries(properties as Properties)) {
        const property = dotNet.property(name) ?? { type: "text", ...this.#kit.property(name), builtIn: undefined };
        if (given === undefined) view.message.editContext().remove(property.key);
        else if (property.builtIn === undefined) view.setProperty(property, given, dotNet.typeOf(given));
        else {
          const { type } = view.contents.formOf(property.builtIn);
          view.setProperty(property, dotNet.valueAs(given, type), type);
        }
      }
    });
  }

  get #dotNetName(): string {
    if (this.#kind?.dotNet) return this.#kind.name.replace("+", ".");
    throw new TypeError("This needs a message whose type goes by its .NET name. Use `body` or `with`.");
  }

  /** These three run an expression of XLANG/s on the message `m`, so that it means just what it would in an .odx. */
  #evaluate(expression: string): unknown {
    return this.#kit.dotNet.adopt(this.#run(`(message ${this.#dotNetName} m) => ${expression}`, this.#held, []));
  }

  #assign(target: string, value: unknown): MessageValue {
    const { resultType } = required(this.#kit.dotNet.function(`(message ${this.#dotNetName} m) => ${target}`));
    const given = this.#kit.dotNet.valueAs(value, resultType!);
    return this.#changed(`(ref message ${this.#dotNetName} m, ${resultType!.name} v) => ${target} = v`, given);
  }

  #changed(code: string, ...values: unknown[]): MessageValue {
    return this.#edited(({ message }) => this.#run(code, message, values));
  }

  #run(code: string, message: HeldMessage, values: readonly unknown[]): unknown {
    const env = { values: [message, ...values], run: { limits: this.#kit.limits } };
    return required(this.#kit.dotNet.function(code)).run(env as Env);
  }

  get #part(): Part {
    return this.#held.parts[0] ?? noPart;
  }

  /** With its type and the fields that the type promotes. */
  get #context(): Context {
    const { context } = this.#held;
    const kind = this.#kind;
    if (!kind || kind.dotNet || context.promoted.has(typeKey)) return context;
    if (this.#described) return this.#described;
    const described = context.clone().promote(typeKey, kind.messageType);
    if (kind.strongName !== undefined) described.promote(strongNameKey, kind.strongName);
    for (const field of kind.promotions) {
      const value = fieldIn(this.body, field);
      if (value !== undefined) described.promote(field.key, value);
    }
    return (this.#described = described);
  }
}

/** It becomes part of an expression, so it must be no more than a name. */
function checkedPath(path: string): string {
  if (/^[\p{L}\d_.]+$/u.test(path)) return path.replace(/(?<=^|\.)(?=\D)/g, "@");
  throw new TypeError(`${JSON.stringify(path)} is not the name of a field or a property.`);
}

export function required<T>({ value, findings }: Compiled<T>): T {
  if (value === undefined) throw new TypeError(findings.find(blocks)?.message);
  return value;
}

export function kindNamed(name: string, kit: Kit): Kind {
  const kind = kit.kind(name);
  if (!kind) throw new TypeError(kit.unknownKind(name));
  return kind;
}

function keysOfBody(kind: Kind | undefined): string[] {
  return [typeKey, strongNameKey, ...(kind?.promotions.map(({ key }) => key) ?? [])];
}

/** The properties that say nothing of a body of this kind. None is promoted. */
function withoutBody(source: Context, kind: Kind | undefined): Context {
  const context = source.demoted();
  const distinguished = [...context.written.keys()].filter((key) => key.startsWith(distinguishedKey("")));
  for (const key of [...keysOfBody(kind), ...distinguished]) context.remove(key);
  return context;
}
