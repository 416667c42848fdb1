import { BamUpkeep } from "../bam/index.ts";
import type { Application } from "../applications/index.ts";
import { describeError, hasCode, sleep, within } from "../base/index.ts";
import { compileInstanceRoutes, instanceConsumers, type Followers, type InstanceServices } from "../instances/index.ts";
import {
  defaultTakeoverMs,
  MessageBox,
  parseQueue,
  queueOf,
  type Deployment,
  type Pulse,
  type Routes,
  type Session,
} from "../messagebox/index.ts";
import { recordTenures } from "../parties/index.ts";
import {
  compileRoutes,
  Replies,
  RunningPorts,
  strayConsumer,
  turnsAmongNodes,
  type LocationStatus,
  type PortServices,
} from "../ports/index.ts";
import { Indexer } from "../tracking/index.ts";
import { describeAbsence, failingLocations, subscribersOf } from "./absences.ts";
import type { Activity } from "./activity.ts";
import { watchAlerts } from "./alerting.ts";
import { EarlierVersions } from "./earlier-versions.ts";
import { keepHouse } from "./housekeeping.ts";
import type { LoadedApplications, Opened } from "./loaded-applications.ts";
import type { NodeOptions } from "./node-options.ts";
import { StoreClock } from "./store-clock.ts";
import { Throttle } from "./throttle.ts";
import { Trials } from "./trials.ts";

const beatMs = 1_000;

interface Generation {
  readonly deployment: Deployment;
  readonly runnable: Opened;
  readonly ports: RunningPorts;
}

/** What a shift begins with. */
interface Start extends Omit<Generation, "ports"> {
  readonly applications: LoadedApplications;
}

/** A node's work under one session. If the session is lost, all of this is dropped and the node starts another. */
export class Shift {
  readonly box: MessageBox;
  /** Resolves, with the cause, if the session is lost. */
  readonly lost: Promise<unknown>;
  current: Generation;

  readonly #options: NodeOptions;
  readonly #session: Session;
  readonly #activity: Activity;
  readonly #clock: StoreClock;
  readonly #replies: Replies;
  readonly #inTurn: PortServices["inTurn"];
  readonly #throttle: Throttle;
  readonly #applications: LoadedApplications;
  readonly #earlier: EarlierVersions;
  readonly #trials: Trials;
  readonly #indexer: Indexer;
  readonly #ended = new AbortController();
  readonly #retiring = new Map<Generation, Promise<void>>();
  readonly #stopConsumers: (() => Promise<void>)[] = [];
  readonly #keepMs = (): number => this.current.runnable.application.tracking.keepMs;
  readonly #runsHost = (name: string): boolean =>
    this.#options.hosts.length === 0 || this.#options.hosts.includes(name);
  #loops: Promise<unknown> = Promise.resolve();
  #adopting: Promise<void> | undefined;
  #unreachable: string | undefined;
  #draining = false;
  #lose!: (cause: unknown) => void;

