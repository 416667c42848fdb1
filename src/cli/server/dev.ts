import { existsSync } from "node:fs";
import { join } from "node:path";
import { prepareSandboxSend } from "../../adapters/index.ts";
import { declarationsFile } from "../../applications/index.ts";
import { describeError } from "../../base/index.ts";
import { loadToRunHere, type FolderOptions, type LoadedFolder } from "./deploy.ts";
import { serve, type ServeOptions, type Server } from "./server.ts";
import { SourceWatcher } from "./source-watcher.ts";
import { writeTypes } from "../project/types.ts";

// An editor saves in several steps.
const settleMs = 60;

export function dev(folder: string, given: FolderOptions & ServeOptions): Promise<void> {
  // A sandbox never finds production's store through the environment.
  const options = given.sandbox === undefined ? given : { store: join(given.sandbox, "store.db"), ...given };
  const { sandbox } = options;
  async function load(): Promise<LoadedFolder> {
    const loaded = await loadToRunHere(folder, options);
    if (sandbox !== undefined)
      for (const { name, twoWay } of loaded.application.sendPorts) await prepareSandboxSend(sandbox, name, twoWay);
    return loaded;
  }
  return serve(options, {
    hosts: [],
    load,
    logsEveryHop: true,
    editsPolicies: true,
    beside(server, loaded) {
      introduce(server, loaded, sandbox);
      return reloadOnSave(server, loaded, load, folder);
    },
  });
}

/** Says where to send the first message. In a sandbox nobody has typed those places. */
function introduce(
  { log, node, url, storeAddress }: Server,
  { application }: LoadedFolder,
  sandbox: string | undefined,
): void {
  const receiving = node.status().locations.filter(({ state }) => state === "receiving");
  for (const { name, endpoint } of application.receivePorts.flatMap(({ locations }) => locations)) {
    const address = endpoint.route === undefined ? endpoint.address : url + endpoint.route;
    if (receiving.some((location) => location.name === name))
      log.info({ location: name }, `${name} takes input at ${address}`);
  }
  if (sandbox === undefined) return;
  log.info(
    {},
    `What is sent lands in ${join(sandbox, "out")}. See what is not: waybill instances list --store ${storeAddress}`,
  );
}

async function reloadOnSave(
  server: Server,
  first: LoadedFolder,
  load: () => Promise<LoadedFolder>,
  folder: string,
): Promise<() => Promise<void>> {
  let reloading = refreshTypes();
  let timer: NodeJS.Timeout | undefined;
  let isStopping = false;
  const watcher = new SourceWatcher(first.changes, server.log, (path) => {
    if (isStopping || path.endsWith(declarationsFile)) return;
    clearTimeout(timer);
    timer = setTimeout(() => {
      reloading = reloading.then(reload);
    }, settleMs);
  });

  async function reload(): Promise<void> {
    try {
      // Before loading, which then reads whatever was saved while nothing watched.
      await watcher.restart();
      const loaded = await load();
      watcher.follow(loaded.changes);
      await server.deploy(loaded, false);
      await server.node.refresh();
    } catch (error) {
      for (const line of describeError(error).split("\n")) server.log.error({}, line);
      server.log.warn({}, "The last version that worked is still running.");
    }
    await refreshTypes();
  }

  /** Only where the project has asked for them. Loading has reported whatever keeps them from being made. */
  async function refreshTypes(): Promise<void> {
    if (existsSync(join(folder, declarationsFile))) await writeTypes(folder).catch(() => {});
  }

  await watcher.restart();
  return async () => {
    isStopping = true;
    clearTimeout(timer);
    await reloading;
    await watcher.close();
  };
}
