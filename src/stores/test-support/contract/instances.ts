import { describe, expect, test } from "vitest";
import { MiB } from "../../../base/index.ts";
import { Staging, type Delivery, type InstanceStep, type Step, type Store } from "../../../messagebox/index.ts";
import { bodyOf, Context, mainBody, readBody, type Message } from "../../../messages/index.ts";
import { aMessage, Driver, newId, sweepAll, textsOf } from "../driver.ts";
import { later, port, withEachStore, type OpenStore } from "./each-store.ts";

/** Instances of orchestrations. */
export function instancesContract(open: OpenStore): void {
  let store: Store;
  let node: Driver;
  withEachStore(open, (...opened) => ([store, node] = opened));

  describe("instances", () => {
    const toConvoy = (text: string) =>
      aMessage(text, { orchestration: "O", keys: ["k"], activation: { id: "a", convoy: ["k"], joins: ["k"] } });
    const unread = async (lane: string, key?: string) =>
      (key ? await store.reports.inbox(lane, 9, key) : (await store.reports.inboxes([lane], 9)).get(lane)!.unread).map(
        ({ delivery, message }) => ({
          delivery,
          text: message.bytes.toString(),
        }),
      );
    const stepped = (delivery: Delivery, more: Partial<InstanceStep>): Step => ({
      settle: { delivery, as: "stepped", consumed: [], setAside: [], seenTail: 1, hasUnseen: false, ...more },
    });
    const waiting = (keys: string[], state = aMessage("state").message) => ({
      progress: { keys, convoy: ["k"] },
      state,
      wakeAt: undefined,
    });

    test("ORC-22 the first messages of a convoy, from two nodes at once, start one instance", async () => {
      const other = await Driver.open(store);
      await Promise.all([node.publish(toConvoy("a")), other.publish(toConvoy("b"))]);
      const started = await node.claim("start:O");
      expect(started).toHaveLength(1);
      expect(textsOf(await unread(started[0].delivery.lane!)).sort()).toEqual(["a", "b"]);
    });

    test("ORC-23 a message that came while the instance was ending starts the next, and later ones join that", async () => {
      await node.publish(toConvoy("a"));
      const [{ delivery }] = await node.claim("start:O");
      const [first] = await unread(delivery.lane!);
      await (await Driver.open(store)).publish(toConvoy("b"));
      await node.commit([stepped(delivery, { consumed: [first.delivery] }), { publish: [toConvoy("c")] }]);
      const [next, ...others] = await node.claim("start:O");
      expect([textsOf(await unread(next.delivery.lane!)), others]).toEqual([["b", "c"], []]);
    });

    test("an instance sleeps until a message comes, and one that came while it ran is not slept through", async () => {
      await node.publish(toConvoy("a"));
      const [{ delivery }] = await node.claim("start:O");
      await node.publish(toConvoy("b"));
      await node.commit([stepped(delivery, { next: waiting(["k", "token"], aMessage("one").message) })]);
      const [woken] = await node.claim("instance:O");
      await node.commit([
        stepped(woken.delivery, { seenTail: 3, next: waiting(["k", "token"], aMessage("two").message) }),
      ]);
      expect(await node.claim("instance:O")).toEqual([]);

      await node.publish(aMessage("reply", { keys: ["token"] }));
      expect([woken.text, ...textsOf(await node.claim("instance:O"))]).toEqual(["one", "two"]);
      expect(textsOf(await unread(delivery.lane!, "token"))).toEqual(["reply"]);
    });

    test("an instant reply finds its instance, as the subscription commits with the request", async () => {
      await node.publish(toConvoy("a"));
      const [{ delivery }] = await node.claim("start:O");
      const other = await Driver.open(store);
      const reply = { ...aMessage("reply", { keys: ["token"] }), ifUnrouted: "refuse" as const };
      await other.publish(reply);
      expect(await unread(delivery.lane!, "token")).toEqual([]);

      await node.commit([{ ...stepped(delivery, { next: waiting(["token"]) }), publish: [aMessage("request", port)] }]);
      expect(textsOf(await other.claim(port))).toEqual(["request"]);
      await other.publish(reply);
      expect(textsOf(await unread(delivery.lane!, "token"))).toEqual(["reply"]);
    });

    test("a timer and a message that come together wake an instance on one node, which sees both", async () => {
      await node.publish(toConvoy("a"));
      const [{ delivery }] = await node.claim("start:O");
      const [first] = await unread(delivery.lane!);
      const now = later();
      await node.commit([stepped(delivery, { consumed: [first.delivery], next: { ...waiting(["k"]), wakeAt: now } })]);
      const other = await Driver.open(store);
      const claims = [{ queue: "instance:O", limit: 9 }];
      const both = await Promise.all([
        node.commit([], { claims, now }),
        other.commit([{ publish: [toConvoy("b")] }], { claims, now }),
      ]);
      expect([both.flatMap(({ claimed }) => claimed).length, textsOf(await unread(delivery.lane!))]).toEqual([
        1,
        ["b"],
      ]);
    });

    test("an ending passes on what an earlier step of its own batch delivered", async () => {
      await node.publish(toConvoy("a"));
      const [{ delivery }] = await node.claim("start:O");
      const [first] = await unread(delivery.lane!);
      await node.commit([{ publish: [toConvoy("b")] }, stepped(delivery, { consumed: [first.delivery] })]);
      const [next] = await node.claim("start:O");
      expect([next.delivery.messageId === delivery.messageId, textsOf(await unread(next.delivery.lane!))]).toEqual([
        false,
        ["b"],
      ]);
    });

    test("a large body lasts while an instance's state holds it, and no longer", async () => {
      const staging = new Staging(store.bodies, node.session.id, newId);
      const state = await staging.stage({
        context: new Context(),
        parts: [{ name: "body", body: bodyOf(Buffer.alloc(MiB)) }],
      });
      await node.commit([{ start: [{ id: newId(), orchestration: "O", state }] }]);
      await node.session.close();
      node = await Driver.open(store);
      const isWholeAfter = async (queue: string, next: Message) => {
        const [{ delivery }] = await node.claim(queue);
        await node.commit([stepped(delivery, { next: { ...waiting([], next), wakeAt: 0 } })]);
        await sweepAll(store);
        return readBody(mainBody(state), Infinity).then(Boolean, () => false);
      };
      expect([
        await isWholeAfter("start:O", state),
        await isWholeAfter("instance:O", aMessage("small").message),
      ]).toEqual([true, false]);
    });
  });
}
