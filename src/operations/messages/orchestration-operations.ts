import { z } from "zod";
import { audiences, type Caller } from "../../access/index.ts";
import { WaybillError } from "../../base/index.ts";
import { snapshotOf } from "../../instances/index.ts";
import { never, parseQueue, type ListedDelivery, type Store, type TrackedEvent } from "../../messagebox/index.ts";
import { inspectVariables, type Contract } from "../../orchestrations/index.ts";
import { Vault, withoutStoredSecrets } from "../../sso/index.ts";
import { propertyFilter, shownInstance, shownReason } from "./discretion.ts";
import { deliveriesOf, instance, instanceOf } from "./instances.ts";
import { currentManifest, manifestOf } from "../manifest.ts";
import { findMessage, storedMessage } from "./message-details.ts";
import { defineOperation } from "../operation.ts";
import { instant, label, propertyValue } from "../shapes.ts";

const stepsShown = 500;
const stepKinds = ["stepped", "completed", "terminated"];

const ofInstance = z.object({ id: label });
const ids = z.array(z.string()).default([]);
const step = z.object({
  at: instant,
  shapes: z.array(z.string()).describe("The names of the shapes that ran, in order."),
  took: ids.describe("The messages that it read."),
  sent: ids.describe("The messages that it sent, and the instances that it started."),
});

const termination = z.object({
  by: z.string().nullable().describe("The user, or null for a Terminate shape."),
  suspension: z.string().nullable().describe("Why it was suspended at that time, if it was."),
});

const showPath = defineOperation({
  name: "instances.path",
  summary: "Show the way that an instance of an orchestration has come, also after it has ended.",
  route: "GET /instances/:id/path",
  roles: audiences.staff,
  input: ofInstance,
  output: z.object({
    orchestration: z.string(),
    instance: instance.nullable().describe("Null once it has ended."),
    termination: termination.nullable().describe("Null unless it was terminated."),
    deployment: z.int().nullable().describe("Whose code it runs."),
    timerAt: instant.nullable(),
    steps: z.array(step).describe("Oldest first, and at most the last 500."),
  }),
  audit: false,
  async run({ id }, { store, clock, caller }) {
    const { deliveries, events } = await findMessage(store, id);
    const head = deliveries.find(({ progress }) => progress?.instance);
    const steps = events.filter(({ kind, detail }) => stepKinds.includes(kind) && detail?.shapes);
    const orchestration = head ? parseQueue(head.queue).service : steps[0]?.service;
    if (orchestration === undefined) throw notAnOrchestration(id);
    const wakeAt = head?.laneWakeAt ?? never;
    return {
      orchestration,
      instance: head ? shownInstance(instanceOf(head, await currentManifest(store), clock.now()), caller) : null,
      termination: terminationOf(events, caller),
      deployment: head?.progress!.instance!.version ?? null,
      timerAt: wakeAt > clock.now() && wakeAt < never ? wakeAt : null,
      steps: steps
        .slice(-stepsShown)
        .map(({ at, detail }) => ({ at, ...(detail as Omit<z.input<typeof step>, "at">) })),
    };
  },
});

export const showVariables = defineOperation({
  name: "instances.variables",
  summary: "Show the variables, messages and correlation values of an instance, as of its last step.",
  route: "GET /instances/:id/variables",
  roles: audiences.administrators,
  input: ofInstance,
  output: z.object({
    variables: z.array(z.object({ name: z.string(), value: z.unknown().describe("As JSON. What is long is cut.") })),
    messages: z.array(
      z.object({
        name: z.string(),
        held: z.int().describe("Give it as `held`, with the instance's id, to read the context and the body."),
        messageType: z.string().nullable(),
      }),
    ),
    correlations: z.array(z.object({ name: z.string(), values: z.record(z.string(), propertyValue) })),
  }),
  // A variable may hold what a body did.
  audit: ["id"],
  async run({ id }, { store }) {
    const head = (await deliveriesOf(store, id)).find(({ progress }) => progress?.instance);
    const state = head && (await storedMessage(store, head.messageId));
    const snapshot = state && (await snapshotOf(state));
    if (!snapshot) throw notAnOrchestration(id, "a running orchestration");
    const shown = await propertyFilter(store);
    const { variables, messages, correlations } = inspectVariables(
      snapshot,
      (await contractOf(store, head))?.variables ?? [],
      await withoutStoredSecrets(new Vault(store)),
    );
    return {
      variables,
      messages: messages.map((one) => ({
        ...one,
        messageType: snapshot.messages[one.held]!.context.text("BTS.MessageType") ?? null,
      })),
      correlations: correlations.map(({ name, values }) => ({ name, values: shown(values) })),
    };
  },
});

export const orchestrationOperations = [showPath, showVariables];

function terminationOf(events: readonly TrackedEvent[], caller: Caller): z.input<typeof termination> | null {
  const [last, before] = [events.at(-1), events.at(-2)];
  if (last?.kind !== "terminated") return null;
  return {
    by: (last.detail?.by as string | undefined) ?? null,
    suspension: before?.kind === "suspended" ? shownReason(before.detail!.reason as string, caller) : null,
  };
}

/** That of the version that the instance started with, whose variables it has. */
async function contractOf(store: Store, { queue, progress }: ListedDelivery): Promise<Contract | undefined> {
  const deployment = await store.deployments.get(progress!.instance!.version ?? 0);
  return (
    deployment &&
    manifestOf(deployment)
      .applications.flatMap(({ facts }) => facts.contracts)
      .find(({ name }) => name === parseQueue(queue).service)
  );
}

function notAnOrchestration(id: string, what = "an orchestration"): WaybillError {
  return new WaybillError("orchestration-instance.unknown", { message: `${id} is not an instance of ${what}.` });
}
