import type { Part } from "../../messages/index.ts";
import { BodyPath } from "../soap/placement.ts";
import type { Reading } from "../soap/xml-copies.ts";
import type { SqlSendSettings } from "./settings.ts";

export type Narrow = (whole: Part, reading: Reading) => Promise<Part>;

/** The database has acted by then, so what the body path does not fit is kept whole. */
export function narrowing({ bodyPath, bodyEncoding }: Pick<SqlSendSettings, "bodyPath" | "bodyEncoding">): Narrow {
  const path = bodyPath === undefined ? undefined : new BodyPath(bodyPath, bodyEncoding);
  return async (whole, reading) => (await path?.find(whole.body, reading).catch(() => undefined)) ?? whole;
}
