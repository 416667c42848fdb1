import { sleep, type Clock } from "../../base/index.ts";
import type { NodeStatus, WaybillNode } from "../../hosts/index.ts";
import type { Database, EventKind, NodeDescription } from "../../messagebox/index.ts";

/** Messages a second. */
export interface Rates {
  received: number;
  sent: number;
  completed: number;
  failed: number;
}

/** What a node last said of itself. */
export interface NodeReport extends NodeDescription, Omit<NodeStatus, "counts"> {
  readonly consoleUrl: string;
  readonly startedAt: number;
  readonly memoryBytes: number;
  /** Of each service that has been busy in the last few seconds. */
  readonly rates: readonly (Rates & { readonly service: string })[];
  /** Oldest first. Every node takes its samples at the same times, so that they can be added up. */
  readonly history: readonly (Rates & { readonly at: number })[];
}

const reportEveryMs = 2_000;
const reportsPerRate = 3;
const samplesKept = 150;
const silentAfterMs = 10_000;
/** A node that has crashed is shown for this long. */
const forgottenAfterMs = 10 * 60_000;

const measures: Partial<Record<EventKind, keyof Rates>> = {
  received: "received",
  sent: "sent",
  completed: "completed",
  "send-failed": "failed",
  "failure-routed": "failed",
  suspended: "failed",
};

export function sumOfRates(all: Iterable<Rates>): Rates {
  const sum = { received: 0, sent: 0, completed: 0, failed: 0 };
  for (const rates of all) for (const key of Object.keys(sum) as (keyof Rates)[]) sum[key] += rates[key];
  return sum;
}

interface Reading {
  readonly at: number;
  readonly counts: NodeStatus["counts"];
}

function ratesBetween(earlier: Reading, later: Reading): NodeReport["rates"] {
  const seconds = Math.max(1, later.at - earlier.at) / 1_000;
  const before = new Map(earlier.counts.map(({ kind, service, count }) => [`${kind} ${service}`, count]));
  const rates = new Map<string, Rates>();
  for (const { kind, service, count } of later.counts) {
    const measure = measures[kind];
    const more = count - (before.get(`${kind} ${service}`) ?? 0);
    if (!measure || more === 0) continue;
    if (!rates.has(service)) rates.set(service, sumOfRates([]));
    rates.get(service)![measure] += Math.round((more / seconds) * 100) / 100;
  }
  return [...rates].map(([service, its]) => ({ service, ...its }));
}

export interface Reporter extends NodeDescription {
  readonly node: Pick<WaybillNode, "status">;
  readonly consoleUrl: string;
  readonly database: Database;
  readonly clock: Clock;
}

/**
 * Writes a node's status to the store every few seconds, so that any node or command can show them all. It reads the
 * node's counters, and so costs a message nothing. Resolves after the first report, with a function that ends them.
 */
export async function startReporting({ node, database, clock, ...facts }: Reporter): Promise<() => Promise<void>> {
  const { nowSql } = database;
  const stopping = new AbortController();
  const startedAt = clock.now();
  let readings: Reading[] = [{ at: startedAt, counts: node.status().counts }];
  let history: NodeReport["history"] = [];

  const forget = (name: string): Promise<unknown> => database.query("DELETE FROM node_reports WHERE name = $1", [name]);

  async function write(rates: NodeReport["rates"]): Promise<void> {
    const { counts: _counts, ...status } = node.status();
    const report: NodeReport = {
      ...facts,
      ...status,
      startedAt,
      memoryBytes: process.memoryUsage.rss(),
      rates,
      history,
    };
    await database.query(
      `INSERT INTO node_reports (name, at, report) VALUES ($1, ${nowSql}, $2)
       ON CONFLICT (name) DO UPDATE SET at = excluded.at, report = excluded.report`,
      [facts.name, JSON.stringify(report)],
    );
  }

  async function keepReporting(): Promise<void> {
    for (let due = startedAt - (startedAt % reportEveryMs); ;) {
      const now = clock.now();
      due = Math.max(due, now - (now % reportEveryMs)) + reportEveryMs;
      await sleep(clock, due - now, stopping.signal);
      if (stopping.signal.aborted) return;
      const reading = { at: clock.now(), counts: node.status().counts };
      history = [
        ...history.slice(1 - samplesKept),
        { at: due, ...sumOfRates(ratesBetween(readings.at(-1)!, reading)) },
      ];
      readings = [...readings.slice(-reportsPerRate), reading];
      // The node itself logs that its store is away.
      await write(ratesBetween(readings[0]!, reading)).catch(() => {});
    }
  }

  await database.query(`DELETE FROM node_reports WHERE at < ${nowSql} - $1`, [forgottenAfterMs]);
  // Only one at a time can listen there, so it has taken that node's place.
  for (const other of await readNodeReports(database))
    if (other.consoleUrl === facts.consoleUrl && machineOf(other) === machineOf(facts)) await forget(other.name);
  await write([]);
  const reporting = keepReporting();
  return async () => {
    stopping.abort();
    await reporting;
    await forget(facts.name).catch(() => {});
  };
}

function machineOf({ name }: NodeDescription): string {
  return name.split(":")[0]!;
}

export interface HeardNode extends NodeReport {
  readonly heardAt: number;
  readonly isSilent: boolean;
}

/** The node that was heard last comes first. */
export async function readNodeReports(database: Database): Promise<HeardNode[]> {
  const rows = await database.query<{ at: number; now: number; report: string }>(
    `SELECT at, ${database.nowSql} AS now, report FROM node_reports WHERE at >= ${database.nowSql} - $1 ORDER BY at DESC`,
    [forgottenAfterMs],
  );
  return rows.map(({ at, now, report }) => ({
    ...(JSON.parse(report) as NodeReport),
    heardAt: at,
    isSilent: now - at > silentAfterMs,
  }));
}
