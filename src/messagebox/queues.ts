import type { DeliveryStatus } from "./records.ts";

/**
 * - `send`: for a send port. `held`: the same, through a stopped group. `urgent`: the same, released by hand.
 * - `receive`, `response`: an input that a location, or a two-way send port, must process again.
 * - `batch`, `response-batch`: the documents of their large inputs, accepted but not all published yet.
 * - `start`, `instance`: an orchestration's new and running instances. `arrival`: a message that one has yet to read.
 *   `unread`: one that it never did, and that is offered to that orchestration again.
 * - `reply`: for the session whose caller waits.
 * - `stray`: a finished message that lost its destination, and is routed afresh.
 */
export type QueueKind =
  | "send"
  | "held"
  | "urgent"
  | "receive"
  | "response"
  | "batch"
  | "response-batch"
  | "start"
  | "instance"
  | "arrival"
  | "unread"
  | "reply"
  | "stray";

export interface QueueName {
  readonly kind: QueueKind;
  /** The port, location or session. */
  readonly service: string;
  readonly group?: string | undefined;
}

export function queueOf(kind: QueueKind, service: string, group?: string): string {
  const queue = `${kind}:${encodeURIComponent(service)}`;
  return group === undefined ? queue : `${queue}:${encodeURIComponent(group)}`;
}

/** Another queue of the same service. */
export function siblingQueue(kind: QueueKind, queue: string): string {
  return kind + queue.slice(queue.indexOf(":"));
}

export function parseQueue(queue: string): QueueName {
  const fields = queue.split(":");
  const [kind, service = "", group] = queue.includes("%") ? fields.map(decodeURIComponent) : fields;
  return { kind: kind as QueueKind, service, group };
}

export function isSendQueue({ kind }: QueueName): boolean {
  return kind === "send" || kind === "held" || kind === "urgent";
}

/** The name under which people see the work of a queue. */
export function placeOfQueue(queue: string): string {
  const { kind, service } = parseQueue(queue);
  return kind === "reply" ? "replies" : service;
}

/** An instance between two steps is not backlog, and one that has not started is counted by its first message. */
export function isBacklog({ queue, status }: { readonly queue: string; readonly status: DeliveryStatus }): boolean {
  return status === "waiting" && !/^(instance|start):/.test(queue);
}
