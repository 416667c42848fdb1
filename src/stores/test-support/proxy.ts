import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { onTestFinished } from "vitest";

/** One client's way to the server. */
class Wire {
  /** How often the client has spoken after hearing from the server. */
  roundTrips = 0;
  /** What the client has sent while the wire was stalled. */
  readonly held: Buffer[] = [];
  /** What the connection calls itself. */
  name = "";

  readonly #client: Socket;
  readonly #server: Socket;
  #isStalled = false;
  #losesAnswer = false;
  #isDeaf = false;
  #wasAnswered = true;

  constructor(client: Socket, port: number) {
    this.#client = client;
    this.#server = connect({ port, host: "127.0.0.1", noDelay: true });
    client.on("data", (bytes) => {
      this.name ||= /application_name = '(.*?)'/.exec(bytes.toString())?.[1] ?? "";
      this.#isDeaf ||= this.#losesAnswer && bytes.includes("COMMIT");
      if (this.#wasAnswered) this.roundTrips++;
      this.#wasAnswered = false;
      if (this.#isStalled) this.held.push(bytes);
      else this.#server.write(bytes);
    });
    this.#server.on("data", (bytes) => {
      this.#wasAnswered = true;
      if (!this.#isDeaf) client.write(bytes);
    });
    client.on("error", () => {}).on("close", () => this.#isStalled || this.#server.destroy());
    this.#server.on("error", () => {}).on("close", () => client.end());
  }

  /** The server hears nothing more, not even that the client has gone. */
  stall() {
    this.#isStalled = true;
  }

  loseAnswerToCommit() {
    this.#losesAnswer = true;
  }

  /** Passes on what was held and ends the stall, or passes on only its first bytes. */
  deliver(bytes?: number) {
    this.#isStalled = bytes !== undefined;
    this.#server.write(Buffer.concat(this.held.splice(0)).subarray(0, bytes));
  }

  /** Delivers what was held, and resolves once the server has worked through it. */
  async deliverAndEnd() {
    this.deliver();
    if (!this.#server.closed) await new Promise((resolve) => this.#server.end().once("close", resolve));
  }

  cut() {
    this.#client.destroy();
  }

  destroy() {
    this.#client.destroy();
    this.#server.destroy();
  }
}

/** A network between a node and the test's own server, which the test can make misbehave. */
export async function proxyTo(serverPort: number) {
  const wires: Wire[] = [];
  let isFrozen = false;
  const listener = createServer({ noDelay: true }, (client) => {
    const wire = new Wire(client, serverPort);
    if (isFrozen) wire.stall();
    wires.push(wire);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const wire of wires) wire.destroy();
    listener.close();
  });
  return {
    port: (listener.address() as AddressInfo).port,
    latest: (purpose: "commits" | "beats") => wires.findLast(({ name }) => name.endsWith(purpose))!,
    freeze() {
      isFrozen = true;
      for (const wire of wires) wire.stall();
    },
    thaw: () => void (isFrozen = false),
  };
}
