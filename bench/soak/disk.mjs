// A small disk of the soak's own, which it can fill without harm to anything else.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const megabytes = 512;

export class Disk {
  constructor(folder) {
    this.folder = folder;
    mkdirSync(folder);
    try {
      execFileSync("mount", ["-t", "tmpfs", "-o", `size=${megabytes}m`, "waybill-soak", folder], { stdio: "pipe" });
    } catch (error) {
      const why = String(error.stderr ?? error.message).trim();
      throw new Error(`The soak cannot mount a tmpfs at ${folder}, which needs Linux and root: ${why}`, {
        cause: error,
      });
    }
  }

  /** Leaves not a byte free for `ms`, also taking whatever others free meanwhile. */
  async fillFor(ms) {
    const [ballast, lump] = [join(this.folder, "ballast"), Buffer.alloc(2 ** 20)];
    for (const end = Date.now() + ms; Date.now() < end; await sleep(20)) {
      try {
        for (;;) appendFileSync(ballast, lump);
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    }
    rmSync(ballast);
  }

  unmount() {
    execFileSync("umount", ["--lazy", this.folder]);
  }
}
