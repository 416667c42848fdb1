import { z } from "zod";
import { audiences, seesContent } from "../../access/index.ts";
import type { Application } from "../../applications/index.ts";
import { WaybillError } from "../../base/index.ts";
import { filterOfIntake } from "../../instances/index.ts";
import {
  compileTest,
  Context,
  splitPropertyKey,
  type Filter,
  type PropertyValue,
  type Test,
} from "../../messages/index.ts";
import { propertyFilter, type Properties } from "./discretion.ts";
import { findMessage } from "./message-details.ts";
import { defineOperation } from "../operation.ts";
import { label, propertyValue } from "../shapes.ts";

const subscriptionsShown = 10;

const verdict = z.object({
  property: z.string(),
  operator: z.string(),
  value: propertyValue,
  result: z
    .enum(["holds", "differs", "written", "absent"])
    .describe("`written`: the message has it, but not promoted."),
  actual: propertyValue.optional().describe("Only for an administrator."),
  namesake: z.string().optional().describe("A property of the same name in another namespace, which the message has."),
});

const candidate = z.object({
  kind: z.enum(["sendPort", "sendPortGroup", "activation", "correlation"]),
  name: z.string(),
  isEnlisted: z.boolean(),
  tests: z.array(verdict).describe("Of the alternative of its filter that comes nearest."),
  explanation: z.string(),
});

type Verdict = z.output<typeof verdict>;
type Subscriber = Omit<z.output<typeof candidate>, "tests" | "explanation"> & { readonly filter: Filter };

export const explainRouting = defineOperation({
  name: "messages.explainRouting",
  summary: "Say why a message did not route: the nearest of today's subscriptions, and the tests that fail.",
  route: "GET /messages/:id/routing",
  roles: audiences.staff,
  input: z.object({ id: label }),
  output: z.object({ subscriptions: z.int().describe("How many there are."), nearest: z.array(candidate) }),
  audit: false,
  async run({ id }, { store, node, caller }) {
    const { deliveries, message } = await findMessage(store, id);
    // A filter may hold values from a node's environment, so the store does not have it compiled.
    const application = node?.application;
    if (!application)
      throw new WaybillError("routing.no-node", {
        message: "Only a running node knows the subscriptions.",
        blame: "environment",
      });
    // What is stored of an input that failed is as it came, before its pipeline promoted anything.
    const seen = deliveries.find(({ progress }) => progress?.report)?.progress!.report!.promoted;
    const context = seen
      ? new Context(Object.entries(seen) as [string, PropertyValue][], message?.context.written)
      : message?.context;
    if (!context)
      throw new WaybillError("routing.no-context", { message: `The store no longer has the context of ${id}.` });

    const values = seesContent(caller) ? (await propertyFilter(store))([...context.written, ...context.promoted]) : {};
    const subscribers = subscribersOf(application).filter(({ filter }) => filter.length > 0);
    const judged = subscribers.map(({ filter, ...subscriber }) => ({
      ...subscriber,
      tests: filter.map((tests) => tests.map((test) => judge(test, context, values))).sort(byNearness)[0]!,
    }));
    const nearest = judged.sort((a, b) => byNearness(a.tests, b.tests)).slice(0, subscriptionsShown);
    return {
      subscriptions: subscribers.length,
      nearest: nearest.map((one) => ({ ...one, explanation: explain(one) })),
    };
  },
});

export function subscribersOf({ sendPorts, sendPortGroups, orchestrations, portBindings }: Application): Subscriber[] {
  const subscriber = (kind: Subscriber["kind"], name: string, state: string, filter: Filter): Subscriber => ({
    kind,
    name,
    isEnlisted: state !== "unenlisted",
    filter,
  });
  return [
    ...sendPorts.map(({ name, state, filter }) => subscriber("sendPort", name, state, filter)),
    ...sendPortGroups.map(({ name, state, filter }) => subscriber("sendPortGroup", name, state, filter)),
    ...orchestrations.flatMap(({ orchestration: { name, activations, slots }, state }) => [
      ...activations.map((one) => subscriber("activation", name, state, filterOfIntake(one, portBindings))),
      // Instances that are running keep their subscriptions, whatever the state of their orchestration.
      ...slots.map((one) => subscriber("correlation", name, "started", filterOfIntake(one, portBindings))),
    ]),
  ];
}

function judge(test: Test, { promoted, written }: Context, values: Properties): Verdict {
  const { property, operator, value } = test;
  const facts = { property, operator, value, actual: Object.hasOwn(values, property) ? values[property] : undefined };
  if (compileTest(test)(promoted)) return { ...facts, result: "holds" };
  if (promoted.has(property)) return { ...facts, result: "differs" };
  if (written.has(property)) return { ...facts, result: "written" };
  const nameOf = (key: string): string => splitPropertyKey(key).name.toLowerCase();
  return { ...facts, result: "absent", namesake: [...promoted.keys()].find((key) => nameOf(key) === nameOf(property)) };
}

/** Fewer failures come first, then more tests that hold, then failures of a value before those of a whole property. */
function byNearness(a: readonly Verdict[], b: readonly Verdict[]): number {
  const count = (tests: readonly Verdict[], wanted: Verdict["result"]): number =>
    tests.filter(({ result }) => result === wanted).length;
  const held = count(a, "holds") - count(b, "holds");
  return a.length - b.length - held || -held || count(a, "absent") - count(b, "absent");
}

function explain({ kind, isEnlisted, tests }: Omit<z.output<typeof candidate>, "explanation">): string {
  const failures = tests.filter(({ result }) => result !== "holds").map(describeFailure);
  if (!isEnlisted) return [...failures, "It is not enlisted."].join(" ");
  if (failures.length > 0) return failures.join(" ");
  return kind === "correlation"
    ? "It takes such messages, but only if an instance waits with the same correlation values."
    : "It matches now, so it gets the message if that is resumed.";
}

function describeFailure({ property, operator, value, result, actual, namesake }: Verdict): string {
  if (result === "written") return `${property} is written, but not promoted.`;
  if (result === "absent") return `The message has no ${property}${namesake ? `, though it has ${namesake}` : ""}.`;
  const has = actual === undefined ? "another value" : JSON.stringify(actual);
  return `It wants ${property} ${operator} ${JSON.stringify(value)}, and the message has ${has}.`;
}
