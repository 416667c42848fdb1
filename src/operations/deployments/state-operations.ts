import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { audiences } from "../../access/index.ts";
import {
  describePart,
  partKey,
  partKinds,
  partStates,
  partTitles,
  referencedBy,
  type PartState,
} from "../../applications/index.ts";
import { didYouMean, sleep, WaybillError } from "../../base/index.ts";
import type { Intervention } from "../../messagebox/index.ts";
import { changeResult, settled } from "./application-shapes.ts";
import { change, type Proposal } from "./change.ts";
import { findDeliveries } from "../messages/instances.ts";
import { act } from "../messages/interventions.ts";
import { findApplication, partsOf, type DeployedApplication, type RunningPart } from "../manifest.ts";
import { defineOperation, type OperationContext } from "../operation.ts";
import { label } from "../shapes.ts";

const wholeResult = changeResult.extend({
  instances: z.int().describe("How many were resumed or terminated."),
  left: z.int().describe("How many could not be."),
});

// Work in hand when an application stops is given this long to end, before it is terminated.
const stopPatienceMs = 10_000;
const retryMs = 200;

export const setPartState = defineOperation({
  name: "parts.setState",
  summary: "Enable or disable a location; or start, stop or unenlist a send port, group or orchestration.",
  route: "PUT /parts/:kind/:name/state",
  roles: audiences.operators,
  input: z.object({ kind: z.enum(partKinds).exclude(["receivePort"]), name: label, state: z.enum(partStates) }),
  output: changeResult,
  audit: ["kind", "name", "state"],
  async run({ kind, name, state }, context) {
    if ((kind === "receiveLocation") !== (state === "enabled" || state === "disabled")) {
      const states = kind === "receiveLocation" ? "enabled or disabled" : "started, stopped or unenlisted";
      throw new WaybillError("part.bad-state", { message: `The state of a ${partTitles[kind]} is ${states}.` });
    }
    const plan = (all: readonly DeployedApplication[]): Proposal | undefined => {
      const ofKind = all.flatMap(partsOf).filter((one) => one.kind === kind);
      const found = ofKind.find((one) => one.name === name);
      if (found === undefined) {
        const hint = didYouMean(
          name,
          ofKind.map((one) => one.name),
        );
        throw new WaybillError("part.unknown", { message: `There is no ${describePart({ kind, name })}.`, hint });
      }
      if (found.cannotRun && state !== found.state) throw cannotStart([found]);
      const summary = `Set ${describePart(found)} to ${state}.`;
      return switching(all, found.application, summary, {
        stateOf: (one) => (partKey(one) === partKey(found) ? state : undefined),
      });
    };
    return settled(await change(context.store, plan, { by: context.caller.name }), context);
  },
});

export const startApplication = defineOperation({
  name: "applications.start",
  summary: "Start an application's ports and orchestrations, but for those that waybill.yaml turns off.",
  route: "POST /applications/:name/start",
  roles: audiences.operators,
  input: z.object({
    name: label,
    locations: z.boolean().default(true).describe("Enable its receive locations."),
    sendPorts: z.boolean().default(true).describe("Enlist and start its send ports and groups."),
    orchestrations: z.boolean().default(true).describe("Enlist and start its orchestrations."),
    references: z.boolean().default(false).describe("Start the applications that it refers to as well."),
    resume: z.boolean().default(false).describe("Resume its suspended instances."),
  }),
  output: wholeResult,
  audit: ["name", "locations", "sendPorts", "orchestrations", "references", "resume", "instances"],
  async run({ name, locations, sendPorts, orchestrations, references, resume }, context) {
    const wanted = {
      receivePort: false,
      receiveLocation: locations,
      sendPort: sendPorts,
      sendPortGroup: sendPorts,
      orchestration: orchestrations,
    };
    const plan = (all: readonly DeployedApplication[]): Proposal | undefined => {
      const found = findApplication(all, name);
      const started = references ? referencedBy([found.name], all) : [found];
      const parts = started.flatMap(partsOf).filter(({ kind, keptOff }) => wanted[kind] && !keptOff);
      if (parts.some(({ cannotRun }) => cannotRun)) throw cannotStart(parts.filter(({ cannotRun }) => cannotRun));
      const keys = new Set(parts.map(partKey));
      const stateOf = (one: RunningPart): PartState | undefined => {
        if (!keys.has(partKey(one))) return undefined;
        return one.kind === "receiveLocation" ? "enabled" : "started";
      };
      const policiesOff = (one: DeployedApplication): boolean | undefined =>
        started.includes(one) ? false : undefined;
      return switching(all, found.name, `Started ${found.name}.`, { stateOf, policiesOff });
    };
    const changed = await change(context.store, plan, { by: context.caller.name });
    const result = await settled(changed, context);
    const application = findApplication(changed.after, name);
    return {
      ...result,
      ...(resume ? await actOnInstances(application, "resume", context) : { instances: 0, left: 0 }),
    };
  },
});

