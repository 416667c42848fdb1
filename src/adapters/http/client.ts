import type { Dispatcher } from "undici";
import { inlineBodyBytes, type Context } from "../../messages/index.ts";
import type { AdapterServices, Outgoing } from "../adapter.ts";
import { badAddress } from "../dynamic.ts";
import type { SendFailure } from "../send-failure.ts";
import { basicLogin, loginOf, type Authorizer } from "./authorizers.ts";
import { sizeLimit, type SizeLimit } from "./bodies.ts";
import { loadTls } from "./credentials.ts";
import { Deadlines, Exchange, type Destination, type HttpReply, type HttpRequest } from "./exchange.ts";
import { addHeaders, parseHeaderLines, type HeaderPair } from "./header-lines.ts";
import { ClientCredentials } from "./oauth.ts";
import { shownUrl } from "./secrets.ts";
import { refusalOf } from "./send-errors.ts";
import type { ClientSettings } from "./settings.ts";

/** A port's pooled connections to one server, with its login. HTTP, SOAP and REST all send through this. */
export class HttpClient implements Destination {
  readonly settings: ClientSettings;
  readonly services: AdapterServices;
  readonly url: URL;
  /** That of `url`, with its query. */
  readonly path: string;
  readonly address: string;
  readonly pool: Dispatcher;
  readonly deadlines: Deadlines;
  readonly replyLimit: SizeLimit;
  readonly #authorizer: Authorizer | undefined;
  readonly #headers: readonly string[];
  readonly #sendsKey: boolean;

  static async open(settings: ClientSettings, address: string, services: AdapterServices): Promise<HttpClient> {
    const { oauth, timeout, proxy, tls } = settings;
    const pool = await poolFor(settings, services.baseFolder);
    if (!oauth) return new HttpClient(settings, address, services, pool, loginOf(settings));
    const url = oauth.tokenUrl;
    const own = {
      url,
      timeout,
      proxy,
      tls,
      authentication: "basic",
      maxRedirects: 0,
      maxReplySize: inlineBodyBytes,
    } as const;
    const server = await HttpClient.open(own, shownUrl(url, false), services);
    return new HttpClient(settings, address, services, pool, new ClientCredentials(oauth, server));
  }

  private constructor(
    settings: ClientSettings,
    address: string,
    services: AdapterServices,
    pool: Dispatcher,
    authorizer: Authorizer | undefined,
  ) {
    this.settings = settings;
    this.services = services;
    this.url = new URL(settings.url);
    this.path = this.url.pathname + this.url.search;
    this.address = address;
    this.pool = pool;
    this.deadlines = new Deadlines(services.clock);
    this.replyLimit = sizeLimit(services.limits, "maxReplySize", settings.maxReplySize);
    this.#authorizer = authorizer;
    const fixed = new Map(Object.entries(settings.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]));
    if (authorizer) fixed.delete("authorization");
    this.#headers = [...fixed].flat();
    this.#sendsKey = !fixed.has("idempotency-key");
  }

  /** With `BTS.IsDynamicSend` a message may choose its URL, but only on the server that the port's login is meant for. */
  urlFor(context: Context): URL {
    const asked = context.flag("BTS.IsDynamicSend") && context.text("BTS.OutboundTransportLocation")?.trim();
    if (!asked) return this.url;
    const url = URL.canParse(asked) ? new URL(asked) : undefined;
    if (url?.origin === this.url.origin) return url;
    throw badAddress(
      `With BTS.IsDynamicSend, BTS.OutboundTransportLocation must be a URL on the port's own server, ${this.url.origin}.`,
      "Put the server that is meant in the port's url, or use a dynamic port to send to several.",
    );
  }

  /** The headers of a message's request: the protocol's `own`, the port's, and those that the context adds. */
  headersOf({ message, deliveryId, traceparent }: Outgoing, own: readonly string[]): string[] {
    const headers = [...own, ...this.#headers];
    if (this.#sendsKey) headers.push("idempotency-key", deliveryId);
    if (traceparent !== undefined) headers.push("traceparent", traceparent);
    const lines = message.context.text("HTTP.UserHttpHeaders");
    if (lines !== undefined) this.addHeaders(headers, parseHeaderLines(lines), "HTTP.UserHttpHeaders");
    return headers;
  }

  /** Adds the headers in the context property `key`, except where they would replace the port's login. */
  addHeaders(headers: string[], asked: readonly HeaderPair[], key: string): void {
    const added = asked.filter(([name]) => !this.#authorizer || !/^authorization$/i.test(name));
    addHeaders(headers, added, key);
  }

  /** Resolves with the reply, whatever its status. It rejects if there is none. */
  exchange(request: HttpRequest): Promise<HttpReply> {
    return this.#authorizer ? this.#authorized(this.#authorizer, request, true) : this.#exchange(request);
  }

  /** The failure that a reply stands for, if its status is not one of success. */
  refusal(reply: HttpReply): SendFailure {
    return refusalOf(reply, this.url, this.address, this.services.clock.now());
  }

  async close(): Promise<void> {
    this.deadlines.close();
    await Promise.all([this.pool.destroy(), this.#authorizer?.close?.()]);
  }

  async #authorized(authorizer: Authorizer, request: HttpRequest, mayRenew: boolean): Promise<HttpReply> {
    const login = await authorizer.header(request.method, request.path);
    const headers = login === undefined ? request.headers : [...request.headers, "authorization", login];
    const reply = await this.#exchange({ ...request, headers });
    const triesAgain =
      mayRenew && reply.status === 401 && authorizer.renew?.(login, [reply.headers["www-authenticate"] ?? []].flat());
    return triesAgain ? this.#authorized(authorizer, request, false) : reply;
  }

  #exchange(request: HttpRequest): Promise<HttpReply> {
    return new Promise((resolve, reject) => new Exchange(this, request, resolve, reject).start());
  }
}

async function poolFor({ url, tls, proxy }: ClientSettings, baseFolder: string): Promise<Dispatcher> {
  const { Pool, ProxyAgent } = await import("undici");
  const connect = tls && (await loadTls(tls, baseFolder));
  // The whole exchange has one deadline, so undici's timers for its parts are off.
  const timers = { headersTimeout: 0, bodyTimeout: 0 };
  if (!proxy) return new Pool(new URL(url).origin, { connect, ...timers });
  const token = proxy.user === undefined ? undefined : basicLogin(proxy.user, proxy.password);
  return new ProxyAgent({ uri: proxy.url, token, requestTls: connect, proxyTunnel: false, ...timers });
}
