// Replays an archive through a whole application, on a node of its own that contacts no address.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { copyFile, cp, rename } from "node:fs/promises";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { entryPath, WaybillError } from "../base/index.ts";
import type { Store } from "../messagebox/index.ts";
import { currentManifest, listInstances, type Instance } from "../operations/index.ts";
import { openStore } from "../stores/index.ts";
import { inOrderOfArrival, type Archive } from "./arrival.ts";

export interface Sandboxed {
  readonly application: string;
  readonly bindings?: string | undefined;
  readonly env?: string | undefined;
  /** A folder for each two-way send port, with the reply that it gets. */
  readonly replies?: string | undefined;
  /** The receive locations, in the order in which to feed them. */
  readonly order?: readonly string[] | undefined;
}

const pollMs = 100;
/** The node is done when this many looks in a row find nothing going on. */
const quietLooks = 5;
const mostWaitingFiles = 2_000;
const keptLogLength = 4_000;

/** What is sent lands in `<sandbox>/out/<port>/`. `unfinished` is told of all that is then suspended or waiting. */
export async function replayInSandbox(
  { application, bindings, env, replies, order }: Sandboxed,
  archive: Archive,
  sandbox: string,
  { advance, unfinished }: { advance: () => void; unfinished: (instance: Instance) => void },
): Promise<void> {
  if (replies !== undefined) await cp(replies, join(sandbox, "replies"), { recursive: true });
  const options = Object.entries({ sandbox, port: "0", bindings, env });
  const flags = options.flatMap(([name, value]) => (value === undefined ? [] : [`--${name}`, value]));
  const node = spawn(process.execPath, [entryPath("cli"), "dev", application, ...flags], { stdio: "pipe" });
  const closed = once(node, "close");
  let log = "";
  node.stderr.on("data", (chunk: Buffer) => (log = (log + chunk.toString()).slice(-keptLogLength)));
  const stopped = (): WaybillError =>
    new WaybillError("compare.node-stopped", { message: `The application stopped.\n${log.trim()}` });
  const pause = async (): Promise<void> => {
    await sleep(pollMs);
    if (node.exitCode !== null || node.signalCode !== null) throw stopped();
  };
  let isReady = false;
  createInterface(node.stdout).on("line", (line) => (isReady ||= line.startsWith("ready")));
  let store: Store | undefined;
  try {
    while (!isReady) await pause();
    store = await openStore(join(sandbox, "store.db"), "inspect");
    const { followers } = (await currentManifest(store))!;
    const correlates = followers.slots.some(({ slot }) => slot.correlates.length > 0);
    const locations = readdirSync(join(sandbox, "in"));
    for (const [location, files] of inOrderOfArrival(archive, { locations, correlates, order })) {
      const inbox = join(sandbox, "in", location);
      for (const [place, file] of files.entries()) {
        if (place % mostWaitingFiles === 0) while (readdirSync(inbox).length > mostWaitingFiles) await pause();
        await drop(join(archive.folder, file), inbox, pause);
        advance();
      }
      for (let quiet = 0; quiet < quietLooks; await pause())
        quiet = readdirSync(inbox).length > 0 || (await isBusy(store)) ? 0 : quiet + 1;
    }
    for await (const page of listInstances(store, {}, Date.now())) page.forEach(unfinished);
  } finally {
    await store?.close();
    node.kill();
    await closed;
  }
}

/** A file keeps its name, so it waits for a namesake from another day to be taken. */
async function drop(file: string, inbox: string, pause: () => Promise<void>): Promise<void> {
  const target = join(inbox, basename(file));
  while (existsSync(target)) await pause();
  await copyFile(file, `${target}.tmp`);
  await rename(`${target}.tmp`, target);
}

async function isBusy(store: Store): Promise<boolean> {
  // A list of instances leaves out an orchestration until its first step has ended.
  if ((await store.reports.deliveries({ status: "active", limit: 1 })).length > 0) return true;
  const awaitsItsTurn = ({ reason, isOrchestration }: Instance): boolean => reason === null && !isOrchestration;
  for await (const page of listInstances(store, { status: "waiting" }, Date.now()))
    if (page.some(awaitsItsTurn)) return true;
  return false;
}
