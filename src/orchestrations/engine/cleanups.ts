import type { Finally } from "../model.ts";
import { swapRound } from "./rounds.ts";
import type { Progress } from "./state.ts";
import { Exit, progressIn, Thrown, type Around } from "./turn.ts";
import { Variables } from "./values.ts";

/** An exception in the form in which it can wait. */
export function faultOf({ exception, shape }: Thrown): Progress["fault"] {
  return { exception: new Variables([exception]), shape: shape.id };
}

export function rethrow(progress: Progress, { turn }: Around): never {
  const { exception, shape } = progress.fault!;
  progress.fault = undefined;
  throw new Thrown(exception.values[0], turn.plan.shapes.get(shape)!);
}

export async function runFinally(shape: Finally, progress: Progress, around: Around): Promise<boolean> {
  if (shape.onlyIfStopped) return runGuarded(shape, progress, around);
  if (progress.at === undefined) {
    progress.guard = shape.id;
    try {
      if (!(await around.run(shape.body, (progress.inner ??= {}), { ...around, isGuarded: true }))) return false;
    } catch (error) {
      if (error instanceof Exit) progress.exit = error.target;
      else if (error instanceof Thrown) progress.fault = faultOf(error);
      else throw error;
      // The branches that it has stopped may have been noted as waiting.
      around.turn.isUnsettled = true;
    }
  }
  if (!(await cleanUp(progress, around))) return false;
  if (progress.exit !== undefined) throw new Exit(progress.exit);
  if (!progress.fault) return true;
  // It has been cleaned up after, so an instance that is resumed begins it again.
  progress.at = undefined;
  return rethrow(progress, around);
}

/** The cleanup is owed only while the body waits. */
async function runGuarded({ id, body }: Finally, progress: Progress, around: Around): Promise<boolean> {
  progress.guard = undefined;
  const isDone = await around.run(body, (progress.inner ??= {}), around);
  if (!isDone) progress.guard = id;
  return isDone;
}

async function cleanUp(progress: Progress, around: Around): Promise<boolean> {
  const { cleanup } = around.turn.plan.shapes.get(progress.guard!) as Finally;
  if (progress.at === undefined) Object.assign(progress, { at: 0, inner: undefined });
  try {
    if (!(await around.run(cleanup, (progress.inner ??= {}), around))) return false;
  } catch (error) {
    progress.hasFailed = true;
    throw error;
  }
  Object.assign(progress, { guard: undefined, inner: undefined, hasFailed: undefined });
  return true;
}

const isOwing = ({ guard, hasFailed }: Progress): boolean => guard !== undefined && !hasFailed;

export function owesCleanup(progress: Progress): boolean {
  return progressIn(progress).some(isOwing);
}

/** Runs the cleanups inside a shape that is being interrupted, innermost first. The shape can then only begin again. */
export async function unwind(progress: Progress, around: Around): Promise<boolean> {
  if (!progress.isUnwinding) around.turn.isUnsettled = true;
  progress.isUnwinding = true;
  for (let path; (path = pathToOwing(progress));) {
    // The shape's own round, if it is one, is running already.
    const rounds = path.slice(1);
    rounds.forEach((each) => swapRound(each, around.turn));
    try {
      const { committed } = path.findLast((each) => each.committed) ?? around;
      if (!(await cleanUp(path.at(-1)!, { ...around, committed }))) return false;
    } catch (error) {
      // What it would leave has been left already, and the first cause of the interruption stands.
      if (!(error instanceof Exit) && !(error instanceof Thrown)) throw error;
      if (error instanceof Thrown)
        around.turn.env.run.log.warn({}, `A finally block threw ${around.turn.language.describe(error.exception)}`);
    } finally {
      rounds.reverse().forEach((each) => swapRound(each, around.turn));
    }
  }
  const branches = progress.branches?.map((branch) => branch && { round: branch.round });
  Object.assign(progress, { isUnwinding: undefined, inner: undefined, branches });
  return true;
}

/** One whose cleanup has begun runs whatever is inside that. */
function pathToOwing(progress: Progress): Progress[] | undefined {
  if (isOwing(progress) && progress.at !== undefined) return [progress];
  for (const inner of [progress.inner, ...(progress.branches ?? [])]) {
    const path = inner && pathToOwing(inner);
    if (path) return [progress, ...path];
  }
  return isOwing(progress) ? [progress] : undefined;
}
