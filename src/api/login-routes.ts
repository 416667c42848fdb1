import type { FastifyInstance, FastifyReply } from "fastify";
import { OidcProvider, type Access, type OidcAttempt } from "../access/index.ts";
import { codeOf, describeError, WaybillError } from "../base/index.ts";
import { loginInput, parseInput } from "../operations/index.ts";
import type { ApiOptions } from "./app.ts";
import { refuseCrossSite, type Sessions } from "./sessions.ts";

type Query = { Querystring: Record<string, unknown> };

const attemptCookie = "waybill-oidc";
const attemptSeconds = 600;
const callbackPath = "/api/login/oidc/callback";

/** The only routes under /api that need no login. */
export function addLoginRoutes(app: FastifyInstance, access: Access, sessions: Sessions, options: ApiOptions): void {
  const { consoleUrl, oidc, log } = options;

  /** A browser that is led here sees a page, so it is sent on to one, with the code of any failure. */
  async function lead(reply: FastifyReply, step: () => Promise<string>): Promise<FastifyReply> {
    const next = await step().catch((error: unknown) => {
      if (!(error instanceof WaybillError)) throw error;
      log.warn({ code: error.code, address: reply.request.ip }, `A login failed: ${describeError(error)}`);
      return `/login?error=${codeOf(error)}`;
    });
    return reply.redirect(next, 303);
  }

  app.get("/api/login", () => ({ oidc: oidc !== undefined }));

  app.post("/api/login", { bodyLimit: 8_192 }, async (request, reply) => {
    refuseCrossSite(request);
    const { name, password } = parseInput(loginInput, request.body);
    await sessions.begin(reply, await access.checkPassword(name, password, request.ip));
    return {};
  });

  app.post("/api/logout", async (request, reply) => {
    refuseCrossSite(request);
    await sessions.end(reply);
    return {};
  });

  app.get<Query>("/api/login/link", (request, reply) =>
    lead(reply, async () => {
      const identity = await access.credentials.take("link", String(request.query.code));
      if (!identity) throw new WaybillError("access.link-used", { message: "The link has been used, or has expired." });
      await sessions.begin(reply, identity);
      return "/";
    }),
  );

  if (!oidc) return;
  const provider = new OidcProvider(oidc);
  // Lax, as the browser comes back from another site.
  const cookie = { ...sessions.cookieOptions, sameSite: "lax", maxAge: attemptSeconds } as const;

  app.get<Query>("/api/login/oidc", (request, reply) =>
    lead(reply, async () => {
      const { url, attempt } = await provider.begin(consoleUrl + callbackPath);
      reply.setCookie(
        attemptCookie,
        new URLSearchParams({ ...attempt, next: ownPath(request.query.next) }).toString(),
        cookie,
      );
      return url;
    }),
  );

  app.get(callbackPath, (request, reply) =>
    lead(reply, async () => {
      const kept = Object.fromEntries(new URLSearchParams(request.cookies[attemptCookie]));
      reply.clearCookie(attemptCookie, cookie);
      const { state, nonce, verifier }: Partial<OidcAttempt> = kept;
      if (!state || !nonce || !verifier)
        throw new WaybillError("oidc.expired", { message: "It did not begin in this browser, or took too long." });
      const { name, subject, identity } = await provider.finish(new URL(request.url, consoleUrl), {
        state,
        nonce,
        verifier,
      });
      if (!identity || (await access.isOwnName(name))) {
        const actor = { name, role: null, via: "oidc", address: request.ip } as const;
        await access.trail.record(actor, "session.login", "refused", { subject });
        throw identity
          ? new WaybillError("oidc.name-taken", { message: `${name} is the name of a local user or a token.` })
          : new WaybillError("oidc.no-role", { message: `${name} is in no group that has a role, or has no party.` });
      }
      await sessions.begin(reply, identity, { subject });
      return ownPath(kept.next);
    }),
  );
}

/** A page of the console to go on to, and never another site. */
function ownPath(given: unknown): string {
  return typeof given === "string" && /^\/(?![/\\])[!-~]{0,2000}$/.test(given) ? given : "/";
}
