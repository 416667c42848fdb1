import { readFile, stat } from "node:fs/promises";
import { counted, MiB, WaybillError } from "../../base/index.ts";
import {
  downloadBody,
  findInstances,
  idWithin,
  interventions,
  largestRepairBytes,
  listCauses,
  repairMessage,
  showMessage,
  showTimeline,
  showVariables,
  type Instance,
  type InstanceFilter,
  type OutputOf,
} from "../../operations/index.ts";
import { call, pagesOf, withCalls, type Call } from "../call.ts";
import { printList, type ListFormat } from "../print-list.ts";
import type { TargetOptions } from "../store-option.ts";
import { columns, print, printable } from "../terminal.ts";

export interface ListOptions extends TargetOptions, InstanceFilter, ListFormat {}

export interface ShowOptions extends TargetOptions {
  readonly json?: boolean;
  readonly body?: boolean;
  readonly held?: string;
  readonly part?: string;
}

type Details = OutputOf<typeof showMessage>;
type HeldMessages = OutputOf<typeof showVariables>["messages"];

export interface BulkOptions extends TargetOptions, InstanceFilter {
  readonly all?: boolean;
  readonly yes?: boolean;
}

const pastTenses = { resume: "Resumed", suspend: "Suspended", terminate: "Terminated" };
const relativesShown = 20;

export function list(options: ListOptions): Promise<void> {
  return withCalls(options, (callOne) =>
    printList(matching(callOne, options), options, {
      headings: ["ID", "STATUS", "SERVICE", "REASON"],
      cells: cellsOf,
      ifEmpty: isFiltered(options) ? "No instance matches." : "Nothing is suspended, waiting or in progress.",
    }),
  );
}

export async function causes(options: TargetOptions & ListFormat): Promise<void> {
  await printList([(await call(options, listCauses, {})).items], options, {
    headings: ["COUNT", "SERVICE", "CODE", "FOR EXAMPLE"],
    cells: ({ count, service, code, reason }) => [String(count), service, code, reason],
    ifEmpty: "Nothing is suspended.",
  });
}

export function show(idOrFileName: string, options: ShowOptions): Promise<void> {
  const id = idWithin(idOrFileName);
  const [held, part] = [placeOf("--held", options.held), placeOf("--part", options.part)];
  if (part !== undefined && !options.body) throw usage("--part goes with --body.");
  return withCalls(options, async (callOne) => {
    if (options.body) {
      for await (const chunk of (await callOne(downloadBody, { id, held, part })).chunks) await print(chunk);
      return;
    }
    const details = await callOne(showMessage, { id, held });
    const holds = await heldMessages(callOne, details);
    if (options.json) await print(`${JSON.stringify({ ...details, holds }, undefined, 2)}\n`);
    else await print(describeDetails(details, holds, await stuckRelatives(callOne, details.messageId)));
  });
}

function placeOf(option: string, written: string | undefined): number | undefined {
  if (written === undefined) return undefined;
  if (/^\d+$/.test(written)) return Number(written);
  throw usage(`${option} needs one of the numbers that \`waybill instances show <id>\` lists.`);
}

/** There is no context for a caller who may not see variables. */
async function heldMessages(callOne: Call, { messageId, instances, context }: Details): Promise<HeldMessages> {
  if (!context || !instances.some(({ isOrchestration }) => isOrchestration)) return [];
  return (await callOne(showVariables, { id: messageId })).messages;
}

/** An order may be done itself, while the invoice that came of it is suspended or being retried. */
async function stuckRelatives(callOne: Call, id: string): Promise<Instance[]> {
  const { events } = await callOne(showTimeline, { id });
  const failed = events.filter(({ kind }) => kind === "suspended" || kind === "send-failed");
  const ids = new Set(failed.map(({ messageId }) => messageId));
  ids.delete(id);
  const relatives = await Promise.all([...ids].slice(-relativesShown).map((one) => callOne(showMessage, { id: one })));
  return relatives.flatMap(({ instances }) => instances);
}

export function resume(ids: readonly string[], options: BulkOptions): Promise<void> {
  if (ids.length > 0 === Boolean(options.all || isFiltered(options)))
    throw usage("Give the ids to resume, or --all, or a filter.");
  return act("resume", ids, { status: "suspended", ...options });
}

