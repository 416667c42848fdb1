import type { Application, BoundOrchestration } from "../applications/index.ts";
import { KiB, sleep, WaybillError } from "../base/index.ts";
import {
  failureOf,
  isOutage,
  postponed,
  queueOf,
  type Consumer,
  type Failure,
  type InstanceStep,
  type Lease,
  type Step,
} from "../messagebox/index.ts";
import { sizeOf } from "../messages/index.ts";
import { atHome, derive, pipelineRun, together, type PortServices } from "../ports/index.ts";
import { stepsInline } from "../workers/index.ts";
import { inboxAtHand, Inboxes } from "./inbox.ts";
import { hasLargeBodies, staged } from "./large-steps.ts";
import { SavedState, snapshotOf } from "./snapshots.ts";
import { stepOf } from "./step-effects.ts";
import { editionOf, turnOf, type Edition, type Turn } from "./turn.ts";

export interface InstanceServices extends PortServices {
  /** The current deployment. */
  readonly version: number;
  readonly stopping: AbortSignal;
  readonly useEarlier: <T>(
    version: number,
    orchestration: string,
    work: (application: Application) => Promise<T>,
  ) => Promise<T>;
}

const instancesAtOnce = 64;
const admissionMs = 100;
// Its message is not stored yet, so a step that hung the node could not be found by counting lost leases.
const largestForeseenBytes = 32 * KiB;

/** What this node does for the orchestrations of its hosts. One that is unenlisted still finishes its instances. */
export function instanceConsumers(services: InstanceServices, runsHost: (name: string) => boolean): Consumer[] {
  return services.application.orchestrations
    .filter(({ state, host }) => state !== "stopped" && runsHost(host))
    .flatMap((bound) => new RunningOrchestration(bound, services).consumers());
}

/** Moves the instances of one orchestration on, a step for each lease. Between steps an instance is only rows. */
class RunningOrchestration {
  readonly #name: string;
  readonly #bound: BoundOrchestration;
  readonly #services: InstanceServices;
  readonly #current: Edition;
  readonly #earlier = new WeakMap<Application, Edition>();
  readonly #inboxes: Inboxes;

  constructor(bound: BoundOrchestration, services: InstanceServices) {
    this.#name = bound.orchestration.name;
    this.#bound = bound;
    this.#services = atHome(services, bound);
    this.#inboxes = new Inboxes(services.box.store);
    this.#current = editionOf(this.#services, bound, services.application, services.version);
  }

