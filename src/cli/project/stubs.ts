import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { loadMigration } from "../../applications/index.ts";
import { print, printable } from "../terminal.ts";

export interface StubsOptions {
  readonly bindings?: string;
  readonly env?: string;
}

export async function stubs(folder: string, { bindings, env }: StubsOptions): Promise<void> {
  const { planStubs } = await loadMigration();
  const { files, notes } = await planStubs({ folder, bindings, env, environment: process.env });
  for (const [path, text] of files) {
    const file = join(folder, path);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
    await print(`${printable(file)}\n`);
  }
  for (const note of notes) console.error(note);
  if (files.size === 0) console.error("Nothing more can be stood in for. `waybill check` says what is left to do.");
  if (env === undefined)
    console.error("With --env <name>, it also writes an overlay of the paths, addresses and secrets to replace.");
}
