import { z } from "zod";
import { audiences } from "../../access/index.ts";
import { groupBy, timeOfId } from "../../base/index.ts";
import { isBacklog, parseQueue, placeOfQueue, type Tally } from "../../messagebox/index.ts";
import { readNodeReports, sumOfRates, type HeardNode } from "./node-reports.ts";
import { defineOperation } from "../operation.ts";
import { instant } from "../shapes.ts";

const rates = z
  .object({ received: z.number(), sent: z.number(), completed: z.number(), failed: z.number() })
  .describe("Messages a second. `completed` counts orchestrations, and `failed` both failed sends and suspensions.");

const work = z.object({
  waiting: z.int(),
  active: z.int(),
  suspended: z.int(),
  dehydrated: z.int().describe("Instances of orchestrations between two steps. They are not backlog."),
  oldestWaitingAt: instant.nullable(),
});

const node = z.object({
  name: z.string(),
  hosts: z.array(z.string()).describe("Empty if it runs every host."),
  state: z.enum(["ready", "throttled", "silent"]),
  reason: z.string().nullable().describe("Why it takes no input."),
  deployment: z.int().nullable(),
  consoleUrl: z.string(),
  startedAt: instant,
  heardAt: instant,
  uncommitted: z.int(),
  memoryBytes: z.int(),
  rates,
});

const location = z.object({
  name: z.string(),
  node: z.string(),
  state: z.string().describe("`receiving`, `failing`, `starting`, `closed` by its schedule, or on `standby`."),
  reason: z.string().nullable(),
  lastPollAt: instant
    .nullable()
    .describe("The last good poll on any node. Null if there was none, or it does not poll."),
});

export const listNodes = defineOperation({
  name: "nodes.list",
  summary: "List the nodes that run, and those that fell silent in the last ten minutes.",
  route: "GET /nodes",
  roles: audiences.staff,
  input: z.object({}),
  output: z.object({ items: z.array(node) }),
  audit: false,
  run: async (_input, { store }) => ({ items: (await readNodeReports(store.database)).map(nodeOf) }),
});

export const showOverview = defineOperation({
  name: "overview.show",
  summary: "Show the rates, the backlog, the nodes and the receive locations of the whole store.",
  route: "GET /overview",
  roles: audiences.staff,
  input: z.object({}),
  output: z.object({
    at: instant,
    rates,
    history: z.array(rates.extend({ at: instant })).describe("The last five minutes, oldest first."),
    work,
    services: z.array(work.extend({ name: z.string(), rates })).describe("Those that are busy or hold work."),
    nodes: z.array(node),
    locations: z.array(location),
  }),
  audit: false,
  async run(_input, { store: { database, reports }, clock, recent }) {
    const held = await (recent?.get("backlog", () => reports.backlog()) ?? reports.backlog());
    const nodes = (await readNodeReports(database)).sort((a, b) => a.name.localeCompare(b.name));
    const alive = nodes.filter(({ isSilent }) => !isSilent);
    const busy = groupBy(
      alive.flatMap((one) => one.rates),
      ({ service }) => service,
    );
    const holding = groupBy(held, ({ queue }) => placeOfQueue(queue));
    return {
      at: clock.now(),
      rates: sumOfRates([...busy.values()].flat()),
      history: historyOf(nodes),
      work: workOf(held),
      services: [...new Set([...busy.keys(), ...holding.keys()])].sort().map((name) => ({
        name,
        ...workOf(holding.get(name) ?? []),
        rates: sumOfRates(busy.get(name) ?? []),
      })),
      nodes: nodes.map(nodeOf),
      locations: locationsOf(alive),
    };
  },
});

export const overviewOperations = [showOverview, listNodes];

function nodeOf(report: HeardNode): z.input<typeof node> {
  const { isSilent, notReady, hosts, deployment } = report;
  return {
    ...report,
    hosts: [...hosts],
    state: isSilent ? "silent" : notReady === undefined ? "ready" : "throttled",
    reason: isSilent ? "It has stopped reporting." : (notReady ?? null),
    deployment: deployment ?? null,
    rates: sumOfRates(isSilent ? [] : report.rates),
  };
}

function workOf(held: readonly Tally[]): z.input<typeof work> {
  const sum: z.input<typeof work> = { waiting: 0, active: 0, suspended: 0, dehydrated: 0, oldestWaitingAt: null };
  for (const { queue, status, count, first } of held) {
    const { kind } = parseQueue(queue);
    if (status !== "waiting") sum[status] += count;
    else if (kind === "instance") sum.dehydrated += count;
    else if (isBacklog({ queue, status })) {
      sum.waiting += count;
      sum.oldestWaitingAt = Math.min(sum.oldestWaitingAt ?? Infinity, timeOfId(first));
    }
  }
  return sum;
}

function historyOf(nodes: readonly HeardNode[]): HeardNode["history"] {
  // The newest sample would dip until every node had written it.
  const reporting = nodes.filter(({ isSilent }) => !isSilent);
  const until = Math.min(...reporting.map(({ history }) => history.at(-1)?.at ?? Infinity));
  return [
    ...groupBy(
      nodes.flatMap(({ history }) => history),
      ({ at }) => at,
    ),
  ]
    .filter(([at]) => at <= until)
    .sort(([a], [b]) => a - b)
    .map(([at, samples]) => ({ at, ...sumOfRates(samples) }));
}

/** A location is shown as it is on the node where it most needs looking at. */
const statesByConcern = ["failing", "receiving", "starting", "closed", "standby"];

function locationsOf(nodes: readonly HeardNode[]): z.input<typeof location>[] {
  const everywhere = nodes.flatMap((one) => one.locations.map((status) => ({ ...status, node: one.name })));
  everywhere.sort((a, b) => a.name.localeCompare(b.name));
  return [...groupBy(everywhere, ({ name }) => name).values()].map((places) => {
    const [shown] = places.toSorted((a, b) => statesByConcern.indexOf(a.state) - statesByConcern.indexOf(b.state));
    const polls = places.flatMap(({ lastPollAt }) => lastPollAt ?? []);
    return { ...shown!, reason: shown!.reason ?? null, lastPollAt: polls.length > 0 ? Math.max(...polls) : null };
  });
}
