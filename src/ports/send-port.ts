import type { SendEndpoint } from "../adapters/index.ts";
import type { AffiliateLogin, SendPort, Transport } from "../applications/index.ts";
import { timeOfId, WaybillError } from "../base/index.ts";
import { deliveryId, isOutage, postponed, queueOf, type Consumer, type Lease, type Step } from "../messagebox/index.ts";
import { type Context, type Message, promoteOrWrite } from "../messages/index.ts";
import type { PipelineRun } from "../pipelines/index.ts";
import { takePolicyTraces } from "../rules/index.ts";
import { redeemTicket, Vault } from "../sso/index.ts";
import { trackedProperties } from "../tracking/index.ts";
import { Intake } from "./intake.ts";
import type { Scene } from "./notices.ts";
import { PortActivities } from "./port-activities.ts";
import { addressToCaller, guidOf, traceparentKey } from "./port-properties.ts";
import { adapterServices, pipelineRun, type PortServices } from "./port-services.ts";
import {
  consumedStep,
  failedStep,
  givenUpStep,
  mayHaveBeenSent,
  sentStep,
  unusableReply,
  type SendAttempt,
  type SendStep,
} from "./send-outcomes.ts";
import { ticketKey, userKey } from "./sender-identity.ts";
import { Senders } from "./senders.ts";

// A message outside its own transport's window is looked at again this often, in case the window has been changed.
const longestPostponementMs = 15 * 60_000;

/** Sends what is delivered to one send port, and takes in the replies if it is two-way. */
export class RunningSendPort implements Consumer {
  readonly queues: readonly string[];
  readonly concurrency: number;
  readonly rank: Consumer["rank"];
  readonly responses: Intake | undefined;

  readonly #port: SendPort;
  readonly #services: PortServices;
  readonly #urgentQueue: string;
  readonly #activities: PortActivities;
  readonly #trackAllBut: ReadonlySet<string> | undefined;
  #senders: Senders | undefined;
  #vault: Vault | undefined;
  #closed = false;

