import { describeFinding, loadFolder, type Application, type Loaded } from "../applications/index.ts";
import { WaybillError } from "../base/index.ts";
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
  const list = problems.map((problem) => `\n  ${describeFinding(problem)}`).join("");
  throw new WaybillError("application.cannot-run", {
    message: `The application has ${counted(problems.length, "problem")}:${list}`,
  });
}

export async function loadRunnable(folder: string, { bindings, env, sandbox }: FolderOptions): Promise<LoadedFolder> {
  return runnableOf(await loadFolder({ folder, bindings, env, sandbox, environment: process.env }));
}

export async function deployFolder(folder: string, options: FolderOptions): Promise<void> {
  const { application, bundle, warnings } = await loadRunnable(folder, options);
  for (const warning of warnings) console.error(`warning: ${describeFinding(warning)}`);
  const { version } = await withStore(options, "deploy", (store) =>
    deploy(store, application, bundle, { sandbox: false, onStart: false }),
  );
  await print(`Deployment ${version} of ${application.name} is current.\n`);
}
