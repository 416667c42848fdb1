import type { Command } from "commander";
import type { OnProgress, Transferred } from "../stores/index.ts";
import { Progress } from "./progress.ts";
import { storeAddress, storeOption, type StoreOptions } from "./store-option.ts";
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
      await transfer("Backed up", (onProgress) => backUpStore(storeAddress(options), file, onProgress));
    });
  group
    .command("restore <file>")
    .description("fill an empty store from a backup")
    .addOption(storeOption())
    .action(async (file: string, options: StoreOptions) => {
      const { restoreStore } = await operations();
      await transfer("Restored", (onProgress) => restoreStore(file, storeAddress(options), onProgress));
    });
  group
    .command("copy <from> <to>")
    .description("copy a stopped store into an empty one, such as an SQLite file into PostgreSQL")
    .action(async (from: string, to: string) => {
      const { copyStore } = await operations();
      await transfer("Copied", (onProgress) => copyStore(from, to, onProgress));
      await print("Run only the copy from now on: the old store would send the same messages again.\n");
    });
}

async function transfer(verb: string, work: (onProgress: OnProgress) => Promise<Transferred>): Promise<void> {
  let progress: Progress | undefined;
  const advance: OnProgress = (rows, total) => (progress ??= new Progress("Copying", total)).advance(rows);
  const { from, to, deliveries, trackingEvents, deployments } = await work(advance).finally(() => progress?.clear());
  const contents = [
    counted(deliveries, "unfinished delivery", "unfinished deliveries"),
    counted(trackingEvents, "tracking event"),
    counted(deployments, "deployment"),
  ];
  await print(`${verb} ${from} to ${to}: ${contents.join(", ")}.\n`);
}
