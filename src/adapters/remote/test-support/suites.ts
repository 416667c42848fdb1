import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { afterAll, beforeAll, describe, onTestFinished } from "vitest";
import { skips } from "../../../base/test-support/skipping.ts";
import type { TestServer } from "./servers.ts";

/** A suite with a server. If that is not installed, or may not run, it is skipped, except in CI, where it fails. */
export function describeWith<S extends TestServer & { start(): Promise<void> }>(
  name: string,
  Server: { new (): S; readonly isInstalled: boolean; readonly forbidden?: string },
  suite: (server: () => S) => void,
) {
  const whyNot = Server.isInstalled ? Server.forbidden : "its server is not installed";
  describe.skipIf(skips(name, whyNot))(name, () => {
    let server: S;
    beforeAll(() => {
      if (whyNot) throw new Error(`"${name}" cannot run: ${whyNot}.`);
      return (server = new Server()).start();
    });
    afterAll(() => server?.stop());
    suite(() => server);
  });
}

/** The network between an adapter and its server, which a test can break. */
export async function lineTo(port: number) {
  const callers = new Set<Socket>();
  const line = {
    port: 0,
    away: false,
    /** It takes bytes and passes none on. */
    silent: false,
    connections: 0,
    mostAtOnce: 0,
    /** Cuts the connection, once, in place of passing on the first chunk for which this holds. */
    cutAt: undefined as ((chunk: Buffer, fromServer: boolean) => unknown) | undefined,
    cut: () => callers.forEach((socket) => socket.destroy()),
    setAway: (away: boolean) => {
      line.away = away;
      if (away) line.cut();
    },
    open: () => callers.size,
  };
  const listener = createServer({ noDelay: true }, (caller) => {
    line.connections++;
    if (line.away) return void caller.destroy();
    const server = connect({ port, host: "127.0.0.1", noDelay: true });
    line.mostAtOnce = Math.max(line.mostAtOnce, callers.add(caller).size);
    for (const [from, to] of [
      [caller, server],
      [server, caller],
    ]) {
      from.on("error", () => {}).on("close", () => (callers.delete(from), to.end()));
      from.on("end", () => callers.delete(from));
      from.on("data", (chunk) => {
        if (line.cutAt?.(chunk, from === server)) {
          line.cutAt = undefined;
          for (const socket of [caller, server]) socket.destroy();
        } else if (!line.silent) to.write(chunk);
      });
    }
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  line.port = (listener.address() as AddressInfo).port;
  onTestFinished(() => (line.cut(), void listener.close()));
  return line;
}

/** Runs a location as the engine does, starting it again after each fault. Returns the faults' codes as they come. */
export function keepReceiving(node, endpoint, changes = {}) {
  const faults: string[] = [];
  const receive = async (services) => {
    services.ready();
    while (!services.signal.aborted) await endpoint.receive(services).catch((error) => faults.push(error.code));
  };
  return node.receive({ ...endpoint, receive }, changes).then(() => faults);
}
