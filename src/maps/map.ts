import type { Limits, Logger } from "../base/index.ts";

export interface MapRun {
  readonly limits: Limits;
  readonly log: Logger;
}

/** A compiled `.btm`, stylesheet or TypeScript map. */
export interface MessageMap {
  readonly name: string;
  /** The message types that it takes, in order. A port can use a map that takes one and gives one. */
  readonly sourceTypes: readonly string[];
  readonly targetTypes: readonly string[];
  /** It holds scripts, XSLT or TypeScript that the user wrote, so it never runs on a node's main thread. */
  readonly runsUserCode: boolean;
  transform(inputs: readonly Buffer[], run: MapRun): Buffer[] | Promise<Buffer[]>;
}