  constructor(
    options: NodeOptions,
    session: Session,
    activity: Activity,
    { applications, deployment, runnable }: Start,
  ) {
    const { store, newId, log } = options;
    this.#options = options;
    this.#session = session;
    this.#activity = activity;
    this.#clock = new StoreClock(options.clock);
    this.#inTurn = turnsAmongNodes(session, this.#clock);
    this.#throttle = new Throttle(log);
    this.#indexer = new Indexer({
      database: store.database,
      roles: session,
      clock: this.#clock,
      log,
      keepMs: this.#keepMs,
    });
    this.lost = new Promise((resolve) => (this.#lose = resolve));
    this.box = new MessageBox({
      store,
      session,
      newId,
      log,
      clock: this.#clock,
      routes: routesOf(runnable, deployment),
      onMoved: () => this.adopt(),
      onLost: this.#lose,
      onCommitted: (events) => {
        activity.record(events);
        this.#indexer.committed(events);
      },
    });
    this.#replies = new Replies(this.box);
    this.#stopConsumers.push(this.box.serve(this.#replies.consumer(queueOf("reply", session.id))));
    this.#applications = applications;
    this.#earlier = new EarlierVersions(options, applications);
    this.#trials = new Trials(store.database, session.id, applications);
    this.current = this.#generation(deployment, runnable);
  }

  /** Why this node takes no input now, if it does not. */
  pressure(): string | undefined {
    const { box, current } = this;
    return (
      box.trouble ??
      this.#unreachable ??
      this.#throttle.reason(box.uncommitted, current.runnable.application.throttling)
    );
  }

  locations(): (LocationStatus & { readonly name: string })[] {
    const { ports, runnable } = this.current;
    return [
      ...ports.locations.map(({ name, status }) => ({ name, ...status })),
      ...runnable.absent.flatMap((one) => failingLocations(one, this.#runsHost)),
    ];
  }

  /** Resolves once the locations are receiving. */
  async start(): Promise<void> {
    const { store, log } = this.#options;
    const { signal } = this.#ended;
    await this.#recordTenures(this.current.runnable);
    // Before any input, so that it cannot overtake the work that is waiting.
    await this.#beat();
    this.#session.listen((queues) => this.box.wake(queues.map((queue) => ({ queue, dueAt: 0 }))));
    const bam = new BamUpkeep(store.database);
    const housekeeping = keepHouse({
      tendBam: () => bam.step(this.current.runnable.application.bam?.definitions, this.#clock.now()),
      upkeep: store.upkeep,
      session: this.#session,
      clock: this.#clock,
      log,
      signal,
      keepMs: this.#keepMs,
    });
    const application = (): Application => this.current.runnable.application;
    const alerting = watchAlerts({ box: this.box, roles: this.#session, signal, application });
    this.#loops = Promise.all([this.#keepBeating(), housekeeping, this.#indexer.run(signal), alerting]);
    await this.#adopting;
    if (this.current.ports.locations.length === 0) await this.current.ports.startReceiving(undefined);
  }

  /** Moves to the store's current deployment, without dropping a request. */
  adopt(): Promise<void> {
    return (this.#adopting ??= this.#adoptCurrent().finally(() => (this.#adopting = undefined)));
  }

  /** Takes no more input, and gives the work under way `graceMs` to end. */
  async drain(graceMs: number): Promise<void> {
    const clock = this.#clock;
    const deadline = clock.now() + graceMs;
    this.#draining = true;
    const generations = [this.current, ...this.#retiring.keys()];
    const received = Promise.all(generations.map(({ ports }) => ports.stopReceiving()));
    await within(clock, graceMs / 2, received);
    this.#replies.abandon();
    const stopped = [
      ...generations.map(({ ports }) => ports.stopWorking()),
      ...this.#stopConsumers.map((stop) => stop()),
    ];
    const worked = Promise.all([received, ...stopped]);
    if (await within(clock, deadline - clock.now(), worked)) return;
    await within(clock, 1_000, Promise.all([worked, ...generations.map(({ ports }) => ports.close())]));
  }

  /** Drops whatever is left. The session's leases are freed when it is closed. */
  async end(): Promise<void> {
    this.#draining = true;
    this.#ended.abort();
    this.box.close();
    this.#replies.abandon();
    const closed = [this.current, ...this.#retiring.keys()].flatMap(({ ports, runnable }) => [
      ports.stopReceiving(),
      ports.close(),
      runnable.close(),
    ]);
    await within(
      this.#clock,
      1_000,
      Promise.allSettled([this.#loops, this.#earlier.close(), this.#trials.close(), ...closed]),
    );
  }

  #generation(deployment: Deployment, runnable: Opened): Generation {
    const { routing, spoolFolder, log } = this.#options;
    const { application, absent } = runnable;
    for (const one of absent) log.error({ code: one.cause.code }, describeAbsence(one));
    const runsHost = this.#runsHost;
    const locations = application.receivePorts.flatMap((port) => port.locations).filter(({ host }) => runsHost(host));
    routing.expectRoutes([
      ...locations.flatMap(({ endpoint }) => endpoint.route ?? []),
      ...absent.flatMap(({ footprint }) => footprint.routes),
    ]);
    const services: PortServices = {
      application,
      box: this.box,
      roles: this.#session,
      inTurn: this.#inTurn,
      spoolFolder,
      pressure: () => this.pressure(),
      serve: (path, handler, signal) => routing.serve(path, handler, signal),
    };
    const { version } = deployment;
    const useEarlier: InstanceServices["useEarlier"] = (wanted, orchestration, work) =>
      this.#earlier.use(wanted, orchestration, work);
    const ports = new RunningPorts(services, this.#replies, runsHost, (stopping) =>
      instanceConsumers({ ...services, version, useEarlier, stopping }, runsHost),
    );
    return { deployment, runnable, ports };
  }

  async #adoptCurrent(): Promise<void> {
    const { store, log } = this.#options;
    const deployment = (await store.deployments.current())!;
    if (deployment.version === this.current.deployment.version) return;
    const runnable = await this.#applications.openMost(deployment);
    await this.#recordTenures(runnable).catch(async (error: unknown) => {
      await runnable.close();
      throw error;
    });
    this.box.routes = routesOf(runnable, deployment);
    if (this.#draining) return runnable.close();

    const before = this.current;
    this.#retiring.set(before, this.#retire(before));
    this.current = this.#generation(deployment, runnable);
    log.info(
      { version: deployment.version },
      `Now running deployment ${deployment.version} of ${runnable.application.name}.`,
    );
    // Not awaited: the old locations stop only when their commits go through, and those may be waiting for this.
    void this.current.ports.startReceiving(before.ports);
    this.#beat().catch(() => {});
  }

  #recordTenures({ application, absent }: Opened): Promise<void> {
    return recordTenures(this.#options.store.database, application.parties ?? [], absent.length === 0);
  }

  async #retire(generation: Generation): Promise<void> {
    const { ports, runnable } = generation;
    await Promise.all([ports.stopReceiving(), ports.stopWorking()]);
    await Promise.allSettled([ports.close(), runnable.close()]);
    this.#retiring.delete(generation);
  }

  async #keepBeating(): Promise<void> {
    const { log, takeoverMs = defaultTakeoverMs } = this.#options;
    const { signal } = this.#ended;
    let reachableSince = -Infinity;
    for (await sleep(this.#clock, beatMs, signal); !signal.aborted; await sleep(this.#clock, beatMs, signal)) {
      try {
        await this.#beat();
        this.#unreachable = undefined;
        // After an outage of the store, the others are given time to say that they are alive.
        if (this.#options.clock.now() - reachableSince < takeoverMs / 2) continue;
        const nodes = await this.#session.takeOver(takeoverMs);
        for (const node of nodes) log.warn({ node }, `Node ${node} has gone silent, so its work is taken over.`);
        if (nodes.length > 0) await this.#beat();
      } catch (error) {
        if (hasCode(error, "store.fenced")) return this.#lose(error);
        if (this.#unreachable === undefined && !signal.aborted) log.error({}, describeError(error));
        this.#unreachable = describeError(error);
        reachableSince = this.#options.clock.now();
      }
    }
  }

  async #beat(): Promise<void> {
    this.#activity.beat();
    this.#earlier.closeIdle();
    const askedAt = this.#clock.now();
    const pulse = await this.#session.beat();
    this.#clock.observe(askedAt, pulse.now);
    if (pulse.version > this.box.routes.version) this.adopt().catch(this.#lose);
    if (!this.#draining) this.#serveOrphans(pulse);
    this.#trials.beat(this.current.runnable.absent);
    this.box.wake(pulse.due);
    this.#throttle.update(
      await this.#options.measure(),
      this.box.uncommitted,
      this.current.runnable.application.throttling,
    );
  }

  /** Any node may take the queues that no port owns. */
  #serveOrphans({ due, sessions }: Pulse): void {
    for (const { queue } of due) {
      if (this.box.serves(queue)) continue;
      const { kind, service } = parseQueue(queue);
      if (kind === "stray") this.#stopConsumers.push(this.box.serve(strayConsumer(this.box, queue)));
      if (kind === "reply" && !sessions.includes(service))
        this.#stopConsumers.push(this.box.serve(this.#replies.consumer(queue)));
    }
  }
}

function routesOf({ application, absent }: Opened, { version, manifest }: Deployment): Routes {
  const { followers } = JSON.parse(manifest) as { followers: Followers };
  const subscribers = subscribersOf(application, absent);
  return compileRoutes(subscribers, version, compileInstanceRoutes(subscribers, followers));
}
