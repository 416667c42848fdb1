// A trace rides in the context from a pipeline, which may run in a worker, to the port that tracks the message.
import type { Context } from "../messages/index.ts";
import type { PolicyTrace } from "./trace.ts";

const key = "Rules.Trace";

export function addPolicyTrace(context: Context, trace: PolicyTrace): void {
  context.write(key, JSON.stringify([...(takePolicyTraces(context) ?? []), trace]));
}

export function takePolicyTraces(context: Context): PolicyTrace[] | undefined {
  const traces = context.written.get(key);
  if (traces === undefined) return undefined;
  context.remove(key);
  return JSON.parse(traces as string) as PolicyTrace[];
}
