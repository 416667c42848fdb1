import type { Scope, ShapeOf } from "../model.ts";
import { faultOf, owesCleanup, rethrow, unwind } from "./cleanups.ts";
import { dispatch, settleDeliveries } from "./sending.ts";
import { deepCopy } from "./snapshots.ts";
import type { Attempt, Committed, Progress } from "./state.ts";
import { progressIn, Thrown, type Around, type Turn } from "./turn.ts";
import { Variables } from "./values.ts";

const mostRetries = 21;
const retryMs = 2_000;

export async function runScope(scope: Scope, progress: Progress, around: Around): Promise<boolean> {
  const { turn } = around;
  if (!progress.isOpen && !open(scope, progress, turn)) return turn.wait(scope);
  const isDone = await (scope.transaction?.atomic ? runAtomic : runHandled)(scope, progress, around);
  if (!isDone) return false;
  if (progress.at === undefined) commit(scope, progress, around);
  clear(scope, turn);
  if (scope.shares && around.branch !== "") turn.isUnsettled = true;
  return true;
}

function open(scope: Scope, progress: Progress, { state, env }: Turn): boolean {
  const { shares, transaction } = scope;
  const inside = progressIn(state.root);
  // A scope of the same branch can hold them too, when it has called the orchestration that this one is in.
  const isRival = (other: Progress): boolean =>
    other.holds?.some((variable) => shares!.includes(variable)) === true && !progressIn(other).includes(progress);
  if (shares && inside.some(isRival)) return false;
  progress.isOpen = true;
  progress.holds = shares;
  if (transaction) env.values[transaction.outcome] = false;
  if (transaction?.remembersInner) progress.committed = [];
  return true;
}

function clear({ variables }: Scope, { env }: Turn): void {
  env.values.fill(null, variables.from, variables.to);
}

function commit({ id, variables, transaction }: Scope, { committed: inner = [] }: Progress, around: Around): void {
  if (!transaction) return;
  const { env, language } = around.turn;
  env.values[transaction.outcome] = true;
  if (!around.committed || (!transaction.compensation && inner.length === 0)) return;
  const own = env.values.slice(variables.from, variables.to);
  around.committed.push({ scope: id, variables: new Variables(own.map((value) => copyOf(value, language))), inner });
}

/** What cannot be saved lives only inside an atomic scope, and its compensation does not see it. */
function copyOf(value: unknown, language: Turn["language"]): unknown {
  try {
    return deepCopy([value], language).values[0];
  } catch (error) {
    if (!language.dropsUnsaved) throw error;
    return null;
  }
}

async function runHandled(scope: Scope, progress: Progress, around: Around): Promise<boolean> {
  const { turn } = around;
  const inside: Around = {
    ...around,
    unacknowledged: around.attempt ? around.unacknowledged : () => (progress.unacknowledged ??= []),
    committed: scope.transaction ? progress.committed : around.committed,
  };
  if (progress.at === undefined && !progress.fault) {
    try {
      return await runBody(scope, progress, inside);
    } catch (error) {
      if (!(error instanceof Thrown) || !startHandling(scope, progress, error, turn)) throw error;
    }
  }
  if (!progress.fault) return runToEnd(scope.handlers[progress.at!]!.body, progress, inside);

  if (!(await undo(progress, inside))) return false;
  // Its work is undone, so an instance that is resumed begins it again.
  Object.assign(progress, { isOpen: false, holds: undefined, undoing: undefined });
  clear(scope, turn);
  return rethrow(progress, around);
}

async function runToEnd(body: Scope["body"], progress: Progress, around: Around): Promise<boolean> {
  if (!progress.isEnding && (await around.run(body, (progress.inner ??= {}), around)))
    Object.assign(progress, { isEnding: true, inner: undefined });
  return !around.turn.halt && settleDeliveries(progress, around) && progress.isEnding === true;
}

async function runBody(scope: Scope, progress: Progress, around: Around): Promise<boolean> {
  const { turn } = around;
  if (!scope.deadline) return runToEnd(scope.body, progress, around);
  const until = (progress.until ??= scope.deadline(turn.env, turn.input.now));
  if (!progress.isUnwinding) {
    const { doubts } = turn.inbox;
    if (await runToEnd(scope.body, progress, { ...around, horizon: Math.min(until, around.horizon) })) return true;
    if (turn.halt || until > around.horizon) return false;
    if (until > turn.input.now || turn.inbox.doubts > doubts) return turn.wakeBy(until);
  }
  if ((progress.isUnwinding || owesCleanup(progress)) && !(await unwind(progress, around))) return false;
  progress.until = undefined;
  throw turn.raise({ kind: "timeout", message: `The scope ${scope.name} has timed out.` }, scope);
}

