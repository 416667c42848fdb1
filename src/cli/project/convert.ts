import { loadConversion, type ConvertedFile } from "../../applications/index.ts";
import { counted, describePlace } from "../../base/index.ts";
import { print, printable, sendConsoleToStderr } from "../terminal.ts";

interface Options {
  readonly out: string;
  readonly bindings?: string;
  readonly json?: boolean;
}

const mostReasons = 3;

export async function convert(folder: string, { out, bindings, json }: Options): Promise<void> {
  sendConsoleToStderr();
  const { convertFolder } = await loadConversion();
  const { files, secrets, artifacts } = await convertFolder({ folder, out, bindings, environment: process.env });
  const failing = artifacts.filter(({ status }) => status !== "runs").map(({ path }) => path);
  const staying = files.filter(({ to }) => to === undefined).length;
  if (staying + failing.length > 0) process.exitCode = 1;
  if (json) return print(`${JSON.stringify({ files, secrets, failing }, undefined, 2)}\n`);
  const lines = [
    ...files.flatMap(linesOf),
    ...(secrets.length > 0
      ? ["", "Supply these with `waybill secrets set`:", ...secrets.map((name) => `  ${name}`)]
      : []),
    "",
    `${counted(files.length - staying, "file")} converted${staying > 0 ? `, and ${counted(staying, "stays as it is", "stay as they are")}` : ""}.`,
    failing.length > 0
      ? `${counted(failing.length, "file")} in ${out} cannot run: see \`waybill check\`.`
      : `The copy in ${out} passes \`waybill check\`.`,
  ];
  await print(`${lines.map(printable).join("\n")}\n`);
}

function linesOf({ path, to, findings }: ConvertedFile): string[] {
  const reasons = findings
    .slice(0, mostReasons)
    .map((finding) => `           ${describePlace(finding)}: ${finding.message}`);
  return [to === undefined ? `stays      ${path}` : `converted  ${path} → ${to}`, ...reasons];
}
