import type { Task } from "../model.ts";
import type { Progress } from "./state.ts";
import type { Around } from "./turn.ts";

/** A task starts in one pass and is found ended in the next, so that those of parallel branches run at once. */
export function runTask(task: Task, progress: Progress, { turn, horizon, attempt }: Around): boolean {
  const { env, state, tasks } = turn;
  if (progress.key === undefined) {
    progress.key = `${env.instanceId}/${(state.tokens = (state.tokens ?? 0) + 1)}`;
    if (!attempt) tasks.set(progress, "later");
  }
  const known = tasks.get(progress);
  const due = (progress.until ??= env.now);
  if (due > Math.min(env.now, horizon)) return turn.wait(task) || (due <= horizon && turn.wakeBy(due));
  if (known === undefined) {
    const running = task.run(env, progress.key, (progress.retries ?? 0) + 1);
    turn.runningTasks.push(running.then((outcome) => tasks.set(progress, { outcome })));
    turn.inbox.doubts++;
    return false;
  }
  if (known === "later") return turn.yieldAt(task);

  const { outcome } = known;
  if ("accept" in outcome) {
    outcome.accept(env);
    return true;
  }
  if (outcome.retryAfterMs === undefined) {
    Object.assign(progress, { retries: undefined, until: undefined });
    tasks.delete(progress);
    throw outcome.error;
  }
  progress.retries = (progress.retries ?? 0) + 1;
  progress.until = env.now + outcome.retryAfterMs;
  tasks.set(progress, "later");
  return turn.wait(task) || (progress.until <= horizon && turn.wakeBy(progress.until));
}
