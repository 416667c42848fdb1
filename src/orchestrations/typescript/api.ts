// What the author of an orchestration sees. None of it runs as written: the function is compiled at deployment.
import type { ConfigurationTools, Logger, ActivityReport } from "../../base/index.ts";
import type { DotNetException } from "../../dotnet/index.ts";
import type { Scalar } from "../../messages/index.ts";

/** The body of each type of message, by its name under `messages`. `waybill types` fills it in. */
export interface Messages {}

/** The type of message that each map gives, by its name under `maps`. `waybill types` fills it in. */
export interface Maps {}

/** Any name, of which an editor suggests those that it knows. */
type NameIn<Known> = keyof Known | (string & {});

/** A name under `messages`, or a schema's .NET name. */
export type MessageName = NameIn<Messages>;

/** With no schema, a body is whatever its author knows it to be. */
// oxlint-disable-next-line typescript/no-explicit-any
export type Untyped = any;

export type BodyOf<Name> = Name extends keyof Messages ? Messages[Name] : Untyped;

/** Such as `"90s"`, `"1.5h"` or `"3d"`, or a number of milliseconds. */
export type Duration = `${number}${"ms" | "s" | "m" | "h" | "d"}` | number;

/** By the names that filters use. `undefined` removes one. */
export type Properties = Readonly<Record<string, Scalar | Date | null | undefined>>;

/** A message never changes: each `with` gives a new one. */
export interface FlowMessage<Name extends MessageName = string> {
  /** Its name under `messages`, or else its message type, if it has one. */
  readonly type: string | undefined;
  /** XML as a plain object, or JSON as it is. It is read when it is first used, and is frozen. */
  readonly body: BodyOf<Name>;
  readonly text: string;
  readonly bytes: Buffer;
  /** The names of its parts. The body is the first. */
  readonly parts: readonly string[];
  /** A context property, such as `FILE.ReceivedFileName`. */
  property(name: string): Scalar | undefined;
  /** The text of each node that an XPath 1.0 expression selects, or else its value. */
  xpath(expression: string): string[] | Scalar;
  /** One part, as a message of its own. */
  part<Part extends MessageName = string>(name: string, type?: Part): FlowMessage<Part> | undefined;
  /** With some fields of the body replaced. The properties are kept. */
  with(fields: Partial<BodyOf<Name>>): FlowMessage<Name>;
  /** With these properties, or with those of another message that do not describe its body. */
  withProperties(properties: Properties | AnyMessage): FlowMessage<Name>;
  /** It takes a message. One of a .NET type also takes an object from C#, such as an `XmlDocument`. */
  withPart(name: string, content: DotNetValue): FlowMessage<Name>;
  /** The same, for its first part. */
  withBody(content: DotNetValue): FlowMessage<Name>;
  /** The same content and properties, as another type. */
  as<Other extends MessageName>(type: Other): FlowMessage<Other>;

  // These four are for a type that goes by its .NET name. They throw if what they name is absent, as an .odx does.
  /** A distinguished field, as its .NET value. */
  field(path: string): DotNetValue;
  requiredProperty(name: string): DotNetValue;
  withField(path: string, value: DotNetValue): FlowMessage<Name>;
  /** With this text in the first node that the expression selects. */
  withXPath(expression: string, text: string | null): FlowMessage<Name>;
}

/** What C# gives and takes. Text, `bool`, `int` and `double` are plain, and the rest is only handed back to it. */
export type DotNetValue = Untyped;

export type AnyMessage = FlowMessage<Untyped>;

declare const brand: unique symbol;

/** The values of some properties, by which messages find one instance. */
export interface Correlation {
  readonly [brand]: "correlation";
}

export interface PortDeclaration {
  /** For each use that names none. */
  readonly operation?: string;
  /** The port is the message box itself: subscriptions alone decide where a message goes. */
  readonly direct?: boolean;
  /** Whoever is handed the port sends straight to this instance, which needs no correlation to receive. */
  readonly selfCorrelating?: boolean;
  /** `Orchestration.Port`. Ports that name the same one exchange messages with each other. */
  readonly partner?: string;
  /** It is two-way, even if this orchestration shows only one way. */
  readonly twoWay?: boolean;
  /** The scope or `try` around a send ends only when the message is delivered, and throws if it cannot be. */
  readonly acknowledged?: boolean;
  /** A port type of an .odx, for its faults and for the contract of a published service. */
  readonly type?: string;
}

/** It can be handed to `flow.call` and `flow.start`, for the other orchestration to use its parameter as a port. */
export interface Port {
  readonly [brand]: "port";
}

/** Declares a port, as a `const` of the file that uses it. A port that needs no options can go by its name alone. */
export function port(name: string, options: PortDeclaration = {}): Port {
  return { name, ...options } as never;
}

export interface Named {
  /** What the console, traces and breakpoints call it. */
  readonly name?: string;
}

