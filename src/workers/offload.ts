import type { Application, Pipelines } from "../applications/index.ts";
import { errorFromWire, MiB } from "../base/index.ts";
import { FileBody, isInMemory, mapBodies, sizeOf, type Body, type Message, type Spool } from "../messages/index.ts";
import type { Orchestration, StepInput, StepResult } from "../orchestrations/index.ts";
import { passThruReceive, passThruTransmit, type Emit } from "../pipelines/index.ts";
import {
  fromWire,
  hasFiles,
  locationOwner,
  portOwner,
  toWire,
  type Task,
  type WireDocument,
  type JobResult,
} from "./protocol.ts";
import { mapInput, mapResult, putBack, takeOutInto } from "./step-messages.ts";
import type { WorkerPool } from "./worker-pool.ts";

export type Jobs = Pick<WorkerPool, "run" | "warmUp">;

// Up to this size, our own pipelines and maps hold the main thread for no more than a few tens of milliseconds.
const largestInlineBytes = 1 * MiB;

/** The application, with whatever runs users' code or is large handed to the pool as one whole job. */
export function offload(application: Application, pool: Jobs): Application {
  return {
    ...application,
    receivePorts: application.receivePorts.map((port) => ({
      ...port,
      locations: port.locations.map((one) => ({
        ...one,
        pipelines: offloadPipelines(one.pipelines, locationOwner(one.name), pool),
      })),
    })),
    sendPorts: application.sendPorts.map((port) => ({
      ...port,
      pipelines: offloadPipelines(port.pipelines, portOwner(port.name), pool),
    })),
    orchestrations: application.orchestrations.map((bound) => ({
      ...bound,
      orchestration: offloadSteps(bound.orchestration, pool),
    })),
  };
}

function offloadPipelines({ receive, send }: Pipelines, owner: string, pool: Jobs): Pipelines {
  if (receive.runsUserCode || send.runsUserCode) pool.warmUp();
  const staysHere = (pipeline: Pipelines[keyof Pipelines], message: Message): boolean =>
    !pipeline.runsUserCode && sizeOf([message]) <= largestInlineBytes;
  const offloaded: Pipelines = {
    receive: {
      name: receive.name,
      runsUserCode: receive.runsUserCode,
      promotes: receive.promotes,
      receive: (input, run, emit) =>
        staysHere(receive, input)
          ? receive.receive(input, run, emit)
          : inWorker(
              pool,
              { kind: "receive", owner },
              `Pipeline ${receive.name} or its map`,
              [input],
              run.spool,
              emit,
            ).then((result) => void (run.activities = result?.activities)),
    },
    send: {
      name: send.name,
      runsUserCode: send.runsUserCode,
      async send(message, run) {
        if (staysHere(send, message)) return send.send(message, run);
        const sent: Message[] = [];
        const result = await inWorker(
          pool,
          { kind: "send", owner },
          `Pipeline ${send.name} or its map`,
          [message],
          run.spool,
          collectInto(sent),
        );
        run.activities = result?.activities;
        return sent[0];
      },
    },
  };
  return {
    receive: receive === passThruReceive ? receive : offloaded.receive,
    send: send === passThruTransmit ? send : offloaded.send,
  };
}

/** Whether a step runs on the main thread, where it needs nothing but memory. */
export function stepsInline({ runsUserCode }: Orchestration, { arrivals, snapshot }: StepInput): boolean {
  if (runsUserCode) return false;
  const given = arrivals.map(({ message }) => message).concat(snapshot?.messages ?? []);
  return given.every(isInMemory) && sizeOf(given) <= largestInlineBytes;
}

function offloadSteps(orchestration: Orchestration, pool: Jobs): Orchestration {
  const { name, runsUserCode } = orchestration;
  if (runsUserCode) pool.warmUp();
  async function stepInWorker(input: StepInput, spool: Spool): Promise<StepResult> {
    const given: Message[] = [];
    const made: Message[] = [];
    const task: Task = { kind: "step", orchestration: name, input: mapInput(input, takeOutInto(given)) };
    const result = await inWorker(pool, task, `Orchestration ${name}`, given, spool, collectInto(made));
    return mapResult(result as StepResult, putBack(made));
  }
  return {
    ...orchestration,
    step: (input, run) =>
      stepsInline(orchestration, input) ? orchestration.step(input, run) : stepInWorker(input, run.spool),
  };
}

async function inWorker(
  pool: Jobs,
  task: Task,
  name: string,
  given: readonly Message[],
  spool: Spool,
  emit: Emit,
): Promise<JobResult> {
  // A body that comes back unchanged is the one that was given, which may be in the store already.
  const originals = new Map<string, Body>();
  async function toFile(body: Body): Promise<Body> {
    const local = body.bytes || body instanceof FileBody ? body : await spool.collect(body.chunks());
    if (local instanceof FileBody) originals.set(local.path, body);
    return local;
  }
  const fromFile = (body: Body): Body | Promise<Body> =>
    body instanceof FileBody ? (originals.get(body.path) ?? spool.adopt(body)) : body;

  async function take(documents: readonly WireDocument[]): Promise<void> {
    for (const { message: wire, error, recoverable } of documents) {
      const message = hasFiles(wire) ? await mapBodies(fromWire(wire), fromFile) : fromWire(wire);
      const wait = emit({ message, error: error && errorFromWire(error), recoverable });
      if (wait) await wait;
    }
  }

  const messages = [];
  for (const message of given) messages.push(toWire(isInMemory(message) ? message : await mapBodies(message, toFile)));
  return pool.run({ task, name, messages, bytes: sizeOf(given), take });
}

function collectInto(messages: Message[]): Emit {
  return ({ message }) => void messages.push(message);
}
