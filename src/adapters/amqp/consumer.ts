import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Channel, ConsumeMessage } from "amqplib";
import { sleep, within } from "../../base/index.ts";
import { bodyOf, Context, promoteOrWrite, type Message } from "../../messages/index.ts";
import type { ReceiveServices } from "../adapter.ts";
import { submitUntilStored } from "../submitting.ts";
import { Broker, brokerError } from "./broker.ts";
import type { AmqpReceiveSettings } from "./settings.ts";

const pressureWaitMs = 100;

/** The context keys of a message's properties. */
const properties = {
  messageId: "AMQP.MessageId",
  correlationId: "AMQP.CorrelationId",
  replyTo: "AMQP.ReplyTo",
  type: "AMQP.Type",
} as const;

function messageOf({ content, fields, properties: given }: ConsumeMessage): Message {
  const context = new Context();
  promoteOrWrite(context, "AMQP.RoutingKey", fields.routingKey);
  for (const [name, key] of Object.entries(properties)) {
    const value: unknown = given[name as keyof typeof properties];
    if (typeof value === "string") promoteOrWrite(context, key, value);
  }
  if (Object.keys(given.headers ?? {}).length > 0) context.write("AMQP.Headers", JSON.stringify(given.headers));
  const [contentType, charset] = String(given.contentType ?? "").split(/\s*;\s*charset\s*=\s*"?|"|;/i);
  return {
    context,
    parts: [
      { name: "body", body: bodyOf(content), contentType: contentType || undefined, charset: charset || undefined },
    ],
  };
}

/** Some senders give many messages one id, so the body counts too. */
function receiptKeyOf({ content, properties: { messageId } }: ConsumeMessage): string | undefined {
  return messageId
    ? createHash("sha256")
        .update(`${String(messageId)}\0`)
        .update(content)
        .digest("base64url")
    : undefined;
}

export async function consume(settings: AmqpReceiveSettings, services: ReceiveServices): Promise<void> {
  let broker: Broker | undefined;
  try {
    broker = await Broker.connect(settings, services.baseFolder);
    await new Consumer(broker, settings, services).run();
  } catch (error) {
    throw brokerError(settings.url, broker?.lost.reason ?? error);
  } finally {
    broker?.drop(new Error("the location has stopped"));
  }
}

class Consumer {
  readonly #broker: Broker;
  readonly #settings: AmqpReceiveSettings;
  readonly #services: ReceiveServices;
  readonly #underWay = new Set<Promise<void>>();

  constructor(broker: Broker, settings: AmqpReceiveSettings, services: ReceiveServices) {
    this.#broker = broker;
    this.#settings = settings;
    this.#services = { ...services, signal: AbortSignal.any([services.signal, broker.lost]) };
  }

  async run(): Promise<void> {
    const { queue, declare, exchange, routingKeys, prefetch, timeout } = this.#settings;
    const { signal, ordered, clock } = this.#services;
    const broker = this.#broker;
    await broker.ensureQueue(queue, declare);
    const channel = await broker.channel();
    if (exchange !== undefined) for (const key of routingKeys) await channel.bindQueue(queue, exchange, key);
    await channel.prefetch(ordered ? 1 : prefetch);
    const onMessage = (delivery: ConsumeMessage | null): void => {
      if (delivery === null) return broker.drop(new Error(`the queue ${queue} was deleted`));
      if (signal.aborted) return;
      const taking: Promise<void> = this.#take(channel, delivery)
        .catch((error: unknown) => broker.drop(error))
        .finally(() => this.#underWay.delete(taking));
      this.#underWay.add(taking);
    };
    await channel.consume(queue, onMessage);
    this.#services.ready();
    if (!signal.aborted) await once(signal, "abort");
    await Promise.all(this.#underWay);
    broker.lost.throwIfAborted();
    // The broker has every acknowledgement once it answers this.
    await within(clock, timeout, channel.close());
  }

  async #take(channel: Channel, delivery: ConsumeMessage): Promise<void> {
    const services = this.#services;
    while (!services.signal.aborted && services.pressure() !== undefined)
      await sleep(services.clock, pressureWaitMs, services.signal);
    if (services.signal.aborted) return;
    const key = receiptKeyOf(delivery);
    const receipt = { key: key ?? randomUUID(), keepMs: this.#settings.rememberIdsFor };
    const traceparent: unknown = delivery.properties.headers?.["traceparent"];
    const isStored = await submitUntilStored(services, () => ({
      message: messageOf(delivery),
      receipt,
      onFailure: "suspend",
      traceparent: typeof traceparent === "string" ? traceparent : undefined,
    }));
    if (!isStored || this.#broker.lost.aborted) return;
    channel.ack(delivery);
    if (key === undefined) services.forget(receipt.key);
  }
}
