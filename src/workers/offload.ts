import type { Application, Pipelines } from "../applications/index.ts";
import { MiB } from "../base/index.ts";
import { FileBody, mapBodies, type Message } from "../messages/index.ts";
import { passThruReceive, passThruTransmit, type Emit, type PipelineRun } from "../pipelines/index.ts";
import {
  canCross,
  errorFromWire,
  fromWire,
  hasFiles,
  locationOwner,
  portOwner,
  spooled,
  toWire,
  type WireDocument,
} from "./protocol.ts";
import type { WorkerPool } from "./worker-pool.ts";

// Up to this size, our own pipelines and maps hold the main thread for no more than a few tens of milliseconds.
const largestInlineBytes = 1 * MiB;

/** The application, with whatever runs users' code or is large handed to the pool as one whole job. */
export function offload(application: Application, pool: WorkerPool): Application {
  return {
    ...application,
    receivePorts: application.receivePorts.map((port) => ({
      ...port,
      locations: port.locations.map((one) => ({
        ...one,
        pipelines: offloaded(one.pipelines, locationOwner(one.name), pool),
      })),
    })),
    sendPorts: application.sendPorts.map((port) => ({
      ...port,
      pipelines: offloaded(port.pipelines, portOwner(port.name), pool),
    })),
  };
}

function offloaded(pipelines: Pipelines, owner: string, pool: WorkerPool): Pipelines {
  const { receive, send } = pipelines;
  if (receive.runsUserCode || send.runsUserCode) pool.warmUp();

  async function inWorker(
    direction: keyof Pipelines,
    given: Message,
    { spool }: PipelineRun,
    emit: Emit,
  ): Promise<void> {
    const input = canCross(given) ? given : await spooled(given, spool);
    async function take(documents: readonly WireDocument[]): Promise<void> {
      for (const { message: wire, error, recoverable } of documents) {
        let message = fromWire(wire);
        if (hasFiles(wire)) {
          // A body that came through unchanged is the one that was given, which may be in the store already.
          message = await mapBodies(message, (body) => {
            if (!(body instanceof FileBody)) return body;
            const same = input.parts.findIndex((part) => part.body instanceof FileBody && part.body.path === body.path);
            return given.parts[same]?.body ?? spool.adopt(body);
          });
        }
        const wait = emit({ message, error: error && errorFromWire(error), recoverable });
        if (wait) await wait;
      }
    }
    await pool.run({
      owner,
      direction,
      name: pipelines[direction].name,
      message: toWire(input),
      bytes: sizeOf(input),
      take,
    });
  }

  const staysHere = (direction: keyof Pipelines, message: Message): boolean =>
    !pipelines[direction].runsUserCode && sizeOf(message) <= largestInlineBytes;
  return {
    receive:
      receive === passThruReceive
        ? receive
        : {
            name: receive.name,
            runsUserCode: receive.runsUserCode,
            promotes: receive.promotes,
            receive: (input, run, emit) =>
              staysHere("receive", input) ? receive.receive(input, run, emit) : inWorker("receive", input, run, emit),
          },
    send:
      send === passThruTransmit
        ? send
        : {
            name: send.name,
            runsUserCode: send.runsUserCode,
            async send(message, run) {
              if (staysHere("send", message)) return send.send(message, run);
              let sent: Message | undefined;
              await inWorker("send", message, run, (document) => void (sent = document.message));
              return sent;
            },
          },
  };
}

function sizeOf({ parts }: Message): number {
  return parts.reduce((sum, { body }) => sum + body.size, 0);
}
