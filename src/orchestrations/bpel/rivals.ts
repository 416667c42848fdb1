// Two activities that wait for one message at the same time are a fault, which is raised when that message comes.
import type { XmlElement } from "../../xml/index.ts";
import { valuesOf } from "../engine/ports.ts";
import type { Env, Shape } from "../model.ts";
import type { Use } from "./correlations.ts";
import { raise, type Parts } from "./faults.ts";
import type { Site } from "./site.ts";

/** A `receive` or an `onMessage` that may wait while others do. */
export interface Waiter {
  /** The variable that is true while its `receive` or `pick` waits. */
  readonly isWaiting: number;
  readonly link: object;
  readonly operation: string;
  readonly follows: readonly Use[];
}

/** `compile` is given the variable that is true while the activity waits, if another can wait beside it. */
export function whileWaiting(at: XmlElement, site: Site, compile: (isWaiting: number | undefined) => Shape): Shape {
  if (!site.around.isConcurrent) return compile(undefined);
  const isWaiting = site.allocate();
  const set = (value: true | null): Shape => site.action(at, ({ values }) => (values[isWaiting] = value));
  const body = site.sequence(at, [set(true), compile(isWaiting)]);
  return { ...site.label(at), kind: "finally", body, cleanup: set(null), onlyIfStopped: true };
}

export function checkRivals(own: Waiter, env: Env, parts: Parts, site: Site): void {
  const wants = ({ set, valuesIn }: Use): boolean =>
    JSON.stringify(valuesOf(env, set)) === JSON.stringify(valuesIn(site.documents(env), parts));
  const rival = site.build.waiters.find(
    ({ isWaiting, link, operation, follows }) =>
      env.values[isWaiting] && link === own.link && operation === own.operation && follows.every(wants),
  );
  if (!rival) return;
  const setsOf = ({ follows }: Waiter): string => String(follows.map(({ set }) => set.variable).sort((a, b) => a - b));
  const fault = setsOf(rival) === setsOf(own) ? "conflictingReceive" : "ambiguousReceive";
  raise(fault, `Two activities wait for the same message for ${own.operation}.`);
}