export interface PortOptions extends Named {
  /** The port is the message box itself: subscriptions alone decide where a message goes. */
  readonly direct?: boolean;
  /** Sent as `BTS.Operation`. Without one, the port's name. */
  readonly operation?: string;
  /** Takes its values from this message. */
  readonly initialize?: Correlation | readonly Correlation[];
  /** A receive takes only messages with these values. A send promotes them. */
  readonly follow?: Correlation | readonly Correlation[];
}

export interface ReceiveOptions extends PortOptions {
  /** As a send port's, such as `Region == "EU"`. */
  readonly filter?: string;
}

export interface SendOptions extends PortOptions {
  /** Makes the port dynamic. */
  readonly address?: string | null;
  /** The adapter of a dynamic port, where the address does not say. */
  readonly transport?: string | null;
  /** Properties for subscriptions to see, beside the message's type and its promoted fields. */
  readonly promote?: Properties;
}

/** When the time is up, the wait gives `undefined`. */
export interface Timed {
  readonly timeout: Duration | Date | undefined;
}

export interface ScopeOptions {
  /** When it is up, the scope's `finally` blocks and compensations run, and it throws. */
  readonly timeout?: Duration | Date;
  /**
   * The first that fits runs, and no compensation unless it asks. A key is `"*"`, a .NET type, whose handler gets the
   * exception, or `Port.Operation.Fault`, whose handler gets the message.
   */
  readonly catch?: Readonly<Record<string, (caught: Untyped) => unknown>>;
  /** Undoes the whole scope once it has succeeded, in the place of what is registered inside it. */
  readonly compensation?: () => unknown;
  /** With `false`, what is registered inside it is never undone. */
  readonly compensates?: boolean;
  /** With `false`, an atomic scope never runs again. */
  readonly retries?: boolean;
  /** What it receives, sends, starts and assigns takes effect together when it ends, or not at all. */
  readonly atomic?: boolean;
  /** No other such scope uses its variables while it runs. */
  readonly synchronized?: boolean;
}

export interface Attempt extends ConfigurationTools {
  /** The same at every attempt and after a crash. Give it to the other side, so that it can drop a repeat. */
  readonly key: string;
  /** From 1. */
  readonly attempt: number;
  /** Aborted when the attempt's time is up. */
  readonly signal: AbortSignal;
}

export interface RetryOptions {
  /** Attempts after the first. Without one, 3. */
  readonly count?: number;
  /** Before the first retry. Without one, 5 s. */
  readonly interval?: Duration;
  /** What each interval is multiplied by. Without one, 2. */
  readonly backoff?: number;
  readonly maxInterval?: Duration;
  /** Errors for which it is false are thrown at once. */
  readonly if?: (error: unknown) => boolean;
}

export interface RunOptions {
  readonly retry?: RetryOptions | false;
  /** Of each attempt. Without one, 30 s. It cannot be longer than `limits.userCodeMs`. */
  readonly timeout?: Duration;
}

/** The trigger that came first has its value, and the others are undefined. */
export type Heard<Triggers> = {
  [First in keyof Triggers]: {
    readonly [Key in keyof Triggers]: Key extends First
      ? Awaited<Triggers[Key]> extends void
        ? true
        : Awaited<Triggers[Key]>
      : undefined;
  };
}[keyof Triggers];

/** What can be called anywhere in an orchestration, callbacks included. */
export interface FlowTools {
  /** Reports on an instance of a BAM activity. It is stored in the commit of this step. */
  activity(name: string, id: string | number, report: ActivityReport): void;
  readonly instanceId: string;
  /** The engine's time, which a test can move. */
  readonly now: Date;
  readonly log: Logger;
  /** A new message, from its body or from its text. */
  message<Name extends MessageName>(type: Name, body?: BodyOf<Name> | string | Uint8Array): FlowMessage<Name>;
  /** A new message of no type. */
  raw(content: string | Uint8Array, contentType?: string): FlowMessage;
  /**
   * Runs C#, such as `"(decimal total, message Acme.Order order) => Acme.Tax.On(total, order.Region)"`. It gives the
   * expression's value or, if there are `ref` or `out` parameters, the one or a list of them.
   */
  csharp(code: string, ...inputs: unknown[]): DotNetValue;
  /** Anything caught, as the .NET exception that an .odx would get in its place. */
  exception(error: unknown): DotNetException;
  /** Rolls back the atomic scope around it, and runs that again: after 2 s unless it says, and up to 21 times. */
  retry(after?: Duration): never;
}

/** Names of ports, types, maps and pipelines must be constants, as they are checked at deployment. */
export interface Flow extends FlowTools {
  /** Without `follow`, it starts an instance for each message, and must come first. */
  receive<Name extends MessageName>(
    port: string | Port,
    type: Name | undefined,
    options: ReceiveOptions & Timed,
  ): Promise<FlowMessage<Name> | undefined>;
  receive<Name extends MessageName>(
    port: string | Port,
    type?: Name,
    options?: ReceiveOptions,
  ): Promise<FlowMessage<Name>>;

  /** With `confirm` it waits until the port has delivered the message, and throws if it cannot. */
  send(port: string | Port, message: AnyMessage, options?: SendOptions & { readonly confirm?: boolean }): Promise<void>;

