import * as fs from "node:fs";
import { dirname, resolve } from "node:path";
import { promisify } from "node:util";
import { hasCode, WaybillError } from "../../base/index.ts";
import type { Body } from "../../messages/index.ts";

/** Calls on plain descriptors, which cost the main thread less than a `FileHandle` does. */
export const disk = {
  open: promisify(fs.open),
  close: promisify(fs.close),
  read: promisify(fs.read),
  write: promisify(fs.write),
  fsync: promisify(fs.fsync),
  fstat: promisify(fs.fstat),
  futimes: promisify(fs.futimes),
  stat: promisify(fs.stat),
  link: promisify(fs.link),
  rename: promisify(fs.rename),
  unlink: promisify(fs.unlink),
};

export async function withFile<T>(path: string, flags: string | number, use: (fd: number) => Promise<T>): Promise<T> {
  const fd = await disk.open(path, flags);
  try {
    return await use(fd);
  } finally {
    // A share may report a full disk only here.
    await disk.close(fd);
  }
}

export async function writeBody(fd: number, body: Body): Promise<void> {
  if (body.bytes) return writeBytes(fd, body.bytes);
  for await (const chunk of body.chunks()) await writeBytes(fd, chunk);
}

export async function writeBytes(fd: number, bytes: Buffer): Promise<void> {
  for (let at = 0; at < bytes.length;) at += (await disk.write(fd, bytes, at)).bytesWritten;
}

/** For `catch`: a missing file gives undefined. */
export function ifMissing(error: unknown): undefined {
  if (hasCode(error, "ENOENT")) return undefined;
  throw error;
}

export async function syncFolder(folder: string): Promise<void> {
  if (process.platform === "win32") return;
  try {
    await withFile(folder, "r", disk.fsync);
  } catch (error) {
    // Some shares have no such call, and commit each name by themselves.
    if (!hasCode(error, "EINVAL", "ENOTSUP")) throw error;
  }
}

export async function makeFolder(folder: string): Promise<void> {
  const first = await fs.promises.mkdir(folder, { recursive: true });
  if (first === undefined) return;
  for (let made = folder; made.length >= first.length; made = dirname(made)) await syncFolder(dirname(made));
}

/** Lets concurrent callers share runs of `work`. Each gets a run that starts after its call. */
export function shared<T>(work: () => Promise<T>): () => Promise<T> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  const start = (): Promise<T> => {
    running = next!;
    next = undefined;
    return work();
  };
  return () => (next ??= running.then(start, start));
}

/** The error for a drive letter or UNC path on a system that has neither. */
export function foreignPath(folder: string): WaybillError | undefined {
  if (process.platform === "win32" || !/^([a-z]:([\\/]|$)|\\)/i.test(folder)) return undefined;
  return new WaybillError("file.windows-path", {
    message: `${folder} is a Windows path, which this system cannot reach.`,
    hint: "Set this port's folder in an overlay such as waybill.prod.yaml, and run with --env prod.",
  });
}

export function resolveFolder(baseFolder: string, folder: string): string {
  return resolve(baseFolder, folder.replaceAll("\\", "/"));
}

export function reachableFolder(baseFolder: string, folder: string): string {
  const error = foreignPath(folder);
  if (error) throw error;
  return resolveFolder(baseFolder, folder);
}
