// What an .odx has, lent to an orchestration in TypeScript: .NET types of messages, C#, exceptions, and other .odx files.
import { withArticle, type Compiled, type Place } from "../../base/index.ts";
import { DotNetException, type Type } from "../../dotnet/index.ts";
import type { Property } from "../../pipelines/index.ts";
import type { HeldMessage } from "../engine/values.ts";
import type { Env, Label, Problem, Receive } from "../model.ts";
import type { PortOperation } from "../orchestration.ts";
import { compileFunction, siteAt, type BridgedFunction } from "./bridged-functions.ts";
import { bridgeCall, bridgeStart, type BridgedCall, type BridgedStart, type Numbering } from "./bridged-services.ts";
import { declare } from "./declarations.ts";
import { responseCheck, type OperationAt } from "./exchanges.ts";
import { arranged, blankMessage, MessageView, PartView, type MessageKind } from "./message-view.ts";
import { operationsOf } from "./port-operations.ts";
import { Refusal } from "./refusal.ts";
import type { PortSymbol, Site } from "./site.ts";
import type { Toolkit } from "./toolkit.ts";

export type { BridgedCall, BridgedFunction, BridgedStart, MessageKind };

export class Bridge {
  readonly #toolkit: Toolkit;
  readonly #at: Place;
  readonly #functions = new Map<string, Compiled<BridgedFunction>>();
  /** The objects that C# has handed over. Some are plain arrays, so nothing else tells them from JavaScript's own. */
  readonly #objects = new WeakSet<object>();

  /** Where a name is defined twice, the one nearest to `file` wins. */
  constructor(toolkit: Toolkit, file: string) {
    this.#toolkit = toolkit;
    this.#at = { file };
  }

  /** By the .NET name of a schema, a class or a multi-part type. */
  messageKind(name: string): MessageKind | undefined {
    try {
      return this.#toolkit.messageKind({ ...this.#toolkit.embedding.namedType(name), at: this.#at }, "");
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }

  property(name: string): Property | undefined {
    try {
      return this.#toolkit.property(name, "", this.#at);
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }

  view(message: HeldMessage, kind: MessageKind, limits: Env["run"]["limits"]): MessageView {
    return new MessageView(message, { kind, name: "message" }, this.#toolkit.contents, limits);
  }

  /** A copy with the parts that the type has. With no message, they are empty. */
  shaped(message: HeldMessage | undefined, kind: MessageKind): HeldMessage {
    return message ? Object.assign(message.copy(), { parts: arranged(message.parts, kind) }) : blankMessage(kind);
  }

  /** Fills a part from the body of another message, or from an object such as an `XmlDocument`. */
  load(view: MessageView, index: number, content: unknown): void {
    const { embedding } = this.#toolkit;
    new PartView(view, index).load(
      content,
      content === null || content instanceof MessageView ? embedding.get("object") : this.typeOf(content),
    );
  }

  typeOf(value: unknown): Type {
    const { embedding } = this.#toolkit;
    if (typeof value === "number") return embedding.get(Number.isInteger(value) ? "int" : "double");
    return value === null ? embedding.get("string") : embedding.typeOf(value);
  }

  /** Compiles `(int count, message Acme.Order order) => …`, once. */
  function(code: string): Compiled<BridgedFunction> {
    if (!this.#functions.has(code)) this.#functions.set(code, compileFunction(code, this.#site()));
    return this.#functions.get(code)!;
  }

  call(name: string, label: Label, numbering: Numbering): Compiled<BridgedCall> {
    return bridgeCall(name, label, numbering, this.#site());
  }

  start(name: string): Compiled<BridgedStart> {
    return bridgeStart(name, this.#site());
  }

  /** Undefined if there is no such port type. */
  operations(portType: string): PortOperation[] | undefined {
    const port = this.#port(portType);
    return port && operationsOf(port.type, this.#site());
  }

  /** Tells a response from a fault. The faults of a port type are named `Port.Operation.Fault`. */
  responseCheck(portName: string, portType: string | undefined, name: string, kind: MessageKind): Receive["refuse"] {
    const port = portType === undefined ? undefined : this.#port(portType);
    const operation = port?.type.syntax.operations.find((each) => each.name === name) ?? { name, faults: [] };
    const check = responseCheck({ port, operation } as OperationAt, kind.parts[0]?.messageTypes ?? [], this.#site());
    return (env, reply) => {
      const problem = check?.(env, reply);
      return problem?.kind === "fault" ? { ...problem, name: problem.name.replace(/^\d+/, () => portName) } : problem;
    };
  }

  /** `name` is that of a .NET type, or of a fault. Undefined if it is neither. */
  catcher(name: string, portNames: readonly string[]): ((exception: DotNetException) => boolean) | undefined {
    const { embedding, language } = this.#toolkit;
    if (portNames.includes(name.split(".")[0]!)) return (exception) => language.isFault(exception, name);
    const { value: type } = embedding.findType({ ...embedding.namedType(name), at: this.#at }, "");
    return type && embedding.instanceTest(type);
  }

  /** What a handler in an .odx would see of an error, or of the problem that it stands for. */
  exceptionOf(error: unknown, problem: Problem | undefined): DotNetException {
    const { language } = this.#toolkit;
    return problem ? language.exceptionFor(problem) : language.caught(error);
  }

  get language(): Toolkit["language"] {
    return this.#toolkit.language;
  }

  /** When a `DateTime` comes, or a `TimeSpan` from now ends. */
  instantOf(time: unknown, now: number): number {
    return this.#toolkit.embedding.instantOf(time, now);
  }

  adopt<T>(value: T): T {
    if (typeof value === "object" && value !== null) this.#objects.add(value);
    return value;
  }

  owns(value: unknown): boolean {
    return value instanceof DotNetException || this.#objects.has(value as object);
  }

  /** A JavaScript value as C# takes it. A decimal or a long may be a number or its digits, and a `DateTime` a `Date`. */
  valueAs(value: unknown, type: Type): unknown {
    const { embedding } = this.#toolkit;
    if (value === undefined || value === null) return embedding.defaultOf(type, this.#at)();
    if (this.owns(value)) return value;
    if (type.keyword === "object") return embedding.box(value, this.typeOf(value));
    const isOwn =
      type.keyword === "string"
        ? typeof value === "string"
        : /^(double|float|char)$/.test(type.keyword ?? "") || type.kind === "enum"
          ? typeof value === "number"
          : false;
    if (isOwn) return value;
    const form = embedding.textFormOf(type.withoutNullable);
    if (form && value instanceof Date) return form.parse(value.toISOString());
    if (form && typeof value !== "object") return form.parse(String(value as string));
    throw new TypeError(`C# needs ${withArticle(type.display)} here, and this is a plain ${typeof value}.`);
  }

  #site(): Site {
    return siteAt(this.#toolkit, this.#at);
  }

  #port(portType: string): PortSymbol | undefined {
    const type = { ...this.#toolkit.embedding.namedType(portType), at: this.#at };
    const details = { name: "port", passing: "value", implements: false, isDynamic: false } as const;
    const symbol = declare({ ...details, kind: "port", type, at: this.#at, attributes: [] }, this.#site(), true);
    return symbol?.sort === "port" ? symbol : undefined;
  }
}
