import type { Application, BoundOrchestration } from "../applications/index.ts";
import { sleep, WaybillError } from "../base/index.ts";
import {
  failureOf,
  isOutage,
  keyOf,
  needsStaging,
  postponed,
  queueOf,
  type Consumer,
  type Failure,
  type InstanceStep,
  type Lease,
  type Staging,
} from "../messagebox/index.ts";
import type { Message } from "../messages/index.ts";
import type { Orchestration, Snapshot, StepInput, StepResult } from "../orchestrations/index.ts";
import { atHome, derive, pipelineRun, together, traceparentKey, type PortServices } from "../ports/index.ts";
import { Inboxes } from "./inbox.ts";
import { snapshotOf, stateOf } from "./snapshots.ts";
import { stepOf, type Staged, type Turn } from "./step-effects.ts";

export interface InstanceServices extends PortServices {
  /** The current deployment. */
  readonly version: number;
  readonly stopping: AbortSignal;
  readonly useVersion: <T>(
    version: number,
    orchestration: string,
    work: (application: Application) => Promise<T>,
  ) => Promise<T>;
}

const instancesAtOnce = 64;
const admissionMs = 100;

/** What this node does for the orchestrations of its hosts. One that is unenlisted still finishes its instances. */
export function instanceConsumers(services: InstanceServices, runsHost: (name: string) => boolean): Consumer[] {
  return services.application.orchestrations
    .filter(({ state, host }) => state !== "stopped" && runsHost(host))
    .flatMap((bound) => new RunningOrchestration(bound, atHome(services, bound)).consumers());
}

/** Moves the instances of one orchestration on, a step for each lease. Between steps an instance is only rows. */
class RunningOrchestration {
  readonly #name: string;
  readonly #bound: BoundOrchestration;
  readonly #services: InstanceServices;
  readonly #liveKey: string;
  readonly #inboxes: Inboxes;

  constructor(bound: BoundOrchestration, services: InstanceServices) {
    this.#name = bound.orchestration.name;
    this.#bound = bound;
    this.#services = services;
    this.#inboxes = new Inboxes(services.box.store);
    this.#liveKey = keyOf("live", this.#name);
  }

  consumers(): Consumer[] {
    const { host, maxInstances } = this.#bound;
    const consumer = (
      kind: "instance" | "start" | "unread",
      concurrency: number,
      handle: Consumer["handle"],
    ): Consumer => ({
      queues: [queueOf(kind, this.#name)],
      concurrency,
      handle,
      // What has begun is finished before more is begun.
      rank: { host, priority: kind === "instance" ? 5 : 7 },
    });
    const run: Consumer["handle"] = (lease, done) => this.#run(lease, done);
    return [
      consumer("instance", instancesAtOnce, run),
      maxInstances === undefined
        ? consumer("start", instancesAtOnce, run)
        : consumer("start", 1, (lease) => this.#admit(lease, maxInstances)),
      consumer("unread", 1, (lease) => this.#offerAgain(lease)),
    ];
  }

  async #run(lease: Lease, done: () => void): Promise<void> {
    const { box, version: current, useVersion } = this.#services;
    const stored = lease.delivery.progress!.instance!;
    const inbox = await this.#inboxes.read(lease);
    const snapshot = await snapshotOf(lease.message);
    // A lane that an instance has left may begin with messages that can start no other.
    const first = snapshot ? 0 : inbox.unread.findIndex((one) => this.#canStart(one));
    if (first !== 0)
      return this.#setAside(lease, first < 0 ? inbox.unread : inbox.unread.slice(0, first), unreadFailure);

    const traceparent = stored.traceparent ?? inbox.unread[0]?.message.context.text(traceparentKey);
    const progress = { ...stored, version: stored.version ?? current, traceparent };
    await useVersion(progress.version, this.#name, async (application) => {
      const { orchestration } = application.orchestrations.find((bound) => bound.orchestration.name === this.#name)!;
      const bindings = [...this.#services.application.portBindings, ...application.portBindings];
      const isTrusted = application.hosts.some(({ name, trusted }) => trusted && name === this.#bound.host);
      const turn = {
        box,
        orchestration: this.#name,
        bindings,
        isTrusted,
        bam: this.#services.application.bam,
        lease,
        inbox,
        progress,
        liveKey: this.#liveKey,
      };
      await this.#step(orchestration, turn, snapshot, done);
    });
  }

  async #step(
    orchestration: Orchestration,
    turn: Turn,
    snapshot: Snapshot | undefined,
    done: () => void,
  ): Promise<void> {
    const { box, lease, inbox } = turn;
    const run = pipelineRun(this.#services);
    const staging = box.stage();
    const refusedSends: number[] = [];
    const input: StepInput = {
      instanceId: lease.delivery.messageId,
      snapshot,
      arrivals: inbox.unread.map(({ delivery, message }) => ({
        activation: undefined,
        ...delivery.progress!.arrival!,
        message,
      })),
      hasMore: inbox.hasMore,
      now: box.clock.now(),
      refusedSends,
      breakpoints: this.#bound.breakpoints,
    };
    try {
      for (;;) {
        const staged = await stage(await orchestration.step(input, run), staging);
        const committed = box.commit(stepOf(turn, staged));
        done();
        const refusal = await committed;
        if (!refusal || !("unrouted" in refusal)) return;
        // The sends after it may not happen once it has thrown. Those refused before are counted, but not in the result.
        const place = staged.sends.findIndex(({ message }) => message === refusal.unrouted[0]);
        refusedSends.push(
          refusedSends.toSorted((a, b) => a - b).reduce((count, refused) => count + Number(refused <= count), place),
        );
      }
    } catch (error) {
      // Before its first commit there is no instance to suspend, only the message that was to start it.
      if (snapshot || isOutage(error)) throw error;
      await this.#setAside(lease, inbox.unread.slice(0, 1), failureOf(error));
    } finally {
      run.spool.release();
      staging.release();
    }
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
      if (!(await box.commit({ settle: { delivery, as: "admitted", key: this.#liveKey, limit } }))) return;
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

async function stage(result: StepResult, staging: Staging): Promise<Staged> {
  const storable = (message: Message): Message | Promise<Message> =>
    needsStaging(message) ? staging.stage(message) : message;
  const sends = [];
  for (const send of result.sends) sends.push({ ...send, message: await storable(send.message) });
  const starts = [];
  for (const { snapshot } of result.starts) starts.push(await storable(stateOf(snapshot)));
  return { result, sends, starts, state: "snapshot" in result ? await storable(stateOf(result.snapshot)) : undefined };
}