export const stopApplication = defineOperation({
  name: "applications.stop",
  summary: "Stop an application: its locations only, all its parts, or fully.",
  route: "POST /applications/:name/stop",
  roles: audiences.operators,
  input: z.object({
    name: label,
    how: z
      .enum(["locations", "all", "full"])
      .default("all")
      .describe(
        "`locations` lets the work in hand finish. `all` also stops send ports and orchestrations, whose messages " +
          "wait. `full` also unenlists them, terminates every instance and undeploys its policies.",
      ),
  }),
  output: wholeResult,
  audit: ["name", "how", "instances"],
  async run({ name, how }, context) {
    const plan = (all: readonly DeployedApplication[]): Proposal | undefined => {
      const found = findApplication(all, name);
      const summary = { locations: "Disabled the locations of", all: "Stopped", full: "Fully stopped" }[how];
      const stateOf = ({ application, kind, state }: RunningPart): PartState | undefined => {
        if (application !== found.name || kind === "receivePort") return undefined;
        if (kind === "receiveLocation") return "disabled";
        if (how === "full") return "unenlisted";
        return how === "all" && state === "started" ? "stopped" : undefined;
      };
      const policiesOff = (one: DeployedApplication): true | undefined =>
        (how === "full" && one === found) || undefined;
      return switching(all, found.name, `${summary} ${found.name}.`, { stateOf, policiesOff });
    };
    const changed = await change(context.store, plan, { by: context.caller.name });
    const result = await settled(changed, context);
    if (how !== "full") return { ...result, instances: 0, left: 0 };
    const { clock } = context;
    let instances = 0;
    for (const deadline = clock.now() + stopPatienceMs; ; await sleep(clock, retryMs)) {
      const round = await actOnInstances(findApplication(changed.after, name), "terminate", context);
      instances += round.instances;
      if (round.left === 0 || clock.now() > deadline) return { ...result, instances, left: round.left };
    }
  },
});

export const stateOperations = [setPartState, startApplication, stopApplication];

/** Each gives undefined for what is to stay as it is. */
interface Switches {
  readonly stateOf: (part: RunningPart) => PartState | undefined;
  readonly policiesOff?: (application: DeployedApplication) => boolean | undefined;
}

function switching(
  all: readonly DeployedApplication[],
  application: string,
  summary: string,
  { stateOf, policiesOff }: Switches,
): Proposal | undefined {
  const applications = all.map((one) => {
    const states = partsOf(one).map((part) => [part, stateOf(part) ?? part.state] as const);
    const departing = states.filter(([{ configured }, state]) => state !== configured);
    return {
      ...one,
      states: Object.fromEntries(departing.map(([part, state]) => [partKey(part), state!])),
      policiesOff: (policiesOff?.(one) ?? one.policiesOff) || undefined,
    };
  });
  const isSame = applications.every(
    (one, index) => one.policiesOff === all[index]!.policiesOff && isDeepStrictEqual(one.states, all[index]!.states),
  );
  return isSame ? undefined : { applications, action: "state", application, summary };
}

async function actOnInstances(
  { facts }: DeployedApplication,
  action: Intervention["action"],
  { store, clock, newId, caller: { name } }: OperationContext,
): Promise<{ instances: number; left: number }> {
  const queues = new Set(facts.queues);
  async function* pages(): ReturnType<typeof findDeliveries> {
    for await (const page of findDeliveries(store, { status: action === "resume" ? "suspended" : undefined }))
      yield page.filter(({ queue }) => queues.has(queue));
  }
  const { done, refused } = await act({ store, clock, newId, name }, { action, by: name }, pages());
  return { instances: done, left: refused.length };
}

function cannotStart(parts: readonly RunningPart[]): WaybillError {
  return new WaybillError("part.cannot-run", {
    message: `These were deployed switched off, and are unbound or have faults: ${parts.map(describePart).join(", ")}.`,
    hint:
      "`waybill check` says what is wrong. Mend them and deploy again, or leave them out with " +
      "`state: unenlisted` or `enabled: false` in waybill.yaml.",
  });
}
