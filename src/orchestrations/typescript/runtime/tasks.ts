import { configurationTools } from "../../../base/index.ts";
import type { Env, Task, TaskOutcome } from "../../model.ts";
import type { Attempt, RunOptions } from "../api.ts";
import type { StepOf } from "../blueprint.ts";
import { millisecondsOf } from "../durations.ts";
import { FlowError } from "../flow-error.ts";
import type { Site } from "./site.ts";

type Work = (attempt: Attempt) => unknown;

const usualTimeoutMs = 30_000;
// An attempt must end before the worker's watchdog ends its process.
const shareOfLimit = 0.95;

export function linkTask(step: StepOf<"task">, site: Site): Task {
  const tools = configurationTools(site.linking.kit.surroundings.services);
  async function run(env: Env, key: string, attempt: number): Promise<TaskOutcome> {
    const [work, options = {}] = site.evaluate(step.code, env) as [Work, RunOptions | undefined];
    const timeoutMs = Math.min(
      millisecondsOf(options.timeout ?? usualTimeoutMs),
      env.run.limits.userCodeMs * shareOfLimit,
    );
    try {
      const late = (): Error => new FlowError("timeout", `"${step.name}" did not finish within ${timeoutMs / 1000} s.`);
      const result = await limited(timeoutMs, late, (signal) => work({ ...tools, key, attempt, signal }));
      return { accept: () => site.frame(env).set(step.result, result) };
    } catch (error) {
      return { error, retryAfterMs: retryAfterMs(options, attempt, error) };
    }
  }
  return {
    ...site.label(step),
    kind: "task",
    // A fault in the options is not retried.
    run: (...given) => run(...given).catch((error: unknown) => ({ error, retryAfterMs: undefined })),
  };
}

function retryAfterMs({ retry = {} }: RunOptions, attempt: number, error: unknown): number | undefined {
  if (retry === false || attempt > (retry.count ?? 3) || retry.if?.(error) === false) return undefined;
  const { interval = "5s", backoff = 2, maxInterval = "1d" } = retry;
  const firstMs = millisecondsOf(interval);
  return Math.min(firstMs * backoff ** (attempt - 1), Math.max(firstMs, millisecondsOf(maxInterval)));
}

async function limited(ms: number, late: () => Error, work: (signal: AbortSignal) => unknown): Promise<unknown> {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(late()), ms);
  const { signal } = controller;
  const aborted = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason as Error)));
  try {
    return await Promise.race([aborted, work(signal)]);
  } finally {
    clearTimeout(timer);
  }
}
