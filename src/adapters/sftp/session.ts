import type { Client, FileEntryWithStats, SFTPWrapper, Stats } from "ssh2";
import { KiB } from "../../base/index.ts";
import type { Body, Spool } from "../../messages/index.ts";
import type { FileSession, Listed, RemoteFacts } from "../folders/remote/file-server.ts";
import { connectionFault, ServerRefusal, silence, type Server } from "../remote/faults.ts";

type Done<T> = (error?: Error | null, result?: T) => void;

/** ssh2 splits a request that is too large for the server. */
const pieceBytes = 128 * KiB;
/** A transfer keeps this many requests under way, so that the line's delay does not set its speed. */
const piecesAtOnce = 32;
/** A mark is kept as an access time in the 2030s, as reading a file leaves a future time alone. */
const firstMark = 2 ** 31 - 2 ** 24;

export class SftpSession implements FileSession {
  readonly #server: Server;
  readonly #client: Client;
  readonly #sftp: SFTPWrapper;
  readonly #watchdog: NodeJS.Timeout;
  /** The ways to fail the requests that are under way. */
  readonly #pending = new Set<(error: unknown) => void>();
  #fault: unknown;

  constructor(server: Server, client: Client, sftp: SFTPWrapper, timeoutMs: number) {
    this.#server = server;
    this.#client = client;
    this.#sftp = sftp;
    this.#watchdog = setTimeout(() => this.#pending.size > 0 && this.#end(silence(timeoutMs)), timeoutMs);
    const lost = (error?: unknown): void => this.#end(error ?? new Error("The server closed the connection"));
    client.on("error", lost).on("close", () => lost());
    sftp.on("error", lost).on("close", () => lost());
  }

  get closed(): boolean {
    return this.#fault !== undefined;
  }

  close(): void {
    this.#end(new Error("It was closed from this end"));
  }

