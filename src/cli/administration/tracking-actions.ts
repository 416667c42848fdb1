import { field } from "../../adapters/index.ts";
import { counted, WaybillError } from "../../base/index.ts";
import {
  listAlerts,
  listCauses,
  listIncidents,
  searchMessages,
  type InputOf,
  type OutputOf,
} from "../../operations/index.ts";
import { shortName } from "../../tracking/index.ts";
import { call, pagesOf, withCalls, type Call } from "../call.ts";
import { printList, type ListFormat } from "../print-list.ts";
import type { TargetOptions } from "../store-option.ts";
import { printable } from "../terminal.ts";

interface ListOptions extends TargetOptions, ListFormat {
  readonly limit: string;
}

type Found = OutputOf<typeof searchMessages>["items"][number];

export type SearchOptions = ListOptions & Omit<InputOf<typeof searchMessages>, "limit">;
export type IncidentOptions = ListOptions & Pick<InputOf<typeof listIncidents>, "status">;

export function search(key: string | undefined, options: SearchOptions): Promise<void> {
  const { property, port, type, status } = options;
  const wanted = { key, property, port, type, status, from: timeOf(options.from), to: timeOf(options.to) };
  const most = countOf(options);
  return withCalls(options, async (callOne) => {
    await printList(
      pagesOf((page) => callOne(searchMessages, { ...wanted, ...page }), most),
      options,
      {
        headings: ["ID", "TIME", "STATUS", "TYPE", "PATH", "KEYS"],
        cells: (one) => [
          one.id,
          one.at,
          progressOf(one),
          shortName(one.type ?? ""),
          [one.origin, one.destinations.join(", ")].filter(Boolean).join(" > "),
          one.keys.map(({ name, value }) => `${shortName(name)}=${value}`).join(" "),
        ],
        ifEmpty:
          "No tracked message matches. A key is the whole value of a promoted or tracked property, or a file name. " +
          "A malformed message has no keys but its file's name: see `waybill instances causes`.",
      },
    );
    if (status === "suspended") await tellOfSuspendedOrchestrations(callOne);
  });
}

function progressOf({ status, suspendedLater: [suspended], terminatedLater: [terminated] }: Found): string {
  if (suspended && status !== "suspended") return `${status}, then suspended at ${suspended.service}`;
  return terminated && status === "completed" ? `${status}, then terminated at ${terminated.service}` : status;
}

/** An instance is no message, and the status of what it has read is `processing`, so the search finds neither. */
async function tellOfSuspendedOrchestrations(callOne: Call): Promise<void> {
  const causes = (await callOne(listCauses, {})).items.filter(({ isOrchestration }) => isOrchestration);
  if (causes.length === 0) return;
  const total = causes.reduce((sum, { count }) => sum + count, 0);
  const services = printable([...new Set(causes.map(({ service }) => service))].join(", "));
  console.error(
    `Not listed here: ${counted(total, "suspended instance")} of ${services}. See \`waybill instances list --status suspended\`, ` +
      "or find the messages that were read with `--status processing`.",
  );
}

export async function alerts(options: TargetOptions & ListFormat): Promise<void> {
  await printList([(await call(options, listAlerts, {})).items], options, {
    headings: ["NAME", "STATUS", "CHECKED", "NOTIFIES", "CONDITION"],
    cells: ({ name, status, checkedAt, notify, condition, problem }) => [
      name,
      status,
      checkedAt,
      notify.join(", "),
      problem ?? condition,
    ],
    ifEmpty: "No node has checked an alert. Define them under `alerts` in waybill.yaml.",
  });
}

export function incidents(alert: string | undefined, options: IncidentOptions): Promise<void> {
  const most = countOf(options);
  return withCalls(options, (callOne) =>
    printList(
      pagesOf((page) => callOne(listIncidents, { alert, status: options.status, ...page }), most),
      options,
      {
        headings: ["ALERT", "RAISED", "CLEARED", "SUMMARY"],
        cells: (one) => [one.alert, one.raisedAt, one.isOnce ? "" : (one.clearedAt ?? ""), one.summary],
        ifEmpty: "There are no incidents.",
      },
    ),
  );
}

/** A time without a zone is this machine's, and so is a date, which `Date` would take for UTC. */
function timeOf(written: string | undefined): string | undefined {
  if (written === undefined) return undefined;
  const agoMs = field.duration("").safeParse(written).data;
  const isDate = /^\d{4}-\d\d-\d\d/.test(written);
  const time = new Date(agoMs === undefined ? written.replace(/^.{10}$/, "$&T00:00") : Date.now() - agoMs);
  if ((isDate || agoMs !== undefined) && !Number.isNaN(time.getTime())) return time.toISOString();
  const hint = "Write 2027-01-31, 2027-01-31T08:00, or how long ago, such as 90m, 2h or 3d.";
  throw new WaybillError("usage.bad-time", { message: `"${written}" is not a time.`, hint, blame: "usage" });
}

function countOf({ limit }: ListOptions): number {
  if (/^[1-9]\d*$/.test(limit)) return Number(limit);
  throw new WaybillError("usage.bad-limit", { message: "--limit needs a whole number above 0.", blame: "usage" });
}
