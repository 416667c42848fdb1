import {
  cannotRun,
  loadFolder,
  referencesInFolders,
  runnableOf,
  type Application,
  type FindReference,
  type FindSecrets,
} from "../../applications/index.ts";
import { describeError } from "../../base/index.ts";
import { deployedApplications, referencesAmong, secretsOf } from "../../operations/index.ts";
import { withStore, type StoreOptions } from "../store-option.ts";

export interface FolderOptions extends StoreOptions {
  readonly bindings?: string;
  readonly env?: string;
  readonly sandbox?: string;
}

export type LoadedFolder = Awaited<ReturnType<typeof loadFolder>> & { readonly application: Application };

async function loadRunnable(folder: string, options: FolderOptions): Promise<LoadedFolder> {
  const { bindings, env, sandbox } = options;
  const findSecrets: FindSecrets = (names) => withStore(options, "deploy", (store) => secretsOf(store)(names));
  const where = { folder, bindings, env, sandbox, findSecrets, environment: process.env };
  const inFolder = referencesInFolders(where);
  const deployedFirst: FindReference = async (wanted) => {
    const deployed = await withStore(options, "deploy", async (store) =>
      referencesAmong(store, await deployedApplications(store))(wanted),
    );
    return deployed.length > 0 ? deployed : inFolder(wanted);
  };
  return runnableOf(await loadFolder({ ...where, findReference: sandbox === undefined ? deployedFirst : inFolder }));
}

/** A deployment may be meant for other machines. What is to run here also needs this one's files, such as certificates. */
export async function loadToRunHere(folder: string, options: FolderOptions): Promise<LoadedFolder> {
  const loaded = await loadRunnable(folder, options);
  const { baseFolder, receivePorts, sendPorts } = loaded.application;
  const inUse = [
    ...receivePorts.flatMap(({ locations }) => locations.filter(({ enabled }) => enabled)),
    ...sendPorts
      .filter(({ state }) => state === "started")
      .flatMap(({ name, primary, backup }) => [primary, backup].map((one) => ({ name, endpoint: one?.endpoint }))),
  ];
  const problems: string[] = [];
  for (const { name, endpoint } of inUse) {
    if (typeof endpoint !== "object") continue;
    await endpoint.preflight?.(baseFolder).catch((error: unknown) => problems.push(`${name}: ${describeError(error)}`));
  }
  if (problems.length > 0) throw cannotRun(problems);
  return loaded;
}
