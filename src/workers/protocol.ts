import type { Application, Bundle, Pipelines, Trial } from "../applications/index.ts";
import type { ActivityLog, Logger, WireError } from "../base/index.ts";
import {
  bodyOf,
  Context,
  FileBody,
  mapBodies,
  type Spool,
  type Body,
  type FlatContext,
  type Message,
  type Part,
} from "../messages/index.ts";
import type { StepInput, StepResult } from "../orchestrations/index.ts";

/** The first thing that a worker is sent. */
export interface Setup {
  readonly bundle: Bundle;
  readonly baseFolder: string;
  readonly sandbox: string | undefined;
  /** Its own: for its spool and its slot. */
  readonly folder: string;
}

/** The worker writes the ids of the jobs that it is running here, so that they can be read when it cannot answer. */
export const slotFile = "running";

export type Task =
  | { readonly kind: keyof Pipelines; readonly owner: string }
  | { readonly kind: "trial"; readonly trial: Trial }
  /** Its messages stand apart, and `input` has their places instead. So does its result. */
  | { readonly kind: "step"; readonly orchestration: string; readonly input: StepInput };

/** What a job gives beside its messages: the result of a step, or what a pipeline has reported to BAM. */
export type JobResult = StepResult | ActivityLog | undefined;

export type ToWorker =
  | {
      readonly kind: "run";
      readonly id: number;
      /** Nothing else may run beside it. */
      readonly alone: boolean;
      readonly task: Task;
      readonly messages: readonly WireMessage[];
    }
  /** The documents that it sent have been taken. */
  | { readonly kind: "taken"; readonly id: number }
  /** The job is not wanted any more, or its files are not. */
  | { readonly kind: "drop"; readonly id: number };

export type FromWorker =
  | { readonly kind: "ready" }
  | {
      readonly kind: "log";
      readonly level: keyof Logger;
      readonly fields: Record<string, unknown>;
      readonly text: string;
    }
  | {
      readonly kind: "documents";
      readonly id: number;
      readonly documents: readonly WireDocument[];
      readonly last: boolean;
      readonly result?: JobResult;
    }
  | { readonly kind: "failed"; readonly id: number; readonly error: WireError };

export interface WireDocument {
  readonly message: WireMessage;
  readonly error?: WireError | undefined;
  readonly recoverable?: boolean | undefined;
}

type WireBody = Buffer | { readonly path: string; readonly size: number };

export interface WireMessage {
  readonly context: FlatContext;
  readonly parts: readonly (Omit<Part, "body" | "context"> & {
    readonly body: WireBody;
    readonly context: FlatContext | undefined;
  })[];
}

/** The pipelines of every location and send port, by a name that a node and its workers agree on. */
export function pipelinesByOwner({ receivePorts, sendPorts }: Application): Map<string, Pipelines> {
  return new Map([
    ...receivePorts.flatMap(({ locations }) =>
      locations.map(({ name, pipelines }) => [locationOwner(name), pipelines] as const),
    ),
    ...sendPorts.map(({ name, pipelines }) => [portOwner(name), pipelines] as const),
  ]);
}

export const locationOwner = (name: string): string => `location ${name}`;
export const portOwner = (name: string): string => `port ${name}`;

export function canCross({ parts }: Message): boolean {
  return parts.every(({ body }) => isLocal(body));
}

export function hasFiles({ parts }: WireMessage): boolean {
  return parts.some(({ body }) => !Buffer.isBuffer(body));
}

/** Copies the bodies that cannot cross, such as those in the store, to the spool. */
export function spooled(message: Message, spool: Spool): Promise<Message> {
  return mapBodies(message, (body) => (isLocal(body) ? body : spool.collect(body.chunks())));
}

function isLocal(body: Body): boolean {
  return body.bytes !== undefined || body instanceof FileBody;
}

/** Every body must be in memory or in a file. */
export function toWire({ context, parts }: Message): WireMessage {
  return {
    context: context.flattened(),
    parts: parts.map(({ name, body, contentType, charset, context: own }) => ({
      name,
      contentType,
      charset,
      body: body.bytes ?? { path: (body as FileBody).path, size: body.size },
      context: own?.flattened(),
    })),
  };
}

export function fromWire({ context, parts }: WireMessage): Message {
  return {
    context: Context.unflatten(context),
    parts: parts.map(({ body, context: own, ...rest }) => ({
      ...rest,
      body: Buffer.isBuffer(body) ? bodyOf(body) : new FileBody(body.path, body.size),
      context: own && Context.unflatten(own),
    })),
  };
}