  /** Sends through a two-way port, and gives the response. */
  request<Name extends MessageName>(
    port: string | Port,
    message: AnyMessage,
    response: Name | undefined,
    options: SendOptions & Timed,
  ): Promise<FlowMessage<Name> | undefined>;
  request<Name extends MessageName>(
    port: string | Port,
    message: AnyMessage,
    response?: Name,
    options?: SendOptions,
  ): Promise<FlowMessage<Name>>;

  /** The two halves of `request`, for when there is work between them, or to `listen` for the response. */
  ask(port: string | Port, message: AnyMessage, options?: SendOptions): Promise<void>;
  response<Name extends MessageName>(
    port: string | Port,
    type?: Name,
    options?: PortOptions,
  ): Promise<FlowMessage<Name>>;

  /** Answers the last message that came through a two-way port. */
  reply(port: string | Port, message: AnyMessage, options?: PortOptions & { readonly fault?: string }): Promise<void>;

  /** A correlation with these values. */
  correlate(values: Readonly<Record<string, Scalar | Date>>): Correlation;
  /** A correlation on these properties, for a send or a receive to `initialize`. */
  correlate(...properties: [string, ...string[]]): Correlation;

  delay(time: Duration | Date, options?: Named): Promise<void>;

  /** Waits for the first of several calls of `flow.receive` and `flow.delay`. */
  listen<Triggers extends Record<string, Promise<unknown>>>(triggers: Triggers): Promise<Heard<Triggers>>;

  /** Runs all the branches, and gives their results. If one throws, the others are stopped. */
  parallel<Branches extends (() => unknown)[]>(
    ...branches: Branches
  ): Promise<{ [Place in keyof Branches]: Awaited<ReturnType<Branches[Place]>> }>;

  /** As `parallel`, with a branch for each item. Without a `concurrency`, 100 run at once. */
  each<Item, Result>(
    items: Iterable<Item>,
    body: (item: Item, index: number) => Result,
    options?: Named & { readonly concurrency?: number },
  ): Promise<Awaited<Result>[]>;

  /** If its body throws, what that has registered with `onCompensate` runs, last first, and the error goes on. */
  scope<Result>(name: string, body: () => Result, options?: ScopeOptions): Promise<Awaited<Result>>;

  /** Says how to undo what has just been done. */
  onCompensate(name: string, undo: () => unknown): void;

  /** Runs the compensations of the scope around it now, last first: all, or the scope or compensation of this name. */
  compensate(name?: string): Promise<void>;

  /** Does I/O, with retries. It runs at least once, and its result must be data. */
  run<Result>(name: string, work: (attempt: Attempt) => Result, options?: RunOptions): Promise<Awaited<Result>>;

  /** Runs another orchestration as a part of this instance. */
  call<Inputs extends unknown[], Result>(callee: Definition<Inputs, Result>, ...inputs: Inputs): Promise<Result>;
  /** An .odx, by its .NET name. It gives the one `ref` or `out` parameter, or a list of them. */
  call(callee: string, ...inputs: unknown[]): Promise<DotNetValue>;

  /** Starts an instance of another orchestration, and does not wait for it. */
  start<Inputs extends unknown[]>(other: Definition<Inputs, unknown>, ...inputs: Inputs): Promise<void>;
  start(other: string, ...inputs: unknown[]): Promise<void>;

  /** Runs a map, by its name under `maps`, its .NET name or its path. */
  transform<Map extends NameIn<Maps>>(
    map: Map,
    ...sources: AnyMessage[]
  ): Promise<FlowMessage<Map extends keyof Maps ? Maps[Map] & MessageName : string>>;

  /** The same, for a map that gives several messages. */
  transformAll(map: string, ...sources: AnyMessage[]): Promise<FlowMessage[]>;

  /**
   * Runs the latest deployed version of a policy, or one such as `"Discounts 1.2"`. A fact is a message, or objects by
   * their type: `{ Customer: customer }`. It gives them all as the rules have left them.
   */
  rules<Facts extends (AnyMessage | Readonly<Record<string, object>>)[]>(
    policy: string,
    ...facts: Facts
  ): Promise<Facts>;

  /** Runs a receive pipeline, and gives the documents that it finds. */
  disassemble<Name extends MessageName = string>(pipeline: string, message: AnyMessage): Promise<FlowMessage<Name>[]>;

  /** Runs a send pipeline, which makes one message of these. */
  assemble(pipeline: string, messages: readonly AnyMessage[]): Promise<FlowMessage>;

  /** Waits until somebody resumes the instance. */
  suspend(reason: string): Promise<void>;

  /** Ends the instance at once. No `finally` block or compensation runs. */
  terminate(reason: string): Promise<never>;
}

export interface Definition<Inputs extends unknown[] = [], Result = void> {
  readonly [brand]: (...inputs: Inputs) => Result;
}

/** Marks a function as an orchestration. Make it the default export of a file that waybill.yaml lists. */
export function orchestration<Inputs extends unknown[], Result>(
  body: (flow: Flow, ...inputs: Inputs) => Promise<Result>,
): Definition<Inputs, Result> {
  return body as never;
}
