import { WaybillError } from "../../base/index.ts";
import type { Delay, Shape, ShapeOf } from "../model.ts";
import { runBranches } from "./branches.ts";
import { runFinally } from "./cleanups.ts";
import { listen, receive } from "./receiving.ts";
import { compensate, runScope } from "./scopes.ts";
import { send } from "./sending.ts";
import { save } from "./snapshots.ts";
import { newState, type Progress } from "./state.ts";
import { runTask } from "./tasks.ts";
import { Exit, Thrown, type Around } from "./turn.ts";

export async function runShape(shape: Shape, progress: Progress, around: Around): Promise<boolean> {
  const { turn } = around;
  if (shape.isTraced && progress.begun !== 2) {
    const stops = progress.begun === undefined && turn.input.breakpoints.includes(shape.name);
    progress.begun = stops ? 1 : 2;
    if (stops) return turn.suspend("orchestration.breakpoint", `At the breakpoint before "${shape.name}".`);
    // A wait enters the trace when it is over.
    if (shape.kind !== "receive" && shape.kind !== "delay") turn.record(shape);
  }
  try {
    const advanced = advance(shape, progress, around);
    const isDone = typeof advanced === "boolean" ? advanced : await advanced;
    if (isDone) turn.pass(shape);
    return isDone;
  } catch (error) {
    if (error instanceof Exit && error.target === shape.id) return true;
    const isOutage = error instanceof WaybillError && error.blame === "environment";
    if (isOutage || error instanceof Exit) throw error;
    const thrown = error instanceof Thrown ? error : new Thrown(turn.language.caught(error), shape);
    if (thrown.shape === shape && shape.isTraced) progress.begun = 1;
    throw thrown;
  }
}

function advance(shape: Shape, progress: Progress, around: Around): boolean | Promise<boolean> {
  const { turn } = around;
  const { env } = turn;
  switch (shape.kind) {
    case "sequence":
      return sequence(shape, progress, around);
    case "action": {
      const result = shape.run(env);
      if (shape.signals) turn.isUnsettled = true;
      return result instanceof Promise ? result.then(() => true) : true;
    }
    case "send":
      send(shape, around);
      return true;
    case "receive":
      return receive(shape, around);
    case "decide":
    case "listen": {
      progress.at ??=
        shape.kind === "listen" ? listen(shape, progress, around) : shape.branches.findIndex(({ when }) => when(env));
      if (progress.at === undefined) return false;
      return progress.at < 0 || runShape(shape.branches[progress.at]!.body, (progress.inner ??= {}), around);
    }
    case "loop":
      return loop(shape, progress, around);
    case "parallel":
    case "each":
      return runBranches(shape, progress, around);
    case "delay":
      return delay(shape, progress, around);
    case "scope":
      return runScope(shape, progress, around);
    case "finally":
      return runFinally(shape, progress, around);
    case "exit":
      throw new Exit(shape.target);
    case "task":
      return runTask(shape, progress, around);
    case "compensate":
      return compensate(shape, progress, around);
    case "suspend": {
      if (progress.isEnding) return true;
      const reason = shape.reason(env) || `Suspended at "${shape.name}".`;
      progress.isEnding = true;
      return turn.suspend("orchestration.suspended", reason);
    }
    case "terminate":
      turn.halt = { status: "terminated", reason: shape.reason(env) || `Terminated at "${shape.name}".` };
      return false;
    case "start": {
      const { orchestration } = shape;
      const snapshot = save(newState(shape.parameters(env)), turn.language);
      if (around.attempt) around.attempt.starts.push({ orchestration, ...snapshot });
      else turn.starts.push({ orchestration, snapshot });
      return true;
    }
  }
}

async function sequence({ shapes }: ShapeOf<"sequence">, progress: Progress, around: Around): Promise<boolean> {
  for (progress.at ??= 0; progress.at < shapes.length; progress.at++) {
    if (!(await runShape(shapes[progress.at]!, (progress.inner ??= {}), around))) return false;
    progress.inner = undefined;
  }
  return true;
}

async function loop(shape: ShapeOf<"loop">, progress: Progress, around: Around): Promise<boolean> {
  const { turn } = around;
  while (progress.inner || shape.when(turn.env)) {
    if (!(await runShape(shape.body, (progress.inner ??= {}), around))) return false;
    progress.inner = undefined;
    if (shape.mayYield && turn.hasHadItsShare) return turn.yieldAt(shape);
  }
  return true;
}

function delay(shape: Delay, progress: Progress, { turn, horizon }: Around): boolean {
  const { now } = turn.input;
  const until = (progress.until ??= shape.until(turn.env, now));
  if (until > Math.min(now, horizon)) return turn.wait(shape) || (until <= horizon && turn.wakeBy(until));
  turn.record(shape);
  return true;
}
