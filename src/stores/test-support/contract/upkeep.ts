import { describe, expect, test } from "vitest";
import { MiB } from "../../../base/index.ts";
import { Staging, type Store } from "../../../messagebox/index.ts";
import { bodyOf, Context, mainBody, readBody } from "../../../messages/index.ts";
import { aMessage, Driver, newId, purgeAll, sweepAll, textsOf } from "../driver.ts";
import { failure, later, ordered, port, withEachStore, type OpenStore } from "./each-store.ts";

/** Sessions, deployments, and what is swept and purged. */
export function upkeepContract(open: OpenStore): void {
  let store: Store;
  let node: Driver;
  withEachStore(open, (...opened) => ([store, node] = opened));

  const listed = () => store.reports.deliveries({ limit: 100 });

  describe("sessions", () => {
    test("one whose work was taken over can commit nothing, and its successor gets the work", async () => {
      await node.publish(aMessage("loose", port), aMessage("a1", ordered("a")), aMessage("a2", ordered("a")));
      const held = await node.claim(port);
      const successor = await Driver.open(store, "successor");
      expect(await successor.session.takeOver(60_000)).toEqual([]);
      expect(await successor.session.takeOver(0)).toEqual(["node"]);

      await expect(node.end(...held)).rejects.toMatchObject({ code: "store.fenced" });
      await expect(node.publish(aMessage("late", port))).rejects.toMatchObject({ code: "store.fenced" });
      await expect(node.session.beat()).rejects.toMatchObject({ code: "store.fenced" });
      await expect(node.session.settle(1)).rejects.toMatchObject({ code: "store.fenced" });
      const taken = await successor.claim(port);
      expect(taken.map(({ text, delivery }) => [text, delivery.interruptions])).toEqual([
        ["loose", 1],
        ["a1", 1],
      ]);
    });

    test("settle tells whether a batch committed, and what it claimed", async () => {
      await node.publish(aMessage("a", port), aMessage("b", port), aMessage("c", ordered("c")));
      await node.claim(port, 1);
      const { claimed } = await node.commit([], { claims: [{ queue: port, limit: 9 }] });
      expect(await node.session.settle(node.batchNumber)).toEqual(claimed);
      expect(await node.session.settle(++node.batchNumber)).toBeUndefined();
      await node.end(...claimed);
      expect(await listed()).toHaveLength(1);
    });

    test("a role has one holder, until it lets go or ends", async () => {
      const [first, second] = [node.session, (await Driver.open(store)).session];
      expect([await first.acquireRole("r"), await first.acquireRole("r"), await second.acquireRole("r")]).toEqual([
        true,
        true,
        false,
      ]);
      await second.releaseRole("r");
      expect(await second.acquireRole("r")).toBe(false);
      await first.releaseRole("r");
      expect(await second.acquireRole("r")).toBe(true);
      await second.close();
      expect([await second.acquireRole("r"), await first.acquireRole("r")]).toEqual([false, true]);
    });
  });

  describe("deployments", () => {
    const deployment = (version: number) => ({ version, hash: `h${version}`, manifest: "{}", note: "{}" });

    test("a batch that was routed by an earlier one is refused", async () => {
      await store.deployments.deploy(deployment(1), () => {});
      await expect(node.publish(aMessage("a", port))).rejects.toMatchObject({ code: "store.moved" });
      expect((await node.session.beat()).version).toBe(1);
      await node.commit([{ publish: [aMessage("b", port)] }], { version: 1 });
      expect(textsOf(await node.claim(port, 9, { version: 1 }))).toEqual(["b"]);
    });

    test("are decided on what is waiting, and keep their files", async () => {
      await node.publish(aMessage("a", port), aMessage("b", { queue: port, failure }));
      let seen;
      const files = new Map([["waybill.yaml", Buffer.from("one")]]);
      await store.deployments.storeBundle("h1", files);
      expect(
        await store.deployments.deploy(deployment(1), async ({ unfinished }) => void (seen = await unfinished())),
      ).toBe(true);
      expect(seen).toEqual([{ queue: port, count: 1 }]);
      expect(await store.deployments.deploy(deployment(1), () => {})).toBe(false);
      await expect(store.deployments.deploy(deployment(2), () => Promise.reject(new Error("No.")))).rejects.toThrow(
        "No.",
      );
      expect(await store.deployments.current()).toMatchObject({ version: 1, hash: "h1" });
      expect(await store.deployments.files("h1")).toEqual(files);
    });

    test("are collected with their bundles, but for a line in the log", async () => {
      const { deployments } = store;
      for (const version of [1, 2]) {
        await deployments.storeBundle(`h${version}`, new Map([["waybill.yaml", Buffer.from("name: a")]]));
        await deployments.deploy(deployment(version), () => {});
      }
      expect(await deployments.collect([], ["h2"], 0)).toBe(0);
      expect(await deployments.collect([1], ["h2"], Number.MAX_SAFE_INTEGER)).toBe(1);
      expect([(await deployments.files("h1")).size, (await deployments.files("h2")).size]).toEqual([0, 1]);
      expect(await deployments.get(1)).toBeUndefined();
      expect(await deployments.log()).toMatchObject([{ kept: false }, { kept: true }]);
    });
  });

  describe("large bodies", () => {
    const large = Buffer.alloc(2.5 * MiB, "0123456789a");
    const stage = async () => {
      const staging = new Staging(store.bodies, node.session.id, newId);
      const message = await staging.stage({ context: new Context(), parts: [{ name: "body", body: bodyOf(large) }] });
      return {
        staging,
        message,
        isWhole: () =>
          readBody(mainBody(message), Infinity).then(
            (read) => read.equals(large),
            () => false,
          ),
      };
    };

    test("last as long as any message that refers to them", async () => {
      const { message, isWhole } = await stage();
      await node.publish({ ...aMessage("", port), message }, { ...aMessage("", port), message });
      await node.session.close();
      node = await Driver.open(store);
      await node.end(...(await node.claim(port, 1)));
      await sweepAll(store);
      expect(await isWhole()).toBe(true);
      await node.end(...(await node.claim(port, 1)));
      await sweepAll(store);
      expect(await isWhole()).toBe(false);
    });

    test("that are never revealed are swept when their session ends, however slow they are", async () => {
      const { isWhole } = await stage();
      await sweepAll(store, Number.MAX_SAFE_INTEGER);
      expect(await isWhole()).toBe(true);
      await node.session.close();
      await sweepAll(store);
      expect(await isWhole()).toBe(false);
    });
  });

  describe("tracking", () => {
    const tracked = (message: ReturnType<typeof aMessage>) => ({
      publish: [message],
      events: [{ messageId: message.id, kind: "received" as const, service: "In", detail: { type: "Order" } }],
    });

    test("gives a message's events in the order that they were committed", async () => {
      const message = aMessage("a", port);
      const now = Date.now();
      const kinds = ["send-failed", "moved-to-backup", "sent"] as const;
      await node.commit([tracked(message)], { now });
      for (const kind of kinds)
        await node.commit([{ events: [{ messageId: message.id, kind, service: "Out" }] }], { now });
      const events = await store.reports.events(message.id);
      expect(events.map(({ kind }) => kind)).toEqual(["received", ...kinds]);
      expect(events[0]).toEqual({
        messageId: message.id,
        at: now,
        kind: "received",
        service: "In",
        detail: { type: "Order" },
      });
    });

    test("F25 purges what ended before the cutoff, in steps, and keeps unfinished and recent work", async () => {
      const [waiting, recent] = [aMessage("waiting", "send:Stopped"), aMessage("recent", port)];
      const kept = { ...aMessage("kept", port), keep: true };
      const old = Array.from({ length: 1_200 }, () => aMessage("old", port));
      await node.commit([waiting, recent, kept, ...old].map(tracked));
      await node.end(...(await node.claim(port, 2_000)));
      const cutoff = later();
      await node.commit([{ events: [{ messageId: recent.id, kind: "sent", service: "Out" }] }], { now: cutoff });
      await sweepAll(store);
      await purgeAll(store, Date.now() - 60_000);
      expect(await store.reports.message(kept.id)).toBeDefined();

      await store.upkeep.purge(cutoff, "");
      expect(await store.reports.events(old.at(-1)!.id)).toHaveLength(1);
      await purgeAll(store, cutoff);
      expect((await store.reports.books()).trackingEvents).toBe(3);
      expect(await store.reports.message(kept.id)).toBeUndefined();
      expect(textsOf(await node.claim("send:Stopped"))).toEqual(["waiting"]);
    });
  });
}
