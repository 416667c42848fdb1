import { userInfo } from "node:os";
import { createIds, systemClock, WaybillError } from "../base/index.ts";
import type { Intervention, Store } from "../messagebox/index.ts";
import {
  idWithin,
  interveneByFilter,
  interveneById,
  listInstances,
  messageBody,
  messageDetails,
  type InstanceFilter,
  type MessageDetails,
} from "../operations/index.ts";
import { withStore, type StoreOptions } from "./store-option.ts";
import { columns, counted, print, printable } from "./terminal.ts";

export interface ListOptions extends StoreOptions, InstanceFilter {
  readonly json?: boolean;
}

export interface ShowOptions extends StoreOptions {
  readonly json?: boolean;
  readonly body?: boolean;
}

export interface BulkOptions extends StoreOptions, InstanceFilter {
  readonly all?: boolean;
  readonly yes?: boolean;
}

export function list(options: ListOptions): Promise<void> {
  return withStore(options, "inspect", async (store) => {
    let count = 0;
    for await (const page of listInstances(store, options, Date.now())) {
      const rows = page.map(({ id, status, service, reason }) => [id, status, service, reason ?? ""]);
      if (options.json)
        await print((count === 0 ? "[\n" : ",\n") + page.map((instance) => JSON.stringify(instance)).join(",\n"));
      else await print(columns(count === 0 ? [["ID", "STATUS", "SERVICE", "REASON"], ...rows] : rows));
      count += page.length;
    }
    if (options.json) await print(count === 0 ? "[]\n" : "\n]\n");
    else if (count === 0)
      console.error(isFiltered(options) ? "No instance matches." : "Nothing is suspended, waiting or in progress.");
  });
}

export function show(idOrFileName: string, options: ShowOptions): Promise<void> {
  const id = idWithin(idOrFileName);
  return withStore(options, "inspect", async (store) => {
    if (options.body) {
      for await (const chunk of (await messageBody(store, id)).chunks()) await print(chunk);
      return;
    }
    const details = await messageDetails(store, id, Date.now());
    await print(options.json ? `${JSON.stringify(details, undefined, 2)}\n` : describeDetails(details));
  });
}

export function resume(ids: readonly string[], options: BulkOptions): Promise<void> {
  if (ids.length > 0 === Boolean(options.all || isFiltered(options)))
    throw usage("Give the ids to resume, or --all, or a filter.");
  return act("resume", ids, { status: "suspended", ...options });
}

export async function terminate(ids: readonly string[], options: BulkOptions): Promise<void> {
  if (ids.length > 0 === isFiltered(options))
    throw usage("Give the ids to terminate, or a filter (--status, --service, --code) and --yes.");
  if (ids.length > 0 || options.yes) return act("terminate", ids, options);
  const count = await withStore(options, "inspect", (store) => countInstances(store, options));
  throw usage(`This would drop ${counted(count, "instance")} for good. Add --yes to do it.`);
}

function act(action: Intervention["action"], ids: readonly string[], options: BulkOptions): Promise<void> {
  return withStore(options, "inspect", async (store) => {
    const operator = { store, clock: systemClock, newId: createIds(systemClock), name: userName() };
    const { done, refused } = await (ids.length > 0
      ? interveneById(operator, action, ids)
      : interveneByFilter(operator, action, options));
    await print(`${action === "resume" ? "Resumed" : "Terminated"} ${counted(done, "instance")}.\n`);
    for (const { id, reason } of refused) console.error(`error: ${id}: ${printable(reason)}`);
    if (refused.length > 0) process.exitCode = 1;
  });
}

async function countInstances(store: Store, filter: InstanceFilter): Promise<number> {
  let count = 0;
  for await (const page of listInstances(store, filter, Date.now())) count += page.length;
  return count;
}

function describeDetails({ messageId, instances, context, parts, events }: MessageDetails): string {
  const pairs = (values: object | undefined): string[][] =>
    Object.entries(values ?? {}).map(([key, value]) => [key, String(value)]);
  const facts = (detail: object | undefined): string =>
    Object.entries(detail ?? {})
      .flatMap(([key, value]) => (key === "promoted" ? pairs(value as object) : [[key, String(value)]]))
      .map((pair) => pair.join("="))
      .join(" ");
  const sections: Record<string, string[][]> = {
    Instances: instances.map(({ id, status, service, reason }) => [id, status, service, reason ?? ""]),
    "What the subscriptions saw": instances.flatMap(({ routingFailureReport }) =>
      pairs(routingFailureReport?.promoted),
    ),
    Promoted: pairs(context?.promoted),
    Written: pairs(context?.written),
    Parts: parts.map(({ name, size, contentType }) => [name, counted(size, "byte"), contentType ?? ""]),
    History: events.map(({ at, kind, service, detail }) => [at, kind, service, facts(detail)]),
  };
  const filled = Object.entries(sections).filter(([, rows]) => rows.length > 0);
  return [`Message ${messageId}\n`, ...filled.map(([title, rows]) => `${title}\n${columns(rows, "  ")}`)].join("\n");
}

function isFiltered({ status, service, code }: InstanceFilter): boolean {
  return (status ?? service ?? code) !== undefined;
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run as a user that has no name.
    return `user ${process.getuid?.()}`;
  }
}

function usage(message: string): WaybillError {
  return new WaybillError("usage.instances", { message, blame: "usage" });
}
