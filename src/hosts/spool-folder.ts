import { mkdir, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { processHasEnded } from "../base/index.ts";

const prefix = ".waybill-spool-";

/**
 * Makes this process's folder for large bodies, beside the store if that is on this machine, since a temporary folder
 * may be held in memory. What crashed nodes left there is removed.
 */
export async function createSpoolFolder(storeFolder: string | undefined): Promise<string> {
  const parent = storeFolder ?? tmpdir();
  for (const name of await readdir(parent)) {
    const pid = name.startsWith(prefix) ? Number(name.slice(prefix.length)) : NaN;
    if (pid === process.pid || (pid > 0 && processHasEnded(pid))) await removeFolder(join(parent, name));
  }
  const folder = join(parent, `${prefix}${process.pid}`);
  await mkdir(folder, { mode: 0o700 });
  return folder;
}

/** Another user's folder may be out of reach, and is not ours to worry about. */
export function removeFolder(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true }).catch(() => {});
}
