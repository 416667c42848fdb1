import type { Outcome, Receipt, RequestOptions, RequestOutcome, Submission } from "../adapters/index.ts";
import type { ReceiveLocation, ReceivePort } from "../applications/index.ts";
import { WaybillError } from "../base/index.ts";
import { isOutage, keyOf, queueOf, type StepReceipt } from "../messagebox/index.ts";
import { mainBody, tooLarge, type Context, type Message, promoteOrWrite } from "../messages/index.ts";
import { Intake } from "./intake.ts";
import { guidOf, replyToken, replyTokenKey, traceparentKey } from "./port-properties.ts";
import { pipelineRun, type PortServices } from "./port-services.ts";
import { PortActivities } from "./port-activities.ts";
import type { Caller, Replies } from "./replies.ts";
import { SenderIdentity } from "./sender-identity.ts";

/** The engine's side of one receive location: what its adapter hands in is stamped, stored and, if two-way, answered. */
export class Reception {
  readonly intake: Intake;
  readonly #port: ReceivePort;
  readonly #portId: string;
  readonly #location: ReceiveLocation;
  readonly #services: PortServices;
  readonly #replies: Replies;
  readonly #identity: SenderIdentity;
  readonly #replyActivities: PortActivities;

  constructor(port: ReceivePort, location: ReceiveLocation, services: PortServices, replies: Replies) {
    const { name, endpoint } = location;
    this.#port = port;
    this.#portId = guidOf("receive port", port.name);
    this.#location = location;
    this.#services = services;
    this.#replies = replies;
    this.#identity = new SenderIdentity(port, location, services);
    this.#replyActivities = new PortActivities(services, port.name, "send");
    this.intake = new Intake(
      {
        name,
        pipeline: this.#identity.pipeline,
        scene: { direction: "inbound", port: port.name, address: endpoint.address, adapter: endpoint.transportType },
        queue: queueOf("receive", name),
        batchQueue: queueOf("batch", name),
        routeFailedMessages: port.routeFailedMessages,
        trackBodies: port.trackBodies,
        activities: new PortActivities(services, port.name, "receive"),
        trackAllBut: port.trackProperties ? services.application.sensitiveProperties : undefined,
      },
      services,
    );
  }

  submit(submission: Submission, stopping: AbortSignal): Promise<Outcome> {
    const accepted = this.#accept(this.#services.box.newId(), submission);
    if (!this.#location.ordered) return accepted;
    // The next input must not overtake the documents of this one.
    return accepted.then(async (outcome) => {
      if (outcome.status !== "refused") await this.intake.published(outcome.messageId, stopping);
      return outcome;
    });
  }

  async request(submission: Submission, options: RequestOptions): Promise<RequestOutcome> {
    const { box } = this.#services;
    const messageId = box.newId();
    if (options.loopBack) return this.#loopBack(messageId, submission, options);

    const { timeoutMs, signal } = options;
    const token = replyToken(box.sessionId, box.clock.now() + timeoutMs, messageId);
    submission.message.context.promote(replyTokenKey, token);
    const answer: Caller["answer"] = (reply, replyId) => this.#answer(reply, replyId, options);
    const wait = this.#replies.expect(token, { location: this.#location.name, timeoutMs, signal, answer });
    try {
      const outcome = await this.#accept(messageId, submission);
      return outcome.status === "published" ? { status: await wait.ending, messageId } : outcome;
    } finally {
      wait.cancel();
    }
  }

  async remember(receipt: Receipt): Promise<boolean> {
    const { box } = this.#services;
    return (await box.commit({ receipt: this.#stepReceipt(receipt, box.newId()) })) === undefined;
  }

  forget(receiptKey: string): void {
    // If this does not commit, the receipt expires by itself.
    this.#services.box.commit({ forgetReceipt: this.#receiptKey(receiptKey) }).catch(() => {});
  }

  #accept(id: string, { message, receipt, onFailure, fault, traceparent }: Submission): Promise<Outcome> {
    const { trouble } = this.#services.box;
    if (trouble !== undefined)
      return Promise.reject(new WaybillError("store.away", { message: trouble, blame: "environment" }));
    const { bodyBytes } = this.#services.application.limits;
    if (mainBody(message).size > bodyBytes)
      return Promise.resolve({ status: "refused", error: tooLarge("bodyBytes", bodyBytes) });

    this.#stamp(message.context, id, traceparent);
    const step = { receipt: receipt && this.#stepReceipt(receipt, id) };
    return this.intake.accept({ id, input: message, onFailure, fault, step });
  }

  #stamp(context: Context, id: string, traceparent: string | undefined): void {
    const { name, endpoint } = this.#location;
    context
      .promote("BTS.ReceivePortName", this.#port.name)
      .promote("BTS.ReceivePortID", this.#portId)
      .promote("BTS.InboundTransportType", endpoint.transportType)
      .write("BTS.ReceiveLocationName", name)
      .write("BTS.MessageID", id)
      .write("BTS.InterchangeID", id);
    promoteOrWrite(context, "BTS.InboundTransportLocation", endpoint.address);
    if (traceparent !== undefined) context.write(traceparentKey, traceparent);
    this.#identity.stamp(context);
  }

  async #answer(reply: Message, replyId: string, options: RequestOptions): ReturnType<Caller["answer"]> {
    const run = pipelineRun(this.#services);
    try {
      // A reply that a component consumes is an empty one, as the caller still needs an answer.
      const sent = (await this.#location.pipelines.send.send(reply, run)) ?? { context: reply.context, parts: [] };
      const reports = this.#replyActivities.sending(replyId, reply, sent, run);
      const report = reports && (await reports);
      await options.respond(sent, replyId);
      return report?.();
    } finally {
      run.spool.release();
    }
  }

  async #loopBack(
    messageId: string,
    { message, traceparent }: Submission,
    options: RequestOptions,
  ): Promise<RequestOutcome> {
    const run = pipelineRun(this.#services);
    const notOne = (): Error =>
      new WaybillError("reply.not-one-document", { message: "A loop-back request must be one document." });
    try {
      let reply: Message | undefined;
      this.#stamp(message.context, messageId, traceparent);
      await this.#identity.pipeline.receive(message, run, (document) => {
        if (document.error !== undefined || reply) throw document.error ?? notOne();
        reply = document.message;
        return undefined;
      });
      if (!reply) throw notOne();
      await this.#answer(reply, messageId, options);
      return { status: "replied", messageId };
    } catch (error) {
      if (isOutage(error)) throw error;
      return { status: "refused", error };
    } finally {
      run.spool.release();
    }
  }

  #stepReceipt({ key, keepMs }: Receipt, messageId: string): StepReceipt {
    return { key: this.#receiptKey(key), keepMs, messageId, service: this.#location.name };
  }

  #receiptKey(key: string): string {
    return keyOf("receipt", this.#location.name, key);
  }
}
