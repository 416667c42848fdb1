import { unescape } from "node:querystring";
import type { AdapterServices, Outgoing, Sender } from "../adapter.ts";
import { SendFailure } from "../send-failure.ts";
import { contentTypeOf } from "./bodies.ts";
import { loadTls } from "./credentials.ts";
import { Deadlines, Exchange, type Destination } from "./exchange.ts";
import { isSendableHeader, type HttpSendSettings } from "./settings.ts";

export async function openHttpSender(
  settings: HttpSendSettings,
  address: string,
  services: AdapterServices,
): Promise<Sender> {
  const url = new URL(settings.url);
  const { Pool } = await import("undici");
  const connect = settings.tls && (await loadTls(settings.tls, services.baseFolder));
  // The whole exchange has one deadline, so undici's timers for its parts are off.
  const pool = new Pool(url.origin, { connect, headersTimeout: 0, bodyTimeout: 0 });
  const deadlines = new Deadlines(services.clock);
  const path = url.pathname + url.search;
  const to: Destination = { settings, services, url, path, address, pool, deadlines };
  const fixed = fixedHeaders(settings, url);
  const fixedList = [...fixed].flat();
  const sendsKey = !fixed.has("idempotency-key");

  const headersOf = ({ message, deliveryId, traceparent }: Outgoing): string[] => {
    const headers = ["content-type", contentTypeOf(message.parts[0], settings.contentType), ...fixedList];
    if (sendsKey) headers.push("idempotency-key", deliveryId);
    if (traceparent !== undefined) headers.push("traceparent", traceparent);
    const lines = message.context.text("HTTP.UserHttpHeaders");
    if (lines !== undefined) addUserHeaders(headers, lines);
    return headers;
  };
  return {
    send: (outgoing) =>
      new Promise((resolve, reject) => new Exchange(to, outgoing, headersOf(outgoing), resolve, reject).start()),
    async close() {
      deadlines.close();
      await pool.destroy();
    },
  };
}

function fixedHeaders({ headers = {}, user, password = "", token }: HttpSendSettings, url: URL): Map<string, string> {
  const fixed = new Map(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  const login =
    user !== undefined ? `${user}:${password}` : url.username && unescape(`${url.username}:${url.password}`);
  if (token !== undefined) fixed.set("authorization", `Bearer ${token}`);
  else if (login) fixed.set("authorization", `Basic ${Buffer.from(login).toString("base64")}`);
  return fixed;
}

/** A component or an orchestration may add headers, but cannot replace the port's own. */
function addUserHeaders(headers: string[], lines: string): void {
  const taken = new Set(headers.filter((_, at) => at % 2 === 0));
  for (const line of lines.split(/\r?\n/).filter((each) => each.trim() !== "")) {
    const [, name = "", value = ""] = /^([^:]*):\s*(.*)$/s.exec(line) ?? [];
    if (taken.has(name.toLowerCase())) continue;
    if (!isSendableHeader(name, value)) {
      throw new SendFailure("http.bad-header", {
        message: "HTTP.UserHttpHeaders holds a line that cannot be sent as a header.",
        hint: 'Write "Name: value" on each line, and leave out those that Waybill sets, such as Host.',
        blame: "input",
        permanent: true,
      });
    }
    headers.push(name, value);
  }
}
