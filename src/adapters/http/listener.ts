import { once } from "node:events";
import {
  createServer,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  type Server,
  type ServerResponse,
} from "node:http";
import type { ServerOptions as TlsOptions } from "node:https";
import type { AddressInfo } from "node:net";
import { unescape } from "node:querystring";
import { codeOf, describeError, hasCode, WaybillError, type Logger } from "../../base/index.ts";
import type { HttpHandler } from "../adapter.ts";

export interface ListenerOptions {
  /** Defaults to loopback. */
  readonly host?: string | undefined;
  /** 0 picks a free one. */
  readonly port: number;
  readonly log: Logger;
  readonly tls?: TlsOptions | undefined;
}

/** Longer than the 60 s of common proxies, so that they never reuse a connection that we are closing. */
const keepAliveMs = 75_000;
/** A caller that is cut off while it still sends may never read why it was refused. */
const lingerMs = 5_000;

/** The one spelling of a route: decoded, in lower case, with no closing slash. A query may be part of it. */
export function routeKey(route: string): string {
  return unescape(route)
    .toLowerCase()
    .replace(/^([^?]+?)\/(?=\?|$)/, "$1");
}

/** The routes that could serve a URL, best first: with its query, without, and then each folder's `/*`. */
function* keysFor(url: string): Iterable<string> {
  if (url.includes("?")) yield routeKey(url);
  const path = routeKey(url.split("?", 1)[0]!);
  yield path;
  for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) yield `${path.slice(0, end)}/*`;
  yield "/*";
}

/** Ends an exchange with a line of plain text. */
export function answer(response: ServerResponse, status: number, text: string, headers?: OutgoingHttpHeaders): void {
  if (response.headersSent) return void response.destroy();
  const body = `${text}\n`;
  response.writeHead(status, {
    ...headers,
    "content-type": "text/plain; charset=utf-8",
    "content-length": Buffer.byteLength(body),
    "x-content-type-options": "nosniff",
  });
  response.end(body);
  const { req: request } = response;
  if (request.complete) return;
  request.resume();
  setTimeout(() => request.complete || request.destroy(), lingerMs).unref();
}

export function answerBusy(response: ServerResponse, why: string): void {
  answer(response, 503, `${why} Try again shortly.`, { "retry-after": "1" });
}

/** A port on which paths are served and withdrawn as locations come and go. */
export class HttpListener {
  readonly #server: Server;
  readonly #scheme: string;
  readonly #log: Logger;
  readonly #handlers = new Map<string, HttpHandler>();
  #expected: ReadonlySet<string> | undefined;
  // A caller does not try again after 404, so that is not said before the routes are known.
  #others: HttpHandler = (_, response) =>
    this.#expected
      ? answer(response, 404, "No receive location has this path.")
      : answerBusy(response, "The node is starting.");

  static async open({ host = "127.0.0.1", port, log, tls }: ListenerOptions): Promise<HttpListener> {
    const server = tls ? (await import("node:https")).createServer(tls) : createServer();
    const listener = new HttpListener(server, tls ? "https" : "http", log);
    try {
      await once(server.listen({ host, port, backlog: 4_096 }), "listening");
    } catch (cause) {
      throw new WaybillError("http.cannot-listen", {
        message: `Waybill cannot listen on ${host} port ${port} (${describeError(cause)}).`,
        hint: hasCode(cause, "EADDRINUSE") ? "Stop what uses that port, or choose another." : "Choose another address.",
        blame: "environment",
        cause,
      });
    }
    server.on("error", (error) => log.error({ code: codeOf(error) }, `The listener failed: ${describeError(error)}`));
    return listener;
  }

  private constructor(server: Server, scheme: string, log: Logger) {
    this.#server = server;
    this.#scheme = scheme;
    this.#log = log;
    server.keepAliveTimeout = keepAliveMs;
    server.on("request", (request, response) => this.#dispatch(request, response));
    server.on("checkContinue", (request, response) => {
      // Ask for the body only if the handler wants it.
      request.once("resume", () => response.headersSent || response.writeContinue());
      this.#dispatch(request, response);
    });
  }

  get url(): string {
    const { address, family, port } = this.#server.address() as AddressInfo;
    return `${this.#scheme}://${family === "IPv6" ? `[${address}]` : address}:${port}`;
  }

  /** Serves a route, or with `/*` all that lies under it, until `signal` aborts. */
  serve(route: string, handler: HttpHandler, signal?: AbortSignal): void {
    if (signal?.aborted) return;
    const key = routeKey(route);
    if (this.#handlers.has(key)) {
      throw new WaybillError("http.route-taken", {
        message: `${route} is served already.`,
        hint: "Use another route.",
      });
    }
    this.#handlers.set(key, handler);
    signal?.addEventListener("abort", () => this.#handlers.delete(key), { once: true });
  }

  /** Takes the requests for every path that has no handler of its own. */
  serveOthers(handler: HttpHandler): void {
    this.#others = handler;
  }

  /** The routes of all locations. While one is not served its callers get 503, and try again, rather than 404. */
  expectRoutes(routes: Iterable<string>): void {
    this.#expected = new Set(Array.from(routes, routeKey));
  }

  /** Takes no more connections, and gives the exchanges that are under way `graceMs` to end. */
  async close(graceMs = 5_000): Promise<void> {
    const sweep = setInterval(() => this.#server.closeIdleConnections(), 10);
    const cut = setTimeout(() => this.#server.closeAllConnections(), graceMs);
    await new Promise((resolve) => this.#server.close(resolve));
    clearInterval(sweep);
    clearTimeout(cut);
  }

  #dispatch(request: IncomingMessage, response: ServerResponse): void {
    const url = request.url!;
    try {
      (this.#handlers.get(url) ?? this.#find(url))(request, response);
    } catch (error) {
      this.#log.error({ code: codeOf(error) }, `A request could not be handled: ${describeError(error)}`);
      answer(response, 500, "The request could not be handled.");
    }
  }

  #find(url: string): HttpHandler {
    for (const key of keysFor(url)) {
      const handler = this.#handlers.get(key);
      if (handler) return handler;
      if (this.#expected?.has(key))
        return (_, response) => answerBusy(response, "This location is not taking input now.");
    }
    return this.#others;
  }
}
