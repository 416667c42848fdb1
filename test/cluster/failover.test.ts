import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { describeOnPostgres } from "../../src/stores/test-support/postgres-server.ts";
import { idOf, order, toFolder } from "../support/orders.ts";
import { drop, eventually, namesIn, startPartner, textsIn, type Received } from "../support/waybill.ts";
import { clusterOn, failoverMs, range, readinessOf, type Node } from "./cluster.ts";

const timeout = 180_000;

/** Callers that each post numbered orders one after another, trying node after node until one acknowledges. */
function startCallers(count: number, nodes: Node[]) {
  const acknowledged = range(count).map(() => 0);
  let isStopping = false;
  let hasEnded = false;
  onTestFinished(() => void (hasEnded = true));
  const post = ({ url }: Node, id: string) =>
    fetch(`${url}/orders`, {
      method: "POST",
      body: order(id),
      headers: { "idempotency-key": id },
      signal: AbortSignal.timeout(1_000),
    }).then(
      ({ status }) => status === 202,
      () => false,
    );
  const call = async (caller: number) => {
    for (let turn = caller; !hasEnded; turn++) {
      const isTaken = await post(nodes[turn % nodes.length], `${caller}-${acknowledged[caller]}`);
      if (isTaken) acknowledged[caller]++;
      if (isTaken && isStopping) return;
      // Slow enough for one lane to keep up on a small machine.
      await pause(60);
    }
  };
  const running = Promise.all(range(count).map(call));
  return { stop: () => ((isStopping = true), running.then(() => acknowledged)) };
}

/** For each caller, its numbers in the order in which they first arrived. */
function firstArrivals(received: readonly Received[], port: string, callers: number) {
  const byKey = new Map(
    received.filter(({ path }) => path.startsWith(port)).map(({ headers, body }) => [headers["idempotency-key"], body]),
  );
  const ids = [...byKey.values()].map((body) => idOf(body).split("-").map(Number));
  return range(callers).map((caller) => ids.filter(([from]) => from === caller).map(([, number]) => number));
}

describeOnPostgres("a cluster", (server) => {
  test("HOST-05 loses nothing and keeps order through a kill, a freeze and a database crash", { timeout }, async () => {
    let onOrderedSend: ((sender: number) => void) | undefined;
    const partner = await startPartner(({ path }) => {
      if (path.startsWith("/ordered")) onOrderedSend?.(Number(path.split("/")[2]));
      return 200;
    });
    const cluster = await clusterOn(
      server,
      `
sendPorts:
  Loose: { filter: Region == "EU", adapter: http, url: "${partner.url}/loose/\${NODE}" }
  Ordered: { filter: Region == "EU", adapter: http, url: "${partner.url}/ordered/\${NODE}", ordered: true }`,
    );
    const nodes = await Promise.all(range(3).map((index) => cluster.start(String(index))));
    const callers = startCallers(6, nodes);
    const orderedSends = () => partner.received.filter(({ path }) => path.startsWith("/ordered")).length;
    const movesOn = async () => {
      const before = orderedSends();
      await eventually(() => expect(orderedSends()).toBeGreaterThan(before), failoverMs);
      await eventually(() => expect(orderedSends()).toBeGreaterThan(before + 200));
    };
    /** Strikes the node that holds the ordered port, in the middle of a send. */
    const strike = (signal: NodeJS.Signals) =>
      new Promise<number>((resolve) => {
        onOrderedSend = (sender) => {
          onOrderedSend = undefined;
          nodes[sender].child.kill(signal);
          resolve(sender);
        };
      });

    await movesOn();
    const killed = await strike("SIGKILL");
    await movesOn();
    nodes[killed] = await cluster.start(String(killed));

    const frozen = await strike("SIGSTOP");
    await movesOn();
    nodes[frozen].child.kill("SIGCONT");
    await eventually(() => expect(nodes[frozen].log()).toContain("session has been ended"));

    await server.crash();
    for (const node of nodes) {
      await eventually(async () => expect(await readinessOf(node)).toMatchObject({ status: 503 }));
      const { status, headers } = await node.post("/orders", order("refused"));
      expect([status, headers.has("retry-after")]).toEqual([503, true]);
    }
    await server.start();
    await movesOn();
    for (const node of nodes)
      await eventually(async () => expect(await readinessOf(node)).toMatchObject({ status: 200 }));

    const sent = (await callers.stop()).map(range);
    await cluster.settled();
    expect(firstArrivals(partner.received, "/ordered", 6)).toEqual(sent);
    expect(firstArrivals(partner.received, "/loose", 6).map((ids) => ids.sort((a, b) => a - b))).toEqual(sent);
    expect(partner.received.filter(({ body }) => body.includes("refused"))).toEqual([]);
    expect(await Promise.all(nodes.map((node) => node.stop()))).toEqual([0, 0, 0]);
  });

  test("runs a FILE location on one node, and moves it without loss or doubles", { timeout }, async () => {
    const cluster = await clusterOn(server, toFolder);
    const [inbox, outbox, pile] = ["in", "out", "pile"].map((name) => join(cluster.cwd, name));
    const [active, standby] = [await cluster.start("a"), await cluster.start("b")];
    const stateOf = async (node: Node) =>
      (await readinessOf(node)).locations.find(({ name }) => name === "Folder")!.state;
    expect([await stateOf(active), await stateOf(standby)]).toEqual(["receiving", "standby"]);

    const files = 1_000;
    mkdirSync(pile);
    for (const id of range(files)) writeFileSync(join(pile, `${id}.xml`), order(id));
    for (const name of namesIn(pile)) renameSync(join(pile, name), join(inbox, name));
    await vi.waitFor(() => expect(namesIn(outbox)).not.toEqual([]), { timeout: 30_000, interval: 2 });
    await active.stop("SIGKILL");
    drop(join(inbox, "last.xml"), order(files));

    await eventually(async () => expect(await stateOf(standby)).toBe("receiving"), failoverMs);
    await eventually(() => expect(namesIn(inbox)).toEqual([]));
    await cluster.settled();
    const ids = textsIn(outbox).map((text) => Number(idOf(text)));
    expect(ids.sort((a, b) => a - b)).toEqual(range(files + 1));
  });
});
