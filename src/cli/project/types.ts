import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { declarationsFile, typeDeclarations } from "../../applications/index.ts";

/** Gives the file's path. One that is current is left alone, so that nothing that watches it wakes. */
export async function writeTypes(folder: string): Promise<string> {
  const [file, text] = [join(folder, declarationsFile), await typeDeclarations(folder)];
  if (!existsSync(file) || readFileSync(file, "utf8") !== text) writeFileSync(file, text);
  return file;
}

export async function types(folder: string): Promise<void> {
  console.log(await writeTypes(folder));
}
