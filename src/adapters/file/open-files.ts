import { constants, lstatSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { statfs } from "node:fs/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { FileFacts } from "../folders/folder.ts";

/** NFS, SMB, CIFS, SMB2, FUSE, 9P, Ceph and VirtualBox, by their numbers in statfs(2). */
const sharedFileSystems = new Set([
  0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x65735546, 0x01021997, 0x00c36400, 0x786f4256,
]);
const turnMs = 2;

/** Whether only this machine's processes write to the folder, and /proc can show them. */
export async function writersAreLocal(folder: string): Promise<boolean> {
  return process.platform === "linux" && !sharedFileSystems.has((await statfs(folder)).type >>> 0);
}

/** The names of those files that a process visible in /proc has open for writing. */
export async function openForWriting(files: readonly FileFacts[]): Promise<Set<string>> {
  const inodes = new Map(files.map(({ name, identity }) => [name, identity]));
  const open = new Set<string>();
  // /proc is in memory, so direct calls are several times cheaper than the thread pool. Turns keep them short.
  let turnEndsAt = performance.now() + turnMs;
  for (const pid of unlessGone(() => readdirSync("/proc")) ?? []) {
    if (!/^\d+$/.test(pid)) continue;
    for (const fd of unlessGone(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      const link = `/proc/${pid}/fd/${fd}`;
      unlessGone(() => {
        // A process in a container sees another path, so go by the last part and the inode.
        const target = readlinkSync(link);
        const name = target.slice(target.lastIndexOf("/") + 1);
        if (!inodes.has(name) || (lstatSync(link).mode & constants.S_IWUSR) === 0) return;
        if (statSync(link).ino === inodes.get(name)) open.add(name);
      });
      if (performance.now() < turnEndsAt) continue;
      await nextTurn();
      turnEndsAt = performance.now() + turnMs;
    }
  }
  return open;
}

/** Processes end and files close while we look, and other users' are hidden. */
function unlessGone<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
