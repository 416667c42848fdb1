import { MessageChannel, receiveMessageOnPort, Worker, type MessagePort } from "node:worker_threads";
import {
  entryPath,
  localServices,
  remoteServices,
  WaybillError,
  type ServiceReply,
  type Services,
} from "../base/index.ts";
import { named } from "./catalogue.ts";
import { Databases, type NamedDatabase } from "./databases.ts";
import { databaseHandlers } from "./services.ts";

export interface ThreadSetup {
  readonly entries: readonly NamedDatabase[];
  readonly port: MessagePort;
  /** Set to 1 once a reply has been posted. */
  readonly replied: Int32Array;
}

/** URLs from the command line, by the name of their database. */
export type GivenDatabases = Readonly<Record<string, string>>;

function withGivenUrls(declared: readonly NamedDatabase[], given: GivenDatabases): NamedDatabase[] {
  const entries = Object.entries(given).map(([name, sandboxUrl]) => ({ name, ...named(declared, name), sandboxUrl }));
  return [...entries, ...declared];
}

const patienceMs = 600_000;

function start(entries: readonly NamedDatabase[]): ThreadSetup {
  const { port1, port2 } = new MessageChannel();
  const setup = { entries, port: port2, replied: new Int32Array(new SharedArrayBuffer(4)) };
  new Worker(entryPath("databases"), { workerData: setup, transferList: [port2] }).unref();
  return { ...setup, port: port1 };
}

/**
 * For a command that runs compiled code with no node around it. A thread, started by the first call, does the work
 * while the caller blocks. As in a sandbox, only a `sandboxUrl` is ever contacted. Other calls go to `others`.
 */
export function databasesInThread(
  entries: () => readonly NamedDatabase[],
  others: Services = localServices([]),
): Services {
  const own = new Set(databaseHandlers(new Databases()).map(({ name }) => name));
  let thread: ThreadSetup | undefined;
  const inThread = remoteServices((question) => {
    const { port, replied } = (thread ??= start(entries()));
    Atomics.store(replied, 0, 0);
    port.postMessage(question);
    Atomics.wait(replied, 0, 0, patienceMs);
    const reply = receiveMessageOnPort(port)?.message as ServiceReply | undefined;
    if (reply) return reply;
    throw new WaybillError("database.unreachable", { message: `A ${question[0]} got no answer.` });
  });
  return { call: (service, request) => (own.has(service.name) ? inThread : others).call(service, request) };
}

/** The same for an application that is yet to be compiled. It says with `declare` what its databases are. */
export function testDatabases(
  given: GivenDatabases,
  others?: Services,
): { readonly services: Services; readonly declare: (databases: readonly NamedDatabase[]) => void } {
  let declared: readonly NamedDatabase[] = [];
  return {
    services: databasesInThread(() => withGivenUrls(declared, given), others),
    declare: (databases) => void (declared = databases),
  };
}
