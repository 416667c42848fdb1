import assert from "node:assert/strict";
import { MiB } from "../../base/index.ts";
import type { ReceiveEndpoint, SendEndpoint } from "../adapter.ts";
import { until, type TestNode } from "./test-node.ts";

/** A receive endpoint, and the partner at its other end. */
export interface ReceiveRig {
  readonly endpoint: ReceiveEndpoint;
  /** Offers a message as a careful partner would, and resolves once the source has been acknowledged. */
  deliver(content: Buffer): Promise<void>;
}

/** A send endpoint, and the destination at its other end. */
export interface SendRig {
  readonly endpoint: SendEndpoint;
  /** One entry for each message that the destination can tell from the others. */
  arrived(): Promise<Buffer[]> | Buffer[];
  /** Makes the destination unable to take messages, or able again. */
  setAway(away: boolean): Promise<void> | void;
}

export type Checks<Rig> = Readonly<Record<string, (node: TestNode, rig: Rig) => Promise<void>>>;

const order = Buffer.from("<Order/>");
const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const large = (): Buffer => Buffer.alloc(3 * MiB + 1, everyByte.subarray(1));
const many = (): Buffer[] => Array.from({ length: 50 }, (_, n) => Buffer.from(`<Order n="${n}"/>`));

function assertSame(actual: readonly Buffer[], expected: readonly Buffer[]): void {
  const sorted = (list: readonly Buffer[]): Buffer[] => list.toSorted((a, b) => a.compare(b));
  assert.equal(actual.length, expected.length, "the number of messages");
  const wanted = sorted(expected);
  for (const [at, bytes] of sorted(actual).entries()) assert.ok(bytes.equals(wanted[at]!), "a message was altered");
}

const storedIn = (node: TestNode): Buffer[] => node.stored.map(({ bytes }) => bytes);

/** Delivers one order while the first `submit` rejects, and expects it to be stored once. */
async function survivesRejection(node: TestNode, rig: ReceiveRig, committed: boolean): Promise<void> {
  const usual = node.aroundCommit;
  node.aroundCommit = (commit) => {
    node.aroundCommit = usual;
    if (committed) commit();
    throw new Error("The store is away.");
  };
  await node.receive(rig.endpoint);
  await rig.deliver(order);
  assertSame(storedIn(node), [order]);
}

/** What every receive adapter must do. Run each with a new node and rig. */
export const receiveChecks: Checks<ReceiveRig> = {
  async "stores small, large and concurrent messages unaltered"(node, rig) {
    await node.receive(rig.endpoint);
    const contents = [everyByte, large(), ...many()];
    await Promise.all(contents.map((content) => rig.deliver(content)));
    assertSame(storedIn(node), contents);
  },
  async "takes the same content twice as two messages"(node, rig) {
    await node.receive(rig.endpoint);
    await rig.deliver(order);
    await rig.deliver(order);
    assertSame(storedIn(node), [order, order]);
  },
  "does not acknowledge what was not stored": (node, rig) => survivesRejection(node, rig, false),
  "does not double a message whose commit had an unknown outcome": (node, rig) => survivesRejection(node, rig, true),
  async "takes nothing under pressure, and carries on when it lifts"(node, rig) {
    let asked = 0;
    let storedUnderPressure = 0;
    const pressure = (): string | undefined => {
      if (++asked > 3) return undefined;
      storedUnderPressure = node.stored.length;
      return "The node is full.";
    };
    await node.receive(rig.endpoint, { pressure });
    await rig.deliver(order);
    assert.ok(asked > 3 && storedUnderPressure === 0);
    assertSame(storedIn(node), [order]);
  },
  async "settles what it took before it stops"(node, rig) {
    let proceed: (() => void) | undefined;
    node.aroundCommit = (commit) => new Promise<void>((resolve) => (proceed = resolve)).then(commit);
    const stop = await node.receive(rig.endpoint);
    const delivered = rig.deliver(order);
    await until(() => proceed);
    const storedAtStop = stop().then(() => node.stored.length);
    setImmediate(proceed!);
    assert.equal(await storedAtStop, 1);
    await delivered;
  },
};

/** What every send adapter must do. Run each with a new node and rig. */
export const sendChecks: Checks<SendRig> = {
  async "delivers small, large, equal and concurrent messages unaltered"(node, rig) {
    const sender = await node.sender(rig.endpoint);
    const contents = [everyByte, order, order, ...many()];
    const spooled = node.outgoing("");
    const parts = [{ name: "body", body: await spooled.spool.collect([large()]) }];
    await sender.send({ ...spooled, message: { ...spooled.message, parts } });
    await Promise.all(contents.map((content) => sender.send(node.outgoing(content))));
    assertSame(await rig.arrived(), [large(), ...contents]);
  },
  async "F15 a repeat after a restart can be told from a new message"(node, rig) {
    const outgoing = node.outgoing(order);
    await (await node.sender(rig.endpoint)).send(outgoing);
    await (await node.sender(rig.endpoint)).send({ ...outgoing, repeat: true });
    assertSame(await rig.arrived(), [order]);
  },
  async "fails while the destination is away, and recovers by itself"(node, rig) {
    const sender = await node.sender(rig.endpoint);
    const outgoing = node.outgoing(order);
    await rig.setAway(true);
    await assert.rejects(sender.send(outgoing));
    await rig.setAway(false);
    await sender.send({ ...outgoing, repeat: true });
    assertSame(await rig.arrived(), [order]);
  },
};
