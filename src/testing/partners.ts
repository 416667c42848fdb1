import {
  SendFailure,
  type Outgoing,
  type ReceiveEndpoint,
  type ReceiveServices,
  type SendEndpoint,
} from "../adapters/index.ts";
import type { Application, Pipelines, Transport } from "../applications/index.ts";
import { bodyOf, mapBodies, readBody, type Message } from "../messages/index.ts";
import type { StepInput } from "../orchestrations/index.ts";
import { passThruReceive, passThruTransmit } from "../pipelines/index.ts";
import { messageOf, TestMessage, type Content } from "./test-message.ts";
import type { Timeline } from "./timeline.ts";

/** It fails an attempt by throwing. On a two-way port, what it gives is the reply. */
export type Answer = (request: TestMessage) => Content | void | Promise<Content | void>;

export interface Stub {
  readonly answer: Answer;
  readonly afterMs: number;
}

/** The world outside an application, in memory. */
export class Partners {
  /** By the name of each location that is receiving. */
  readonly locations = new Map<string, ReceiveServices>();
  /** These three go by the name of the send port. */
  readonly stubs = new Map<string, Stub>();
  readonly attempts = new Map<string, TestMessage[]>();
  readonly taken = new Map<string, TestMessage[]>();
  readonly #timeline: Timeline;

  constructor(timeline: Timeline) {
    this.#timeline = timeline;
  }

  /** The application with these partners in place of its adapters, and with the clock held while its code runs. */
  surround(application: Application): Application {
    return {
      ...application,
      receivePorts: application.receivePorts.map((port) => ({
        ...port,
        locations: port.locations.map((location) => ({
          ...location,
          endpoint: this.#source(location.name),
          pipelines: this.#tracked(location.pipelines),
        })),
      })),
      sendPorts: application.sendPorts.map((port) => {
        const replaced = (transport: Transport): Transport => ({
          ...transport,
          endpoint: this.#destination(port.name),
        });
        return {
          ...port,
          primary: replaced(port.primary),
          backup: port.backup && replaced(port.backup),
          pipelines: this.#tracked(port.pipelines),
        };
      }),
      orchestrations: application.orchestrations.map(({ orchestration, ...bound }) => ({
        ...bound,
        orchestration: {
          ...orchestration,
          step: (input, run) => this.#timeline.track(inMemory(input).then((whole) => orchestration.step(whole, run))),
        },
      })),
    };
  }

  #tracked({ receive, send }: Pipelines): Pipelines {
    const timeline = this.#timeline;
    const trackedReceive: Pipelines["receive"] = {
      name: receive.name,
      runsUserCode: receive.runsUserCode,
      promotes: receive.promotes,
      receive: (...args) => timeline.track(receive.receive(...args)),
    };
    const trackedSend: Pipelines["send"] = {
      name: send.name,
      runsUserCode: send.runsUserCode,
      send: (...args) => timeline.track(send.send(...args)),
    };
    return {
      receive: receive === passThruReceive ? receive : trackedReceive,
      send: send === passThruTransmit ? send : trackedSend,
    };
  }

  #source(name: string): ReceiveEndpoint {
    return {
      transportType: "TEST",
      address: `test:${name}`,
      polls: false,
      receive: async (services) => {
        this.locations.set(name, services);
        services.ready();
        await new Promise((resolve) => services.signal.addEventListener("abort", resolve));
        if (this.locations.get(name) === services) this.locations.delete(name);
      },
    };
  }

  #destination(name: string): SendEndpoint {
    return {
      transportType: "TEST",
      address: `test:${name}`,
      open: async ({ twoWay }) => {
        const closing = new AbortController();
        return {
          send: (outgoing) => this.#take(name, outgoing, twoWay, closing.signal),
          close: async () => closing.abort(),
        };
      },
    };
  }

  async #take(port: string, { message }: Outgoing, twoWay: boolean, closed: AbortSignal): Promise<Message | undefined> {
    const timeline = this.#timeline;
    const request = await timeline.track(TestMessage.of(message, timeline.clock.now()));
    append(this.attempts, port, request);
    const stub = this.stubs.get(port);
    if (stub?.afterMs) await timeline.wait(stub.afterMs, closed);
    closed.throwIfAborted();
    const reply = await timeline.track(Promise.resolve(request).then(stub?.answer ?? (() => {})));
    append(this.taken, port, request);
    if (!twoWay) return undefined;
    if (reply !== undefined) return messageOf(reply);
    throw new SendFailure("test.no-reply", {
      message: `The two-way port ${port} has no reply in this test.`,
      hint: `Give it one with stub("${port}", …).`,
      permanent: true,
    });
  }
}

/** A step reads bodies without waiting. On a real node, a worker is given the large ones as files. */
async function inMemory({ arrivals, snapshot, ...rest }: StepInput): Promise<StepInput> {
  const whole = async (message: Message): Promise<Message> =>
    message.parts.every(({ body }) => body.bytes)
      ? message
      : mapBodies(message, async (body) => bodyOf(await readBody(body, Infinity)));
  return {
    ...rest,
    arrivals: await Promise.all(arrivals.map(async (each) => ({ ...each, message: await whole(each.message) }))),
    snapshot: snapshot && { ...snapshot, messages: await Promise.all(snapshot.messages.map(whole)) },
  };
}

function append(lists: Map<string, TestMessage[]>, port: string, message: TestMessage): void {
  if (lists.has(port)) lists.get(port)!.push(message);
  else lists.set(port, [message]);
}
