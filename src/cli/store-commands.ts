import type { Command } from "commander";
import { storeOption, type StoreOptions } from "./store-option.ts";

const actions = (): Promise<typeof import("./store-actions.ts")> => import("./store-actions.ts");

export function addStoreCommands(program: Command): void {
  const group = program.command("store").description("back up, restore or move a store");
  group
    .command("backup <file>")
    .description("write the whole store to a new file, also beside a running node")
    .addOption(storeOption())
    .action(async (file: string, options: StoreOptions) => (await actions()).backUp(file, options));
  group
    .command("restore <file>")
    .description("fill an empty store from a backup")
    .addOption(storeOption())
    .action(async (file: string, options: StoreOptions) => (await actions()).restore(file, options));
  group
    .command("copy <from> <to>")
    .description("copy a stopped store into an empty one, such as an SQLite file into PostgreSQL")
    .action(async (from: string, to: string) => (await actions()).copy(from, to));
}
