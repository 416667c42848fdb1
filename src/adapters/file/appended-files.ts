import { readFile, truncate, writeFile } from "node:fs/promises";
import type { Stats } from "node:fs";
import { join } from "node:path";
import { MiB, type Clock } from "../../base/index.ts";
import { mainBody } from "../../messages/index.ts";
import type { Outgoing } from "../adapter.ts";
import { deliveryKey, isLegalFileName, ownFilePrefix } from "../folders/file-names.ts";
import { disk, ifMissing, shared, syncFolder, withFile, writeBody, writeBytes } from "./disk.ts";
import { withLock } from "./folder-lock.ts";

/** A line of the journal. It is synced before its records are appended, and followed by `done` once they are durable. */
interface Intent {
  readonly name: string;
  readonly file: string;
  readonly start: number;
  readonly end: number;
  readonly deliveries: readonly string[];
}

interface Waiting {
  readonly name: string;
  readonly outgoing: Outgoing;
  failure?: unknown;
}

const done = " done\n";
/** Past this, the older half is dropped. What stays covers far more deliveries than can be under way at once. */
const journalBytes = 8 * MiB;

/** Appends records so that a crash tears none and a repeat doubles none. A journal in the folder says which are whole. */
export class AppendedFiles {
  readonly #folder: string;
  readonly #journal: string;
  readonly #flush: () => Promise<void>;
  #waiting: Waiting[] = [];

  constructor(folder: string, clock: Clock) {
    this.#folder = folder;
    this.#journal = join(folder, `${ownFilePrefix}appends`);
    this.#flush = shared(() => {
      const batch = this.#waiting;
      this.#waiting = [];
      return withLock(`${this.#journal}.lock`, clock, (confirm) => this.#write(batch, confirm));
    });
  }

  async append(name: string, outgoing: Outgoing): Promise<void> {
    const waiting: Waiting = { name, outgoing };
    this.#waiting.push(waiting);
    await this.#flush();
    if (waiting.failure) throw waiting.failure;
  }

  async #write(batch: readonly Waiting[], confirm: () => Promise<void>): Promise<void> {
    await this.#recover();
    const known = batch.some(({ outgoing }) => outgoing.repeat) ? await readFile(this.#journal, "utf8") : "";
    const due = batch.filter(({ outgoing }) => !outgoing.repeat || !known.includes(deliveryKey(outgoing.deliveryId)));
    for (const name of new Set(due.map((each) => each.name))) {
      const records = due.filter((each) => each.name === name);
      try {
        await this.#appendAll(name, records, confirm);
      } catch (error) {
        for (const record of records) record.failure = error;
        await confirm();
        await this.#recover();
      }
    }
  }

  async #appendAll(name: string, records: readonly Waiting[], confirm: () => Promise<void>): Promise<void> {
    const bodies = records.map(({ outgoing }) => mainBody(outgoing.message));
    await withFile(join(this.#folder, name), "a", async (fd) => {
      const stats = await disk.fstat(fd);
      const end = bodies.reduce((sum, { size }) => sum + size, stats.size);
      const deliveries = records.map(({ outgoing }) => deliveryKey(outgoing.deliveryId));
      const intent: Intent = { name, file: identityOf(stats), start: stats.size, end, deliveries };
      await writeFile(this.#journal, JSON.stringify(intent), { flag: "a", flush: true });
      await syncFolder(this.#folder);
      await confirm();
      for (const body of bodies) await writeBody(fd, body);
      await disk.fsync(fd);
    });
    await writeFile(this.#journal, done, { flag: "a" });
  }

  /** Finishes or undoes the last intent if it has no `done`, so that the journal lists whole records alone. */
  async #recover(): Promise<void> {
    const inOrder = await withFile(this.#journal, "a+", async (fd) => {
      const { size } = await disk.fstat(fd);
      const tail = Buffer.alloc(done.length);
      await disk.read(fd, tail, 0, tail.length, Math.max(0, size - tail.length));
      return size === 0 || (tail.toString() === done && size < journalBytes);
    });
    if (inOrder) return;
    const journal = await readFile(this.#journal);
    const lastLine = journal.lastIndexOf("\n") + 1;
    if (lastLine === journal.length) return this.#shorten(journal);
    const intent = parseIntent(journal.toString("utf8", lastLine));
    const whole = intent !== undefined && (await this.#keepIfWhole(intent));
    if (whole) await writeFile(this.#journal, done, { flag: "a" });
    else await truncate(this.#journal, lastLine);
  }

  /** Cuts off a torn tail. If a reader has taken the file away, nothing is known, and the records are sent again. */
  async #keepIfWhole({ name, file, start, end }: Intent): Promise<boolean> {
    const path = join(this.#folder, name);
    const stats = await disk.stat(path).catch(ifMissing);
    if (!stats || identityOf(stats) !== file || stats.size < start) return false;
    if (stats.size < end) await truncate(path, start);
    await withFile(path, "a", disk.fsync);
    return stats.size >= end;
  }

  async #shorten(journal: Buffer): Promise<void> {
    const temporary = `${this.#journal}.tmp`;
    await withFile(temporary, "w", async (fd) => {
      await writeBytes(fd, journal.subarray(journal.lastIndexOf("\n", journal.length >> 1) + 1));
      await disk.fsync(fd);
    });
    await disk.rename(temporary, this.#journal);
  }
}

function identityOf({ ino, birthtimeMs }: Stats): string {
  return `${ino}:${birthtimeMs}`;
}

/** A line that was torn as it was written never led to an append. */
function parseIntent(line: string): Intent | undefined {
  try {
    const intent = JSON.parse(line.slice(0, line.lastIndexOf("}") + 1)) as Intent;
    return isLegalFileName(intent.name) ? intent : undefined;
  } catch {
    return undefined;
  }
}
