import type { Message, Scalar } from "../../messages/index.ts";
import type { Listen, Receive } from "../model.ts";
import { keyOfMessage, subscriptionKey, tokenKey, tokenProperty } from "../subscription-keys.ts";
import {
  correlate,
  isSameOperation,
  lineOf,
  onLine,
  replacing,
  returnTokenProperty,
  settingsOf,
  valuesOf,
} from "./ports.ts";
import { inEachRound } from "./rounds.ts";
import { failureIn, resendIfFailed } from "./sending.ts";
import type { Progress } from "./state.ts";
import { progressIn, type Around, type Turn } from "./turn.ts";
import { HeldMessage } from "./values.ts";

const callerTokenProperty = "BTS.EpmRRCorrelationToken";
/** Stands for an activating message that an earlier run of the receive has consumed. */
const again = -1;

/** The key of a receive that is not for a response. Undefined while a set that it follows has no values. */
function keyOf(receive: Receive, { plan, env }: Turn): string | undefined {
  const { port, operation } = receive;
  if (port.isSelfCorrelating) return tokenKey(`${settingsOf(env, port).token}/${operation}`);
  const { slot, sets } = plan.route(receive);
  const values: Scalar[] = [];
  for (const set of sets) {
    const known = valuesOf(env, set);
    if (!known) return undefined;
    values.push(...known);
  }
  return slot && subscriptionKey(slot.id, values);
}

/** The place of the message that a receive can take now. If there is none, the receive is noted as waiting. */
function offerFor(receive: Receive, latest: number, { turn, branch }: Around): number | undefined {
  const { state, inbox } = turn;
  if (state.activators?.[receive.id]) return again;
  if (receive.activates && !state.isActivated)
    return inbox.first?.activation === turn.plan.route(receive).activation ? 0 : undefined;

  const request = receive.role === "response" ? onLine(state.requests, lineOf(receive, branch)) : undefined;
  if (request) resendIfFailed(request, turn);
  const key = receive.role === "response" ? request && tokenKey(request.token) : keyOf(receive, turn);
  // Another branch may yet do what this one needs.
  if (key === undefined && !receive.activates && branch === "") {
    const message =
      receive.role === "response"
        ? "No request has been sent for this response."
        : "A correlation set that this receive follows is not initialized.";
    throw turn.raise({ kind: receive.role === "response" ? "misuse" : "correlation", message }, receive);
  }
  const place = key === undefined ? undefined : inbox.find(key, latest);
  if (place === undefined) turn.wait(receive, key);
  return place;
}

function take(receive: Receive, place: number, around: Around): void {
  const { turn, branch, attempt } = around;
  const { state, inbox, env } = turn;
  const message = place === again ? state.activators![receive.id]! : new HeldMessage(inbox.at(place).message);
  const line = lineOf(receive, branch);
  turn.record(receive);
  if (receive.role === "response") {
    const request = onLine(state.requests, line)!;
    const failure = failureIn(message);
    const problem =
      failure === undefined
        ? receive.refuse?.(env, message)
        : ({ kind: "request-failed", message: failure, notice: message } as const);
    if (problem) {
      inbox.take(place);
      request.hasFailed = true;
      throw turn.raise(problem, receive);
    }
    if (!attempt) state.requests = state.requests!.filter((other) => other !== request);
  }
  correlate(receive, receive.accept(env, message.copy()), around)();
  if (receive.role === "request" && !receive.keepsCaller)
    state.callers = replacing(state.callers, { line, address: returnAddressOf(message) });
  if (place === again) return;
  inbox.take(place, receive.activates ? undefined : attempt);
  if (!receive.activates) return;
  state.isActivated = true;
  if (attempt || around.committed || around.isGuarded) (state.activators ??= {})[receive.id] = message;
}

/** What a reply must promote to reach the sender of a request. */
export function returnAddressOf({ context }: Message): Record<string, Scalar> {
  const caller = context.promoted.get(callerTokenProperty);
  if (caller !== undefined) return { [callerTokenProperty]: String(caller), "BTS.RouteDirectToTP": true };
  const token = context.text(returnTokenProperty) ?? context.text(tokenProperty);
  return token === undefined ? {} : { [tokenProperty]: token };
}

export function receive(shape: Receive, around: Around): boolean {
  const place = offerFor(shape, around.horizon, around);
  if (place !== undefined) take(shape, place, around);
  return place !== undefined;
}

/** Fires the first trigger of a listen, if one is due, and gives the number of its branch, or -1 for none. */
export function listen(shape: Listen, progress: Progress, around: Around): number | undefined {
  const { turn, horizon } = around;
  if (shape.until?.(turn.env)) return -1;
  const { branches } = shape;
  const { now } = turn.input;
  if (progress.until === undefined) {
    const times = branches.map(({ trigger }) => (trigger.kind === "delay" ? trigger.until(turn.env, now) : Infinity));
    const until = Math.min(...times);
    if (until < Infinity) Object.assign(progress, { until, timer: times.indexOf(until) });
  }
  const { until = Infinity, timer } = progress;
  const { doubts } = turn.inbox;
  const waits = [turn.waitsFor.length, turn.waitingAt.length] as const;
  const places = branches.map(
    ({ trigger }) =>
      (trigger.kind === "receive" ? offerFor(trigger, Math.min(until, horizon), around) : undefined) ?? Infinity,
  );
  const oldest = Math.min(...places);
  const isDue = until <= Math.min(now, horizon) && turn.inbox.doubts === doubts;
  if (oldest === Infinity && !isDue) {
    if (timer !== undefined) turn.wait(branches[timer]!.trigger);
    if (timer !== undefined && until <= horizon) turn.wakeBy(until);
    return undefined;
  }
  [turn.waitsFor.length, turn.waitingAt.length] = waits;
  progress.until = progress.timer = undefined;
  const chosen = oldest === Infinity ? timer! : places.indexOf(oldest);
  const { trigger } = branches[chosen]!;
  if (trigger.kind === "receive") take(trigger, oldest, around);
  else turn.record(trigger);
  turn.pass(trigger);
  return chosen;
}

/** Every key that the instance waits on or may yet wait on. */
export function subscriptionsOf(turn: Turn): string[] {
  const { plan, state, inbox } = turn;
  const keys = new Set<string | undefined>();
  const receives = new Set(plan.ahead(state.root));
  inEachRound(state.root, turn, () => {
    for (const ahead of receives) if (ahead.role !== "response") keys.add(keyOf(ahead, turn));
  });
  for (const ahead of receives) {
    if (ahead.role !== "response") keys.add(keyOf(ahead, turn));
    else {
      const requests = state.requests?.filter(({ line }) => isSameOperation(line, lineOf(ahead, "")));
      for (const { token } of requests ?? []) keys.add(tokenKey(token));
    }
  }
  for (const { unacknowledged = [] } of progressIn(state.root))
    for (const { token } of unacknowledged) keys.add(tokenKey(token));
  if (!state.isActivated && inbox.first) {
    const { activations, slots } = plan.contract;
    const { activation, message } = inbox.first;
    const convoy = activations.find(({ id }) => id === activation)?.convoy;
    for (const slot of slots) if (convoy?.includes(slot.id)) keys.add(keyOfMessage(slot, message.context));
  }
  return [...keys].filter((key) => key !== undefined);
}
