import type { Command } from "commander";
import type { OnProgress, Transferred } from "../stores/index.ts";
import { Progress } from "./progress.ts";
import { storeAddress, storeOption, withStore, type StoreOptions } from "./store-option.ts";
import { counted, print } from "./terminal.ts";

const operations = (): Promise<typeof import("../operations/index.ts")> => import("../operations/index.ts");

export function addStoreCommands(program: Command): void {
  const group = program.command("store").description("back up, restore or move a store");
  group
    .command("backup <file>")
    .description("write the whole store to a new file, also beside a running node")
    .addOption(storeOption())
    .action(async (file: string, options: StoreOptions) => {
      const { backUpStore } = await operations();
      const done = await transfer("Backed up", (onProgress) => backUpStore(storeAddress(options), file, onProgress));
      await record("store.backup", done, [options]);
    });
  group
    .command("restore <file>")
    .description("fill an empty store from a backup")
    .addOption(storeOption())
    .action(async (file: string, options: StoreOptions) => {
      const { restoreStore } = await operations();
      const done = await transfer("Restored", (onProgress) => restoreStore(file, storeAddress(options), onProgress));
      await record("store.restore", done, [options]);
    });
  group
    .command("copy <from> <to>")
    .description("copy a stopped store into an empty one, such as an SQLite file into PostgreSQL")
    .action(async (from: string, to: string) => {
      const { copyStore } = await operations();
      const done = await transfer("Copied", (onProgress) => copyStore(from, to, onProgress));
      await record("store.copy", done, [{ store: from }, { store: to }]);
      await print("Run only the copy from now on: the old store would send the same messages again.\n");
    });
}

async function transfer(verb: string, work: (onProgress: OnProgress) => Promise<Transferred>): Promise<Transferred> {
  let progress: Progress | undefined;
  const advance: OnProgress = (rows, total) => (progress ??= new Progress("Copying", total)).advance(rows);
  const done = await work(advance).finally(() => progress?.clear());
  const { from, to, deliveries, trackingEvents, deployments } = done;
  const contents = [
    counted(deliveries, "unfinished delivery", "unfinished deliveries"),
    counted(trackingEvents, "tracking event"),
    counted(deployments, "deployment"),
  ];
  await print(`${verb} ${from} to ${to}: ${contents.join(", ")}.\n`);
  return done;
}

/** Afterwards, so that a full disk does not stop a backup, and a store to be filled is still empty. */
async function record(name: string, { from, to }: Transferred, stores: readonly StoreOptions[]): Promise<void> {
  const { recordLocalAct } = await import("./call.ts");
  for (const options of stores)
    await withStore(options, "inspect", (store) => recordLocalAct(store, name, { from, to }));
}
