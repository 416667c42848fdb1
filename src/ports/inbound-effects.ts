import {
  deliveryId,
  failureOf,
  noSubscriber,
  queueOf,
  type Failure,
  type MessageBox,
  type Progress,
  type Publication,
  type TrackingEvent,
} from "../messagebox/index.ts";
import type { Context, Message } from "../messages/index.ts";
import type { ReceivePipeline } from "../pipelines/index.ts";
import { takePolicyTraces } from "../rules/index.ts";
import { describe, senderKey, trackedProperties } from "../tracking/index.ts";
import { routeFailure, together, type Effects } from "./derived-messages.ts";
import type { MatchedDocument } from "./interchange.ts";
import type { PortActivities } from "./port-activities.ts";
import type { Scene } from "./notices.ts";

/** Where inputs come from: a receive location, or the replies to a two-way send port. */
export interface Source {
  readonly name: string;
  readonly pipeline: ReceivePipeline;
  readonly scene: Scene;
  /** For inputs that are to be processed again, and for the documents of large ones. */
  readonly queue: string;
  readonly batchQueue: string;
  readonly routeFailedMessages: boolean;
  readonly trackBodies: boolean;
  readonly activities: PortActivities;
  /** If its port tracks properties: those that it must leave out. */
  readonly trackAllBut: ReadonlySet<string> | undefined;
}

export function describeInput({ trackAllBut, scene }: Source, context: Context): Record<string, unknown> {
  const detail = describe(context);
  const sender = context.written.get(senderKey);
  if (sender !== undefined) detail.sender = sender;
  if (scene.direction === "outbound") detail.isReply = true;
  if (trackAllBut) detail.tracked = trackedProperties(context, trackAllBut);
  return detail;
}

/** An input, or one document of it, that cannot be published. Its large bodies are staged. */
export interface InboundFailure {
  readonly id: string;
  readonly message: Message;
  readonly failure: Failure;
  /** For a routing failure, the context that the subscriptions saw. */
  readonly unroutable: Context | undefined;
}

/** Publishes a document of an interchange under `id`, or keeps its failure to itself. */
export function publishDocument(
  box: MessageBox,
  source: Source,
  id: string,
  document: MatchedDocument,
  interchangeId: string,
): Effects {
  const { name: service, trackBodies: keep } = source;
  const { message, sequence, failure, match } = document;
  const { context } = message;
  context.write("BTS.MessageID", id).write("BTS.InterchangeID", interchangeId);
  if (!context.written.has("BTS.InterchangeSequenceNumber")) context.write("BTS.InterchangeSequenceNumber", sequence);
  const policies = takePolicyTraces(context);
  const detail = describeInput(source, context);
  if (policies) detail.policies = policies;
  const activities = failure ? undefined : source.activities.passed(id, message, document.payload, interchangeId);
  const event: TrackingEvent =
    id === interchangeId
      ? { messageId: id, kind: "received", service, detail, activities }
      : { messageId: id, kind: "published", service, detail: { ...detail, from: interchangeId, sequence }, activities };

  if (failure)
    return together(
      { events: [event] },
      setAside(box, source, source.queue, { id, message, failure, unroutable: undefined }),
    );
  const { targets, routedBy } = match ?? box.route(id, message, service);
  const publication: Publication = { id, message, service, keep, targets, routedBy, ifUnrouted: "refuse" };
  if (publication.targets.length > 0) return { publish: [publication], events: [event] };

  // It has been through its pipeline, so resuming only routes it.
  const failed = { id, message, failure: failureOf(noSubscriber(service, context)), unroutable: context };
  return together({ events: [event] }, setAside(box, source, queueOf("stray", service), failed));
}

/** Publishes documents under ids of their own, and links them to the input that they came from. */
export function publishDocuments(
  box: MessageBox,
  source: Source,
  inputId: string,
  documents: readonly MatchedDocument[],
  interchangeId: string,
): Effects {
  const ids = documents.map(() => box.newId());
  const detail = { documents: ids.length, first: ids[0], last: ids.at(-1) };
  return together(
    { events: [{ messageId: inputId, kind: "split", service: source.name, detail }] },
    ...documents.map((document, index) => publishDocument(box, source, ids[index]!, document, interchangeId)),
  );
}

/**
 * Whether an instance subscribes to a document is known only in the commit. This gives the documents for another try,
 * after a commit that was refused because nothing took some of them.
 */
export function withUnrouted(documents: readonly MatchedDocument[], unrouted: readonly Message[]): MatchedDocument[] {
  const isUnrouted = new Set(unrouted);
  return documents.map((one) =>
    isUnrouted.has(one.message) ? { ...one, match: { targets: [], routedBy: undefined } } : one,
  );
}

/** Routes a failure as an error message if the port asks and something subscribes. Otherwise suspends it in `queue`. */
export function setAside(box: MessageBox, source: Source, queue: string, failed: InboundFailure): Effects {
  const { id, message, failure } = failed;
  const progress = reportOn(box, failed);
  const suspended = {
    id,
    message,
    service: source.name,
    keep: source.trackBodies,
    targets: [{ queue, failure, progress }],
  };
  return routeInboundFailure(box, source, failed) ?? { publish: [suspended], events: [] };
}

export function routeInboundFailure(box: MessageBox, source: Source, failed: InboundFailure): Effects | undefined {
  if (!source.routeFailedMessages) return undefined;
  const { id, unroutable } = failed;
  const facts = {
    ...failed,
    // A routing failure describes the document, with what its pipeline promoted.
    message: { context: unroutable ?? failed.message.context, parts: failed.message.parts },
    instanceId: deliveryId({ messageId: id, ordinal: 1 }),
    at: box.clock.now(),
    reportId: unroutable && box.newId(),
  };
  return routeFailure(box, facts, source.scene, source.name);
}

export function reportOn(box: MessageBox, { unroutable }: Pick<InboundFailure, "unroutable">): Progress | undefined {
  return unroutable && { report: { id: box.newId(), promoted: Object.fromEntries(unroutable.promoted) } };
}
