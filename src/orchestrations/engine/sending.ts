import type { Message, PropertyValue, Scalar } from "../../messages/index.ts";
import type { Label, Send } from "../model.ts";
import { tokenKey, tokenProperty } from "../subscription-keys.ts";
import {
  addressProperty,
  correlate,
  lineOf,
  onLine,
  replacing,
  returnTokenProperty,
  settingsOf,
  transportProperty,
  valuesOf,
} from "./ports.ts";
import type { Awaited, Outgoing, Progress } from "./state.ts";
import type { Around, Turn } from "./turn.ts";
import { HeldMessage } from "./values.ts";

const ackRequired = "BTS.AckRequired";

export function send(shape: Send, around: Around): void {
  const { turn, branch, attempt } = around;
  const { env, state } = turn;
  const { operation, role } = shape;
  const port = settingsOf(env, shape.port);
  const message = shape.message(env);
  const { context } = message;
  const misuse = (text: string): unknown => turn.raise({ kind: "misuse", message: text }, shape);
  const promote = (values: Readonly<Record<string, Scalar>>): void => {
    for (const key in values) context.promote(key, values[key]!);
  };

  if (port.isDynamic && !port.writes[addressProperty]) throw misuse(`The port ${port.name.name} has no address yet.`);
  if (port.isDynamic) context.remove(transportProperty);
  for (const key in port.writes) context.write(key, port.writes[key]!);
  context.promote("BTS.Operation", operation);
  const sets = [...shape.initializes, ...shape.follows];
  // These belong to the exchange that the message came in by, unless the author correlates on them.
  for (const key of [tokenProperty, returnTokenProperty, ackRequired])
    if (!sets.some(({ properties }) => properties.includes(key))) context.remove(key);
  const initialize = correlate(shape, (key) => firstOf(context.read(key)), around);

  const line = role === "one-way" ? undefined : lineOf(shape, branch);
  let token: string | undefined;
  if (role === "response") {
    const caller = shape.caller?.(env) ?? onLine(state.callers, line!)?.address;
    if (!caller) throw misuse(`No request has come through the port ${port.name.name} for this to answer.`);
    promote(caller);
  } else {
    promote(port.promotes);
    if (role === "request" || port.notifies) token = `${env.instanceId}/${(state.tokens = (state.tokens ?? 0) + 1)}`;
    if (token !== undefined) context.write(port.token === undefined ? tokenProperty : returnTokenProperty, token);
    if (token !== undefined && role === "one-way") context.write(ackRequired, true);
    if (port.token !== undefined) context.promote(tokenProperty, `${port.token}/${operation}`);
  }
  for (const set of sets) {
    const values = valuesOf(env, set);
    set.properties.forEach((key, index) => context.promote(key, context.read(key) ?? values![index]!));
  }

  const isReply = role === "response" || undefined;
  const outgoing = { shape: shape.id, port: port.name, message: new HeldMessage(message), isReply, token, line };
  if (attempt) attempt.outbox.push(outgoing);
  else dispatch([outgoing], around);
  initialize();
}

function firstOf(value: PropertyValue | undefined): Scalar | undefined {
  return typeof value === "object" ? value[0] : value;
}

/** Publishes messages, and notes what is to come back for them. */
export function dispatch(messages: readonly Outgoing[], { turn, unacknowledged }: Around): void {
  turn.publish(messages);
  for (const outgoing of messages) {
    const { token, line } = outgoing;
    if (token === undefined) continue;
    if (line) turn.state.requests = replacing(turn.state.requests, { ...outgoing, token, line });
    else unacknowledged().push({ ...outgoing, token });
  }
}

export function resendIfFailed(awaited: Awaited, turn: Turn): void {
  if (!awaited.hasFailed) return;
  turn.publish([awaited]);
  turn.record(turn.plan.shapes.get(awaited.shape)!);
  awaited.hasFailed = false;
}

/** Why a send failed, if this is its NACK. */
export function failureIn({ context }: Message): string | undefined {
  if (context.promoted.get("BTS.AckType") !== "NACK") return undefined;
  return context.text("BTS.AckDescription") ?? "The message could not be delivered.";
}

/** Takes the acknowledgements that have come for a scope's sends. True when none is outstanding. */
export function settleDeliveries(progress: Progress, { turn, horizon }: Around): boolean {
  const outstanding = progress.unacknowledged ?? [];
  for (const awaited of outstanding.slice()) {
    const shape: Label = turn.plan.shapes.get(awaited.shape)!;
    const key = tokenKey(awaited.token);
    resendIfFailed(awaited, turn);
    const place = turn.inbox.find(key, horizon);
    if (place === undefined) {
      turn.wait(shape, key);
      continue;
    }
    turn.inbox.take(place);
    const notice = turn.inbox.at(place).message;
    const message = failureIn(notice);
    awaited.hasFailed = message !== undefined;
    if (message !== undefined) throw turn.raise({ kind: "undelivered", message, notice }, shape);
    outstanding.splice(outstanding.indexOf(awaited), 1);
  }
  return outstanding.length === 0;
}
