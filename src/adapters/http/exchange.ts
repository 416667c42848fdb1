import type { IncomingHttpHeaders } from "node:http";
import { Readable } from "node:stream";
import type { Dispatcher } from "undici";
import { KiB, WaybillError, type Cancel, type Clock } from "../../base/index.ts";
import type { Body, Spool } from "../../messages/index.ts";
import type { AdapterServices } from "../adapter.ts";
import { SendFailure } from "../send-failure.ts";
import { decompressed, IncomingBody, type SizeLimit } from "./bodies.ts";
import { connectionFailure, locationOf } from "./send-errors.ts";
import type { ClientSettings } from "./settings.ts";

/** A reply that nobody wants is read this far, to keep its connection. */
const unwantedReplyBytes = 64 * KiB;

export interface HttpRequest {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  /** Names and values by turns. */
  readonly headers: string[];
  readonly body: Body | undefined;
  /** Holds a large reply. A client whose `maxReplySize` keeps replies in memory needs none. */
  readonly spool?: Spool;
  wantsBody(status: number): boolean;
}

export interface HttpReply {
  readonly status: number;
  readonly statusText: string;
  readonly headers: IncomingHttpHeaders;
  /** Undefined if it was not wanted. */
  readonly body: Body | undefined;
}

/** What all the exchanges of one sender share. */
export interface Destination {
  readonly settings: ClientSettings;
  readonly services: AdapterServices;
  readonly url: URL;
  /** For people, so without secrets. */
  readonly address: string;
  readonly pool: Dispatcher;
  readonly deadlines: Deadlines;
  readonly replyLimit: SizeLimit;
}

/** The exchanges under way. They have one time limit, so they expire in the order that they began, on one timer. */
export class Deadlines {
  readonly #clock: Clock;
  // Not a Set, for the reason that `InFlight` gives.
  readonly #open: Exchange[] = [];
  #cancel: Cancel | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  add(exchange: Exchange): void {
    this.#open.push(exchange);
    if (!this.#cancel) this.#expire();
  }

  remove(exchange: Exchange): void {
    const at = this.#open.indexOf(exchange);
    if (at === 0) this.#open.shift();
    else if (at > 0) this.#open.splice(at, 1);
  }

  close(): void {
    this.#cancel?.();
  }

  #expire(): void {
    this.#cancel = undefined;
    for (let exchange; (exchange = this.#open[0]);) {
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
  readonly #request: HttpRequest;
  readonly #resolve: (reply: HttpReply | Promise<HttpReply>) => void;
  readonly #reject: (error: unknown) => void;
  #path: string;
  #redirects = 0;
  #controller: Dispatcher.DispatchController | undefined;
  #status = 0;
  #statusText = "";
  #replyHeaders: IncomingHttpHeaders = {};
  #reply: IncomingBody | undefined;
  #unwantedBytes = 0;
  #settled = false;

  constructor(
    to: Destination,
    request: HttpRequest,
    resolve: (reply: HttpReply | Promise<HttpReply>) => void,
    reject: (error: unknown) => void,
  ) {
    this.dueAt = to.services.clock.now() + to.settings.timeout;
    this.#to = to;
    this.#path = request.path;
    this.#request = request;
    this.#resolve = resolve;
    this.#reject = reject;
  }

  start(): void {
    this.#to.deadlines.add(this);
    this.#dispatch();
  }

  timeOut(): void {
    const message = `${this.#to.address} did not finish answering within ${this.#to.settings.timeout / 1000} s.`;
    this.#cut(new SendFailure("http.timeout", { message, hint: "Check the service, or raise the port's timeout." }));
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#settled) controller.abort(new Error("The time ran out while connecting."));
  }

  onResponseStart(
    controller: Dispatcher.DispatchController,
    status: number,
    headers: IncomingHttpHeaders,
    text = "",
  ): void {
    if (status < 200) return;
    this.#status = status;
    this.#replyHeaders = headers;
    this.#statusText = text;
    this.#reply = this.#request.wantsBody(status)
      ? new IncomingBody(controller, () => this.#request.spool!)
      : undefined;
  }

  onResponseData(_: Dispatcher.DispatchController, chunk: Buffer): void {
    const { replyLimit } = this.#to;
    if (this.#reply) {
      if (this.#reply.size + chunk.length > replyLimit.bytes) this.#cut(replyLimit.error());
      else this.#reply.add(chunk);
    } else if ((this.#unwantedBytes += chunk.length) > unwantedReplyBytes) this.#cut(new Error("The reply is long."));
  }

  onResponseEnd(): void {
    if (this.#settled) return;
    const next = this.#redirectTarget();
    if (!next) return this.#conclude();
    this.#reply?.abandon();
    this.#path = next.pathname + next.search;
    this.#redirects++;
    this.#status = 0;
    this.#controller = undefined;
    this.#dispatch();
  }

  onResponseError(_: Dispatcher.DispatchController, error: Error): void {
    if (this.#settled) return;
    // Where the body is not wanted, the status has said everything.
    if (this.#status !== 0 && !this.#reply) return this.#conclude();
    this.#settle();
    this.#reply?.abandon();
    this.#reject(error instanceof WaybillError ? error : connectionFailure(this.#to.address, error));
  }

  #dispatch(): void {
    const { method, headers: given, body: content } = this.#request;
    const isStreamed = content !== undefined && !content.bytes;
    const headers = isStreamed ? [...given, "content-length", String(content.size)] : given;
    const body = isStreamed ? Readable.from(content.chunks(), { objectMode: false }) : content?.bytes;
    this.#to.pool.dispatch({ origin: this.#to.url.origin, path: this.#path, method, headers, body }, this);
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
    const replyWith = (body: Body | undefined): HttpReply => ({
      status: this.#status,
      statusText: this.#statusText,
      headers: this.#replyHeaders,
      body,
    });
    const encoding = this.#replyHeaders["content-encoding"];
    const body = this.#reply && encoding ? this.#decompress(this.#reply, String(encoding)) : this.#reply?.end();
    this.#resolve(body instanceof Promise ? body.then(replyWith) : replyWith(body));
  }

  /** A port's headers may ask for compression, and some servers compress unasked. */
  async #decompress(reply: IncomingBody, encoding: string): Promise<Body> {
    const { address, replyLimit } = this.#to;
    return decompressed(await reply.end(), encoding, replyLimit, this.#request.spool).catch((error: Error) => {
      throw error instanceof WaybillError ? error : connectionFailure(address, error);
    });
  }

  /** Only 307 and 308 keep the method and the body, and only the same server may see the message and the login. */
  #redirectTarget(): URL | undefined {
    if ((this.#status !== 307 && this.#status !== 308) || this.#redirects >= this.#to.settings.maxRedirects) return;
    const { origin } = this.#to.url;
    const next = locationOf(this.#replyHeaders, origin + this.#path);
    return next?.origin === origin ? next : undefined;
  }
}

export function headerOf({ headers }: Pick<HttpReply, "headers">, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value[0] : value;
}
