import { Worker } from "node:worker_threads";
import { loadBundle } from "../applications/index.ts";
import { entryPath, tuneCollector, RememberingServices, type Logger } from "../base/index.ts";
import { JobRunner } from "./job-runner.ts";
import type { FromWorker, Setup, ToWorker } from "./protocol.ts";
import { askingServices } from "./service-line.ts";

const signOfLifeMs = 100;

// A signal to the whole process group is for the node, which ends its workers when it has drained.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
// A send fails only when the node has gone.
for (const event of ["disconnect", "error"]) process.on(event, () => process.kill(process.pid, "SIGKILL"));
new Worker(entryPath("orphan-watch"), { workerData: process.ppid, execArgv: [] }).unref();

tuneCollector(50);

const outbox: FromWorker[] = [];
const flush = (): void => void process.send!(outbox.splice(0));

function send(message: FromWorker): void {
  if (outbox.push(message) === 1) setImmediate(flush);
}

function forward(level: keyof Logger): Logger["info"] {
  return (fields, text) =>
    send({ kind: "log", level, text, fields: JSON.parse(JSON.stringify(fields)) as Record<string, unknown> });
}

async function start({ bundle, baseFolder, sandbox, folder }: Setup): Promise<void> {
  const services = new RememberingServices(askingServices());
  const { application, problems } = await loadBundle(bundle, {
    environment: process.env,
    baseFolder,
    sandbox,
    runsUserCode: true,
    services,
  });
  if (!application) throw new Error(problems[0]?.message);
  const log = { debug: forward("debug"), info: forward("info"), warn: forward("warn"), error: forward("error") };
  const runner = new JobRunner(application, services, folder, log, send);
  process.on("message", (messages: ToWorker[]) => messages.forEach((message) => runner.receive(message)));
  setInterval(() => runner.isBusy && flush(), signOfLifeMs);
  send({ kind: "ready" });
}

process.once("message", (setup: Setup) => void start(setup));
