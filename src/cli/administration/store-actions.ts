import { counted } from "../../base/index.ts";
import { backUpStore, copyStore, restoreStore } from "../../operations/index.ts";
import type { OnProgress, Transferred } from "../../stores/index.ts";
import { recordLocalAct } from "../call.ts";
import { Progress } from "../progress.ts";
import { storeAddress, withStore, type StoreOptions } from "../store-option.ts";
import { print } from "../terminal.ts";

export async function backUp(file: string, options: StoreOptions): Promise<void> {
  const done = await transfer("Backed up", (onProgress) => backUpStore(storeAddress(options), file, onProgress));
  await record("store.backup", done, [options]);
}

export async function restore(file: string, options: StoreOptions): Promise<void> {
  const done = await transfer("Restored", (onProgress) => restoreStore(file, storeAddress(options), onProgress));
  await record("store.restore", done, [options]);
}

export async function copy(from: string, to: string): Promise<void> {
  const done = await transfer("Copied", (onProgress) => copyStore(from, to, onProgress));
  await print("Run only the copy from now on: the old store would send the same messages again.\n");
  await record("store.copy", done, [{ store: from }, { store: to }]);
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
  for (const options of stores)
    await withStore(options, "inspect", (store) => recordLocalAct(store, name, { from, to }));
}
