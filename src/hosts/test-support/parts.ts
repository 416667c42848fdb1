// Parts for applications that are put together by hand, with messages in JSON and partners in memory.
import type { Outgoing, ReceiveEndpoint, ReceiveServices, SendEndpoint } from "../../adapters/index.ts";
import type { Application, ReceiveLocation, ReceivePort, SendPort, Transport } from "../../applications/index.ts";
import { defaultLimits, WaybillError } from "../../base/index.ts";
import { bodyOf, Context, mainBody, readBody, type Filter, type Message, type Scalar } from "../../messages/index.ts";
import type { ReceivePipeline, SendPipeline } from "../../pipelines/index.ts";

export type Fields = Record<string, Scalar>;

export const messageOf = (content: unknown, context = new Context()): Message => ({
  context,
  parts: [{ name: "body", body: bodyOf(JSON.stringify(content)) }],
});

export const contentOf = async (message: Message) =>
  JSON.parse((await readBody(mainBody(message), Infinity)).toString() || "null");

/** Promotes each short field of an object. A list is an interchange, and `bad: true` fails a document. */
export function jsonPipeline({ recoverable = false, isStrict = () => true as boolean } = {}): ReceivePipeline {
  return {
    name: "Json",
    runsUserCode: false,
    promotes: "unknown",
    async receive(input, _run, emit) {
      for (const fields of [await contentOf(input)].flat() as Fields[]) {
        const message = messageOf(fields, input.context.clone());
        const error =
          fields.bad && isStrict() ? new WaybillError("test.bad", { message: "The document is bad." }) : undefined;
        if (error && !recoverable) throw error;
        for (const [key, value] of Object.entries(fields))
          if (!error && String(value).length < 200) message.context.promote(key, value);
        await emit({ message, error, recoverable });
      }
    },
  };
}

export const asItIs: SendPipeline = { name: "AsItIs", runsUserCode: false, send: async (message) => message };

export const where = (fields: Fields): Filter => [
  Object.entries(fields).map(([property, value]) => ({ property, operator: "==", type: "text", value })),
];

export const everything = where({ "BTS.ReceivePortName": "In" });

export function receiver(receive: (services: ReceiveServices) => void | Promise<void>, polls = false): ReceiveEndpoint {
  return {
    transportType: "TEST",
    address: "test://in",
    polls,
    async receive(services) {
      services.ready();
      await receive(services);
      if (!services.signal.aborted) await new Promise((resolve) => services.signal.addEventListener("abort", resolve));
    },
  };
}

export function sender(
  send: (outgoing: Outgoing) => Promise<Message | undefined | void>,
  address = "test://out",
): SendEndpoint {
  return {
    transportType: "TEST",
    address,
    async open() {
      const underWay = new Set<(error: Error) => void>();
      return {
        send: (outgoing) =>
          new Promise<Message | undefined>((resolve, reject) => {
            underWay.add(reject);
            void send(outgoing)
              .then((reply) => resolve(reply ?? undefined), reject)
              .finally(() => underWay.delete(reject));
          }),
        close: async () => underWay.forEach((reject) => reject(new Error("Closed."))),
      };
    },
  };
}

export const transport = (endpoint: Transport["endpoint"], more?: Partial<Transport>): Transport => ({
  endpoint,
  retry: { count: 0, intervalMs: 0 },
  schedule: undefined,
  ...more,
});

const portDefaults = { twoWay: false, routeFailedMessages: false, trackBodies: false };

export function sendPort(name: string, primary: Transport, more?: Partial<SendPort>): SendPort {
  return {
    ...portDefaults,
    name,
    state: "started",
    host: "default",
    filter: everything,
    priority: 5,
    primary,
    backup: undefined,
    pipelines: { receive: jsonPipeline(), send: asItIs },
    ordering: undefined,
    concurrency: 64,
    ...more,
  };
}

export function location(name: string, endpoint: ReceiveEndpoint, more?: Partial<ReceiveLocation>): ReceiveLocation {
  const pipelines = { receive: jsonPipeline(), send: asItIs };
  return { name, enabled: true, host: "default", endpoint, pipelines, ordered: false, schedule: undefined, ...more };
}

export const receivePort = (name: string, locations: ReceiveLocation[], more?: Partial<ReceivePort>): ReceivePort => ({
  ...portDefaults,
  name,
  locations,
  ...more,
});

export function application(more: Partial<Application>): Application {
  return {
    name: "test",
    baseFolder: "/nowhere",
    receivePorts: [],
    sendPorts: [],
    sendPortGroups: [],
    orchestrations: [],
    portBindings: [],
    hosts: [{ name: "default", isolated: false, trusted: false }],
    sensitiveProperties: new Set(),
    limits: defaultLimits,
    tracking: { keepMs: 7 * 86_400_000 },
    throttling: { uncommittedMessages: 10_000, memoryBytes: undefined, freeDiskBytes: 1_000 },
    ...more,
  };
}

export const plenty = { memoryBytes: 1, memoryLimitBytes: 1e12, heapShare: 0, freeDiskBytes: 1e12 };
export const noRouting = { serve() {}, expectRoutes() {} };
export const bundleNamed = (hash: string) => ({
  hash,
  baseFolder: "/nowhere",
  bindings: undefined,
  env: undefined,
  files: new Map([["waybill.yaml", Buffer.from(hash)]]),
});