/** False if the scope has nothing to do about the exception. */
function startHandling(scope: Scope, progress: Progress, thrown: Thrown, turn: Turn): boolean {
  const { exception } = thrown;
  const at = scope.handlers.findIndex((handler) => handler.catches(exception, turn.env));
  if (at >= 0) {
    progress.at = at;
    turn.env.values[scope.handlers[at]!.variable] = exception;
  } else if (progress.committed?.length) {
    progress.fault = faultOf(thrown);
    progress.undoing = progress.committed.splice(0);
  } else return false;
  Object.assign(progress, { inner: undefined, until: undefined, isEnding: false, unacknowledged: [] });
  // The branches that it has stopped may have been noted as waiting.
  turn.isUnsettled = true;
  return true;
}

export function compensate({ scope }: ShapeOf<"compensate">, progress: Progress, around: Around): Promise<boolean> {
  if (!progress.undoing) {
    const all = around.committed?.splice(0) ?? [];
    const isNamed = (record: Committed): boolean => scope === undefined || record.scope === scope;
    progress.undoing = all.filter(isNamed);
    around.committed?.push(...all.filter((record) => !isNamed(record)));
  }
  return undo(progress, around);
}

async function undo(progress: Progress, around: Around): Promise<boolean> {
  const { turn } = around;
  for (let record; (record = progress.undoing!.at(-1)); progress.undoing!.pop()) {
    const scope = turn.plan.shapes.get(record.scope) as Scope;
    const block = scope.transaction!.compensation;
    if (!progress.inner) {
      record.variables.values.forEach((value, index) => (turn.env.values[scope.variables.from + index] = value));
      progress.inner = block ? {} : { undoing: record.inner.splice(0) };
    }
    const inside = { ...around, committed: record.inner };
    if (!(await (block ? around.run(block, progress.inner, inside) : undo(progress.inner, inside)))) return false;
    progress.inner = undefined;
    clear(scope, turn);
  }
  return true;
}

async function runAtomic(scope: Scope, progress: Progress, around: Around): Promise<boolean> {
  const { turn } = around;
  const { env, language, input } = turn;
  if (!progress.attempt) {
    if (progress.until !== undefined && progress.until > input.now)
      return turn.wait(scope) || turn.wakeBy(progress.until);
    const shared = scope.shares!.map((variable) => env.values[variable]);
    progress.attempt = { before: deepCopy(shared, language), outbox: [], starts: [], taken: [] };
    progress.until = scope.deadline?.(env, input.now);
  }
  const { attempt, until = Infinity } = progress;
  const takeBackReports = turn.markReports();
  try {
    const inside = { ...around, attempt, horizon: Math.min(until, around.horizon) };
    if (await around.run(scope.body, (progress.inner ??= {}), inside)) {
      dispatch(attempt.outbox, around);
      turn.starts.push(...attempt.starts.map(({ orchestration, ...snapshot }) => ({ orchestration, snapshot })));
      turn.inbox.commit(attempt);
      return true;
    }
  } catch (error) {
    if (!(error instanceof Thrown)) throw error;
    takeBackReports();
    rollBack(scope, progress, attempt, turn);
    return retry(scope, progress, error, turn);
  }
  if (turn.halt || until === Infinity) return false;
  if (until > input.now) return turn.wakeBy(until);
  rollBack(scope, progress, attempt, turn);
  return turn.suspend(
    "orchestration.atomic-timeout",
    `The atomic scope "${scope.name}" timed out and was rolled back.`,
  );
}

function rollBack(scope: Scope, progress: Progress, attempt: Attempt, turn: Turn): void {
  clear(scope, turn);
  scope.shares!.forEach((variable, index) => (turn.env.values[variable] = attempt.before.values[index]));
  turn.inbox.release(attempt);
  Object.assign(progress, { attempt: undefined, inner: undefined, until: undefined });
}

function retry(scope: Scope, progress: Progress, thrown: Thrown, turn: Turn): false {
  const asked = scope.transaction!.atomic!.retries ? turn.language.retryAsked(thrown.exception) : undefined;
  if (!asked) throw thrown;
  progress.retries = (progress.retries ?? 0) + 1;
  if (progress.retries <= mostRetries) {
    progress.until = turn.input.now + (asked.afterMs ?? retryMs);
    return turn.wait(scope) || turn.wakeBy(progress.until);
  }
  progress.retries = 0;
  const reason = `The atomic scope "${scope.name}" failed after ${mostRetries} retries. ${turn.language.describe(thrown.exception)}`;
  return turn.suspend("orchestration.retries-exhausted", reason);
}
