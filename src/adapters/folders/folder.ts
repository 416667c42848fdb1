import type { WaybillError } from "../../base/index.ts";
import type { Body, Spool } from "../../messages/index.ts";

export interface FileFacts {
  readonly name: string;
  readonly size: number;
  readonly modifiedAt: number;
  readonly createdAt: number;
  /** Tells this file from another that took its name, where the source can. */
  readonly identity?: number;
  /** Since when it has not changed, if the source's clock is ours and a writer that has it open would be seen. */
  readonly quietSince?: number;
  readonly readOnly: boolean;
}

/** The file operations that polling needs, on a local or a remote folder. A missing file is an `ENOENT` error. */
export interface Folder {
  /** The names of its entries, other than folders. */
  list(): Promise<string[]>;
  /** Undefined if the name is gone, or is not a file. */
  inspect(name: string): Promise<FileFacts | undefined>;
  /** `inspect` as of the last `list`, where that is cheaper. */
  glance?(name: string): Promise<FileFacts | undefined>;
  /** The names of those files that a writer is known to have open. */
  beingWritten?(files: readonly FileFacts[]): Promise<ReadonlySet<string>>;
  /** Undefined if the file turns out to have another size. */
  read(file: FileFacts, spool: Spool): Promise<Body | undefined>;
  /** False if a server will not rename it, or has let it go on being read. It is then taken without a claim. */
  rename(from: string, to: string): Promise<boolean>;
  remove(name: string): Promise<void>;
  /** Makes the renames and removals so far durable. */
  sync(): Promise<void>;
  /** Calls `changed` at most once, when a wanted name may have changed. Returns the way to stop watching. */
  watch?(wanted: (name: string) => boolean, changed: () => void): () => void;
  /** The file's full path, for people and for `FILE.ReceivedFileName`. */
  pathOf(name: string): string;
  /** For how long what `inspect` said of a claimed file need not be asked again, where asking is slow. */
  readonly trustsLookMs?: number;
  /** The adapter's own property for a file's name, beside those of FILE. */
  readonly nameProperty?: string;
  /** Whether `error` is of the whole source, so that the next files would meet it too. */
  isOutage?(error: unknown): boolean;
  /** Why this file can never be taken as it is, if `error` says so. Any other error may pass by itself. */
  explain(name: string, error: unknown): WaybillError | undefined;
}

export function unchanged(before: FileFacts, after: FileFacts | undefined): boolean {
  return before.size === after?.size && before.modifiedAt === after.modifiedAt && before.identity === after.identity;
}
