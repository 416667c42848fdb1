import { writeFile } from "node:fs/promises";
import {
  exportSeed,
  importSeed,
  readSeed,
  type FolderOptions,
  type Imported,
  type SeedPackage,
} from "../../applications/index.ts";

// These two work on an application's files, which are then deployed as usual, so the API has no route for them.

export async function exportSeedPackage(
  file: string,
  options: FolderOptions & { readonly reply?: boolean | undefined },
): Promise<SeedPackage> {
  const { text, ...exported } = await exportSeed(options, options.reply === true);
  await writeFile(file, text);
  return exported;
}

export async function importSeedPackage(
  file: string,
  options: FolderOptions & { readonly fingerprint: string; readonly replace?: boolean | undefined },
): Promise<SeedPackage & Imported> {
  const read = await readSeed(file, options.fingerprint);
  return { ...read, ...(await importSeed(read.seed, options)) };
}
