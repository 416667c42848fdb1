import { describe, expect, test } from "vitest";
import { systemClock } from "../../../base/index.ts";
import { decodeMessage, intervene, type Intervention, type Store } from "../../../messagebox/index.ts";
import { bodyOf, Context } from "../../../messages/index.ts";
import { aMessage, Driver, newId, sweepAll, textsOf } from "../driver.ts";
import { failure, later, ordered, port, withEachStore, type OpenStore } from "./each-store.ts";

/** Messages, claims, lanes and receipts. */
export function deliveriesContract(open: OpenStore): void {
  let store: Store;
  let node: Driver;
  withEachStore(open, (...opened) => ([store, node] = opened));

  const listed = () => store.reports.deliveries({ limit: 100 });
  const operate = async (action: Intervention["action"], index: number) =>
    (await intervene({ store, clock: systemClock, newId }, [(await listed())[index]!], { action, by: "tester" }))[0];

  describe("messages", () => {
    test("MSG-01 a message comes back with its context and every part", async () => {
      const bytes = Buffer.from([0, 255, 39, 92, 10]);
      const context = new Context().promote("N", 1.5).promote("L", ["a", "b"]).write("W", "it's \0 \ud83d\ude9a");
      const parts = [
        { name: "body", body: bodyOf(bytes), contentType: "text/xml", charset: "utf-16" },
        { name: "empty", body: bodyOf("") },
        { name: "note", body: bodyOf("hello"), context: new Context().write("MIME.FileName", "a.txt") },
      ];
      await node.publish({ ...aMessage("", port), message: { context, parts } });

      const { claimed } = await node.commit([], { claims: [{ queue: port, limit: 1 }] });
      const message = decodeMessage(claimed[0]!.message, store.bodies);
      expect([message.context.promoted, message.context.written]).toEqual([context.promoted, context.written]);
      expect(message.parts.map(({ body }) => body.bytes)).toEqual([bytes, Buffer.alloc(0), Buffer.from("hello")]);
      expect(message.parts[0]).toMatchObject({ contentType: "text/xml", charset: "utf-16" });
      expect(message.parts[2]!.context!.read("MIME.FileName")).toBe("a.txt");
    });

    test("the texts of one commit stay apart, whatever their script", async () => {
      const services = ["plain", "Größe", "", "注文 \ud83d\ude9a", "last"];
      const messageId = newId();
      const events = services.map((service, at) => ({
        messageId,
        kind: "sent" as const,
        service,
        detail: at % 2 ? undefined : { to: services[at + 1] ?? "" },
      }));
      await node.commit([{ events }]);

      const stored = await store.reports.events(messageId);
      expect(stored.map(({ service, detail }) => [service, detail])).toEqual(
        events.map(({ service, detail }) => [service, detail]),
      );
    });

    test("MB-01 a message is stored once, and goes with its last delivery", async () => {
      const message = aMessage("a", port, "send:Other");
      await node.publish(message);
      await node.end(...(await node.claim(port)));
      await sweepAll(store);
      expect(textsOf(await node.claim("send:Other", 1, { now: Date.now() }))).toEqual(["a"]);
      await node.end({ delivery: (await listed())[0]! });
      await sweepAll(store);
      expect(await store.reports.message(message.id)).toBeUndefined();
    });

    test("a batch whose decision throws writes nothing, and leaves no lock behind", async () => {
      const batch = {
        locks: { keys: ["k"], subscriptions: [], lanes: [], deliveries: [] },
        decide: () => {
          throw new Error("no");
        },
      };
      await expect(node.session.commit(batch, { batchNumber: ++node.batchNumber, version: 0 })).rejects.toThrow("no");
      await (await Driver.open(store)).publish(aMessage("a", ordered("k")));
      expect(await listed()).toHaveLength(1);
    });

    test("a batch that the database refuses writes none of its steps", async () => {
      const first = aMessage("a", port);
      await node.publish(first);
      await expect(node.publish(aMessage("b", port), first)).rejects.toMatchObject({ code: "store.failed" });
      expect(textsOf(await node.claim(port))).toEqual(["a"]);
    });
  });

  describe("claims", () => {
    test("are oldest first, within their limit, and never give a delivery twice", async () => {
      await node.publish(...["a", "b", "c"].map((text) => aMessage(text, port)));
      expect(textsOf(await node.claim(port, 2))).toEqual(["a", "b"]);
      expect(textsOf(await (await Driver.open(store)).claim(port))).toEqual(["c"]);
      expect(await node.claim(port)).toEqual([]);
    });

    test("see what their own commit wrote", async () => {
      const { claimed } = await node.commit([{ publish: [aMessage("a", port)] }], {
        claims: [{ queue: port, limit: 5 }],
      });
      expect(claimed).toMatchObject([{ queue: port, delivery: { owner: node.session.id, dueAt: null } }]);
    });

    test("wait for a retry's time, which the beat reports", async () => {
      await node.publish(aMessage("a", port));
      const [{ delivery }] = await node.claim(port);
      const dueAt = later();
      await node.commit([{ settle: { delivery, as: "waiting", dueAt, progress: { attempts: 1 } } }]);
      expect((await node.session.beat()).due).toEqual([{ queue: port, dueAt }]);
      expect(await node.claim(port, 1, { now: dueAt - 1 })).toEqual([]);
      expect(await node.claim(port, 1, { now: dueAt })).toMatchObject([{ delivery: { progress: { attempts: 1 } } }]);
    });
  });

  describe("lanes", () => {
    test("PORT-10 give one delivery at a time, in order, and end when they are empty", async () => {
      await node.publish(aMessage("a1", ordered("a")), aMessage("b1", ordered("b")), aMessage("a2", ordered("a")));
      const heads = await node.claim(port);
      expect(textsOf(heads)).toEqual(["a1", "b1"]);
      expect(await node.claim(port)).toEqual([]);
      await node.end(...heads);
      const next = await node.claim(port);
      expect(textsOf(next)).toEqual(["a2"]);
      await node.end(...next);
      expect((await node.session.beat()).due).toEqual([]);
    });

    test("hand over only what overtakes nothing", async () => {
      await node.publish(aMessage("a1", ordered("a")));
      const publish = [aMessage("a2", ordered("a")), aMessage("b1", ordered("b")), aMessage("b2", ordered("b"))];
      const { handedOver } = await node.commit([{ publish }], { handOver: true });
      expect(handedOver.map(({ message }) => message.context.read("Text"))).toEqual(["b1"]);
      expect(textsOf(await node.claim(port))).toEqual(["a1"]);
    });

    test("a step sees the key that an earlier step of its batch removed", async () => {
      await node.publish(aMessage("a1", ordered("a")));
      const [{ delivery }] = await node.claim(port);
      await node.commit([{ settle: { delivery, as: "ended" } }, { publish: [aMessage("a2", ordered("a"))] }]);
      expect(textsOf(await node.claim(port))).toEqual(["a2"]);
    });

    test("a new message does not cut short the wait of a retrying head", async () => {
      await node.publish(aMessage("a1", ordered("a")));
      const [{ delivery }] = await node.claim(port);
      const dueAt = later();
      await node.commit([{ settle: { delivery, as: "waiting", dueAt, progress: null } }]);
      await node.publish(aMessage("a2", ordered("a")));
      expect(await node.claim(port)).toEqual([]);
      expect(textsOf(await node.claim(port, 9, { now: dueAt }))).toEqual(["a1"]);
    });

    test("PORT-11 a suspended head holds up its lane until it is resumed or terminated", async () => {
      await node.publish(aMessage("a1", ordered("a")), aMessage("a2", ordered("a")));
      const suspend = async () =>
        node.commit([{ settle: { delivery: (await node.claim(port))[0].delivery, as: "suspended", failure } }]);
      await suspend();
      expect(await node.claim(port)).toEqual([]);
      expect(await operate("resume", 1)).toBe("not-first");
      expect(await operate("resume", 0)).toBe("done");
      await suspend();
      expect(await operate("terminate", 0)).toBe("done");
      expect(textsOf(await node.claim(port))).toEqual(["a2"]);
      expect(await operate("terminate", 0)).toBe("in-progress");
    });

    test("PORT-12 a message that was passed over rejoins its lane at the end", async () => {
      await node.publish(aMessage("a1", ordered("a")), aMessage("a2", ordered("a")));
      const [{ delivery }] = await node.claim(port);
      await node.commit([{ settle: { delivery, as: "suspended", failure, passOver: true } }]);
      await operate("resume", 0);
      const first = await node.claim(port);
      await node.end(...first);
      expect(textsOf([...first, ...(await node.claim(port))])).toEqual(["a2", "a1"]);
    });
  });

  describe("receipts", () => {
    const received = (text: string) => {
      const message = aMessage(text, port);
      return { publish: [message], receipt: { key: "r", keepMs: 1_000, messageId: message.id, service: "In" } };
    };

    test("recognise a repeat, in the same batch or a later one", async () => {
      const first = received("a");
      const now = Date.now();
      expect((await node.commit([first, received("b")], { now })).repeats).toEqual([
        undefined,
        first.receipt.messageId,
      ]);
      expect((await node.commit([received("c")], { now })).repeats).toEqual([first.receipt.messageId]);
      expect(textsOf(await node.claim(port))).toEqual(["a"]);
    });

    test("end when they are forgotten or expire, and are not swept before", async () => {
      const now = Date.now();
      await node.commit([received("a"), { forgetReceipt: "r" }], { now });
      await node.commit([received("b")], { now });
      await sweepAll(store, now + 999);
      await node.commit([received("repeat")], { now });
      await sweepAll(store, now + 1_000);
      await node.commit([received("c")], { now });
      expect(textsOf(await node.claim(port))).toEqual(["a", "b", "c"]);
    });
  });

  test("a transaction in which a statement failed stores nothing, whatever is tried after it", async () => {
    const insert = "INSERT INTO parties (name, definition) VALUES ($1, '{}')";
    const work = store.database.atomically((sql) =>
      Promise.allSettled(["first", "first", "last"].map((name) => sql.query(insert, [name]))),
    );
    await expect(work).rejects.toThrow("none of it is stored");
    expect(await store.database.query("SELECT name FROM parties")).toEqual([]);
  });

  test("deliveries are listed by status and message, in pages", async () => {
    const both = aMessage("a", port, { queue: "send:Other", failure });
    await node.publish(both, aMessage("b", port));
    await node.claim(port, 1);
    const ids = async (query: object) =>
      (await store.reports.deliveries({ limit: 9, ...query })).map(({ queue, ordinal }) => `${queue} ${ordinal}`);
    expect(await ids({ status: "suspended" })).toEqual(["send:Other 2"]);
    expect(await ids({ messageId: both.id })).toEqual(["send:Out 1", "send:Other 2"]);
    expect(await ids({ after: { messageId: both.id, ordinal: 1 }, limit: 1 })).toEqual(["send:Other 2"]);
    expect((await store.reports.books()).held).toEqual({ active: 1, waiting: 1, suspended: 1 });
    expect(await store.reports.backlog()).toContainEqual(
      expect.objectContaining({ queue: port, status: "waiting", count: 1 }),
    );
  });
}
