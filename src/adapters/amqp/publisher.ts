import type { ConfirmChannel, Message as Returned, Options } from "amqplib";
import { LoginGuard } from "../../base/index.ts";
import { readBody, mainBody } from "../../messages/index.ts";
import type { AdapterServices, Outgoing, Sender } from "../adapter.ts";
import { SendFailure } from "../send-failure.ts";
import { Broker, brokerError } from "./broker.ts";
import type { AmqpSendSettings } from "./settings.ts";

interface Link {
  readonly broker: Broker;
  readonly channel: ConfirmChannel;
  /** The ids of messages that no queue took. A return comes before its confirm. */
  readonly returned: Set<string>;
}

/** Sends on one channel, with any number of messages awaiting their confirms. */
export class Publisher implements Sender {
  readonly #settings: AmqpSendSettings;
  readonly #services: AdapterServices;
  readonly #logins: LoginGuard;
  #link: Promise<Link> | undefined;

  constructor(settings: AmqpSendSettings, services: AdapterServices) {
    this.#settings = settings;
    this.#services = services;
    this.#logins = new LoginGuard(services.clock);
  }

  async send(outgoing: Outgoing): Promise<undefined> {
    const { url, queue, exchange = "", routingKey = "" } = this.#settings;
    const { message, deliveryId } = outgoing;
    const content = await readBody(mainBody(message), this.#services.limits.treeBytes);
    const key = queue ?? message.context.text("AMQP.OutboundRoutingKey") ?? routingKey;
    const options = this.#optionsFor(outgoing);
    refuseLongTexts({ ...options, routingKey: key });
    const link = await (this.#link ?? this.#logins.attempt(() => (this.#link ??= this.#connect())));
    await this.#publish(link, exchange, key, content, options).catch((error: unknown) => {
      throw brokerError(url, link.broker.lost.reason ?? error);
    });
    if (!link.returned.delete(deliveryId)) return undefined;
    // A queue that has been deleted is declared again by the next connection.
    if (queue !== undefined) link.broker.drop(new Error(`the queue ${queue} is gone`));
    throw new SendFailure("amqp.unroutable", {
      message: `No queue took the message${exchange && ` from the exchange ${exchange}`}, whose routing key is "${key}".`,
      hint: "Make or bind a queue for that key, then resume the message.",
    });
  }

  async close(): Promise<void> {
    const link = await this.#link?.catch(() => undefined);
    link?.broker.drop(new Error("the port has stopped"));
  }

  #optionsFor({ message: { context, parts }, deliveryId, publishedAt, traceparent }: Outgoing): Options.Publish {
    const { contentType, headers, priority, expireAfter } = this.#settings;
    const [{ contentType: own, charset } = {}] = parts;
    return {
      persistent: true,
      mandatory: true,
      messageId: deliveryId,
      timestamp: Math.floor(publishedAt / 1_000),
      contentType: contentType ?? (own && charset && !own.includes(";") ? `${own}; charset=${charset}` : own),
      correlationId: context.text("AMQP.CorrelationId"),
      replyTo: context.text("AMQP.ReplyTo"),
      type: context.text("AMQP.Type") ?? context.text("MSMQ.Label"),
      headers: traceparent === undefined ? headers : { ...headers, traceparent },
      priority,
      expiration: expireAfter,
    };
  }

  #publish(
    { broker, channel }: Link,
    exchange: string,
    key: string,
    content: Buffer,
    options: Options.Publish,
  ): Promise<void> {
    const { timeout } = this.#settings;
    return new Promise((resolve, reject) => {
      channel.publish(exchange, key, content, options, (error: Error | null) => {
        cancel();
        if (error) reject(error);
        else resolve();
      });
      const cancel = this.#services.clock.after(timeout, () => {
        const error = new Error(`it confirmed nothing for ${timeout} ms, and may be short of memory or disk`);
        broker.drop(error);
        reject(error);
      });
    });
  }

  async #connect(): Promise<Link> {
    const { url, queue, declare } = this.#settings;
    let broker: Broker | undefined;
    try {
      broker = await Broker.connect(this.#settings, this.#services.baseFolder);
      if (queue !== undefined) await broker.ensureQueue(queue, declare);
      const returned = new Set<string>();
      const channel = await broker.confirmChannel();
      channel.on("return", ({ properties }: Returned) => returned.add(String(properties.messageId)));
      broker.lost.throwIfAborted();
      broker.lost.addEventListener("abort", () => (this.#link = undefined));
      return { broker, channel, returned };
    } catch (error) {
      this.#link = undefined;
      broker?.drop(error);
      throw brokerError(url, error);
    }
  }
}

/** The library would fail half way through writing one, and spoil the channel for other messages. */
function refuseLongTexts(fields: object): void {
  for (const [name, value] of Object.entries(fields)) {
    if (typeof value !== "string" || Buffer.byteLength(value) <= 255) continue;
    const message = `The message's ${name} is longer than the 255 bytes that AMQP allows.`;
    throw new SendFailure("amqp.too-long", { message, hint: "Shorten it.", blame: "input", permanent: true });
  }
}
