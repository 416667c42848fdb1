import { createHash, randomBytes } from "node:crypto";
import { readdir } from "node:fs/promises";
import { sep } from "node:path";
import { hasCode, type Clock } from "../../base/index.ts";
import { FileBody, mainBody, type Body } from "../../messages/index.ts";
import type { Outgoing } from "../adapter.ts";
import { deliveryKey, nameTaken, ownFilePrefix } from "../folders/file-names.ts";
import { disk, ifMissing, shared, syncFolder, withFile, writeBody } from "./disk.ts";
import { withLock } from "./folder-lock.ts";

/** Puts whole files in a folder: written under a temporary name, synced, named, and the name synced. */
export class WholeFiles {
  readonly #folder: string;
  readonly #clock: Clock;
  readonly #sync: () => Promise<void>;
  readonly #temporaryFiles: () => Promise<string[]>;
  readonly #run = randomBytes(4).toString("hex");
  #attempts = 0;

  constructor(folder: string, clock: Clock) {
    this.#clock = clock;
    this.#folder = folder + sep;
    this.#sync = shared(() => syncFolder(folder));
    this.#temporaryFiles = shared(async () => (await readdir(folder)).filter((name) => name.startsWith(ownFilePrefix)));
  }

  overwrite(name: string, outgoing: Outgoing): Promise<void> {
    return this.#put(outgoing, undefined, (temporary) => disk.rename(temporary, this.#folder + name));
  }

  /** Never replaces a file. `unique` says that no other message can have this name. */
  create(name: string, outgoing: Outgoing, unique: boolean): Promise<void> {
    const path = this.#folder + name;
    const mark = unique ? undefined : markOf(outgoing.deliveryId);
    return this.#put(outgoing, mark, async (temporary) => {
      if (!(await this.#name(temporary, name)) && !(await isOwnFile(path, outgoing, mark))) throw nameTaken(path, name);
      await disk.unlink(temporary).catch(ifMissing);
    });
  }

  async #put(outgoing: Outgoing, mark: number | undefined, name: (temporary: string) => Promise<void>): Promise<void> {
    const stem = `${ownFilePrefix}${deliveryKey(outgoing.deliveryId)}-`;
    if (outgoing.repeat) {
      const strays = (await this.#temporaryFiles()).filter((each) => each.startsWith(stem));
      for (const stray of strays) await disk.unlink(this.#folder + stray).catch(ifMissing);
    }
    // Each attempt has a name of its own, or a frozen node that woke could publish its successor's half-written file.
    const temporary = `${this.#folder}${stem}${this.#run}${this.#attempts++}.tmp`;
    try {
      await withFile(temporary, "wx", async (fd) => {
        await writeBody(fd, mainBody(outgoing.message));
        if (mark !== undefined) await setMark(fd, mark);
        await disk.fsync(fd);
      });
      await name(temporary);
    } catch (error) {
      await disk.unlink(temporary).catch(() => {});
      throw error;
    }
    await this.#sync();
  }

  /** Returns false if the name is taken. */
  async #name(temporary: string, name: string): Promise<boolean> {
    const path = this.#folder + name;
    try {
      await disk.link(temporary, path);
      return true;
    } catch (error) {
      if (hasCode(error, "EEXIST")) return false;
      if (!hasCode(error, "EPERM", "ENOTSUP", "ENOSYS")) throw error;
    }
    // Some shares have no links. The name is held by a lock, as an empty file in its place could be taken by a reader.
    // Such shares mostly ignore letter case.
    const lock = `${this.#folder}${ownFilePrefix}${deliveryKey(name.toLowerCase())}.lock`;
    return withLock(lock, this.#clock, async (confirm) => {
      if (await disk.stat(path).catch(ifMissing)) return false;
      await confirm();
      await disk.rename(temporary, path);
      return true;
    });
  }
}

// Name and content do not say whose a file is, as two messages may share both. So a file carries its delivery's mark
// in the microseconds of its access time, which is set an hour ahead because reading leaves a future time alone.
// Where the mark does not last, a repeat fails on the taken name, which loses nothing.
const microseconds = 1_000_000;

function markOf(deliveryId: string): number {
  return 1 + (Number.parseInt(deliveryKey(deliveryId).slice(0, 8), 16) % (microseconds - 1));
}

async function setMark(fd: number, mark: number): Promise<void> {
  const now = Date.now() / 1000;
  await disk.futimes(fd, Math.floor(now) + 3600 + (mark + 0.25) / microseconds, now).catch(() => {});
}

async function isOwnFile(path: string, { message, repeat }: Outgoing, mark: number | undefined): Promise<boolean> {
  if (!repeat) return false;
  const body = mainBody(message);
  const { size, atimeMs } = await disk.stat(path);
  if (size !== body.size) return false;
  if (mark !== undefined && Math.abs((atimeMs % 1000) * 1000 - mark) > 0.75) return false;
  return (await digest(new FileBody(path, size))) === (await digest(body));
}

async function digest(body: Body): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of body.chunks()) hash.update(chunk);
  return hash.digest("hex");
}
