import { plainOf, type Scalar, type Setting } from "./setting.ts";

export const stockPipelineNamespace = "Microsoft.BizTalk.DefaultPipelines.";

/** What a binding file spells out, and waybill.yaml leaves unsaid. */
const defaults: ReadonlyMap<string, RegExp> = new Map([
  ["twoWay", /^"false"$/],
  ["ordered", /^"false"$/],
  ["enabled", /^"true"$/],
  ["state", /^"started"$/],
  ["pipeline", /^"PassThru\w+"$/],
  ["replyPipeline", /^"PassThru\w+"$/],
]);

/** The same for two settings of one key that differ only as waybill.yaml and binding files do. Undefined for a default. */
export function spellingOf(key: string, setting: Setting | undefined): string | undefined {
  if (setting === undefined || setting.value === null) return undefined;
  const spelling = JSON.stringify(plainOf(setting), (_key, value: unknown) =>
    typeof value === "object" ? value : String(value as Scalar).replace(stockPipelineNamespace, ""),
  );
  return spelling === "{}" || defaults.get(key)?.test(spelling) ? undefined : spelling;
}
