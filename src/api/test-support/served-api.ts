import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Role } from "../../access/index.ts";
import { createIds, silentLogger, systemClock } from "../../base/index.ts";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { createToken, setParty, listAudit, perform, type InputOf, type Operation } from "../../operations/index.ts";
import { openStore } from "../../stores/index.ts";
import type { ApiOptions } from "../app.ts";
import { apiHandler, sameSiteHeader } from "../index.ts";

/** A server on loopback that ends with the test. */
export async function listen() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** The API on a real store, with a clock that a test can move on. */
export async function servedApi(address?: string, more: (url: string) => Partial<ApiOptions> = () => ({})) {
  const folder = scratchFolder({
    "console/index.html": '<!doctype html><meta property="csp-nonce" nonce="__STYLE_NONCE__">',
    "console/assets/main-1a2b.js": "export {};",
    "beside.txt": "not of the console",
  });
  const store = await openStore(address ?? join(folder, "store.db"), "deploy");
  onTestFinished(() => store.close());
  let skewMs = 0;
  const clock = { ...systemClock, now: () => Date.now() + skewMs };
  const context = { store, clock, newId: createIds(clock) };
  const { server, url } = await listen();
  const options = { context, log: silentLogger, consoleUrl: url, consoleFolder: join(folder, "console") };
  server.on("request", apiHandler({ ...options, ...more(url) }));

  const local = <O extends Operation>(operation: O, input: InputOf<O>) =>
    perform(operation, input, {
      ...context,
      caller: { name: "root", role: "administrator", party: null, via: "local" },
    });
  return {
    url,
    store,
    folder,
    local,
    advance: (ms: number) => (skewMs += ms),
    tokenFor: async (role: Role, name: string = role) => {
      if (role === "partner") await local(setParty, { name: "Contoso" });
      return (await local(createToken, { name, role, party: role === "partner" ? "Contoso" : undefined })).token;
    },
    /** Oldest first. */
    trail: async (operation?: string) => (await local(listAudit, { operation })).items.reverse(),
  };
}

/** Keeps cookies as a browser does for one host, and follows no redirect. */
export class Browser {
  readonly cookies = new Map<string, string>();
  readonly #url: string;

  constructor(url: string) {
    this.#url = url;
  }

  async fetch(path: string, init: RequestInit = {}) {
    const headers = new Headers(init.headers);
    headers.set("cookie", [...this.cookies].map((pair) => pair.join("=")).join("; "));
    const response = await fetch(new URL(path, this.#url), { ...init, headers, redirect: "manual" });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)!;
      if (value) this.cookies.set(name!, value);
      else this.cookies.delete(name!);
    }
    return response;
  }

  /** As the console's own page does. */
  send(method: string, path: string, body: object = {}, headers: Record<string, string> = {}) {
    const own = { [sameSiteHeader]: "1", "content-type": "application/json" };
    return this.fetch(path, { method, body: JSON.stringify(body), headers: { ...own, ...headers } });
  }

  async logIn(name: string, password: string, headers?: Record<string, string>) {
    return (await this.send("POST", "/api/login", { name, password }, headers)).status;
  }

  /** Who it is logged in as, or the status of the refusal. */
  async session() {
    const response = await this.fetch("/api/session");
    return response.ok ? response.json() : response.status;
  }
}
