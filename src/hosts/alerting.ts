import type { Application } from "../applications/index.ts";
import { describeError, sleep, timeOfId } from "../base/index.ts";
import type { MessageBox, Session, Store, Tally } from "../messagebox/index.ts";
import { bamAlerts, evaluateBamCondition, readNodeReports } from "../operations/index.ts";
import { sendPortAddress } from "../ports/index.ts";
import { checkAlerts, searchTracking, type Alert, type Gauges, type Poller } from "../tracking/index.ts";

export interface Alerting {
  readonly box: MessageBox;
  readonly roles: Pick<Session, "acquireRole">;
  readonly signal: AbortSignal;
  readonly application: () => Application;
}

const checkEveryMs = 5_000;
/** Checks are further apart when they are costly, so that they take little of the store's time. */
const restFactor = 10;
const longestRestMs = 15_000;

/** One node of a store watches for its alerts. */
export async function watchAlerts({ box, roles, signal, application }: Alerting): Promise<void> {
  const { clock, log } = box;
  let isFailing = false;
  for (let costMs = 0; ;) {
    await sleep(clock, Math.min(longestRestMs, Math.max(checkEveryMs, costMs * restFactor)), signal);
    if (signal.aborted) return;
    const startedAt = clock.now();
    try {
      const running = application();
      if (await roles.acquireRole("alerts")) {
        const watch = { box, gauges: gaugesOf(box, running), addressOf: sendPortAddress };
        await checkAlerts(await allAlerts(box.store, running), watch);
      }
      isFailing = false;
    } catch (error) {
      if (!isFailing && !signal.aborted) log.warn({}, `Alerts cannot be checked for now: ${describeError(error)}`);
      isFailing = true;
    }
    costMs = clock.now() - startedAt;
  }
}

/** Those of waybill.yaml, and those of BizTalk's BAM definitions. */
async function allAlerts(store: Store, { alerts = [], alertSubscribers }: Application): Promise<Alert[]> {
  const all = [...alerts];
  for (const { name, message, condition, threshold, subscriptions } of await bamAlerts(store)) {
    const addresses = subscriptions.map(({ type, address, account }) =>
      type === "email" ? `mailto:${address ?? account}` : `file://${alertSubscribers?.folder}/%MessageID%.json`,
    );
    const isUnheard = !alertSubscribers && addresses.length > 0;
    all.push({
      name: all.some((other) => other.name === name) ? `${name} (${condition.view})` : name,
      description: message || undefined,
      condition: { kind: "bam", question: condition, threshold },
      notify: alertSubscribers
        ? [...new Set(addresses)].map((address) => ({ port: alertSubscribers.port, address }))
        : [],
      problem: isUnheard ? "Its subscribers cannot be told. Set `alertSubscribers` in waybill.yaml." : undefined,
    });
  }
  return all;
}

/** For one round of checks, which share what is costly to read. */
function gaugesOf(box: MessageBox, application: Application): Gauges {
  const { store, clock } = box;
  const held: Partial<Record<"suspended" | "all", Promise<readonly Tally[]>>> = {};
  return {
    held: (only) => (held[only ?? "all"] ??= store.reports.backlog(only)),
    async lastMessageAt(ports, from) {
      const sight = { see: <T>(message: T): T => message };
      const paging = { limit: 1, patienceMs: Infinity };
      const [newest] = (await searchTracking({ database: store.database, clock }, { ports, from }, sight, paging))
        .items;
      return newest && timeOfId(newest.id);
    },
    pollers: () => pollersOf(box, application),
    bam: (question, time) => evaluateBamCondition(store, question, time),
  };
}

async function pollersOf({ store, clock }: MessageBox, { receivePorts }: Application): Promise<Poller[]> {
  const now = clock.now();
  const reported = (await readNodeReports(store.database)).flatMap(({ locations }) => locations);
  return receivePorts
    .flatMap(({ locations }) => locations)
    .filter(({ endpoint }) => endpoint.polls && !endpoint.hasNoSource)
    .map(({ name, enabled, schedule }) => {
      const statuses = reported.filter((status) => status.name === name);
      return {
        name,
        isDue: enabled && (schedule?.opensAt(now) ?? now) === now,
        lastPollAt: Math.max(0, ...statuses.map(({ lastPollAt = 0 }) => lastPollAt)),
        reason: statuses.find(({ state }) => state === "failing")?.reason,
      };
    });
}
