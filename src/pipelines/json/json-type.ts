import { WaybillError } from "../../base/index.ts";
import type { PropertyType } from "../../messages/index.ts";
import type { JsonSchema } from "./json-schema.ts";

/** Names, and indexes as text. */
export type JsonPath = readonly string[];

export interface JsonPromotion {
  readonly key: string;
  /** Where none is declared, a value has the type that it is written in. */
  readonly type: PropertyType | undefined;
  readonly path: string;
  readonly steps: JsonPath;
}

/** A JSON message that waybill.yaml declares. */
export interface JsonType {
  readonly messageType: string;
  readonly schema: JsonSchema | undefined;
  readonly promotions: readonly JsonPromotion[];
}

/** A JSON Pointer such as `/lines/0/sku`, or the same as `$.lines[0].sku`. */
export function parseJsonPath(path: string): JsonPath {
  if (path === "/") return [];
  if (path.startsWith("/"))
    return path
      .slice(1)
      .split("/")
      .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  if (/^\$(\.[^.[\]*]+|\[\d+\])*$/.test(path)) return path.slice(1).match(/[^.[\]]+/g) ?? [];
  throw new WaybillError("json.bad-path", {
    message: `${path} is not a path into JSON.`,
    hint: "Write it as /lines/0/sku or as $.lines[0].sku.",
  });
}

/** Whether a scanner's path is `steps` and then `more` steps of any kind. */
export function isAt(path: readonly (string | number)[], steps: JsonPath, more = 0): boolean {
  if (path.length !== steps.length + more) return false;
  for (let index = steps.length - 1; index >= 0; index--) if (String(path[index]) !== steps[index]) return false;
  return true;
}
