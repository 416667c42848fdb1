import { constants, createReadStream, lstat, watch, type FSWatcher } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, sep } from "node:path";
import { promisify } from "node:util";
import { codeOf, describeError, WaybillError } from "../../base/index.ts";
import { bodyOf, inlineBodyBytes, type Body, type Spool } from "../../messages/index.ts";
import type { FileFacts, Folder } from "../folders/folder.ts";
import { disk, ifMissing, shared, syncFolder, withFile } from "./disk.ts";
import { openForWriting, writersAreLocal } from "./open-files.ts";

const statEntry = promisify(lstat);
/** A link or a pipe put in a file's place must neither be followed nor waited for. */
const plainRead = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

const noRights = ["Waybill may not read or rename the file.", "Give its user those rights."] as const;
const lastingFaults: Readonly<Record<string, readonly [string, string]>> = {
  EACCES: noRights,
  EPERM: noRights,
  EROFS: ["The folder is read-only, so its files cannot be removed.", "Mount it for writing."],
  ENAMETOOLONG: ["The name leaves no room for the ending that marks a file as taken.", "Shorten it to 219 bytes."],
};

export class LocalFolder implements Folder {
  readonly sync: () => Promise<void>;
  readonly #path: string;
  readonly #user = process.geteuid?.();
  #writersAreLocal = false;

  constructor(path: string) {
    this.#path = path;
    this.sync = shared(() => syncFolder(path));
  }

  pathOf(name: string): string {
    return this.#path + sep + name;
  }

  async list(): Promise<string[]> {
    try {
      this.#writersAreLocal = await writersAreLocal(this.#path);
      return await readdir(this.#path);
    } catch (cause) {
      throw new WaybillError("file.folder-unavailable", {
        message: `The folder ${this.#path} cannot be read (${describeError(cause)}).`,
        hint: "The location carries on by itself once the folder is back.",
        blame: "environment",
        cause,
      });
    }
  }

  async inspect(name: string): Promise<FileFacts | undefined> {
    const stats = await statEntry(this.pathOf(name)).catch(ifMissing);
    if (!stats && name.includes("\uFFFD"))
      throw this.#left(name, "file.bad-name", "The name is not UTF-8.", "Rename it.");
    if (!stats || stats.isDirectory()) return undefined;
    // A link could hand a partner any file that Waybill may read.
    if (!stats.isFile()) throw this.#left(name, "file.not-a-file", "It is a link or a device.", "Put a copy there.");
    const writerWouldShow = this.#writersAreLocal && (this.#user === 0 || this.#user === stats.uid);
    return {
      name,
      size: stats.size,
      modifiedAt: stats.mtimeMs,
      createdAt: stats.birthtimeMs || stats.mtimeMs,
      identity: stats.ino,
      quietSince: writerWouldShow ? stats.ctimeMs : undefined,
      readOnly: (stats.mode & 0o222) === 0,
    };
  }

  async beingWritten(files: readonly FileFacts[]): Promise<ReadonlySet<string>> {
    return process.platform === "linux" ? openForWriting(files) : new Set();
  }

  async read({ name, size }: FileFacts, spool: Spool): Promise<Body | undefined> {
    const body = await withFile(this.pathOf(name), plainRead, async (fd) => {
      if (size > inlineBodyBytes) {
        return spool.collect(createReadStream("", { fd, autoClose: false, highWaterMark: inlineBodyBytes }));
      }
      // One byte more shows a file that has grown.
      const bytes = Buffer.allocUnsafe(size + 1);
      let filled = 0;
      for (let more = true; more;) {
        const { bytesRead } = await disk.read(fd, bytes, filled, bytes.length - filled, null);
        filled += bytesRead;
        more = bytesRead > 0 && filled < size;
      }
      return bodyOf(bytes.subarray(0, filled));
    });
    return body.size === size ? body : undefined;
  }

  async rename(from: string, to: string): Promise<boolean> {
    await disk.rename(this.pathOf(from), this.pathOf(to));
    return true;
  }

  remove(name: string): Promise<void> {
    return disk.unlink(this.pathOf(name));
  }

  watch(wanted: (name: string) => boolean, changed: () => void): () => void {
    let watcher: FSWatcher | undefined;
    const stop = (): void => watcher?.close();
    try {
      watcher = watch(this.#path, (_, name) => {
        if (name !== null && name !== basename(this.#path) && !wanted(name)) return;
        stop();
        changed();
      }).on("error", stop);
    } catch {
      // A watch only brings the next scan forward.
    }
    return stop;
  }

  explain(name: string, error: unknown): WaybillError | undefined {
    const fault = lastingFaults[codeOf(error)];
    return fault && this.#left(name, "file.cannot-take", ...fault);
  }

  #left(name: string, code: string, why: string, hint: string): WaybillError {
    return new WaybillError(code, { file: this.pathOf(name), message: `${why} It is left where it is.`, hint });
  }
}
