import { randomUUID } from "node:crypto";
import { readFile, utimes, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { hasCode, processHasEnded, sleep, type Clock } from "../../base/index.ts";
import { SendFailure } from "../send-failure.ts";
import { disk, ifMissing } from "./disk.ts";

const renewEveryMs = 2_000;
const staleAfterMs = 10_000;
const longestWaitMs = 60_000;

/**
 * Runs `work` while holding a lock file, which keeps out other ports and other nodes. The lock of a dead or frozen
 * holder is broken, so `work` calls `confirm` just before it changes anything.
 */
export async function withLock<T>(
  path: string,
  clock: Clock,
  work: (confirm: () => Promise<void>) => Promise<T>,
): Promise<T> {
  const token = `${hostname()} ${process.pid} ${randomUUID()}`;
  await acquire(path, token, clock);
  const renewal = setInterval(() => void utimes(path, new Date(), new Date()).catch(() => {}), renewEveryMs);
  const isHeld = async (): Promise<boolean> => (await holderOf(path)) === token;
  try {
    return await work(async () => {
      if (!(await isHeld())) throw locked(path);
    });
  } finally {
    clearInterval(renewal);
    if (await isHeld()) await disk.unlink(path).catch(ifMissing);
  }
}

async function acquire(path: string, token: string, clock: Clock): Promise<void> {
  let seen = { state: "", at: 0 };
  for (const giveUpAt = clock.now() + longestWaitMs; clock.now() < giveUpAt; await sleep(clock, 5)) {
    try {
      return await writeFile(path, token, { flag: "wx" });
    } catch (error) {
      if (!hasCode(error, "EEXIST")) throw error;
    }
    const holder = await holderOf(path);
    if (holder === undefined) continue;
    // Judged by our own clock, as a share's may differ.
    const state = `${holder} ${(await disk.stat(path).catch(ifMissing))?.mtimeMs}`;
    if (state !== seen.state) seen = { state, at: clock.now() };
    if (hasEnded(holder) || clock.now() - seen.at > staleAfterMs) await disk.unlink(path).catch(ifMissing);
  }
  throw locked(path);
}

function holderOf(path: string): Promise<string | undefined> {
  return readFile(path, "utf8").catch(ifMissing);
}

function hasEnded(holder: string): boolean {
  const [host, pid] = holder.split(" ");
  return host === hostname() && processHasEnded(Number(pid));
}

function locked(path: string): SendFailure {
  return new SendFailure("file.locked", { message: `Another port or node holds ${path}, so nothing was written.` });
}
