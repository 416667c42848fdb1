import type { Body, Spool } from "../../../messages/index.ts";
import type { Server } from "../../remote/faults.ts";
import type { Connection, PoolRules } from "../../remote/pool.ts";

export interface RemoteFacts {
  readonly size: number;
  /** In whole seconds on most servers, and 0 on one that does not tell. */
  readonly modifiedAt: number;
  readonly readOnly?: boolean;
  /** What `upload` marked it with. */
  readonly mark?: number | undefined;
}

export interface Listed {
  readonly name: string;
  /** If the listing gives them as exactly as `stat` does. */
  readonly facts?: RemoteFacts | undefined;
  /** Otherwise its size, and its time to the minute. */
  readonly stamp?: string | undefined;
  readonly size?: number | undefined;
}

/** A connection to a server of files. A request that the server turns down is a `ServerRefusal`. */
export interface FileSession extends Connection {
  /** The entries that may be files. */
  list(folder: string): Promise<Listed[]>;
  /** Undefined if there is no such file. `listedSize` may save it a request. */
  stat(path: string, listedSize?: number): Promise<RemoteFacts | undefined>;
  /** `size` is what the file is thought to have. The body's differs if that was wrong. */
  download(path: string, size: number, spool: Spool): Promise<Body>;
  /** Resolves once the server has all of it. A `mark`, from 0 to 2²⁴, stays with the file where the server can keep it. */
  upload(path: string, body: Body, mark?: number): Promise<void>;
  append(path: string, body: Body): Promise<void>;
  /** Some servers replace a file that has the new name, and some refuse. `replace` asks for the first. */
  rename(from: string, to: string, replace?: boolean): Promise<void>;
  remove(path: string): Promise<void>;
  makeFolder(path: string): Promise<void>;
  /** Runs what the port's settings put before and after a transfer. */
  around?<T>(transfer: () => Promise<T>): Promise<T>;
}

/** A server of files, with the way to sign in to it. */
export interface FileServer extends Server {
  /** `FTP` or `SFTP`. */
  readonly transportType: string;
  /** Equal for two ports that could share a connection. */
  readonly login: unknown;
  /** It changes line ends on the way, so sizes cannot be compared. */
  readonly convertsText?: boolean;
  /** It cannot be asked to keep a file whose name is taken by a rename. */
  readonly renameReplaces?: boolean;
  /** How to connect. `check` reads the keys and certificates that it takes, and contacts nothing. */
  prepare(baseFolder: string): PoolRules<FileSession> & { check(): Promise<unknown> };
}

export function joinPath(folder: string, name: string): string {
  return folder === "." ? name : `${folder.replace(/\/$/, "")}/${name}`;
}

export function runAround<T>(session: FileSession, transfer: () => Promise<T>): Promise<T> {
  return session.around ? session.around(transfer) : transfer();
}
