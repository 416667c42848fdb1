import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { MiB, systemClock } from "../../base/index.ts";
import {
  decodeMessage,
  intervene,
  Staging,
  type Delivery,
  type InstanceStep,
  type Intervention,
  type Step,
  type Store,
} from "../../messagebox/index.ts";
import { bodyOf, Context, mainBody, readBody, type Message } from "../../messages/index.ts";
import { aMessage, Driver, newId, purgeAll, sweepAll, textsOf } from "./driver.ts";

const port = "send:Out";
const ordered = (key: string) => ({ queue: port, key });
const failure = { code: "test.failed", reason: "It failed." };
const later = () => Date.now() + 60_000;

/** What every store must do. `open` gives an empty one. */
export function storeContract(open: () => Promise<Store>): void {
  let store: Store;
  let node: Driver;

  beforeEach(async () => {
    store = await open();
    node = await Driver.open(store);
  });

  afterEach(async () => {
    try {
      const { faults, opened, closed, held } = await store.reports.books();
      expect(faults).toEqual([]);
      expect(held.waiting + held.active + held.suspended).toBe(opened - closed);
    } finally {
      await store.close();
    }
  });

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
