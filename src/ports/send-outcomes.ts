import { SendFailure } from "../adapters/index.ts";
import type { SendPort, Transport } from "../applications/index.ts";
import {
  deliveryId,
  failureOf,
  type ActivityChange,
  type Failure,
  type Lease,
  type MessageBox,
  type Step,
  type TrackingEvent,
} from "../messagebox/index.ts";
import type { Context } from "../messages/index.ts";
import { derive, routeFailure, together, type Effects } from "./derived-messages.ts";
import { acknowledgement, type Scene } from "./notices.ts";
import { addressToCaller } from "./port-properties.ts";

/** One try at sending a delivery. */
export interface SendAttempt {
  readonly box: MessageBox;
  readonly port: SendPort;
  readonly transport: Transport;
  readonly lease: Lease;
  scene: Scene;
  /** What the policies in its pipeline did. */
  policies?: unknown[] | undefined;
  /** What it reports to BAM once it has been sent. */
  activities?: (() => readonly ActivityChange[] | undefined) | undefined;
  /** Its written properties after that pipeline, if the port tracks them. */
  tracked?: object | undefined;
}

export interface SendStep extends Step {
  readonly ifRefused?: Step;
}

const longestRetryAfterMs = 60 * 60_000;

export function sentStep(
  { box, port, lease, scene, activities, policies, tracked }: SendAttempt,
  replyId?: string,
): Step {
  const { delivery, message } = lease;
  const { messageId } = delivery;
  const to = delivery.progress?.onBackup || typeof port.primary.endpoint === "function" ? scene.address : undefined;
  const detail =
    (to ?? replyId ?? policies ?? tracked) === undefined ? undefined : { to, reply: replyId, policies, tracked };
  const step: Step = {
    settle: { delivery, as: "ended" },
    events: [{ messageId, kind: "sent", service: port.name, activities: activities?.(), detail }],
  };
  if (!message.context.flag("BTS.AckRequired")) return step;
  const ack = acknowledgement({ id: messageId, instanceId: deliveryId(delivery), message }, scene);
  return { ...step, ...together(step, derive(box, ack, port.name, messageId, "drop")) };
}

/** A component of the pipeline chose to send nothing. */
export function consumedStep({ activities, port, lease: { delivery } }: SendAttempt): Step {
  return {
    settle: { delivery, as: "ended" },
    events: [{ messageId: delivery.messageId, kind: "consumed", service: port.name, activities: activities?.() }],
  };
}

/** After the adapter has failed: a retry, the backup transport, or the end of trying. */
export function failedStep(attempt: SendAttempt, error: unknown): SendStep {
  const { box, port, transport, lease } = attempt;
  const { delivery, message } = lease;
  const { messageId } = delivery;
  const { attempts: before = 0, onBackup } = delivery.progress ?? {};
  const { permanent, retryAfterMs = 0 } = error instanceof SendFailure ? error.advice : {};
  const { count, intervalMs } = retryOf(transport, message.context);
  const { code, reason } = failureOf(error);
  const attempts = before + 1;
  const failed: TrackingEvent = {
    messageId,
    kind: "send-failed",
    service: port.name,
    detail: { attempt: attempts, code, reason },
  };
  const now = box.clock.now();

  if (attempts <= count && !permanent) {
    const dueAt = now + Math.ceil(Math.max(intervalMs, Math.min(retryAfterMs, longestRetryAfterMs)));
    const progress = { attempts, onBackup, sent: true, lastError: reason };
    return { settle: { delivery, as: "waiting", dueAt, progress }, events: [failed] };
  }
  if (port.backup && !onBackup) {
    const progress = { onBackup: true, sent: true, lastError: reason };
    const moved: TrackingEvent = { messageId, kind: "moved-to-backup", service: port.name };
    return { settle: { delivery, as: "waiting", dueAt: now, progress }, events: [failed, moved] };
  }
  const last = givenUpStep(attempt, error, true);
  return { ...last, ...together({ events: [failed] }, last) };
}

/** The message is suspended or routed as failed, and whoever waits to hear of it gets a NACK. */
export function givenUpStep(
  { box, port, lease, scene }: SendAttempt,
  error: unknown,
  reachedAdapter: boolean,
): SendStep {
  const { delivery, message } = lease;
  const failure = failureOf(error);
  const failed = { id: delivery.messageId, instanceId: deliveryId(delivery), message, failure, at: box.clock.now() };
  const nack = acknowledgement(failed, scene, failure);
  if (port.twoWay) addressToCaller(nack.context, message.context);
  const routed = port.routeFailedMessages ? routeFailure(box, failed, scene, port.name) : undefined;
  const progress = { sent: reachedAdapter || mayHaveBeenSent(lease) };
  const passOver = port.ordering?.stopOnFailure !== true;
  const unheard: Step = {
    ...routed,
    settle: routed ? { delivery, as: "ended" } : { delivery, as: "suspended", failure, progress, passOver },
  };

  const { promoted } = nack.context;
  // An orchestration that made the request deals with its failure, so no request is left to be sent a second time.
  const caught =
    port.twoWay && promoted.has("BTS.CorrelationToken") ? derive(box, nack, port.name, failed.id, "refuse") : undefined;
  if (caught) return { ...together(routed, caught), settle: { delivery, as: "ended" }, ifRefused: unheard };
  const isAwaited = message.context.flag("BTS.AckRequired") || promoted.has("BTS.RouteDirectToTP");
  return { ...unheard, ...together(unheard, isAwaited ? derive(box, nack, port.name, failed.id, "drop") : undefined) };
}

/** The NACK for a caller or an orchestration whose request was sent, but whose reply did not pass its pipeline. */
export function unusableReply(
  { box, port, lease, scene }: SendAttempt,
  { code, reason }: Failure,
): Effects | undefined {
  const { delivery, message } = lease;
  const sent = { id: delivery.messageId, instanceId: deliveryId(delivery), message };
  const nack = acknowledgement(sent, scene, { code, reason: `The request was sent, but its reply failed. ${reason}` });
  addressToCaller(nack.context, message.context);
  const { promoted } = nack.context;
  const isAwaited = promoted.has("BTS.CorrelationToken") || promoted.has("BTS.RouteDirectToTP");
  return isAwaited ? derive(box, nack, port.name, sent.id, "drop") : undefined;
}

export function mayHaveBeenSent({ delivery }: Lease): boolean {
  return delivery.interruptions > 0 || delivery.progress?.sent === true;
}

/** A dynamic port takes its retries from the message, like the rest of its settings. */
function retryOf({ endpoint, retry }: Transport, context: Context): Transport["retry"] {
  if (typeof endpoint !== "function") return retry;
  const count = Number(context.read("BTS.RetryCount"));
  const minutes = Number(context.read("BTS.RetryInterval"));
  return {
    count: count >= 0 ? Math.min(count, 1_000) : retry.count,
    intervalMs: minutes >= 0 ? Math.min(minutes, 525_600) * 60_000 : retry.intervalMs,
  };
}
