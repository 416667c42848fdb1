// Reading and writing BPEL. Each loads when it is first needed.
import type { Compiled } from "../../base/index.ts";
import type { Orchestration } from "../orchestration.ts";
import type { BpelOptions } from "./imports.ts";

/** With no `name`, the process goes by its own. */
export async function compileBpel(
  path: string,
  name: string | undefined,
  options: BpelOptions,
): Promise<Compiled<Orchestration>> {
  return (await import("./compile.ts")).compileProcess(path, name, options);
}
