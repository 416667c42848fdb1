import { join } from "node:path";
import { watch } from "chokidar";
import { describeError } from "../base/index.ts";
import { loadRunnable, type FolderOptions, type LoadedFolder } from "./deploy.ts";
import { serve, type ServeOptions, type Server } from "./server.ts";

// An editor saves in several steps.
const settleMs = 60;

export function dev(folder: string, given: FolderOptions & ServeOptions): Promise<void> {
  // A sandbox never finds production's store through the environment.
  const options = given.sandbox === undefined ? given : { store: join(given.sandbox, "store.db"), ...given };
  const load = (): Promise<LoadedFolder> => loadRunnable(folder, options);
  return serve(options, {
    hosts: [],
    load,
    logsEveryHop: true,
    beside: (server, loaded) => reloadOnSave(server, loaded, load),
  });
}

async function reloadOnSave(
  server: Server,
  first: LoadedFolder,
  load: () => Promise<LoadedFolder>,
): Promise<() => Promise<void>> {
  let { changes } = first;
  let reloading = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  const watcher = watch([...changes.watched], { ignoreInitial: true, ignored: (path) => changes.ignores(path) });

  async function reload(): Promise<void> {
    try {
      const loaded = await load();
      ({ changes } = loaded);
      watcher.add([...changes.watched]);
      await server.deploy(loaded, false);
      await server.node.refresh();
    } catch (error) {
      for (const line of describeError(error).split("\n")) server.log.error({}, line);
      server.log.warn({}, "The last version that worked is still running.");
    }
  }

  watcher.on("all", (_event, path) => {
    if (!changes.callsForReload(path)) return;
    clearTimeout(timer);
    timer = setTimeout(() => {
      reloading = reloading.then(reload);
    }, settleMs);
  });
  watcher.on("error", (error) => server.log.warn({}, `Some changes may be missed: ${describeError(error)}`));
  await new Promise<void>((resolve) => watcher.once("ready", resolve));
  return async () => {
    clearTimeout(timer);
    await reloading;
    await watcher.close();
  };
}