  constructor(port: SendPort, startedGroups: readonly string[], services: PortServices) {
    const { name, ordering, primary } = port;
    this.#port = port;
    this.#services = services;
    this.#trackAllBut = port.trackProperties ? services.application.sensitiveProperties : undefined;
    this.#activities = new PortActivities(services, name, "send");
    this.#urgentQueue = queueOf("urgent", name);
    const own = [...startedGroups.map((group) => queueOf("held", name, group)), queueOf("send", name)];
    this.queues = [this.#urgentQueue, ...(port.state === "started" ? own : [])];
    // One at a time also orders what was queued before the port became ordered.
    this.concurrency = ordering && ordering.by === undefined ? 1 : port.concurrency;
    this.rank = { host: port.host, priority: port.priority };
    this.responses = port.twoWay
      ? new Intake(
          {
            name,
            pipeline: port.pipelines.receive,
            scene: this.#sceneAt(primary.endpoint),
            queue: queueOf("response", name),
            batchQueue: queueOf("response-batch", name),
            routeFailedMessages: port.routeFailedMessages,
            trackBodies: port.trackBodies,
            activities: new PortActivities(services, name, "receive"),
            trackAllBut: this.#trackAllBut,
          },
          services,
        )
      : undefined;
  }

  opensAt(queue: string, now: number): number {
    const { primary, backup } = this.#port;
    return queue === this.#urgentQueue
      ? now
      : Math.min(opensAt(primary, now), backup ? opensAt(backup, now) : Infinity);
  }

  async handle(lease: Lease, done: () => void): Promise<void> {
    const { box } = this.#services;
    const port = this.#port;
    const transport = lease.delivery.progress?.onBackup && port.backup ? port.backup : port.primary;
    const run = pipelineRun(this.#services);
    try {
      const step: SendStep | undefined =
        this.#postponement(lease, transport) ??
        (await this.#send({ box, port, transport, lease, scene: this.#sceneAt(transport.endpoint) }, run));
      const committed = step && box.commit(step);
      done();
      if (await committed) await box.commit(step!.ifRefused!);
    } finally {
      run.spool.release();
    }
  }

  /** Ends the sends that are under way. They are tried again later, and use up no retry. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#senders?.close();
  }

  #postponement(lease: Lease, transport: Transport): Step | undefined {
    const { delivery } = lease;
    const now = this.#services.box.clock.now();
    // The head of a lane that came through a group that is stopped.
    if (!this.queues.includes(delivery.queue)) return postponed(delivery, now, mayHaveBeenSent(lease));
    const dueAt =
      delivery.queue === this.#urgentQueue ? now : Math.min(opensAt(transport, now), now + longestPostponementMs);
    return dueAt > now ? postponed(delivery, dueAt, mayHaveBeenSent(lease)) : undefined;
  }

  /** Gives the step that settles the lease, unless that was committed with a reply. */
  async #send(attempt: SendAttempt, run: PipelineRun): Promise<SendStep | undefined> {
    const { lease, port, transport } = attempt;
    const { delivery } = lease;
    let message: Message | undefined;
    let endpoint: SendEndpoint;
    try {
      message = await port.pipelines.send.send(lease.message, run);
      const reports = this.#activities.sending(delivery.messageId, lease.message, message, run);
      if (reports) attempt.activities = await reports;
      if (!message) return consumedStep(attempt);
      attempt.policies = takePolicyTraces(message.context);
      if (this.#trackAllBut) attempt.tracked = trackedProperties(message.context, this.#trackAllBut);
      endpoint = transport.login
        ? await this.#asSender(transport.login, lease.message.context)
        : endpointFor(transport, message.context);
    } catch (error) {
      if (isOutage(error)) throw error;
      return givenUpStep(attempt, error, false);
    }
    attempt.scene = this.#sceneAt(endpoint);
    if (this.#closed) return postponed(delivery, 0, mayHaveBeenSent(lease));

    const outgoing = {
      message,
      messageId: delivery.messageId,
      deliveryId: deliveryId(delivery),
      repeat: mayHaveBeenSent(lease),
      publishedAt: timeOfId(delivery.messageId),
      traceparent: lease.message.context.text(traceparentKey),
      spool: run.spool,
    };
    let reply: Message | undefined;
    try {
      this.#senders ??= new Senders(adapterServices(this.#services, port.name, port.twoWay));
      reply = await this.#senders.use(endpoint, (sender) => sender.send(outgoing));
    } catch (error) {
      return this.#closed ? postponed(delivery, 0, true) : failedStep(attempt, error);
    }
    if (!reply || !this.responses) return sentStep(attempt);
    await this.#takeReply(this.responses, reply, attempt);
    return undefined;
  }

  async #asSender(login: AffiliateLogin, context: Context): Promise<SendEndpoint> {
    const { store, clock } = this.#services.box;
    const redemption = {
      application: login.application,
      ticket: context.text(ticketKey),
      sender: context.text(userKey),
    };
    const [user, password = ""] = await redeemTicket((this.#vault ??= new Vault(store)), redemption, clock.now());
    return login.endpointFor(user!, password);
  }

  /** The reply is stored in the commit that ends the request. */
  async #takeReply(intake: Intake, reply: Message, attempt: SendAttempt): Promise<void> {
    const { box, port, lease, scene } = attempt;
    const request = lease.message.context;
    const id = box.newId();
    const { context } = reply;
    context.promote("BTS.SPName", port.name).promote("BTS.SPID", guidOf("send port", port.name));
    context.write("BTS.MessageID", id).write("BTS.InterchangeID", id);
    promoteOrWrite(context, "BTS.InboundTransportLocation", scene.address);
    promoteOrWrite(context, "BTS.InboundTransportType", scene.adapter);
    promoteOrWrite(context, "BTS.CorrelationToken", request.text("BTS.CorrelationToken"));
    addressToCaller(context, request);
    const traceparent = request.read(traceparentKey);
    if (traceparent !== undefined) context.write(traceparentKey, traceparent);
    await intake.accept({
      id,
      input: reply,
      onFailure: "suspend",
      step: sentStep(attempt, id),
      ifFruitless: (failure) => unusableReply(attempt, failure),
    });
  }

  #sceneAt(given: Transport["endpoint"]): Scene {
    const endpoint = typeof given === "function" ? undefined : given;
    return {
      direction: "outbound",
      port: this.#port.name,
      address: endpoint?.address,
      adapter: endpoint?.transportType,
    };
  }
}

function opensAt({ schedule }: Transport, now: number): number {
  return schedule?.opensAt(now) ?? now;
}

function endpointFor({ endpoint }: Transport, context: Context): SendEndpoint {
  if (typeof endpoint !== "function") return endpoint;
  const address = context.text("BTS.OutboundTransportLocation");
  if (address) return endpoint(address, context);
  throw new WaybillError("send.no-address", {
    message: "The port is dynamic, and the message has no BTS.OutboundTransportLocation.",
    hint: "Set that property to an address such as file:///folder/name.xml or https://host/path.",
  });
}
