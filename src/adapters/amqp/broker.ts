import type { Channel, ChannelModel, ConfirmChannel } from "amqplib";
import { describeError, WaybillError } from "../../base/index.ts";
import { loadTls } from "../http/credentials.ts";
import type { ConnectionSettings } from "./settings.ts";

const notFound = 404;

/** For people, so without the login. */
export function shownUrl(url: string): string {
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host}${pathname.replace(/\/$/, "")}`;
}

export function brokerError(url: string, cause: unknown): WaybillError {
  if (cause instanceof WaybillError) return cause;
  const told = describeError(cause).replace(/\.$/, "");
  // The library drops the broker's own words for this.
  const reason = told.includes("Expected ConnectionOpenOk") ? "it has no such virtual host for this user" : told;
  const isRefusal = /ACCESS.REFUSED/.test(reason);
  const code = !isRefusal ? "failed" : reason.startsWith("Handshake") ? "login-refused" : "refused";
  return new WaybillError(`amqp.${code}`, {
    message: `The broker ${shownUrl(url)} failed: ${reason}.`,
    hint: isRefusal
      ? "Check the user, the password and the user's rights."
      : "Check that it is running, and has the virtual host, queue or exchange.",
    blame: "environment",
    cause,
  });
}

/** One connection. Once anything on it fails it is over, and its owner makes another. */
export class Broker {
  /** Aborted, with the cause, when it is over. */
  readonly lost: AbortSignal;
  readonly #model: ChannelModel;
  readonly #ending: AbortController;

  static async connect(settings: ConnectionSettings, baseFolder: string): Promise<Broker> {
    const { connect, credentials } = await import("amqplib");
    const { user, password, tls, timeout } = settings;
    const url = new URL(settings.url);
    if (!url.searchParams.has("heartbeat")) url.searchParams.set("heartbeat", "30");
    const ending = new AbortController();
    const login = [user ?? decodeURIComponent(url.username), password ?? decodeURIComponent(url.password)] as const;
    const socketOptions = {
      ...(tls && (await loadTls(tls, baseFolder))),
      ...(login[0] && { credentials: credentials.plain(...login) }),
      timeout,
      noDelay: true,
      // The library hands this to its socket, which has no other way to be closed at once.
      signal: ending.signal,
      clientProperties: { connection_name: "waybill" },
    };
    const model = await connect(url.href, socketOptions);
    return new Broker(model, ending);
  }

  private constructor(model: ChannelModel, ending: AbortController) {
    this.#model = model;
    this.#ending = ending;
    this.lost = ending.signal;
    model.on("error", (error) => this.drop(error));
    model.on("close", (error) => this.drop(error ?? new Error("it closed the connection")));
  }

  async channel(): Promise<Channel> {
    return this.#watched(await this.#model.createChannel());
  }

  async confirmChannel(): Promise<ConfirmChannel> {
    return this.#watched(await this.#model.createConfirmChannel());
  }

  /** A queue that exists is taken as it is, whatever its arguments. */
  async ensureQueue(queue: string, declares: boolean): Promise<void> {
    // A failed check closes its channel.
    const probe = (await this.#model.createChannel()).on("error", () => {});
    try {
      await probe.checkQueue(queue);
      await probe.close();
    } catch (error) {
      if (!declares || (error as { code?: number }).code !== notFound) throw error;
      const channel = await this.channel();
      await channel.assertQueue(queue, { durable: true });
      await channel.close();
    }
  }

  /** Ends it at once. */
  drop(reason: unknown): void {
    this.#ending.abort(reason);
  }

  #watched<T extends Channel>(channel: T): T {
    return channel.on("error", (error) => this.drop(error));
  }
}
