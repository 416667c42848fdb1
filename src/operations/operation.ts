import { z } from "zod";
import type { Caller, Role } from "../access/index.ts";
import type { Clock, NewId } from "../base/index.ts";
import type { WaybillNode } from "../hosts/index.ts";
import type { Store } from "../messagebox/index.ts";
import type { RecentAnswers } from "./monitoring/recent.ts";

/** What an operation acts on, and for whom. */
export interface OperationContext {
  readonly store: Store;
  readonly clock: Clock;
  readonly newId: NewId;
  readonly caller: Caller;
  /** The node that serves the call. A local command has none. */
  readonly node?: Pick<WaybillNode, "application" | "lend" | "refresh" | "status"> | undefined;
  readonly recent?: RecentAnswers | undefined;
}

/** A method and a path under `/api`. Each `:name` in the path is a field of the input. */
export type Route = `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /${string}`;

/** Bytes that are streamed to the caller as a file. */
export interface Download {
  readonly fileName: string;
  readonly size?: number | undefined;
  readonly chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

/** The output of an operation that gives a file. */
export const download = z.custom<Download>();

type Frozen<T> = T extends Download ? T : T extends object ? { readonly [K in keyof T]: Frozen<T[K]> } : T;

type FieldOf<Schema> = keyof z.output<Schema> & string;

/**
 * One administrative action. Its REST route, its part of the OpenAPI document, its role check, its audit record, its
 * call from the command and its types in the console all come from this.
 */
export interface Operation<
  R extends Route = Route,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
> {
  /** `area.verb`, such as `users.add`. */
  readonly name: string;
  readonly summary: string;
  readonly route: R;
  readonly roles: readonly Role[];
  /** Plain JSON: the query of a GET or DELETE, and otherwise the body. Bytes travel as `z.base64()`. */
  readonly input: Input;
  /** Plain JSON, or `download`. Fields that it does not name are dropped. */
  readonly output: Output;
  /**
   * The fields of the input and output that go into the audit trail, so never a secret or a body. `false` leaves no
   * record, and is for operations that change nothing and show no body.
   */
  readonly audit: false | readonly string[];
  /** The size of the largest request. The default is 1 MB. */
  readonly maxRequestBytes?: number;
  /** A `WaybillError` whose code ends in `.unknown` answers 404, other bad input 400, and a failed environment 503. */
  run(input: z.output<Input>, context: OperationContext): Promise<Frozen<z.input<Output>>>;
}

export type InputOf<O extends Operation> = Frozen<z.input<O["input"]>>;
export type OutputOf<O extends Operation> = z.output<O["output"]>;

export function defineOperation<R extends Route, Input extends z.ZodObject, Output extends z.ZodType>(
  operation: Operation<R, Input, Output> & {
    readonly audit: false | readonly NoInfer<FieldOf<Input> | FieldOf<Output>>[];
  },
): Operation<R, Input, Output> {
  return operation;
}
