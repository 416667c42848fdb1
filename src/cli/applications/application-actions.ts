import { describePart, partTitles, type PartState } from "../../applications/index.ts";
import { counted, didYouMean, WaybillError } from "../../base/index.ts";
import {
  listApplications,
  listParts,
  listSubscriptions,
  makeDefaultApplication,
  removeApplication,
  setPartState,
  showApplication,
  startApplication,
  stopApplication,
  type InputOf,
  type OutputOf,
} from "../../operations/index.ts";
import { call, withCalls } from "../call.ts";
import { printList, type ListFormat } from "../print-list.ts";
import type { TargetOptions } from "../store-option.ts";
import { columns, print, printable } from "../terminal.ts";

type ListOptions = TargetOptions & ListFormat;
type ListedPart = OutputOf<typeof listParts>["items"][number];

export interface StartOptions extends TargetOptions {
  readonly locations: boolean;
  readonly sendPorts: boolean;
  readonly orchestrations: boolean;
  readonly references?: boolean;
  readonly resume?: boolean;
}

export interface StopOptions extends TargetOptions {
  readonly locations?: boolean;
  readonly full?: boolean;
  readonly yes?: boolean;
}

/** What each verb makes of a location, and of any other part. */
const outcomes = {
  start: ["enabled", "started"],
  stop: ["disabled", "stopped"],
  enlist: [undefined, "stopped"],
  unenlist: [undefined, "unenlisted"],
  enable: ["enabled", undefined],
  disable: ["disabled", undefined],
} as const satisfies Record<string, readonly (PartState | undefined)[]>;

export type Verb = keyof typeof outcomes;

const partHeadings = ["KIND", "NAME", "STATE", "ADDRESS OR FILTER"];

function partCells({ kind, name, state, configured, cannotRun, address, filter }: ListedPart): string[] {
  const note = cannotRun ? " (cannot run)" : state && state !== configured ? ` (configured ${configured})` : "";
  return [partTitles[kind], name, (state ?? "") + note, [address, filter].filter(Boolean).join("  if ")];
}

export async function list(options: ListOptions): Promise<void> {
  await printList([(await call(options, listApplications, {})).items], options, {
    headings: ["NAME", "STATUS", "DEPLOYMENT", "REFERS TO"],
    cells: ({ name, isDefault, status, release, references }) => [
      isDefault ? `${name} (default)` : name,
      status,
      String(release.version),
      references.join(", "),
    ],
    ifEmpty: "No application is deployed.",
  });
}

export async function show(name: string, options: ListOptions): Promise<void> {
  const shown = await call(options, showApplication, { name });
  if (options.json) return print(`${JSON.stringify(shown, undefined, 2)}\n`);
  const { release, earlier, parts, artifacts } = shown;
  const facts = [
    ["Application", shown.name + (shown.isDefault ? " (default)" : "")],
    ["Description", shown.description ?? ""],
    ["Status", shown.status],
    ["Release", `deployment ${release.version}, bundle ${release.hash.slice(0, 12)}`],
    ["Environment", release.env ?? ""],
    ["Earlier", earlier.map(({ version }) => version).join(", ")],
    ["Refers to", shown.references.join(", ")],
    ["Base folder", shown.baseFolder],
  ];
  const tables = [
    facts.filter(([, value]) => value),
    [partHeadings, ...parts.map(partCells)],
    [["KIND", "FILE", ".NET NAME"], ...artifacts.map(({ kind, path, name: type = "" }) => [kind, path, type])],
  ];
  await print(
    tables
      .filter((rows) => rows.length > 1)
      .map((rows) => columns(rows))
      .join("\n"),
  );
}

export async function start(name: string, options: StartOptions): Promise<void> {
  const { locations, sendPorts, orchestrations, references, resume } = options;
  const input = { name, locations, sendPorts, orchestrations, references, resume };
  const { instances, left } = await call(options, startApplication, input);
  await print(`${printable(name)} is started.${resume ? ` Resumed ${counted(instances, "instance")}.` : ""}\n`);
  if (left > 0) console.error(`${counted(left, "instance")} could not be resumed. See \`waybill instances list\`.`);
}

