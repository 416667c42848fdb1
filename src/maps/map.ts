import type { Clock, ConfigurationTools, Limits, Logger } from "../base/index.ts";

export interface MapRun {
  readonly limits: Limits;
  readonly log: Logger;
  /** For the date and time functoids. Defaults to the system's. */
  readonly clock?: Clock;
  /** Assert functoids fire, as they do in BizTalk's debug builds. */
  readonly asserts?: boolean;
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

export interface MapTools extends ConfigurationTools {
  readonly log: Logger;
}

/** A map in TypeScript. XML comes and goes as plain objects, and JSON as it is. */
export type MapFunction<Source, Target> = (source: Source, tools: MapTools) => Target | Promise<Target>;

/** Gives a map its types. Make it the default export of its file. */
export function defineMap<Source, Target>(map: MapFunction<Source, Target>): MapFunction<Source, Target> {
  return map;
}
