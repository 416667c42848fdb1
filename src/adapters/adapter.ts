import type { IncomingMessage, ServerResponse } from "node:http";
import type { Clock, Limits, Logger, WaybillError } from "../base/index.ts";
import type { Context, Message, Spool } from "../messages/index.ts";
import type { InTurn } from "./turns.ts";

/** Stored in the commit that stores a message. A second message with the same key is acknowledged but not published. */
export interface Receipt {
  /** Unique within the receive location. */
  readonly key: string;
  /** How long a repeat is recognised, unless `forget` ends it sooner. */
  readonly keepMs: number;
}

export interface Submission {
  /** The engine takes over its context, and adds the BTS properties. */
  readonly message: Message;
  readonly receipt?: Receipt | undefined;
  /** What becomes of a message that fails in its pipeline, map or routing: it is stored, or its sender is told. */
  readonly onFailure: "suspend" | "refuse";
  /** The adapter has found fault with it (an empty file), so it fails with this reason before its pipeline runs. */
  readonly fault?: WaybillError | undefined;
  /** The sender's W3C trace context. */
  readonly traceparent?: string | undefined;
}

export type Outcome =
  /** Published, or found to be a repeat. The source may now be acknowledged. */
  | { readonly status: "published" | "repeat"; readonly messageId: string }
  /** It failed and is stored: suspended, or routed as an error message. The source may now be acknowledged. */
  | { readonly status: "failed"; readonly messageId: string; readonly error: unknown }
  /** It failed under `onFailure: "refuse"`, and nothing is stored. */
  | { readonly status: "refused"; readonly error: unknown };

export type RequestOutcome =
  | Outcome
  /** `fault`: the request was published, but its send port gave up. */
  | { readonly status: "fault" | "timeout"; readonly messageId: string }
  | { readonly status: "replied"; readonly messageId: string };

export interface RequestOptions {
  readonly timeoutMs: number;
  /** Aborts when the caller has left. A reply that comes later is suspended. */
  readonly signal: AbortSignal;
  /** The request itself, after the receive pipeline, is the reply. Nothing is published. */
  readonly loopBack?: boolean;
  /** Writes the reply, which has been through the send pipeline, to the caller. If it rejects, the reply is suspended. */
  respond(reply: Message, messageId: string): Promise<void>;
}

export type HttpHandler = (request: IncomingMessage, response: ServerResponse) => void;

/** What a port's adapter is given, in either direction. */
export interface AdapterServices {
  /** The name of the receive location or send port. */
  readonly name: string;
  /** Request-response, or solicit-response. */
  readonly twoWay: boolean;
  /** Relative paths in settings start here. */
  readonly baseFolder: string;
  readonly clock: Clock;
  readonly limits: Limits;
  readonly log: Logger;
  /** Keeps out the other ports, of every node, where a partner has no lock of its own. It costs two commits. */
  readonly inTurn: InTurn;
}

export interface ReceiveServices extends AdapterServices {
  /** Aborts when the location must stop taking input. */
  readonly signal: AbortSignal;
  /** Submit one message at a time, in the source's order, and pass none that could not be stored. */
  readonly ordered: boolean;
  /** Call once the source is being listened to or has its folders, so that the node can say `ready`. */
  ready(): void;
  /** Call after each poll that reached the source. The location's status shows the last, and it counts as `ready`. */
  polled(): void;
  /**
   * Resolves once the outcome is durable. It rejects if the message could not be stored, or if that is unknown (a
   * full disk, a store that is away, a node that is throttled or stopping): do not acknowledge, and offer the message
   * again later with the same receipt.
   */
  submit(submission: Submission): Promise<Outcome>;
  /** `submit` for a two-way location. It resolves after the reply has been written, or when none can be. */
  request(submission: Submission, options: RequestOptions): Promise<RequestOutcome>;
  /** Stores a receipt with no message, so that a message which brings it is a repeat. False if it was known. */
  remember(receipt: Receipt): Promise<boolean>;
  /** Drops a receipt once the source can never offer its message again. */
  forget(receiptKey: string): void;
  /** Why no input should be taken now (throttling), or undefined. Ask before reading a message. */
  pressure(): string | undefined;
  /** A spool for one message. Release it after `submit` has settled. */
  createSpool(): Spool;
  /** Serves a path (with `/*`, all under it) on the node's shared listener, in any letter case, until `signal` aborts. */
  serve(path: string, handler: HttpHandler): void;
}

export interface Outgoing {
  /** After the send pipeline. */
  readonly message: Message;
  /** The same on every attempt. */
  readonly messageId: string;
  /** The same on every attempt, and different for each port (and each subscription) that sends the message. */
  readonly deliveryId: string;
  /** An earlier attempt may have reached the destination, wholly or in part. */
  readonly repeat: boolean;
  /** When the message was published. Names made from a time use this, so that they too are the same on every attempt. */
  readonly publishedAt: number;
  readonly traceparent: string | undefined;
  /** Holds a large reply. The engine releases it. */
  readonly spool: Spool;
}

export interface Sender {
  /**
   * Resolves once the destination has the message durably, with the reply if the port is two-way. It must settle within
   * its own time-out. A rejection counts as a failed attempt; throw a `SendFailure` to steer the retry.
   */
  send(outgoing: Outgoing): Promise<Message | undefined>;
  /** Ends sends that are still under way, and frees connections. */
  close(): Promise<void>;
}

export interface Preflight {
  /** Rejects if a file of this machine that the settings name cannot be used. It contacts nothing. */
  preflight?(baseFolder: string): Promise<unknown>;
}

/** A receive adapter with the settings of one location. */
export interface ReceiveEndpoint extends Preflight {
  /** `BTS.InboundTransportType`, such as `FILE`. */
  readonly transportType: string;
  /** Shown to people, so it holds no secret. */
  readonly address: string;
  /** It polls a source that all nodes see, so only one node runs it at a time. */
  readonly polls: boolean;
  /** It makes its own messages, so it has no polls to report. */
  readonly hasNoSource?: boolean;
  /** The path that it serves on the node's shared listener, if it does. */
  readonly route?: string | undefined;
  /** The properties that it promotes, besides the system's own. */
  readonly promotes?: readonly string[];
  /** Takes input until `signal` aborts, and resolves once all that it took is settled. If it rejects it is started again. */
  receive(services: ReceiveServices): Promise<void>;
}

/** A send adapter with the settings of one transport. */
export interface SendEndpoint extends Preflight {
  readonly transportType: string;
  /** Shown to people, so it holds no secret. */
  readonly address: string;
  open(services: AdapterServices): Promise<Sender>;
}

/** The endpoint of a dynamic send, from its address and the adapter's properties in the context. Throws if there is none. */
export type ResolveEndpoint = (address: string, context: Context) => SendEndpoint;
