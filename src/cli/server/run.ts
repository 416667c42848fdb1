import { loadToRunHere, type FolderOptions } from "./deploy.ts";
import { serve, type ServeOptions } from "./server.ts";

export function run(folder: string, options: FolderOptions & ServeOptions): Promise<void> {
  return serve(options, { hosts: [], load: () => loadToRunHere(folder, options) });
}

export function host(hosts: readonly string[], options: ServeOptions): Promise<void> {
  return serve(options, { hosts });
}
