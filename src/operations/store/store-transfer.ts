import { constants, existsSync } from "node:fs";
import { chmod, copyFile, mkdir, mkdtemp, open, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { WaybillError } from "../../base/index.ts";
import { defaultTakeoverMs } from "../../messagebox/index.ts";
import { copyRows, isPostgresAddress, withSite, type OnProgress, type Transferred } from "../../stores/index.ts";

// A backup holds every message, and the secrets of every deployment.
const ownerOnly = 0o600;

/** Writes one moment of a store, even a running one, as an SQLite store. The file appears only once it is whole. */
export async function backUpStore(address: string, file: string, onProgress: OnProgress): Promise<Transferred> {
  const path = backupPath(file);
  if (existsSync(path)) {
    const message = `${path} exists already, and a backup never overwrites.`;
    throw new WaybillError("backup.exists", { message, hint: "Name a new file." });
  }
  return withSite(address, false, async (source) => {
    await mkdir(dirname(path), { recursive: true });
    return withDraft(`${path}.tmp-`, async (draft) => {
      const result = await withSite(draft, true, (target) => copyRows(source, target, onProgress));
      await publish(draft, path);
      return { ...result, to: path };
    });
  });
}

/** Fills an empty store from a backup, which is only read: opening a store may write to it, so a copy is opened. */
export async function restoreStore(file: string, address: string, onProgress: OnProgress): Promise<Transferred> {
  const path = backupPath(file);
  if (!existsSync(path))
    throw new WaybillError("backup.missing", { message: `There is no backup at ${path}.`, hint: "Check its name." });
  if (existsSync(`${path}-wal`)) {
    const message = `${path} is a store that is open or was not closed, and part of it is in ${path}-wal.`;
    throw new WaybillError("backup.unusable", { message, hint: "Use `waybill store copy` for a store." });
  }
  return withDraft(join(tmpdir(), "waybill-restore-"), async (draft) => {
    await copyFile(path, draft, constants.COPYFILE_FICLONE);
    await chmod(draft, ownerOnly);
    try {
      return { ...(await copyStore(draft, address, onProgress)), from: path };
    } catch (error) {
      if (!(error instanceof WaybillError) || !error.message.includes(draft)) throw error;
      const hint = error.code === "store.too-new" ? error.hint : "Name a whole file that `waybill store backup` made.";
      throw new WaybillError("backup.unusable", { message: error.message.replace(draft, () => path), hint });
    }
  });
}

/** Copies a store that no server is running on into an empty one, of either kind. */
export function copyStore(from: string, to: string, onProgress: OnProgress): Promise<Transferred> {
  return withSite(from, false, async (source) => {
    await source.ensureUnserved(defaultTakeoverMs);
    return withSite(to, true, (target) => copyRows(source, target, onProgress));
  });
}

function backupPath(file: string): string {
  if (!isPostgresAddress(file)) return resolve(file);
  throw new WaybillError("backup.not-a-file", {
    message: "A backup is a file, not a database.",
    hint: "Name the database with --store, or use `waybill store copy`.",
    blame: "usage",
  });
}

/** Gives `work` the name of a file in a private folder, which is removed afterwards. */
async function withDraft<T>(prefix: string, work: (draft: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(prefix);
  try {
    return await work(join(folder, "store.db"));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function publish(draft: string, path: string): Promise<void> {
  await chmod(draft, ownerOnly);
  // A rename alone would replace a file that has appeared meanwhile, and many shares cannot link.
  await writeFile(path, "", { flag: "wx" });
  await rename(draft, path);
  if (process.platform === "win32") return;
  const folder = await open(dirname(path));
  await folder.sync().finally(() => folder.close());
}
