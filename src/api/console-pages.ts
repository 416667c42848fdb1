import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { FastifyInstance } from "fastify";
import { hasCode } from "../base/index.ts";

/** The built page holds this wherever it needs the nonce by which its editors may add styles. */
const nonceMark = "__STYLE_NONCE__";

/** Nothing runs, loads or connects but what this node serves, and no page may frame it. */
function contentSecurityPolicy(styleNonce?: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    styleNonce ? `style-src 'self' 'nonce-${styleNonce}'` : "style-src 'self'",
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}

export function securityHeaders(consoleUrl: string): Record<string, string> {
  return {
    "content-security-policy": contentSecurityPolicy(),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
    ...(consoleUrl.startsWith("https:") && { "strict-transport-security": "max-age=15552000" }),
  };
}

/** Serves the built console: its files under /assets, and its one page at every other path, as each view has a link. */
export async function addConsolePages(app: FastifyInstance, folder: string): Promise<void> {
  // Their names hold a hash of their content.
  const assets = { root: join(folder, "assets"), prefix: "/assets/", immutable: true, maxAge: "1y" };
  await app.register(import("@fastify/static"), { ...assets, index: false });
  app.get("/*", async (_request, reply) => {
    const page = await readFile(join(folder, "index.html"), "utf8").catch((error: unknown) => {
      if (!hasCode(error, "ENOENT")) throw error;
    });
    if (page === undefined) return reply.code(503).send("The console has not been built. Run `npm run build`.\n");
    const nonce = randomBytes(16).toString("base64");
    return reply
      .header("content-security-policy", contentSecurityPolicy(nonce))
      .type("text/html; charset=utf-8")
      .send(page.replaceAll(nonceMark, nonce));
  });
}
