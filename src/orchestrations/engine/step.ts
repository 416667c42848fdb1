import { withFullStop } from "../../base/index.ts";
import { drawProcess } from "../drawing.ts";
import type { Process } from "../model.ts";
import type { Orchestration, StepInput, StepResult, StepRun } from "../orchestration.ts";
import { Plan } from "./plan.ts";
import { subscriptionsOf } from "./receiving.ts";
import { runShape } from "./shapes.ts";
import { restore, save } from "./snapshots.ts";
import { newState, type State } from "./state.ts";
import { Thrown, Turn, type Around } from "./turn.ts";

const trailLength = 5;

/** Makes a process from any front end run. */
export function orchestrationOf(process: Process): Orchestration {
  const plan = new Plan(process);
  const shapes = [...plan.shapes.values()].filter(({ isTraced }) => isTraced).map(({ name }) => name);
  return {
    ...plan.contract,
    shapes,
    designedShapes: [...plan.shapes.values()].flatMap(({ designed }) => designed?.id ?? []),
    runsUserCode: process.runsUserCode,
    process,
    draw: () => drawProcess(process.root),
    step: (input, run) => step(plan, input, run),
  };
}

async function step(plan: Plan, input: StepInput, run: StepRun): Promise<StepResult> {
  const { root, language } = plan.process;
  const state = input.snapshot ? restore<State>(input.snapshot, language) : newState();
  const turn = new Turn(plan, input, state, run);
  const around: Around = {
    turn,
    run: runShape,
    branch: "",
    horizon: Infinity,
    unacknowledged: () => (state.root.unacknowledged ??= []),
    committed: undefined,
    attempt: undefined,
  };
  try {
    for (let goesOn = true; goesOn && !turn.halt;) {
      turn.beginPass();
      if (await runShape(root, state.root, around)) turn.halt = { status: "completed" };
      goesOn = turn.runningTasks.length > 0 || (turn.isUnsettled && !turn.hasYielded);
      if (turn.runningTasks.length > 0) await Promise.all(turn.runningTasks.splice(0));
    }
  } catch (error) {
    await Promise.all(turn.runningTasks);
    if (!(error instanceof Thrown)) throw error;
    turn.suspend(codeOf(error, turn), accountOf(error, turn));
  }

  const { halt, sends, starts, trace, waitsFor, wakeAt } = turn;
  if (halt && halt.status !== "suspended" && state.notes) run.watcher?.ended(turn.env, state.notes);
  // They are taken out, as the same run may be given the step again.
  const effects = { activities: run.activities?.splice(0), consumed: turn.inbox.consumed, sends, starts, trace };
  if (halt && halt.status !== "suspended") {
    // A handler has dealt with the failure of the first receive, and its message must not start the same again.
    if (!state.isActivated && plan.contract.activations.length > 0) turn.inbox.take(0);
    return Object.assign(effects, halt);
  }
  state.waitedFor = halt ? undefined : waitsFor;
  const kept = {
    snapshot: save(state, language),
    subscriptions: subscriptionsOf(turn),
    held: turn.inbox.held,
    notes: state.notes,
  };
  if (halt) return Object.assign(effects, kept, halt);
  const reason = `Waiting at ${turn.waitingAt.map(({ name }) => `"${name}"`).join(", ")}.`;
  return Object.assign(effects, kept, { status: "waiting", waitsFor, wakeAt, reason } as const);
}

/** Suspended work is grouped by its code, so this holds what was thrown and where, and nothing of one message. */
function codeOf({ exception, shape }: Thrown, { language }: Turn): string {
  const [type = ""] = /^[\p{L}\d_.+]{1,200}(?=:)/u.exec(language.describe(exception)) ?? [];
  return `orchestration.exception:${type}@${shape.name.replace(/\p{Cc}/gu, " ").slice(0, 200)}`;
}

function accountOf({ exception, shape: { name, at } }: Thrown, { language, trace }: Turn): string {
  const trail = trace.length > 0 ? ` Trail: ${trace.slice(-trailLength).join(" > ")}.` : "";
  return `"${name}" (${at.file}:${at.line}) threw ${withFullStop(language.describe(exception).trimEnd())}${trail}`;
}
