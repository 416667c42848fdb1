import { createReadStream } from "node:fs";
import { link, mkdtemp, open, rm, type FileHandle } from "node:fs/promises";
import { join } from "node:path";
import { MiB } from "../base/index.ts";
import { bodyOf, inlineBodyBytes, tooLarge, type Body } from "./body.ts";

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** A body in a file that nothing changes while the body is in use. */
export class FileBody implements Body {
  readonly bytes = undefined;
  readonly path: string;
  readonly size: number;

  constructor(path: string, size: number) {
    this.path = path;
    this.size = size;
  }

  chunks(): AsyncIterable<Buffer> {
    return createReadStream(this.path, { highWaterMark: MiB / 4 });
  }
}

/** Makes the bodies of one job: small ones in memory, large ones in files that last until `release`. */
export class Spool {
  readonly #parent: string;
  readonly #maxBytes: number;
  #folder: Promise<string> | undefined;
  #files = 0;

  constructor(parentFolder: string, maxBytes: number) {
    this.#parent = parentFolder;
    this.#maxBytes = maxBytes;
  }

  /** The source must not reuse a chunk's memory. */
  async collect(chunks: Chunks): Promise<Body> {
    let held: Uint8Array[] = [];
    let heldBytes = 0;
    let size = 0;
    let file: { path: string; handle: FileHandle } | undefined;
    try {
      for await (const chunk of chunks) {
        size += chunk.length;
        if (size > this.#maxBytes) throw tooLarge("bodyBytes", this.#maxBytes);
        held.push(chunk);
        heldBytes += chunk.length;
        if (heldBytes <= inlineBodyBytes) continue;
        file ??= await this.#create();
        await file.handle.writeFile(Buffer.concat(held));
        held = [];
        heldBytes = 0;
      }
      if (!file) return bodyOf(Buffer.concat(held));
      await file.handle.writeFile(Buffer.concat(held));
      return new FileBody(file.path, size);
    } finally {
      await file?.handle.close();
    }
  }

  /** Keeps a file of another spool on the same disk for as long as this one lasts. */
  async adopt({ path, size }: FileBody): Promise<FileBody> {
    const own = await this.#newPath();
    await link(path, own);
    return new FileBody(own, size);
  }

  /** A folder for this job's files, made on first use. */
  folder(): Promise<string> {
    return (this.#folder ??= mkdtemp(join(this.#parent, "job-")));
  }

  release(): void {
    // What cannot be removed now goes with the parent folder.
    this.#folder?.then((folder) => rm(folder, { recursive: true, force: true })).catch(() => {});
    this.#folder = undefined;
  }

  async #create(): Promise<{ path: string; handle: FileHandle }> {
    const path = await this.#newPath();
    return { path, handle: await open(path, "wx", 0o600) };
  }

  async #newPath(): Promise<string> {
    return join(await this.folder(), String(this.#files++));
  }
}
