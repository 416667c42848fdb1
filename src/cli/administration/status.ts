import { showOverview, type OutputOf } from "../../operations/index.ts";
import { call } from "../call.ts";
import type { TargetOptions } from "../store-option.ts";
import { columns, print } from "../terminal.ts";

export async function status(options: TargetOptions & { readonly json?: boolean }): Promise<void> {
  const overview = await call(options, showOverview, {});
  await print(options.json ? `${JSON.stringify(overview, undefined, 2)}\n` : describe(overview));
}

function describe({ nodes, locations, services }: OutputOf<typeof showOverview>): string {
  const tables = [
    [
      ["NODE", "STATE", "DEPLOYMENT", "CONSOLE", ""],
      ...nodes.map((one) => [one.name, one.state, String(one.deployment ?? ""), one.consoleUrl, one.reason ?? ""]),
    ],
    [
      ["LOCATION", "STATE", "LAST GOOD POLL", ""],
      ...locations.map(({ name, state, lastPollAt, reason }) => [name, state, lastPollAt ?? "", reason ?? ""]),
    ],
    [
      ["SERVICE", "IN/S", "OUT/S", "WAITING", "SUSPENDED", "OLDEST WAITING"],
      ...services.map(({ name, rates, waiting, dehydrated, suspended, oldestWaitingAt }) => [
        name,
        rates.received.toFixed(1),
        rates.sent.toFixed(1),
        String(waiting + dehydrated),
        String(suspended),
        oldestWaitingAt ?? "",
      ]),
    ],
  ];
  const filled = tables.filter((rows) => rows.length > 1).map((rows) => columns(rows));
  return [...(nodes.length === 0 ? ["No node is running.\n"] : []), ...filled].join("\n");
}
