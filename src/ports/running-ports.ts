import { setMaxListeners } from "node:events";
import type { Consumer } from "../messagebox/index.ts";
import { atHome, type PortServices } from "./port-services.ts";
import { RunningLocation, type Span } from "./receive-location.ts";
import { Reception } from "./reception.ts";
import type { Replies } from "./replies.ts";
import { RunningSendPort } from "./send-port.ts";

/** The ports of one deployment that belong to this node's hosts, and the `others` that stop with them. Sending starts at once, and receiving when it is told to. */
export class RunningPorts {
  readonly locations: RunningLocation[] = [];

  readonly #receiving = new AbortController();
  readonly #working = new AbortController();
  readonly #startLocation: ((span: Span) => RunningLocation)[] = [];
  readonly #sendPorts: RunningSendPort[] = [];
  readonly #stopConsumer: (() => Promise<void>)[];

  constructor(
    services: PortServices,
    replies: Replies,
    runsHost: (name: string) => boolean,
    others: (stopping: AbortSignal) => Consumer[],
  ) {
    const { receivePorts, sendPorts, sendPortGroups } = services.application;
    const consumers = others(this.#working.signal);
    setMaxListeners(0, this.#receiving.signal, this.#working.signal);

    for (const port of receivePorts) {
      const own = atHome(services, port);
      for (const location of port.locations.filter(({ host }) => runsHost(host))) {
        const reception = new Reception(port, location, own, replies);
        consumers.push(...reception.intake.consumers(this.#working.signal));
        if (location.enabled)
          this.#startLocation.push((span) => new RunningLocation(location, port.twoWay, reception, own, span));
      }
    }

    const startedGroups = new Map<string, string[]>();
    for (const { name, members } of sendPortGroups.filter(({ state }) => state === "started")) {
      for (const member of members) startedGroups.set(member, [...(startedGroups.get(member) ?? []), name]);
    }
    for (const port of sendPorts.filter(({ host }) => runsHost(host))) {
      const running = new RunningSendPort(port, startedGroups.get(port.name) ?? [], atHome(services, port));
      this.#sendPorts.push(running);
      consumers.push(running, ...(running.responses?.consumers(this.#working.signal) ?? []));
    }
    this.#stopConsumer = consumers.map((consumer) => services.box.serve(consumer));
  }

  /** Resolves once every location is receiving, or has said why not. */
  async startReceiving(before: RunningPorts | undefined): Promise<void> {
    const exclusive = before?.locations.filter(({ role }) => role !== undefined) ?? [];
    const span = {
      predecessors: Promise.all(exclusive.map(({ stopped }) => stopped)),
      stopping: this.#receiving.signal,
    };
    this.locations.push(...this.#startLocation.map((start) => start(span)));
    await Promise.all(this.locations.map(({ started }) => started));
  }

  /** Resolves once all that the locations took is stored, and their callers are answered. */
  async stopReceiving(): Promise<void> {
    this.#receiving.abort();
    await Promise.all(this.locations.map(({ stopped }) => stopped));
  }

  /** Starts nothing more, and resolves once the work under way has ended. */
  async stopWorking(): Promise<void> {
    this.#working.abort();
    await Promise.all(this.#stopConsumer.map((stop) => stop()));
  }

  /** Cuts short the sends that are still under way. */
  async close(): Promise<void> {
    await Promise.all(this.#sendPorts.map((port) => port.close()));
  }
}
