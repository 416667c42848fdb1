import type { Outcome } from "../adapters/index.ts";
import { backoffMs, hasCode, sleep, WaybillError } from "../base/index.ts";
import {
  failureOf,
  isOutage,
  noSubscriber,
  type Refusal,
  type Consumer,
  type Delivery,
  type Failure,
  type Lease,
  type Staging,
  type Step,
  type TrackingEvent,
} from "../messagebox/index.ts";
import type { Message } from "../messages/index.ts";
import { together, type Effects } from "./derived-messages.ts";
import {
  describeInput,
  publishDocument,
  publishDocuments,
  reportOn,
  routeInboundFailure,
  setAside,
  withUnrouted,
  type Source,
} from "./inbound-effects.ts";
import { Interchange } from "./interchange.ts";
import { pipelineRun, type PortServices } from "./port-services.ts";
import { droppedCode, unknownPartyCode } from "./sender-identity.ts";
import { unpackBatch } from "./unpack-batch.ts";

export interface Arrival {
  readonly id: string;
  readonly input: Message;
  readonly onFailure: "suspend" | "refuse";
  /** It has failed already, so its pipeline is not run. */
  readonly fault?: unknown;
  /** The rest of the step that stores it: a receipt, or the end of the send that it answers. */
  readonly step: Step;
  /** The suspended delivery that it is a second try of. */
  readonly resumes?: Delivery | undefined;
  /** What to tell whoever waits for it, if no document comes of it. */
  readonly ifFruitless?: (failure: Failure) => Effects | undefined;
}

const resumedAtOnce = 64;

/** Takes a source's inputs through its pipeline into the message box. Each is stored whole, in one commit, or not at all. */
export class Intake {
  readonly #source: Source;
  readonly #services: PortServices;

  constructor(source: Source, services: PortServices) {
    this.#source = source;
    this.#services = services;
  }