export function suspend(ids: readonly string[], options: BulkOptions): Promise<void> {
  if (ids.length > 0 === isFiltered(options))
    throw usage("Give the ids to suspend, or a filter (--status, --service).");
  return act("suspend", ids, options);
}

export async function terminate(ids: readonly string[], options: BulkOptions): Promise<void> {
  if (ids.length > 0 === isFiltered(options))
    throw usage("Give the ids to terminate, or a filter (--status, --service, --code) and --yes.");
  if (ids.length > 0 || options.yes) return act("terminate", ids, options);
  let count = 0;
  await withCalls(options, async (callOne) => {
    for await (const page of matching(callOne, options)) count += page.length;
  });
  throw usage(`This would drop ${counted(count, "instance")} for good. Add --yes to do it.`);
}

export async function repair(id: string, file: string, options: TargetOptions): Promise<void> {
  const found = await stat(file).catch(() => undefined);
  if (!found?.isFile() || found.size > largestRepairBytes) {
    const message = `A repaired body must be a file of at most ${largestRepairBytes / MiB} MB.`;
    throw new WaybillError("instance.bad-body", { file, message });
  }
  const { messageId } = await call(options, repairMessage, { id, body: await readFile(file, "base64") });
  await print(`Resubmitted as ${messageId}.\n`);
}

async function act(action: keyof typeof interventions, ids: readonly string[], options: BulkOptions): Promise<void> {
  const input = ids.length > 0 ? { ids } : { filter: filterOf(options) };
  const { done, notDone, refused } = await call(options, interventions[action], input);
  await print(`${pastTenses[action]} ${counted(done, "instance")}.\n`);
  for (const { id, reason } of refused) console.error(`error: ${id}: ${printable(reason)}`);
  if (notDone > refused.length) console.error(`error: ${notDone - refused.length} more were left as they are.`);
  if (notDone > 0) process.exitCode = 1;
}

function matching(callOne: Call, options: InstanceFilter): AsyncIterable<Instance[]> {
  return pagesOf((page) => callOne(findInstances, { ...filterOf(options), ...page }));
}

function cellsOf({ id, status, service, reason }: Instance): string[] {
  return [id, status, service, reason ?? ""];
}

function describeDetails(details: Details, holds: HeldMessages, relatives: readonly Instance[]): string {
  const { messageId, instances, context, parts, events } = details;
  const pairs = (values: object | undefined): string[][] =>
    Object.entries(values ?? {}).map(([key, value]) => [key, String(value)]);
  const facts = (detail: object | undefined): string =>
    Object.entries(detail ?? {})
      .flatMap(([key, value]) => (key === "promoted" ? pairs(value as object) : [[key, String(value)]]))
      .map((pair) => pair.join("="))
      .join(" ");
  const sections: Record<string, string[][]> = {
    Instances: instances.map(cellsOf),
    "On its path": relatives.map(cellsOf),
    Holds: holds.map(({ held, name, messageType }) => [`--held ${held}`, name, messageType ?? ""]),
    "What the subscriptions saw": instances.flatMap(({ routingFailureReport }) =>
      pairs(routingFailureReport?.promoted),
    ),
    Promoted: pairs(context?.promoted),
    Written: pairs(context?.written),
    Parts: parts.map(({ name, size, contentType }, place) => [
      ...(parts.length > 1 ? [`--part ${place}`] : []),
      name,
      counted(size, "byte"),
      contentType ?? "",
    ]),
    History: events.map(({ at, kind, service, detail }) => [at, kind, service, facts(detail)]),
  };
  const filled = Object.entries(sections).filter(([, rows]) => rows.length > 0);
  return [`Message ${messageId}\n`, ...filled.map(([title, rows]) => `${title}\n${columns(rows, "  ")}`)].join("\n");
}

function isFiltered({ status, service, code }: InstanceFilter): boolean {
  return (status ?? service ?? code) !== undefined;
}

function filterOf({ status, service, code }: InstanceFilter): InstanceFilter {
  return { status, service, code };
}

function usage(message: string): WaybillError {
  return new WaybillError("usage.instances", { message, blame: "usage" });
}
