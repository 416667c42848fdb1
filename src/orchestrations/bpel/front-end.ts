// Reading and writing BPEL. Each loads when it is first needed.
import type { Compiled } from "../../base/index.ts";
import type { Process } from "../model.ts";
import type { Orchestration } from "../orchestration.ts";
import type { FindDocument } from "./export/contract.ts";
import type { BpelExport } from "./export/export.ts";
import type { BpelOptions } from "./imports.ts";

/** With no `name`, the process goes by its own. */
export async function compileBpel(
  path: string,
  name: string | undefined,
  options: BpelOptions,
): Promise<Compiled<Orchestration>> {
  return (await import("./compile.ts")).compileProcess(path, name, options);
}

/** Writes a model as WS-BPEL 2.0. `findDocument` gives the schemas of its messages. */
export async function exportBpel(process: Process, findDocument: FindDocument): Promise<BpelExport> {
  return (await import("./export/export.ts")).writeProcess(process, findDocument);
}
