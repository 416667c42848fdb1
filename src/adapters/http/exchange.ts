import type { IncomingHttpHeaders } from "node:http";
import { Readable } from "node:stream";
import type { Dispatcher } from "undici";
import { KiB, WaybillError, type Cancel, type Clock } from "../../base/index.ts";
import { Context, mainBody, tooLarge, type Message } from "../../messages/index.ts";
import type { AdapterServices, Outgoing } from "../adapter.ts";
import { SendFailure } from "../send-failure.ts";
import { bodyPart, IncomingBody } from "./bodies.ts";
import { shownUrl } from "./secrets.ts";
import { connectionFailure, statusFailure } from "./send-errors.ts";
import type { HttpSendSettings } from "./settings.ts";

/** A reply that nobody wants is read this far, to keep its connection. */
const unwantedReplyBytes = 64 * KiB;
const longestRetryAfterMs = 3_600_000;

/** What all the exchanges of one sender share. */
export interface Destination {
  readonly settings: HttpSendSettings;
  readonly services: AdapterServices;
  readonly url: URL;
  readonly path: string;
  /** For people, so without secrets. */
  readonly address: string;
  readonly pool: Dispatcher;
  readonly deadlines: Deadlines;
}

/** The exchanges under way. They have one time limit, so they expire in the order that they began, on one timer. */
export class Deadlines {
  readonly #clock: Clock;
  readonly #open = new Set<Exchange>();
  #cancel: Cancel | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  add(exchange: Exchange): void {
    this.#open.add(exchange);
    if (!this.#cancel) this.#expire();
  }

  remove(exchange: Exchange): void {
    this.#open.delete(exchange);
  }

  close(): void {
    this.#cancel?.();
  }

  #expire(): void {
    this.#cancel = undefined;
    for (const exchange of this.#open) {
      const leftMs = exchange.dueAt - this.#clock.now();
      if (leftMs <= 0) exchange.timeOut();
      else return void (this.#cancel = this.#clock.after(leftMs, () => this.#expire()));
    }
  }
}

/** One attempt to send a message, with its redirects. */
export class Exchange implements Dispatcher.DispatchHandler {
  readonly dueAt: number;
  readonly #to: Destination;
  readonly #outgoing: Outgoing;
  readonly #headers: string[];
  readonly #resolve: (reply: Message | undefined | Promise<Message>) => void;
  readonly #reject: (error: unknown) => void;
  #url: URL;
  #redirects = 0;
  #controller: Dispatcher.DispatchController | undefined;
  #status = 0;
  #replyHeaders: IncomingHttpHeaders | undefined;
  #reply: IncomingBody | undefined;
  #unwantedBytes = 0;
  #settled = false;

  constructor(
    to: Destination,
    outgoing: Outgoing,
    headers: string[],
    resolve: (reply: Message | undefined | Promise<Message>) => void,
    reject: (error: unknown) => void,
  ) {
    this.dueAt = to.services.clock.now() + to.settings.timeout;
    this.#to = to;
    this.#url = to.url;
    this.#outgoing = outgoing;
    this.#headers = headers;
    this.#resolve = resolve;
    this.#reject = reject;
  }

  start(): void {
    this.#to.deadlines.add(this);
    this.#dispatch(this.#to.path);
  }

  timeOut(): void {
    const message = `${this.#to.address} did not finish answering within ${this.#to.settings.timeout / 1000} s.`;
    this.#cut(new SendFailure("http.timeout", { message, hint: "Check the service, or raise the port's timeout." }));
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#settled) controller.abort(new Error("The time ran out while connecting."));
  }