  /** For inputs that an operator has resumed, and for large batches, which are published one after another. */
  consumers(stopping: AbortSignal): Consumer[] {
    const { queue, batchQueue } = this.#source;
    return [
      { queues: [queue], concurrency: resumedAtOnce, handle: (lease) => this.#resume(lease) },
      {
        queues: [batchQueue],
        concurrency: 1,
        handle: (lease) => unpackBatch(this.#services.box, this.#source, lease, stopping),
      },
    ];
  }

  async accept(arrival: Arrival): Promise<Outcome> {
    const { box } = this.#services;
    const { name, pipeline, activities } = this.#source;
    const { id, input, fault, step } = arrival;
    const run = pipelineRun(this.#services);
    const staging = box.stage();
    const interchange = new Interchange(box, staging, name);
    try {
      try {
        if (fault !== undefined) throw fault;
        await box.gather();
        const emit = activities.reading(input, run.limits, interchange.add);
        await pipeline.receive({ context: input.context.clone(), parts: input.parts }, run, emit);
      } catch (error) {
        if (isOutage(error)) throw error;
        return await this.#fail(arrival, error, interchange, staging);
      }
      for (;;) {
        const effects = interchange.isPaged
          ? await this.#acceptBatch(arrival, interchange)
          : this.#publishAll(arrival, interchange);
        const refusal = await box.commit(withEffects(step, activities.withReports(effects, run)));
        if (!refusal || !("unrouted" in refusal)) return repeatOr(refusal, { status: "published", messageId: id });

        interchange.documents = withUnrouted(interchange.documents, refusal.unrouted);
        interchange.unroutable = interchange.documents.find(
          (one) => !one.recoverable && one.match?.targets.length === 0,
        )?.message.context;
        if (interchange.unroutable)
          return await this.#fail(arrival, noSubscriber(name, interchange.unroutable), interchange, staging);
      }
    } finally {
      run.spool.release();
      staging.release();
    }
  }

  /** Resolves once none of the input's documents still waits to be published. */
  async published(messageId: string, stopping: AbortSignal): Promise<void> {
    const { store, clock } = this.#services.box;
    for (let looks = 1; ; looks++) {
      const [first] = await store.reports.deliveries({ messageId, limit: 1 });
      if (first?.queue !== this.#source.batchQueue) return;
      await sleep(clock, backoffMs(looks, 20, 500), stopping);
      stopping.throwIfAborted();
    }
  }

  #publishAll(arrival: Arrival, interchange: Interchange): Effects {
    const { documents } = interchange;
    const published = this.#publishEach(arrival, interchange);
    if (!arrival.ifFruitless || documents.some(({ failure }) => !failure)) return published;
    return together(published, arrival.ifFruitless(documents[0]?.failure ?? failureOf(noDocument())));
  }

  #publishEach({ id, input, resumes }: Arrival, { documents }: Interchange): Effects {
    const { box } = this.#services;
    const interchangeId = input.context.text("BTS.InterchangeID")!;
    // The only document of an input keeps its id.
    if (documents.length === 1 && !resumes) return publishDocument(box, this.#source, id, documents[0]!, interchangeId);
    const published = publishDocuments(box, this.#source, id, documents, interchangeId);
    return together({ events: [this.#arrived(id, input, resumes)] }, published);
  }

  async #acceptBatch({ id, input, resumes }: Arrival, interchange: Interchange): Promise<Effects> {
    const { name: service, batchQueue: queue } = this.#source;
    const { batch, holds } = await interchange.close();
    const batchId = resumes ? this.#services.box.newId() : id;
    const message = { context: input.context, parts: [] };
    return {
      publish: [{ id: batchId, message, service, holds, targets: [{ queue, progress: { batch } }] }],
      events: [{ ...this.#arrived(id, input, resumes), ...(resumes && { detail: { as: batchId } }) }],
    };
  }

  async #fail(arrival: Arrival, error: unknown, { unroutable }: Interchange, staging: Staging): Promise<Outcome> {
    const { box } = this.#services;
    const source = this.#source;
    const { id, input, step, resumes } = arrival;
    if (hasCode(error, droppedCode)) return this.#drop(arrival, error);
    const onFailure = hasCode(error, unknownPartyCode) ? "suspend" : arrival.onFailure;
    if (onFailure === "refuse" && !source.routeFailedMessages) return { status: "refused", error };

    const failed = { id, message: await staging.stage(input), failure: failureOf(error), unroutable };
    const routed = routeInboundFailure(box, source, failed);
    if (!routed && onFailure === "refuse") return { status: "refused", error };
    // What could not be routed has been read, so it can be found by its keys.
    const arrived = { events: [this.#arrived(id, unroutable ? { context: unroutable } : input, resumes)] };
    // Had anyone been waiting for it, it would have been routed.
    const notice = unroutable ? undefined : arrival.ifFruitless?.(failed.failure);
    const refusal = await box.commit(
      resumes && !routed
        ? { settle: { delivery: resumes, as: "suspended", failure: failed.failure, progress: reportOn(box, failed) } }
        : withEffects(step, together(arrived, routed ?? setAside(box, source, source.queue, failed), notice)),
    );
    return repeatOr(refusal, { status: "failed", messageId: id, error });
  }

  /** Nothing of the message is kept, but that it came and why it went. */
  async #drop({ id, input, step, resumes, onFailure }: Arrival, error: unknown): Promise<Outcome> {
    if (onFailure === "refuse") return { status: "refused", error };
    const { box } = this.#services;
    const { name: service } = this.#source;
    const { code, reason } = failureOf(error);
    const dropped: TrackingEvent = { messageId: id, kind: "consumed", service, detail: { reason } };
    const refusal = await box.commit(
      withEffects(step, { publish: [], events: [this.#arrived(id, input, resumes), dropped] }),
    );
    box.log.warn({ code, service, messageId: id }, `${service}: a message was dropped. ${reason}`);
    return repeatOr(refusal, { status: "failed", messageId: id, error });
  }

  async #resume({ delivery, message }: Lease): Promise<void> {
    const step: Step = { settle: { delivery, as: "ended" } };
    await this.accept({ id: delivery.messageId, input: message, onFailure: "suspend", step, resumes: delivery });
  }

  #arrived(messageId: string, { context }: Pick<Message, "context">, resumes: Delivery | undefined): TrackingEvent {
    const service = this.#source.name;
    return resumes
      ? { messageId, kind: "reprocessed", service }
      : { messageId, kind: "received", service, detail: describeInput(this.#source, context) };
  }
}

function noDocument(): WaybillError {
  return new WaybillError("pipeline.no-document", { message: "The pipeline gave no document." });
}

function withEffects(step: Step, effects: Effects): Step {
  const { publish, events } = step.publish || step.events ? together(step, effects) : effects;
  return { receipt: step.receipt, settle: step.settle, publish, events };
}

function repeatOr(refusal: Refusal | undefined, outcome: Outcome): Outcome {
  return refusal && "repeatOf" in refusal ? { status: "repeat", messageId: refusal.repeatOf } : outcome;
}
