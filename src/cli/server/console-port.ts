import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { oidcSettingsOf } from "../../access/index.ts";
import { HttpListener, type ListenerOptions } from "../../adapters/index.ts";
import { apiHandler, healthRoutes } from "../../api/index.ts";
import {
  createIds,
  describeError,
  entryPath,
  hasCode,
  systemClock,
  WaybillError,
  type Logger,
} from "../../base/index.ts";
import type { WaybillNode } from "../../hosts/index.ts";
import type { Store } from "../../messagebox/index.ts";
import { createLoginLink, perform, RecentAnswers } from "../../operations/index.ts";
import { localCaller } from "../call.ts";

export interface ConsoleOptions {
  readonly adminPort?: number;
  readonly adminListen: string;
  readonly adminCert?: string;
  readonly adminKey?: string;
  readonly consoleUrl?: string;
  readonly trustProxy?: string;
}

const defaultPort = 7441;

/** A node's second port: the console, the API, health and metrics. */
export class ConsolePort {
  /** The address that browsers use. */
  readonly url: string;
  readonly listener: HttpListener;
  readonly #options: ConsoleOptions;
  readonly #store: Store;
  readonly #log: Logger;

  static async open(options: ConsoleOptions, store: Store, log: Logger): Promise<ConsolePort> {
    const { adminListen: host, adminPort } = options;
    const tls = await tlsOf(options);
    const listener = await HttpListener.open({ host, port: adminPort ?? defaultPort, log, tls }).catch(
      (error: unknown) => {
        if (adminPort !== undefined || !hasCode((error as Error).cause, "EADDRINUSE")) throw error;
        return HttpListener.open({ host, port: 0, log, tls });
      },
    );
    return new ConsolePort(listener, options, store, log);
  }

  private constructor(listener: HttpListener, options: ConsoleOptions, store: Store, log: Logger) {
    this.listener = listener;
    // No browser can go to the address that stands for all of them.
    this.url = options.consoleUrl ?? listener.url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, "//localhost:");
    this.#options = options;
    this.#store = store;
    this.#log = log;
  }

  serve(node: WaybillNode): void {
    for (const [path, handler] of Object.entries(healthRoutes(node, this.#store))) this.listener.serve(path, handler);
    this.listener.serveOthers(
      apiHandler({
        context: {
          store: this.#store,
          clock: systemClock,
          newId: createIds(systemClock),
          node,
          recent: new RecentAnswers(systemClock),
        },
        log: this.#log,
        consoleUrl: this.url,
        consoleFolder: join(dirname(entryPath("cli")), "console"),
        oidc: oidcSettingsOf(process.env),
        trustedProxies: this.#options.trustProxy,
      }),
    );
  }

  /** Only for a person at a terminal: in a log, the link would let in whoever reads it. */
  async offerLogin(): Promise<void> {
    if (!process.stderr.isTTY) return;
    const context = { store: this.#store, clock: systemClock, newId: createIds(systemClock), caller: localCaller() };
    const { path } = await perform(createLoginLink, {}, context);
    console.error(`Open the console (the link works once; \`waybill console\` gives another):\n  ${this.url}${path}`);
  }
}

async function tlsOf({ adminCert, adminKey }: ConsoleOptions): Promise<ListenerOptions["tls"]> {
  if (adminCert === undefined && adminKey === undefined) return undefined;
  if (adminCert === undefined || adminKey === undefined)
    throw new WaybillError("usage.admin-tls", { message: "Give both --admin-cert and --admin-key.", blame: "usage" });
  try {
    const tls = { cert: await readFile(adminCert), key: await readFile(adminKey) };
    (await import("node:tls")).createSecureContext(tls);
    return tls;
  } catch (cause) {
    throw new WaybillError("console.bad-certificate", {
      message: `${adminCert} and ${adminKey} cannot be used for HTTPS (${describeError(cause)}).`,
      hint: "Give a certificate chain and its key, both in PEM, the key without a password.",
      cause,
    });
  }
}
