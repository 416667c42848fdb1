import type { Each } from "../model.ts";
import type { Progress } from "./state.ts";
import type { Turn } from "./turn.ts";

/** Puts the values of a round of an `each` in their variables. A second call takes them out again. */
export function swapRound({ round }: Progress, { plan, env: { values } }: Turn): void {
  if (!round) return;
  const own = round.own.values;
  for (const [place, variable] of (plan.shapes.get(round.of) as Each).variables.entries())
    [own[place], values[variable]] = [values[variable], own[place]];
}

/** Calls `visit` once for each open round, with its values in their variables. */
export function inEachRound(progress: Progress, turn: Turn, visit: () => void): void {
  swapRound(progress, turn);
  if (progress.round) visit();
  if (progress.inner) inEachRound(progress.inner, turn, visit);
  for (const branch of progress.branches ?? []) if (branch) inEachRound(branch, turn, visit);
  swapRound(progress, turn);
}
