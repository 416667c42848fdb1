import type { Trial, TrialResult } from "../applications/index.ts";
import { MiB, WaybillError } from "../base/index.ts";
import { bodyOf, Context, type Message } from "../messages/index.ts";
import type { Jobs } from "./offload.ts";

const largestResultBytes = 16 * MiB;

/** Runs a map or policy on somebody's samples in a worker, whatever it holds: a sample too can make it run for long. */
export async function tryOut<T extends Trial>(pool: Jobs, trial: T): Promise<TrialResult<T>> {
  let result: unknown;
  await pool.run({
    task: { kind: "trial", trial },
    name: trial.kind === "map" ? `The map ${trial.path}` : `The policy ${trial.definition.name}`,
    messages: [],
    bytes: 0,
    async take([document]) {
      if (document) result = JSON.parse((document.message.parts[0]!.body as Buffer).toString());
    },
  });
  return result as TrialResult<T>;
}

/** How a result crosses back to `tryOut`. */
export function resultMessage(result: TrialResult<Trial>): Message {
  const bytes = Buffer.from(JSON.stringify(result));
  if (bytes.length <= largestResultBytes)
    return { context: new Context(), parts: [{ name: "result", body: bodyOf(bytes) }] };
  throw new WaybillError("trial.result-too-large", {
    message: `The result is over ${largestResultBytes / MiB} MB.`,
    hint: "Try a smaller sample, or use `waybill map run` or `waybill rules test`.",
  });
}
