import { childOf, overlay, textOf, type Setting } from "./setting.ts";
import { locationSchema, sendPortSchema } from "./schema.ts";

const portKeys: ReadonlySet<string> = new Set(Object.keys({ ...locationSchema.shape, ...sendPortSchema.shape }));

/** One set of settings from several files. A later one wins. */
export function mergeLayers(layers: readonly Setting[]): Setting {
  return layers.reduce((base, over) => overlay(base, over, inherits), { value: null, place: {} });
}

/** Another adapter or pipeline starts afresh, without the settings of the one that it replaces. */
function inherits(key: string, base: Setting, over: Setting): boolean {
  const replaces = (choice: string): boolean =>
    childOf(base, choice) !== undefined &&
    childOf(over, choice) !== undefined &&
    textOf(over, choice) !== textOf(base, choice);
  const pipeline = /^(pipeline|replyPipeline)(Settings|Data)$/.exec(key)?.[1];
  if (pipeline !== undefined) return !replaces(pipeline);
  return portKeys.has(key) || textOf(base, "adapter") === undefined || !replaces("adapter");
}