export async function stop(name: string, options: StopOptions): Promise<void> {
  const how = options.full ? "full" : options.locations ? "locations" : "all";
  if (how === "full" && !options.yes) {
    throw new WaybillError("usage.unconfirmed", {
      message: `A full stop drops every unfinished message and instance of ${name} for good.`,
      hint: "Add --yes, or leave out --full.",
      blame: "usage",
    });
  }
  const { instances, left } = await call(options, stopApplication, { name, how });
  const outcome = {
    locations: "takes no more input.",
    all: "is stopped, and its messages wait.",
    full: `is fully stopped. Terminated ${counted(instances, "instance")}.`,
  };
  await print(`${printable(name)} ${outcome[how]}\n`);
  if (left === 0) return;
  const message = `${counted(left, "instance")} could not be terminated, being still at work.`;
  throw new WaybillError("application.still-working", { message, hint: "Run this again.", blame: "environment" });
}

export async function makeDefault(name: string, options: TargetOptions): Promise<void> {
  await call(options, makeDefaultApplication, { name });
  await print(`${printable(name)} is the default application.\n`);
}

export async function remove(name: string, options: TargetOptions): Promise<void> {
  await call(options, removeApplication, { name });
  await print(`Removed ${printable(name)}.\n`);
}

export async function listPorts(application: string | undefined, options: ListOptions): Promise<void> {
  await printList([(await call(options, listParts, { application })).items], options, {
    headings: ["APPLICATION", ...partHeadings],
    cells: (part) => [part.application, ...partCells(part)],
    ifEmpty: "There are no ports.",
  });
}

export async function subscriptions(options: ListOptions): Promise<void> {
  await printList([(await call(options, listSubscriptions, {})).items], options, {
    headings: ["APPLICATION", "SUBSCRIBER", "STATE", "TYPE", "FILTER"],
    cells: ({ application, name, state = "", type, filter }) => [application, name, state, type, filter],
    ifEmpty: "Nothing subscribes to any message.",
  });
}

export function switchParts(verb: Verb, names: readonly string[], options: TargetOptions): Promise<void> {
  return withCalls(options, async (callOne) => {
    const { items } = await callOne(listParts, {});
    // Every name is looked up first, so that a slip in one changes nothing.
    for (const { kind, name, state } of names.flatMap((one) => switchesFor(verb, one, items))) {
      await callOne(setPartState, { kind, name, state });
      await print(`The ${printable(describePart({ kind, name }))} is ${state}.\n`);
    }
  });
}

/** The name of a receive port stands for its locations. */
function switchesFor(verb: Verb, wanted: string, all: readonly ListedPart[]): InputOf<typeof setPartState>[] {
  const possible = all.flatMap(({ kind, name, port, state: now }) => {
    const outcome = outcomes[verb][kind === "receiveLocation" ? 0 : 1];
    if (kind === "receivePort" || outcome === undefined) return [];
    // To enlist what is started, or to stop what is not enlisted, changes nothing.
    const stays = (verb === "enlist" && now === "started") || (verb === "stop" && now === "unenlisted");
    return [{ kind, name, port, state: stays ? now : outcome }];
  });
  const isWanted = (name: string | undefined): boolean => name?.toLowerCase() === wanted.toLowerCase();
  const alike = possible.filter(({ name }) => isWanted(name));
  // A location that shares its name with a send port is reached through `enable` and `disable`.
  const named =
    alike.length > 1 ? alike.filter(({ kind, name }) => kind !== "receiveLocation" && name === wanted) : alike;
  const found = named.length > 0 ? named : possible.filter(({ port }) => isWanted(port));
  if (found.length > 0) return found;
  const hint =
    didYouMean(
      wanted,
      possible.map(({ name }) => name),
    ) ?? "`waybill ports list` shows what there is.";
  throw new WaybillError("part.unknown", { message: `There is nothing called "${wanted}" to ${verb}.`, hint });
}
