import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadFolder, openLibrary } from "../../applications/index.ts";
import { counted, describeFinding, describePlace, didYouMean, WaybillError } from "../../base/index.ts";
import { exportBpel } from "../../orchestrations/index.ts";
import { printList, type ListFormat } from "../print-list.ts";
import { sendConsoleToStderr } from "../terminal.ts";

interface ExportOptions extends ListFormat {
  readonly out: string;
  readonly force?: boolean;
}

export async function exportProcess(name: string, folder: string, options: ExportOptions): Promise<void> {
  sendConsoleToStderr();
  // As in a sandbox, every orchestration is compiled, bound or not. Nothing is started, so the folder is never made.
  const sandbox = join(tmpdir(), "waybill-export");
  const { application, problems } = await loadFolder({ folder, environment: process.env, sandbox });
  const all = application?.orchestrations.map(({ orchestration }) => orchestration) ?? [];
  const model = all.find((each) => each.name === name)?.process;
  if (!model) {
    for (const problem of problems) console.error(`error: ${describeFinding(problem)}`);
    const names = all.map((each) => each.name);
    throw new WaybillError("bpel.no-orchestration", {
      message: `The application has no orchestration "${name}" that compiles.`,
      hint: didYouMean(name, names) ?? `It has ${names.join(", ") || "none"}.`,
    });
  }

  const { catalog } = (await openLibrary(folder)).library.schemas;
  const { files, isAbstract, losses } = await exportBpel(model, (type) => catalog.byMessageType(type));
  const existing = [...files.keys()].map((file) => join(options.out, file)).find((path) => existsSync(path));
  if (existing !== undefined && !options.force)
    throw new WaybillError("bpel.exists", {
      message: `${existing} exists already.`,
      hint: "Add --force to replace it.",
    });
  mkdirSync(options.out, { recursive: true });
  for (const [file, text] of files) writeFileSync(join(options.out, file), text);

  const kind = isAbstract ? "an abstract process" : "an executable process";
  console.error(`Wrote ${kind} to ${options.out}, in ${counted(files.size, "file")}.`);
  await printList([losses], options, {
    headings: ["PLACE", "SHAPE", "LOST"],
    cells: (loss) => [describePlace(loss), loss.shape, loss.what],
    ifEmpty: "Nothing of its model is lost.",
  });
}
