import type { QName } from "./envelopes.ts";

/** An operation of a service, from a WSDL or from what a location publishes. */
export interface Operation {
  readonly name: string;
  readonly action: string;
  /** For WS-Addressing. */
  readonly replyAction?: string | undefined;
  readonly request: Payload;
  readonly response: Payload | undefined;
  readonly faults: readonly { readonly name: string; readonly detail: Payload }[];
}

/** What a SOAP body holds. */
export interface Payload {
  /** Undefined if it may be anything, or nothing. */
  readonly element: QName | undefined;
  /** The element's children, where it is the wrapper of a method's parameters. */
  readonly parameters?: readonly Parameter[] | undefined;
}

export interface Parameter {
  /** That of its message part. */
  readonly name: string;
  /** As it is named in the wrapper. */
  readonly element: QName;
  /** As it is named at the root of its part. Undefined if the part is what the element holds. */
  readonly root: QName | undefined;
}
