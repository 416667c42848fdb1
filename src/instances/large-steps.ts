import { needsStaging, type Staging } from "../messagebox/index.ts";
import type { TurnStep } from "./step-effects.ts";

export function hasLargeBodies({ settle, publish, start }: TurnStep): boolean {
  return (
    (settle.next !== undefined && needsStaging(settle.next.state)) ||
    publish.some(({ message }) => needsStaging(message)) ||
    start.some(({ state }) => needsStaging(state))
  );
}

/** The step, with each body that is too large for its row moved to the store. */
export async function staged(step: TurnStep, staging: Staging): Promise<TurnStep> {
  const { settle } = step;
  const publish = [];
  for (const one of step.publish) publish.push({ ...one, message: await staging.stage(one.message) });
  const start = [];
  for (const one of step.start) start.push({ ...one, state: await staging.stage(one.state) });
  const next = settle.next && { ...settle.next, state: await staging.stage(settle.next.state) };
  return { ...step, settle: { ...settle, next }, publish, start };
}
