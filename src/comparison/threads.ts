import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { defaultLimits, describeError, entryPath, MiB } from "../base/index.ts";
import type { Setup, Tasks } from "./tasks.ts";

export interface Failure {
  readonly code: string;
  readonly message: string;
}

export type Outcome<T> = { readonly value: T } | { readonly failure: Failure };

export interface Batch {
  readonly task: keyof Tasks;
  readonly inputs: readonly (readonly unknown[])[];
}

type Result<Task extends keyof Tasks> = Outcome<Awaited<ReturnType<Tasks[Task]>>>;

const largestBatch = 64;
const resourceLimits = { maxOldGenerationSizeMb: defaultLimits.userCodeBytes / MiB };

/** A thread for each core. A file that hangs its thread or fills its memory fails alone. */
export class Threads {
  readonly #setup: Setup;
  readonly #timeoutMs: number;
  readonly #workers: (Worker | undefined)[];

  constructor(setup: Setup, count: number, timeoutMs: number) {
    this.#setup = setup;
    this.#timeoutMs = timeoutMs;
    this.#workers = Array.from({ length: count });
  }

  get count(): number {
    return this.#workers.length;
  }

  /** Runs a task for each item, and hands over each outcome as it comes. */
  async each<Item, Task extends keyof Tasks>(
    items: readonly Item[],
    task: Task,
    inputsOf: (item: Item) => Parameters<Tasks[Task]>,
    take: (item: Item, outcome: Result<Task>) => void,
  ): Promise<void> {
    const size = Math.min(Math.ceil(items.length / (8 * this.#workers.length)), largestBatch);
    let next = 0;
    const work = async (_: unknown, place: number): Promise<void> => {
      while (next < items.length) {
        const batch = items.slice(next, (next += size));
        const outcomes = await this.#run(place, { task, inputs: batch.map(inputsOf) });
        batch.forEach((item, at) => take(item, outcomes[at] as Result<Task>));
      }
    };
    await Promise.all(this.#workers.map(work));
  }

  async close(): Promise<void> {
    await Promise.all(this.#workers.flatMap((worker) => worker?.terminate() ?? []));
  }

  async #run(place: number, { task, inputs }: Batch): Promise<Outcome<unknown>[]> {
    const options = { workerData: this.#setup, resourceLimits };
    const worker = (this.#workers[place] ??= new Worker(entryPath("compare-thread"), options));
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), this.#timeoutMs);
    try {
      worker.postMessage({ task, inputs });
      return (await once(worker, "message", { signal: late.signal }))[0] as Outcome<unknown>[];
    } catch (error) {
      await worker.terminate();
      this.#workers[place] = undefined;
      const timedOut = { code: "compare.timeout", message: `It did not finish within ${this.#timeoutMs / 1000} s.` };
      if (inputs.length === 1)
        return [{ failure: late.signal.aborted ? timedOut : { code: "compare.crash", message: describeError(error) } }];
      const outcomes: Outcome<unknown>[] = [];
      for (const given of inputs) outcomes.push(...(await this.#run(place, { task, inputs: [given] })));
      return outcomes;
    } finally {
      clearTimeout(timer);
    }
  }
}