  onResponseStart(controller: Dispatcher.DispatchController, status: number, headers: IncomingHttpHeaders): void {
    if (status < 200) return;
    this.#status = status;
    this.#replyHeaders = headers;
    if (status < 300 && this.#to.services.twoWay)
      this.#reply = new IncomingBody(controller, () => this.#outgoing.spool);
  }

  onResponseData(_: Dispatcher.DispatchController, chunk: Buffer): void {
    const { httpBodyBytes } = this.#to.services.limits;
    if (this.#reply) {
      this.#reply.add(chunk);
      if (this.#reply.size > httpBodyBytes) this.#cut(tooLarge("httpBodyBytes", httpBodyBytes));
    } else if ((this.#unwantedBytes += chunk.length) > unwantedReplyBytes) this.#cut(new Error("The reply is long."));
  }

  onResponseEnd(): void {
    if (this.#settled) return;
    const next = this.#redirectTarget();
    if (!next) return this.#conclude();
    this.#url = next;
    this.#redirects++;
    this.#status = 0;
    this.#controller = undefined;
    this.#dispatch(next.pathname + next.search);
  }

  onResponseError(_: Dispatcher.DispatchController, error: Error): void {
    if (this.#settled) return;
    // Where the body is not wanted, the status has said everything.
    if (this.#status !== 0 && !this.#reply) return this.#conclude();
    this.#settle();
    this.#reply?.abandon();
    this.#reject(error instanceof WaybillError ? error : connectionFailure(this.#to.address, error));
  }

  #dispatch(path: string): void {
    const { bytes, size } = mainBody(this.#outgoing.message);
    const headers = bytes ? this.#headers : [...this.#headers, "content-length", String(size)];
    const body = bytes ?? Readable.from(mainBody(this.#outgoing.message).chunks(), { objectMode: false });
    this.#to.pool.dispatch({ path, method: this.#to.settings.method, headers, body }, this);
  }

  #cut(error: Error): void {
    this.onResponseError(this.#controller!, error);
    this.#controller?.abort(error);
  }

  #settle(): void {
    this.#settled = true;
    this.#to.deadlines.remove(this);
  }

  #conclude(): void {
    this.#settle();
    if (this.#status >= 300) return this.#reject(this.#refusal());
    this.#resolve(this.#reply && this.#replyMessage(this.#reply));
  }

  async #replyMessage(reply: IncomingBody): Promise<Message> {
    const context = new Context().write("HTTP.ResponseStatusCode", this.#status);
    return { context, parts: [bodyPart(await reply.end(), this.#header("content-type"))] };
  }

  #header(name: string): string | undefined {
    return [this.#replyHeaders?.[name]].flat()[0];
  }

  /** Only 307 and 308 keep the method and the body, and only the same server may see the message and the login. */
  #redirectTarget(): URL | undefined {
    if ((this.#status !== 307 && this.#status !== 308) || this.#redirects >= this.#to.settings.maxRedirects) return;
    const next = this.#location();
    return next?.origin === this.#url.origin ? next : undefined;
  }

  #location(): URL | undefined {
    const location = this.#header("location");
    return location && URL.canParse(location, this.#url.href) ? new URL(location, this.#url) : undefined;
  }

  #refusal(): SendFailure {
    const { address, url } = this.#to;
    if (this.#status < 400) {
      const target = this.#location();
      // A redirect often keeps the path, which may be hidden.
      const shown = target ? shownUrl(target.href, address !== shownUrl(url.href, false)) : "nowhere";
      return new SendFailure("http.redirect", {
        message: `${address} answered ${this.#status}, a redirect to ${shown} that was not followed.`,
        hint: "Put the final address in url. Only 307 and 308 are followed, on the same server, up to maxRedirects.",
      });
    }
    const retryAfterMs = parseRetryAfter(this.#header("retry-after"), this.#to.services.clock.now());
    return statusFailure(address, this.#status, retryAfterMs);
  }
}

/** Seconds or a date. It is capped, and stretched by up to a tenth so that retries do not all come at once. */
function parseRetryAfter(header: string | undefined, now: number): number | undefined {
  if (header === undefined) return undefined;
  const waitMs = /^\d+$/.test(header.trim()) ? Number(header) * 1000 : Date.parse(header) - now;
  return waitMs > 0 ? Math.round(Math.min(waitMs, longestRetryAfterMs) * (1 + Math.random() / 10)) : undefined;
}
