import { describeFinding, loadFolder, type Application, type Loaded } from "../applications/index.ts";
import { describeError, WaybillError } from "../base/index.ts";
import { deploy } from "../operations/index.ts";
import { withStore, type StoreOptions } from "./store-option.ts";
import { counted, print } from "./terminal.ts";

export interface FolderOptions extends StoreOptions {
  readonly bindings?: string;
  readonly env?: string;
  readonly sandbox?: string;
}

export type LoadedFolder = Awaited<ReturnType<typeof loadFolder>> & { readonly application: Application };

/** Throws, naming every problem, unless there is something to run. */
export function runnableOf<T extends Loaded>(loaded: T): T & { readonly application: Application } {
  const { application, problems } = loaded;
  if (application) return { ...loaded, application };
  throw cannotRun(problems.map((problem) => describeFinding(problem)));
}

function cannotRun(problems: readonly string[]): WaybillError {
  const list = problems.map((problem) => `\n  ${problem}`).join("");
  return new WaybillError("application.cannot-run", {
    message: `The application has ${counted(problems.length, "problem")}:${list}`,
  });
}

async function loadRunnable(folder: string, { bindings, env, sandbox }: FolderOptions): Promise<LoadedFolder> {
  return runnableOf(await loadFolder({ folder, bindings, env, sandbox, environment: process.env }));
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

export async function deployFolder(folder: string, options: FolderOptions): Promise<void> {
  const { application, bundle, warnings } = await loadRunnable(folder, options);
  for (const warning of warnings) console.error(`warning: ${describeFinding(warning)}`);
  const { version } = await withStore(options, "deploy", (store) =>
    deploy(store, application, bundle, { sandbox: false, onStart: false }),
  );
  await print(`Deployment ${version} of ${application.name} is current.\n`);
}
