import type { CookieSerializeOptions } from "@fastify/cookie";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { Access, Caller, Identity } from "../access/index.ts";
import { WaybillError } from "../base/index.ts";
import { sameSiteHeader } from "./client.ts";

/** Knows the caller of a request by its token or its cookie. */
export class Sessions {
  readonly #access: Access;
  readonly #isSecure: boolean;

  constructor(access: Access, consoleUrl: string) {
    this.#access = access;
    this.#isSecure = consoleUrl.startsWith("https:");
  }

  /** The path keeps it from receive locations on the same host, as cookies do not tell ports apart. */
  get cookieOptions(): CookieSerializeOptions {
    return { path: "/api", httpOnly: true, sameSite: "strict", secure: this.#isSecure };
  }

  async callerOf(request: FastifyRequest): Promise<Caller> {
    const [, token] = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "") ?? [];
    const secret = token ?? request.cookies[cookieName(request)];
    const caller = secret && (await this.#access.credentials.callerOf(token ? "token" : "session", secret));
    if (!caller) {
      throw new WaybillError("access.no-login", {
        message: token ? "The token is unknown, revoked or expired." : "Nobody is logged in.",
        hint: token ? "Make another with `waybill tokens create`." : "Log in, or send an API token as a Bearer token.",
      });
    }
    if (!token) refuseCrossSite(request);
    return { ...caller, address: request.ip };
  }

  async begin(reply: FastifyReply, identity: Identity, detail?: Record<string, unknown>): Promise<void> {
    const { request } = reply;
    const { secret, expiresAt } = await this.#access.beginSession(identity, request.ip, detail);
    reply.setCookie(cookieName(request), secret, { ...this.cookieOptions, expires: new Date(expiresAt) });
  }

  async end(reply: FastifyReply): Promise<void> {
    const { request } = reply;
    const secret = request.cookies[cookieName(request)];
    if (secret) await this.#access.endSession(secret, request.ip);
    reply.clearCookie(cookieName(request), this.cookieOptions);
  }
}

/**
 * A browser adds cookies whoever asks, and SameSite lets in the other ports and subdomains of a site. But it sends a header
 * of ours only from our own pages, as no answer ever allows another origin.
 */
export function refuseCrossSite({ method, headers }: FastifyRequest): void {
  const isForeign = ["cross-site", "same-site"].includes(String(headers["sec-fetch-site"]));
  if (!isForeign && (method === "GET" || sameSiteHeader in headers)) return;
  throw new WaybillError("access.cross-site", {
    message: "A session is good only for requests from the console's own pages.",
    hint: `Use an API token, or send the header ${sameSiteHeader}.`,
  });
}

/** Two consoles on one machine keep a session each. */
function cookieName({ port }: FastifyRequest): string {
  return port ? `waybill-session-${port}` : "waybill-session";
}
