import { statSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline as pipe } from "node:stream/promises";
import { openLibrary } from "../../applications/index.ts";
import { blocks, describeFinding, WaybillError, type Compiled, type Logger } from "../../base/index.ts";
import {
  Context,
  FileBody,
  inlineBodyBytes,
  mainBody,
  Spool,
  tooLarge,
  type Body,
  type Message,
} from "../../messages/index.ts";
import type { PipelineCompiler, PipelineRequest, PipelineRun } from "../../pipelines/index.ts";
import { DocumentReport, type ReportOptions } from "./document-report.ts";
import { about, read } from "./input-files.ts";
import { byComponent } from "./pipeline-settings.ts";
import { Progress } from "../progress.ts";
import { sendConsoleToStderr } from "../terminal.ts";

interface RunOptions extends ReportOptions {
  readonly app?: string;
  readonly set: Readonly<Record<string, string>>;
  readonly property: Readonly<Record<string, string>>;
}

export async function runPipeline(name: string, file: string, options: RunOptions): Promise<void> {
  sendConsoleToStderr();
  const isBtp = /\.btp$/i.test(name);
  const { library, path, limits, findings } = await openLibrary(options.app ?? (isBtp ? name : "."));
  const compiler = usable({ value: library.pipelines, findings });
  const use = isBtp && options.app === undefined ? path.slice(path.lastIndexOf("/") + 1) : compiler.interpret(name);
  const request = { use, settings: byComponent(options.set), from: path, placeOf: () => ({ file: undefined }) };

  const folder = await mkdtemp(join(tmpdir(), "waybill-pipeline-"));
  const run = { limits, log: terminalLogger, spool: new Spool(folder, limits.bodyBytes) };
  try {
    await runRequest(compiler, request, file, run, options);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function runRequest(
  compiler: PipelineCompiler,
  request: PipelineRequest,
  file: string,
  run: PipelineRun,
  options: RunOptions,
): Promise<void> {
  const body = await readInput(file, run);
  const progress = new Progress(`Reading ${file}`, body.size);
  const context = new Context(undefined, Object.entries({ "FILE.ReceivedFileName": file, ...options.property }));
  const input: Message = { context, parts: [{ name: "body", body: watched(body, progress) }] };
  const report = new DocumentReport(options, progress);

  if (compiler.directionOf(request) === "receive") {
    const pipeline = usable(compiler.receive(request));
    await report.around(
      file,
      pipeline.receive(input, run, (document) => report.add(document)),
    );
    return;
  }
  const sending = usable(compiler.send(request)).send(input, run);
  const asItIs = !options.json && !options.summary && options.out === undefined;
  if (!asItIs)
    return report.around(
      file,
      sending.then((message) => message && report.add({ message })),
    );
  const sent = await about(file, () => sending);
  if (sent) await pipe(mainBody(sent).chunks(), process.stdout, { end: false });
  else console.error("A component consumed the message, so nothing would be sent.");
}

async function readInput(file: string, { spool, limits }: PipelineRun): Promise<Body> {
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size > limits.bodyBytes) throw tooLarge("bodyBytes", limits.bodyBytes).at({ file });
  return size > inlineBodyBytes ? new FileBody(file, size) : about(file, () => spool.collect(read(file)));
}

/** Still a file, so that a component may read it in any order. */
function watched(body: Body, progress: Progress): Body {
  if (!(body instanceof FileBody)) return body;
  return Object.assign(new FileBody(body.path, body.size), { chunks: () => progress.track(body.chunks()) });
}

function usable<T>({ value, findings }: Compiled<T>): T {
  const last = findings.findLast(blocks);
  for (const finding of findings)
    if (finding !== last) console.error(`${blocks(finding) ? "error" : "warning"}: ${describeFinding(finding)}`);
  if (last) throw new WaybillError(last.code, last);
  return value!;
}

const writeLine = (_fields: unknown, text: string): void => console.error(text);
const terminalLogger: Logger = { debug: () => {}, info: writeLine, warn: writeLine, error: writeLine };
