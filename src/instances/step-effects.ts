import type { PortBinding } from "../applications/index.ts";
import { endsOf } from "../bam/index.ts";
import {
  never,
  storable,
  type InstanceStep,
  type NewInstance,
  type Publication,
  type Step,
  type TrackingEvent,
} from "../messagebox/index.ts";
import type { Send, StepResult } from "../orchestrations/index.ts";
import { guidOf, sendPortAddress, traceparentKey, withoutIdentity } from "../ports/index.ts";
import { describe } from "../tracking/index.ts";
import { bindingOf } from "./instance-routes.ts";
import { SavedState } from "./snapshots.ts";
import type { Turn } from "./turn.ts";

export interface TurnStep extends Step {
  readonly settle: InstanceStep;
  readonly publish: readonly Publication[];
  readonly start: readonly NewInstance[];
}

/** What the message box is to commit for the result of a turn, once its large bodies are staged. */
export function stepOf(turn: Turn, result: StepResult): TurnStep {
  const { edition, traceparent } = turn;
  const settle = settlementOf(turn, result);
  const publish = result.sends.map((send) => publicationOf(turn, send));
  const start = result.starts.map(({ orchestration, snapshot }) => ({
    id: edition.box.newId(),
    orchestration,
    state: new SavedState(snapshot),
    version: edition.version,
    traceparent,
  }));
  return { settle, publish, start, events: eventsOf(turn, result, settle, publish, start) };
}

function settlementOf({ edition, lease, inbox, progress, traceparent }: Turn, result: StepResult): InstanceStep {
  const consumed = result.consumed.map((place) => inbox.unread[place]!.delivery);
  const pause = "snapshot" in result ? result : undefined;
  const waiting = result.status === "waiting" ? result : undefined;
  const hasRead = consumed.length > 0 || pause?.held?.count !== progress.held?.count;
  return {
    delivery: lease.delivery,
    as: "stepped",
    consumed,
    setAside: [],
    seenTail: inbox.tail,
    hasUnseen: inbox.hasMore && (hasRead || String(waiting?.waitsFor) !== String(progress.waitsFor)),
    next: pause && {
      progress: {
        version: edition.version,
        keys: pause.subscriptions.concat(progress.keys.filter((key) => key === edition.liveKey)),
        convoy: progress.convoy,
        waitsFor: waiting?.waitsFor,
        reason: waiting?.reason,
        held: pause.held,
        ifTerminated: pause.notes && edition.bam?.changes(endsOf(pause.notes), []),
        traceparent,
      },
      state: new SavedState(pause.snapshot),
      wakeAt: waiting?.wakeAt === undefined ? undefined : Math.ceil(Math.min(waiting.wakeAt, never)),
      failure: pause.status === "suspended" ? { code: pause.code, reason: storable(pause.reason) } : undefined,
    },
  };
}

function eventsOf(
  { edition, lease }: Turn,
  result: StepResult,
  { consumed }: InstanceStep,
  publish: readonly Publication[],
  start: readonly NewInstance[],
): TrackingEvent[] {
  const service = edition.orchestration.name;
  const instanceId = lease.delivery.messageId;
  const took = consumed.map(({ messageId }) => messageId);
  const published = publish.map(({ id }) => id);
  const events = took.map((messageId): TrackingEvent => ({
    messageId,
    kind: "taken",
    service,
    detail: { by: instanceId },
  }));
  const hasEnded = result.status === "completed" || result.status === "terminated";
  const activities = result.activities && edition.bam?.changes(result.activities, [instanceId, ...took, ...published]);
  if (result.trace.length + took.length > 0 || hasEnded || activities) {
    const detail = {
      shapes: result.trace,
      policies: result.policies,
      took: orNothing(took),
      sent: orNothing(published.concat(start.map(({ id }) => id))),
      reason: result.status === "terminated" ? result.reason : undefined,
    };
    events.push({ messageId: instanceId, kind: hasEnded ? result.status : "stepped", service, activities, detail });
  }
  for (const { id, message } of publish)
    events.push({ messageId: id, kind: "published", service, detail: describe(message.context, instanceId) });
  return events;
}

function publicationOf({ edition, lease, traceparent }: Turn, { port, message, isReply }: Send): Publication {
  const { box, orchestration, bindings, isTrusted } = edition;
  const id = box.newId();
  const { context } = message;
  const binding = bindingOf(bindings, port);
  for (const [key, value] of binding ? addressOf(binding) : []) context.promote(key, value);
  if (!isTrusted) withoutIdentity(context);
  context.write("BTS.MessageID", id);
  if (context.read("BTS.InterchangeID") === undefined) context.write("BTS.InterchangeID", lease.delivery.messageId);
  if (traceparent !== undefined) context.write(traceparentKey, traceparent);
  return box.route(id, message, orchestration.name, isReply ? undefined : "refuse");
}

const addresses = new WeakMap<PortBinding, readonly [string, string][]>();

/** The properties that a physical port subscribes to by itself. */
function addressOf(binding: PortBinding): readonly [string, string][] {
  const { kind, boundTo } = binding;
  let address = addresses.get(binding);
  if (address) return address;
  address = [];
  if (kind === "group") address = [["BTS.SPGroupID", guidOf(kind, boundTo)]];
  if (kind === "send port") address = sendPortAddress(boundTo);
  addresses.set(binding, address);
  return address;
}

function orNothing<T>(items: readonly T[]): readonly T[] | undefined {
  return items.length > 0 ? items : undefined;
}
