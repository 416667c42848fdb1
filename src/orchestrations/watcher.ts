import type { Env } from "./model.ts";

/** A shape as BizTalk's designer knows it, which is how a tracking profile names it. */
export interface Designed {
  /** The orchestration's name and the shape's id, with a slash between. */
  readonly id: string;
  /** The variables of the messages that it receives, sends or constructs. */
  readonly messages: readonly number[];
}

/** Kept with an instance from step to step. */
export type Notes = Record<string, string>;

export interface Watcher {
  /** The shape has run to its end. */
  passed(shape: Designed, env: Env, notes: () => Notes): void;
  /** The instance has completed or terminated itself. */
  ended(env: Env, notes: Notes): void;
}