  async list(folder: string): Promise<Listed[]> {
    const handle = await this.#ask<Buffer>(`list ${folder}`, (done) => this.#sftp.opendir(folder, done));
    const listed: Listed[] = [];
    return this.#closing(handle, folder, async () => {
      for (;;) {
        const page = await this.#ask<FileEntryWithStats[] | undefined>(`list ${folder}`, (done) =>
          this.#sftp.readdir(handle, (error, entries) =>
            statusOf(error) === endOfFile ? done() : done(error, entries),
          ),
        );
        if (!page) return listed;
        for (const { filename: name, attrs } of page)
          if (!attrs.isDirectory()) listed.push({ name, facts: attrs.isFile() ? factsOf(attrs) : undefined });
      }
    });
  }

  async stat(path: string): Promise<RemoteFacts | undefined> {
    const stats = await this.#ask<Stats | undefined>(`look at ${path}`, (done) =>
      this.#sftp.stat(path, (error, found) => (meansMissing.includes(statusOf(error)) ? done() : done(error, found))),
    );
    return stats && (stats.isFile() || stats.mode === undefined) ? factsOf(stats) : undefined;
  }

  async download(path: string, size: number, spool: Spool): Promise<Body> {
    const handle = await this.#ask<Buffer>(`open ${path}`, (done) => this.#sftp.open(path, "r", done));
    return this.#closing(handle, path, () => spool.collect(this.#pieces(handle, path, size)));
  }

  upload(path: string, body: Body, mark?: number): Promise<void> {
    return this.#write(path, "w", body, mark);
  }

  append(path: string, body: Body): Promise<void> {
    return this.#write(path, "a", body);
  }

  async rename(from: string, to: string, replace = false): Promise<void> {
    const action = `rename ${from} to ${to}`;
    if (replace && this.#offers("posix-rename@openssh.com"))
      return this.#ask(action, (done) => this.#sftp.ext_openssh_rename(from, to, done));
    if (replace && (await this.stat(to))) await this.remove(to);
    return this.#ask(action, (done) => this.#sftp.rename(from, to, done));
  }

  remove(path: string): Promise<void> {
    return this.#ask(`delete ${path}`, (done) => this.#sftp.unlink(path, done));
  }

  makeFolder(path: string): Promise<void> {
    return this.#ask(`make ${path}`, (done) => this.#sftp.mkdir(path, done));
  }

  /** Reads to the end, which only a short piece shows, as some servers misstate sizes. */
  async *#pieces(handle: Buffer, path: string, size: number): AsyncIterable<Buffer> {
    const asked: { length: number; bytes: Promise<Buffer> }[] = [];
    for (let at = 0; ;) {
      while (asked.length < (at <= size ? piecesAtOnce : 1)) {
        const length = at <= size ? Math.min(pieceBytes, size + 1 - at) : pieceBytes;
        asked.push({ length, bytes: owned(this.#read(handle, path, at, length)) });
        at += length;
      }
      const next = asked.shift()!;
      const bytes = await next.bytes;
      yield bytes;
      if (bytes.length < next.length) return;
    }
  }

  /** A server may give less than was asked for, also before the end. */
  async #read(handle: Buffer, path: string, position: number, length: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(length);
    let filled = 0;
    for (let got = 1; got > 0 && filled < length; filled += got) {
      got = await this.#ask<number>(`read ${path}`, (done) =>
        this.#sftp.read(handle, bytes, filled, length - filled, position + filled, done),
      );
    }
    return bytes.subarray(0, filled);
  }

  async #write(path: string, flags: "w" | "a", body: Body, mark?: number): Promise<void> {
    const action = `write ${path}`;
    // Not every server moves to the end by itself.
    let position = flags === "a" ? ((await this.stat(path))?.size ?? 0) : 0;
    const handle = await this.#ask<Buffer>(action, (done) => this.#sftp.open(path, flags, done));
    await this.#closing(handle, path, async () => {
      const asked: Promise<void>[] = [];
      for await (const chunk of body.chunks()) {
        for (let at = 0; at < chunk.length; at += pieceBytes) {
          // Where the server does move to the end, pieces must arrive in order.
          if (asked.length >= (flags === "a" ? 1 : piecesAtOnce)) await asked.shift();
          const length = Math.min(pieceBytes, chunk.length - at);
          asked.push(owned(this.#ask(action, (done) => this.#sftp.write(handle, chunk, at, length, position, done))));
          position += length;
        }
      }
      await Promise.all(asked);
      if (mark !== undefined)
        await this.#askKindly((done) => this.#sftp.futimes(handle, firstMark + mark, new Date(), done));
      if (this.#offers("fsync@openssh.com"))
        await this.#ask(action, (done) =>
          this.#sftp.ext_openssh_fsync(handle, (error) => done(statusOf(error) === unsupported ? null : error)),
        );
    });
  }

  /** A server may report a failed write only when the file is closed. */
  async #closing<T>(handle: Buffer, path: string, work: () => Promise<T>): Promise<T> {
    const close = (): Promise<void> => this.#ask(`close ${path}`, (done) => this.#sftp.close(handle, done));
    const result = await work().catch(async (error: unknown) => {
      await close().catch(() => {});
      throw error;
    });
    await close();
    return result;
  }

  #offers(extension: string): boolean {
    return (this.#sftp as unknown as { _extensions: Record<string, string> })._extensions[extension] === "1";
  }

  #askKindly(request: (done: Done<void>) => void): Promise<void> {
    return this.#ask("", (done) => request((error) => done(statusOf(error) === undefined ? error : null)));
  }

  #ask<T = void>(action: string, request: (done: Done<T>) => void): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.closed) return reject(this.#fault);
      if (this.#pending.size === 0) this.#watchdog.refresh();
      this.#pending.add(reject);
      request((error, result) => {
        if (error && statusOf(error) === undefined) return this.#end(error);
        if (!this.closed) this.#watchdog.refresh();
        this.#pending.delete(reject);
        if (error) reject(new ServerRefusal(this.#server, action, error.message));
        else resolve(result as T);
      });
    });
  }

  #end(cause: unknown): void {
    if (this.closed) return;
    this.#fault = connectionFault(this.#server, cause);
    clearTimeout(this.#watchdog);
    this.#client.end().destroy();
    for (const fail of this.#pending) fail(this.#fault);
    this.#pending.clear();
  }
}

const endOfFile = 1;
/** Some servers say only "failure". */
const meansMissing: readonly unknown[] = [2, 4, 10];
const unsupported = 8;

/** The server's own answer has a number. An error of the connection has none. */
function statusOf(error: Error | null | undefined): number | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === "number" ? code : undefined;
}

/** A request that fails before its turn to be awaited must not count as unhandled. */
function owned<T>(request: Promise<T>): Promise<T> {
  request.catch(() => {});
  return request;
}

/** A server may leave any of them out. */
function factsOf({ size = 0, mtime = 0, atime = 0, mode = 0o666 }: Partial<Stats>): RemoteFacts {
  const mark = atime >= firstMark ? atime - firstMark : undefined;
  return { size, modifiedAt: mtime * 1000, readOnly: (mode & 0o222) === 0, mark };
}
