import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { timeUntil } from "../scale/harness.mjs";

export const filesIn = (folder) =>
  existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".xml")) : [];

/** From now until the last of `count` files was named. It looks seldom, as listing a large folder takes a core. */
export async function secondsToWrite(folder, count) {
  const startedAt = Date.now();
  await timeUntil(() => filesIn(folder).length >= count, 1_000);
  const endedAt = filesIn(folder).reduce((last, name) => Math.max(last, statSync(join(folder, name)).ctimeMs), 0);
  return (endedAt - startedAt) / 1000;
}
