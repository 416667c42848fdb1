import { describeError, WaybillError, type Clock } from "../../../base/index.ts";
import type { Body, Spool } from "../../../messages/index.ts";
import { ServerRefusal } from "../../remote/faults.ts";
import type { ConnectionPool } from "../../remote/pool.ts";
import { unchanged, type FileFacts, type Folder } from "../folder.ts";
import { urlOf } from "./addresses.ts";
import {
  joinPath,
  runAround,
  type FileServer,
  type FileSession,
  type Listed,
  type RemoteFacts,
} from "./file-server.ts";

interface Entry extends Listed {
  /** Since when the listings have shown this stamp. */
  readonly since: number;
  facts?: RemoteFacts | undefined;
}

/** A stamp that has stood this long is from a past minute, so any further change to the file will show in it. */
const stampSettlesMs = 120_000;

/** A folder on an FTP or SFTP server, as polling sees it. */
export class RemoteFolder implements Folder {
  readonly nameProperty: string;
  /** A stalled upload that goes on this soon after a look might as well have gone on after the next. */
  readonly trustsLookMs = 1_000;
  readonly #server: FileServer;
  readonly #path: string;
  readonly #pool: ConnectionPool<FileSession>;
  readonly #clock: Clock;
  #listsSizes: boolean | undefined;
  #entries = new Map<string, Entry>();

  constructor(server: FileServer, path: string, pool: ConnectionPool<FileSession>, clock: Clock) {
    this.nameProperty = `${server.transportType}.ReceivedFileName`;
    this.#server = server;
    this.#path = path;
    this.#pool = pool;
    this.#clock = clock;
  }

  pathOf(name: string): string {
    return urlOf(this.#server, this.#path, name);
  }

  async list(): Promise<string[]> {
    const listing = await this.#pool.use((session) => session.list(this.#path));
    const since = this.#clock.now();
    const entries = new Map<string, Entry>();
    for (const entry of listing) {
      const known = entry.stamp === undefined ? undefined : this.#entries.get(entry.name);
      entries.set(entry.name, known && known.stamp === entry.stamp ? known : { ...entry, since });
    }
    this.#entries = entries;
    return [...entries.keys()];
  }

  async glance(name: string): Promise<FileFacts | undefined> {
    if (/[/\r\n\0\uFFFD]/.test(name))
      throw this.#left(name, "file.bad-name", "The name is not a line of UTF-8.", "Rename it.");
    const entry = this.#entries.get(name)!;
    if (entry.facts) return factsOf(name, entry.facts);
    const isSettled = this.#clock.now() - entry.since > stampSettlesMs;
    const file = await this.inspect(name, this.#listsSizes ? entry.size : undefined);
    // Not every server lists the sizes that it gives when asked, so the first file that has one decides.
    if (file && entry.size) this.#listsSizes ??= file.size === entry.size;
    if (isSettled) entry.facts = file;
    return file;
  }

  async inspect(name: string, listedSize?: number): Promise<FileFacts | undefined> {
    const facts = await this.#pool.use((session) => session.stat(this.#at(name), listedSize));
    return facts && factsOf(name, facts);
  }

  read(file: FileFacts, spool: Spool): Promise<Body | undefined> {
    const { name, size } = file;
    const path = this.#at(name);
    return this.#pool.use(async (session) => {
      try {
        const body = await runAround(session, () => session.download(path, size, spool));
        if (body.size === size) return body;
        const now = await session.stat(path);
        if (now && !unchanged(file, factsOf(name, now))) return undefined;
        // Some servers misstate sizes. But less than was promised may be a transfer that was cut.
        if (body.size > size || this.#server.convertsText) return body;
        throw this.#left(
          name,
          "file.cut-short",
          `The server gave ${body.size} of its ${size} bytes.`,
          "If it converts line ends, set ascii: true.",
        );
      } catch (error) {
        if (error instanceof ServerRefusal && !(await session.stat(path))) return undefined;
        throw error;
      }
    });
  }

  async rename(from: string, to: string): Promise<boolean> {
    try {
      await this.#pool.use((session) => session.rename(this.#at(from), this.#at(to)));
      return true;
    } catch (error) {
      if (error instanceof ServerRefusal) return false;
      throw error;
    }
  }

  remove(name: string): Promise<void> {
    return this.#pool.use((session) => session.remove(this.#at(name)));
  }

  /** Neither protocol can sync a folder. */
  async sync(): Promise<void> {}

  isOutage(error: unknown): boolean {
    return !(error instanceof ServerRefusal) && error instanceof WaybillError && error.blame === "environment";
  }

  explain(name: string, error: unknown): WaybillError | undefined {
    return error instanceof ServerRefusal
      ? this.#left(name, "file.cannot-take", describeError(error), "Check the user's rights, or set keepFiles: true.")
      : undefined;
  }

  #at(name: string): string {
    return joinPath(this.#path, name);
  }

  #left(name: string, code: string, why: string, hint: string): WaybillError {
    return new WaybillError(code, { file: this.pathOf(name), message: `${why} It is left where it is.`, hint });
  }
}

function factsOf(name: string, { size, modifiedAt, readOnly = false }: RemoteFacts): FileFacts {
  return { name, size, modifiedAt, createdAt: modifiedAt, readOnly };
}
