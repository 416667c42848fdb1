import type { Command } from "commander";
import { lazily } from "../lazily.ts";
import { storeOption } from "../store-option.ts";

const actions = lazily(() => import("./store-actions.ts"));

export function addStoreCommands(program: Command): void {
  const group = program.command("store").description("back up, restore or move a store");
  group
    .command("backup <file>")
    .description("write the whole store to a new file, also beside a running node")
    .addOption(storeOption())
    .action(actions.backUp);
  group
    .command("restore <file>")
    .description("fill an empty store from a backup")
    .addOption(storeOption())
    .action(actions.restore);
  group
    .command("copy <from> <to>")
    .description("copy a stopped store into an empty one, such as an SQLite file into PostgreSQL")
    .action(actions.copy);
}
