import type { PortBinding } from "../applications/index.ts";
import { endsOf, type Monitoring } from "../bam/index.ts";
import {
  never,
  storable,
  type InstanceProgress,
  type InstanceStep,
  type Lease,
  type MessageBox,
  type Publication,
  type Step,
  type TrackingEvent,
} from "../messagebox/index.ts";
import type { Message } from "../messages/index.ts";
import type { Send, StepResult } from "../orchestrations/index.ts";
import { guidOf, sendPortAddress, traceparentKey, withoutIdentity } from "../ports/index.ts";
import { describe } from "../tracking/index.ts";
import type { Unread } from "./inbox.ts";
import { bindingOf } from "./instance-routes.ts";

/** One turn of one instance. */
export interface Turn {
  readonly box: MessageBox;
  readonly orchestration: string;
  readonly bindings: readonly PortBinding[];
  /** Its host may publish a message under the identity of that message's sender. */
  readonly isTrusted: boolean;
  readonly bam: Monitoring | undefined;
  readonly lease: Lease;
  readonly inbox: Unread;
  /** The instance's progress, with the version that it now runs. */
  readonly progress: InstanceProgress;
  /** The subscription by which it counts towards its orchestration's cap. */
  readonly liveKey: string;
}

/** A result whose large bodies are staged, and whose snapshots are messages. */
export interface Staged {
  readonly result: StepResult;
  readonly sends: readonly Send[];
  readonly state: Message | undefined;
  readonly starts: readonly Message[];
}

export function stepOf(turn: Turn, { result, sends, state, starts }: Staged): Step {
  const { box, orchestration: service, lease, inbox, progress } = turn;
  const instanceId = lease.delivery.messageId;
  const { version, traceparent } = progress;
  const consumed = result.consumed.map((place) => inbox.unread[place]!.delivery);
  const publish = sends.map((send) => publicationOf(turn, send));
  const start = result.starts.map(({ orchestration }, index) => ({
    id: box.newId(),
    orchestration,
    state: starts[index]!,
    version,
    traceparent,
  }));

  const events: TrackingEvent[] = consumed.map(({ messageId }) => ({
    messageId,
    kind: "taken",
    service,
    detail: { by: instanceId },
  }));
  const hasEnded = result.status === "completed" || result.status === "terminated";
  const hasMoved = result.trace.length + consumed.length > 0;
  const activities =
    result.activities &&
    turn.bam?.changes(result.activities, [
      instanceId,
      ...consumed.map(({ messageId }) => messageId),
      ...publish.map(({ id }) => id),
    ]);
  if (hasMoved || hasEnded || activities) {
    const detail = {
      shapes: result.trace,
      policies: result.policies,
      took: orNothing(consumed.map(({ messageId }) => messageId)),
      sent: orNothing([...publish, ...start].map(({ id }) => id)),
      reason: result.status === "terminated" ? result.reason : undefined,
    };
    events.push({ messageId: instanceId, kind: hasEnded ? result.status : "stepped", service, activities, detail });
  }
  for (const { id, message } of publish)
    events.push({
      messageId: id,
      kind: "published",
      service,
      detail: { from: instanceId, ...describe(message.context) },
    });

  const waitsFor = result.status === "waiting" ? result.waitsFor : undefined;
  const held = hasEnded ? undefined : result.held;
  const hasRead = consumed.length > 0 || held?.count !== progress.held?.count;
  const settle: InstanceStep = {
    delivery: lease.delivery,
    as: "stepped",
    consumed,
    setAside: [],
    seenTail: inbox.tail,
    hasUnseen: inbox.hasMore && (hasRead || String(waitsFor) !== String(progress.waitsFor)),
    next: hasEnded
      ? undefined
      : {
          progress: {
            ...progress,
            keys: [...result.subscriptions, ...progress.keys.filter((key) => key === turn.liveKey)],
            waitsFor,
            held,
            ifTerminated: result.notes && turn.bam?.changes(endsOf(result.notes), []),
            reason: result.status === "waiting" ? result.reason : undefined,
          },
          state,
          wakeAt:
            result.status === "waiting" && result.wakeAt !== undefined
              ? Math.ceil(Math.min(result.wakeAt, never))
              : undefined,
          failure: result.status === "suspended" ? { code: result.code, reason: storable(result.reason) } : undefined,
        },
  };
  return { settle, publish, start, events };
}

function publicationOf(
  { box, orchestration, bindings, isTrusted, lease, progress }: Turn,
  { port, message, isReply }: Send,
): Publication {
  const id = box.newId();
  const { context } = message;
  const binding = bindingOf(bindings, port);
  for (const [key, value] of binding ? addressOf(binding) : []) context.promote(key, value);
  if (!isTrusted) withoutIdentity(context);
  context.write("BTS.MessageID", id);
  if (context.read("BTS.InterchangeID") === undefined) context.write("BTS.InterchangeID", lease.delivery.messageId);
  if (progress.traceparent !== undefined) context.write(traceparentKey, progress.traceparent);
  return box.route(id, message, orchestration, isReply ? undefined : "refuse");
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