  consumers(): Consumer[] {
    const { host, maxInstances } = this.#bound;
    const consumer = (kind: "instance" | "start" | "unread", work: Omit<Consumer, "queues">): Consumer => ({
      ...work,
      queues: [queueOf(kind, this.#name)],
      // What has begun is finished before more is begun.
      rank: { host, priority: kind === "instance" ? 5 : 7 },
    });
    const running: Omit<Consumer, "queues"> = {
      concurrency: instancesAtOnce,
      handle: (lease, done) => this.#run(lease, done),
      foresee: (lease) => this.#foresee(lease),
    };
    return [
      consumer("instance", running),
      maxInstances === undefined
        ? consumer("start", running)
        : consumer("start", { concurrency: 1, handle: (lease) => this.#admit(lease, maxInstances) }),
      consumer("unread", { concurrency: 1, handle: (lease) => this.#offerAgain(lease) }),
    ];
  }

  async #run(lease: Lease, done: () => void): Promise<void> {
    const inbox = inboxAtHand(lease) ?? (await this.#inboxes.read(lease));
    const snapshot = await snapshotOf(lease.message);
    // A lane that an instance has left may begin with messages that can start no other.
    const first = snapshot ? 0 : inbox.unread.findIndex((one) => this.#canStart(one));
    if (first !== 0)
      return this.#setAside(lease, first < 0 ? inbox.unread : inbox.unread.slice(0, first), unreadFailure);

    const take = (edition: Edition): Promise<void> => this.#take(turnOf(edition, lease, inbox, snapshot), done);
    const { version = this.#current.version } = lease.delivery.progress!.instance!;
    if (version === this.#current.version) return take(this.#current);
    return this.#services.useEarlier(version, this.#name, (deployed) => take(this.#editionIn(deployed, version)));
  }

  #editionIn(deployed: Application, version: number): Edition {
    let edition = this.#earlier.get(deployed);
    if (edition?.version !== version)
      this.#earlier.set(deployed, (edition = editionOf(this.#services, this.#bound, deployed, version)));
    return edition;
  }

  async #take(turn: Turn, done: () => void): Promise<void> {
    const { edition, lease, inbox, input } = turn;
    const { box } = edition;
    const run = pipelineRun(this.#services);
    const staging = box.stage();
    try {
      for (;;) {
        const whole = stepOf(turn, await edition.orchestration.step(input, run));
        const step = hasLargeBodies(whole) ? await staged(whole, staging) : whole;
        const committed = box.commit(step);
        done();
        const refusal = await committed;
        if (!refusal || !("unrouted" in refusal)) return;
        // The sends after it may not happen once it has thrown. Those refused before are counted, but not in the result.
        const place = step.publish.findIndex(({ message }) => message === refusal.unrouted[0]);
        const before = input.refusedSends.toSorted((a, b) => a - b);
        input.refusedSends.push(before.reduce((count, refused) => count + Number(refused <= count), place));
      }
    } catch (error) {
      // Before its first commit there is no instance to suspend, only the message that was to start it.
      if (input.snapshot || isOutage(error)) throw error;
      await this.#setAside(lease, inbox.unread.slice(0, 1), failureOf(error));
    } finally {
      run.spool.release();
      staging.release();
    }
  }

  /** A turn that runs none of the users' code, on small messages that are at hand, changes nothing until it commits. */
  #foresee(lease: Lease): Promise<Step | undefined> | undefined {
    const edition = this.#current;
    const { version = edition.version } = lease.delivery.progress!.instance!;
    const inbox = inboxAtHand(lease);
    if (!inbox || version !== edition.version) return undefined;
    const snapshot = lease.message instanceof SavedState ? lease.message.snapshot : undefined;
    if (!snapshot && (lease.message.parts.length > 0 || !this.#canStart(inbox.unread[0]!))) return undefined;
    const turn = turnOf(edition, lease, inbox, snapshot);
    const bytes = sizeOf([lease, ...inbox.unread].map(({ message }) => message));
    if (bytes > largestForeseenBytes || !stepsInline(edition.orchestration, turn.input)) return undefined;
    const run = pipelineRun(this.#services);
    return edition.orchestration
      .step(turn.input, run)
      .then((result) => {
        const step = stepOf(turn, result);
        return hasLargeBodies(step) ? undefined : step;
      })
      .finally(() => run.spool.release());
  }

  #canStart({ delivery }: Lease): boolean {
    const { activation } = delivery.progress!.arrival!;
    return this.#bound.orchestration.activations.some(({ id }) => id === activation);
  }

  /** Ends an instance that has not started. If messages are left, its lane passes to another. */
  async #setAside({ delivery }: Lease, arrivals: readonly Lease[], failure: Failure): Promise<void> {
    // An ACK only repeats what tracking says.
    const isAck = ({ message }: Lease): boolean => message.context.promoted.get("BTS.AckType") === "ACK";
    const settle: InstanceStep = {
      delivery,
      as: "stepped",
      consumed: arrivals.filter(isAck).map((arrival) => arrival.delivery),
      setAside: arrivals
        .filter((arrival) => !isAck(arrival))
        .map((arrival) => ({ arrival: arrival.delivery, failure })),
      seenTail: 0,
      hasUnseen: false,
    };
    await this.#services.box.commit({ settle });
  }

  async #admit({ delivery }: Lease, limit: number): Promise<void> {
    const { box, stopping } = this.#services;
    while (!stopping.aborted) {
      if (!(await box.commit({ settle: { delivery, as: "admitted", key: this.#current.liveKey, limit } }))) return;
      await sleep(box.clock, admissionMs, stopping);
    }
    await box.commit(postponed(delivery, 0, false));
  }

  /** A resumed message goes to this orchestration alone, since its other subscribers have had it. */
  async #offerAgain({ delivery, message }: Lease): Promise<void> {
    const { box } = this.#services;
    const { messageId } = delivery;
    const derived = derive(
      box,
      { context: message.context.clone(), parts: message.parts },
      this.#name,
      messageId,
      "refuse",
    );
    const publish = derived?.publish.map((one) => ({
      ...one,
      routedBy: undefined,
      targets: one.targets.filter((target) => "keys" in target && (target.orchestration ?? this.#name) === this.#name),
    }));
    const { events } = together(
      { events: [{ messageId, kind: "reprocessed", service: this.#name, detail: { as: derived?.id } }] },
      derived,
    );
    if (publish && !(await box.commit({ publish, events, settle: { delivery, as: "ended" } }))) return;
    await box.commit({ settle: { delivery, as: "suspended", failure: unreadFailure } });
  }
}

const unreadFailure = failureOf(
  new WaybillError("orchestration.unread", {
    message: "Its instance ended without reading it, and it can start no other.",
    hint: "Terminate it, or resume it once an instance waits for it.",
  }),
);
