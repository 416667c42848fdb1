// npm run fuzz -- [--from 1] [--cases 2000] [--folder DIR] [target...]
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { extname } from "node:path";
import { parseArgs } from "node:util";
import { parentPort, Worker, type MessagePort } from "node:worker_threads";
import { ownTargets, targetsIn } from "./targets.ts";
import { caseOf, faultOf } from "./trial.ts";

// At this size, whatever takes quadratic time takes seconds.
const growth = 200_000;
const slowMs = 2_000;
const hangMs = 4_000;
const resourceLimits = { maxOldGenerationSizeMb: 1_024, stackSizeMb: 1 };

const text = { type: "string" } as const;
const { values, positionals } = parseArgs({
  options: { from: text, cases: text, folder: text },
  allowPositionals: true,
});
const targets = values.folder ? targetsIn(values.folder) : ownTargets();

type Order = [target: string, number: number];

/** Runs cases in a thread, and replaces it when it hangs or dies. It counts CPU time, which a busy machine leaves alone. */
class Reader {
  #worker: Worker | undefined;

  async faultOf(order: Order): Promise<string | undefined> {
    const worker = (this.#worker ??= await startWorker());
    const before = process.cpuUsage();
    const spentMs = () => Math.round(process.cpuUsage(before).user / 1000);
    const hang = new AbortController();
    const watch = setInterval(() => spentMs() > hangMs && hang.abort(), 100);
    try {
      worker.postMessage(order);
      const [fault] = await once(worker, "message", hang);
      return fault ?? (spentMs() > slowMs ? `It took ${spentMs()} ms.` : undefined);
    } catch (error) {
      await this.close();
      return hang.signal.aborted ? "It hangs." : String(error);
    } finally {
      clearInterval(watch);
    }
  }

  async close() {
    await this.#worker?.terminate();
    this.#worker = undefined;
  }
}

async function startWorker() {
  const worker = new Worker(new URL(import.meta.url), { argv: process.argv.slice(2), resourceLimits });
  await once(worker, "message");
  return worker;
}

function serve(port: MessagePort) {
  port.on("message", ([target, number]: Order) => {
    void faultOf(caseOf(targets, target, number, growth)).then((fault) => port.postMessage(fault));
  });
  port.postMessage("ready");
}

async function fuzz(from: number, cases: number) {
  const reader = new Reader();
  mkdirSync(".cache/fuzz", { recursive: true });
  for (const target of positionals.length > 0 ? positionals : Object.keys(targets)) {
    const seen = new Set<string>();
    for (let number = from; number < from + cases; number++) {
      const fault = await reader.faultOf([target, number]);
      const summary = fault
        ?.split("\n", 4)
        .map((line) => line.slice(0, 200))
        .join("\n");
      if (summary === undefined || (seen.has(summary) && summary.includes("\n"))) continue;
      seen.add(summary);
      const { path, content } = caseOf(targets, target, number, growth);
      const saved = `.cache/fuzz/${target}-${number}${extname(path)}`;
      writeFileSync(saved, content);
      console.log(`${saved}, from ${path}: ${summary}`);
      process.exitCode = 1;
    }
    console.log(`${target}: ${cases} cases, ${seen.size} kinds of fault`);
  }
  await reader.close();
}

if (parentPort) serve(parentPort);
else await fuzz(Number(values.from ?? 1), Number(values.cases ?? 2_000));
