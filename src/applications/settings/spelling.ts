import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { builtInAdapters } from "../../adapters/index.ts";
import { keepEntries, mapEntries, plainOf, textOf, type Scalar, type Setting } from "./setting.ts";

export const stockPipelineNamespace = "Microsoft.BizTalk.DefaultPipelines.";

/** What a binding file spells out, and waybill.yaml leaves unsaid. */
const defaults: ReadonlyMap<string, RegExp> = new Map([
  ...["twoWay", "ordered", "trackBodies", "trackProperties", "routeFailedMessages", "isolated", "trusted"].map(
    (key) => [key, /^false$/] as const,
  ),
  ["enabled", /^true$/],
  ["state", /^started$/],
  ["pipeline", /^PassThru\w+$/],
  ["replyPipeline", /^PassThru\w+$/],
]);

/** The same for two settings of one key that differ only as waybill.yaml and binding files do. Undefined for a default. */
export function spellingOf(key: string, setting: Setting | undefined): string | undefined {
  if (setting === undefined || setting.value === null) return undefined;
  const spelling = JSON.stringify({ [key]: plainOf(setting) }, (name, value: unknown) => {
    if (Array.isArray(value)) return value as unknown[];
    if (typeof value === "object")
      return value && Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
    const text = String(value as Scalar).replace(stockPipelineNamespace, "");
    return defaults.get(name)?.test(text) ? undefined : text;
  });
  return spelling === "{}" || spelling === JSON.stringify({ [key]: {} }) ? undefined : spelling;
}

/** The settings of a location or send port, without those of its adapter that only repeat the default. */
export function withoutAdapterDefaults(setting: Setting, direction: "receive" | "send"): Setting {
  const name = textOf(setting, "adapter")?.toLowerCase();
  const shape: z.ZodRawShape =
    builtInAdapters.find((adapter) => adapter.name === name)?.[direction]?.settings.shape ?? {};
  const departing = keepEntries(setting, (key, child) => {
    const field = Object.hasOwn(shape, key) ? shape[key] : undefined;
    const fallback: unknown = field && z.safeParse(field, undefined).data;
    return fallback === undefined || !isDeepStrictEqual(fallback, z.safeParse(field!, plainOf(child)).data);
  });
  return mapEntries(departing, (key, child) => (key === "backup" ? withoutAdapterDefaults(child, direction) : child));
}
