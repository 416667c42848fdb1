import type { FlowMessage } from "./api.ts";

export type FlowErrorKind =
  /** A scope's time is up, or an attempt of `flow.run` took too long. */
  | "timeout"
  /** A request, or a send with `confirm`, failed after its port's retries. */
  | "undelivered"
  /** A request was answered with a fault, or with another type of message. See `reply`. */
  | "fault"
  /** Nothing subscribes to a sent message. */
  | "unrouted"
  /** A message lacks a property of its correlation, or contradicts it. */
  | "correlation"
  /** `flow.retry` was called, and no atomic scope took it up. */
  | "retry"
  | "misuse";

/** What a wait throws. */
export class FlowError extends Error {
  override readonly name: string = "FlowError";
  readonly kind: FlowErrorKind;
  /** The fault, or the notice that a message was not delivered. */
  declare readonly reply?: FlowMessage;

  constructor(kind: FlowErrorKind, message: string, details: object = {}) {
    super(message);
    this.kind = kind;
    Object.assign(this, details);
  }

  /** By name, as a project may have a copy of Waybill beside the one that is running. */
  static override [Symbol.hasInstance](value: unknown): value is FlowError {
    return value instanceof Error && value.name === "FlowError";
  }
}
