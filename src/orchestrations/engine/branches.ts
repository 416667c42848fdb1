import type { Each, ShapeOf } from "../model.ts";
import { faultOf, owesCleanup, rethrow, unwind } from "./cleanups.ts";
import { swapRound } from "./rounds.ts";
import type { Progress } from "./state.ts";
import { Thrown, type Around } from "./turn.ts";
import { Variables } from "./values.ts";

type Parallel = ShapeOf<"parallel">;

/** Branches take turns. When one throws, the others are stopped, after their cleanups. */
export async function runBranches(shape: Parallel | Each, progress: Progress, around: Around): Promise<boolean> {
  if (!progress.fault) {
    try {
      return await (shape.kind === "each" ? runRounds(shape, progress, around) : runParallel(shape, progress, around));
    } catch (error) {
      if (!(error instanceof Thrown) || !owesCleanup(progress)) throw error;
      progress.fault = faultOf(error);
    }
  }
  return (await unwind(progress, around)) && rethrow(progress, around);
}

async function runParallel({ id, shapes }: Parallel, progress: Progress, around: Around): Promise<boolean> {
  const branches = (progress.branches ??= shapes.map(() => ({})));
  for (const [index, branch] of branches.entries()) {
    const inside = { ...around, branch: `${around.branch}${id}.${index}/` };
    if (branch && (await around.run(shapes[index]!, branch, inside))) branches[index] = null;
    if (around.turn.halt) return false;
  }
  return branches.every((branch) => branch === null);
}

async function runRounds(shape: Each, progress: Progress, around: Around): Promise<boolean> {
  const { turn } = around;
  const [count, concurrency] = [shape.count(turn.env), shape.concurrency(turn.env)];
  const open = (progress.branches ??= []);
  const first = (progress.at ??= 0);
  for (let place = 0; place < open.length || (progress.at < count && open.length < concurrency);) {
    if (place === open.length) {
      // Every step opens some, however long the others took.
      if (progress.at >= first + Math.max(open.length, 1) && turn.hasHadItsShare) return turn.yieldAt(shape);
      open.push({ round: { of: shape.id, number: progress.at, own: new Variables([progress.at++]) } });
    }
    const branch = open[place]!;
    const inside = { ...around, branch: `${around.branch}${shape.id}.${branch.round!.number}/` };
    swapRound(branch, turn);
    const isDone = await around.run(shape.body, branch, inside).finally(() => swapRound(branch, turn));
    if (isDone) open.splice(place, 1);
    else place++;
    if (turn.halt) return false;
  }
  return open.length === 0;
}
