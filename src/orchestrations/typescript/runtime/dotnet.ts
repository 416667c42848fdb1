// Values on their way to C# or an .odx, and back.
import type { DotNetException } from "../../../dotnet/index.ts";
import type { HeldMessage } from "../../engine/values.ts";
import type { Env, Problem } from "../../model.ts";
import type { BridgedFunction } from "../../xlang/bridge.ts";
import { FlowError } from "../flow-error.ts";
import { Box } from "./frames.ts";
import type { Kit } from "./kit.ts";
import { kindNamed, MessageValue, required } from "./message.ts";

type Parameter = BridgedFunction["parameters"][number];

export function toDotNet(value: unknown, { type }: Parameter, kit: Kit): unknown {
  if (typeof type === "string")
    return kit.dotNet.shaped(MessageValue.contentsOf(MessageValue.expect(value)).held, kindNamed(type, kit).dotNet!);
  return kit.dotNet.valueAs(value instanceof Error ? exceptionOf(value, kit) : value, type);
}

export function putArguments(parameters: readonly Parameter[], inputs: readonly unknown[], env: Env, kit: Kit): void {
  const wanted = parameters.filter(({ passing }) => passing !== "out");
  if (wanted.length !== inputs.length)
    throw new TypeError(`It takes ${wanted.length} arguments, not ${inputs.length}.`);
  wanted.forEach((parameter, place) => (env.values[parameter.index] = toDotNet(inputs[place], parameter, kit)));
}

/** The one `ref` or `out` parameter, or a list of several. */
export function takeResults(parameters: readonly Parameter[], { values }: Env, kit: Kit): unknown {
  const results = parameters
    .filter(({ passing }) => passing !== "value")
    .map(({ index, type }) =>
      typeof type === "string"
        ? new MessageValue(values[index] as HeldMessage, kindNamed(type, kit), kit)
        : kit.dotNet.adopt(values[index] ?? kit.dotNet.valueAs(null, type)),
    );
  return results.length > 1 ? results : results[0];
}

export function runCSharp(code: string, inputs: readonly unknown[], outer: Env, kit: Kit): unknown {
  const { parameters, resultType, run } = required(kit.dotNet.function(code));
  const env = { ...outer, values: [] };
  putArguments(parameters, inputs, env, kit);
  const result = run(env);
  return resultType ? kit.dotNet.adopt(result) : takeResults(parameters, env, kit);
}

/** Any error as the exception that an .odx would have caught in its place. */
export function exceptionOf(thrown: unknown, kit: Kit): DotNetException {
  const error = thrown instanceof Box ? thrown.value : thrown;
  if (!(error instanceof FlowError)) return kit.dotNet.exceptionOf(error, undefined);
  const { problem = { kind: error.kind === "retry" ? "misuse" : error.kind }, message } = error as FlowError & {
    problem?: Partial<Problem>;
  };
  const reply = error.reply && MessageValue.contentsOf(MessageValue.expect(error.reply)).held;
  return kit.dotNet.exceptionOf(error, { ...problem, message, reply, notice: reply } as Problem);
}
