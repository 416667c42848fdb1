import { describe, expect, test } from "vitest";
import { MiB } from "../../base/index.ts";
import { queueOf, Staging, type Delivery, type Step, type Store } from "../../messagebox/index.ts";
import { beginInstance } from "../../messagebox/instance-lanes.ts";
import { bodyOf, Context, mainBody, readBody } from "../../messages/index.ts";
import { Replies } from "../../ports/index.ts";
import { aMessage, Driver, newId, sweepAll, textsOf } from "../test-support/driver.ts";
import { describeOnPostgres } from "../test-support/postgres-server.ts";
import { disguise, gate, raceTrack, refusal, until } from "../test-support/race-track.ts";

const port = "send:Out";
const claims = [{ queue: port, limit: 9 }];
const longSilenceMs = 60_000;
const inLane = (text: string, key = "k") => ({ publish: [aMessage(text, { queue: port, key })] });
const loose = (text: string, queue = port) => ({ publish: [aMessage(text, queue)] });
const ending = ({ delivery }: { delivery: Delivery }) => ({ settle: { delivery, as: "ended" as const } });
const sleeping = ({ delivery }: { delivery: Delivery }, dueAt: number) => ({
  settle: { delivery, as: "waiting" as const, dueAt, progress: null },
});
const codeOfFailure = (work: Promise<unknown>) =>
  work.then(
    () => "none",
    ({ code }) => code,
  );

/** Works through the port's deliveries, and gives their texts in that order. */
async function drain(node: Driver, now?: number) {
  const texts: string[] = [];
  for (let claimed; (claimed = await node.claim(port, 100, { now })).length > 0; await node.end(...claimed))
    texts.push(...textsOf(claimed));
  return texts;
}

async function stageLarge(store: Store, { session }: Driver) {
  const parts = [{ name: "body", body: bodyOf(Buffer.alloc(1.5 * MiB, "x")) }];
  const staging = new Staging(store.bodies, session.id, newId);
  return staging.stage({ context: new Context(), parts });
}

// An ordering key's lane stands for a convoy, and a retry's time for a timer.
describeOnPostgres("races in the message box", (server) => {
  describe("keys and lanes", () => {
    test("a. the first messages of a convoy, on two nodes, make one lane", async () => {
      const { a, b, collide, sql } = await raceTrack(server);
      await collide(
        () => a.commit([inLane("1"), gate]),
        () => b.commit([inLane("2")]),
      );
      expect(await sql("SELECT pending::int FROM lanes")).toEqual([{ pending: 2 }]);
      expect(await drain(b)).toEqual(["1", "2"]);
    });

    test("a subscription that a batch adds without having asked for its lock is locked all the same, or not added", async () => {
      const { a, b, sql, shutGate, openGate, waiters } = await raceTrack(server);
      const toKey = { publish: [{ ...aMessage("reply", { keys: ["k"] }), ifUnrouted: "drop" as const }] };
      const subscribeLate = (node: Driver, ...steps: Step[]) =>
        node.commit(steps, {
          afterLocks: (draft) =>
            beginInstance(draft, { id: newId(), orchestration: "O", state: aMessage("").message }, ["k"]),
        });
      await shutGate();
      const reading = a.commit([toKey, gate]);
      await waiters(1);
      expect(await codeOfFailure(subscribeLate(b))).toBe("store.contended");
      await openGate();
      await reading;

      await shutGate();
      const subscribing = subscribeLate(a, gate);
      await waiters(1);
      const waiting = b.commit([toKey]);
      await waiters(2);
      await openGate();
      await Promise.all([subscribing, waiting]);
      expect(await sql("SELECT pending::int FROM lanes")).toEqual([{ pending: 2 }]);
    });

    test("a. one receipt, offered on two nodes at once, is taken once", async () => {
      const { a, b, collide } = await raceTrack(server);
      const received = (text: string) => ({
        ...loose(text),
        receipt: { key: "r", keepMs: 60_000, messageId: text, service: "In" },
      });
      const [, second] = await collide(
        () => a.commit([received("first"), gate]),
        () => b.commit([received("repeat")]),
      );
      expect([second.repeats, await drain(b)]).toEqual([["first"], ["first"]]);
    });

    test.each(["the ending", "the delivery"])(
      "b. a delivery to a lane that is ending, with %s first",
      async (first) => {
        const { a, b, collide } = await raceTrack(server);
        await a.commit([inLane("1")]);
        const [head] = await a.claim(port);
        const end = () => a.commit([ending(head), gate]);
        const deliver = () => b.commit([inLane("2"), gate]);
        await (first === "the ending" ? collide(end, deliver) : collide(deliver, end));
        expect(await drain(b)).toEqual(["2"]);
      },
    );

    test("b. a message whose lane ends under it reaches its other subscribers once", async () => {
      const { a, b, collide } = await raceTrack(server);
      await a.commit([inLane("1")]);
      const [head] = await a.claim(port);
      await collide(
        () => a.commit([ending(head), gate]),
        () => b.publish(aMessage("2", { queue: port, key: "k" }, "send:Other")),
      );
      expect([await drain(b), textsOf(await b.claim("send:Other"))]).toEqual([["2"], ["2"]]);
    });

    test("c. a request cannot leave before its key is there for an instant reply", async () => {
      const { a, b, overtake, sql } = await raceTrack(server);
      const look = async () => [textsOf(await b.claim("send:Partner")), await sql("SELECT key FROM keys")];
      const [, meanwhile] = await overtake(
        () => a.commit([inLane("waiting"), loose("request", "send:Partner"), gate]),
        look,
      );
      expect(meanwhile).toEqual([[], []]);
      expect(await look()).toEqual([["request"], [{ key: "k" }]]);
    });

    test("e. a message that commits late is not missed, though its id is the older", async () => {
      const { a, b, overtake } = await raceTrack(server);
      const [older, newer] = [loose("older"), loose("newer")];
      const [, meanwhile] = await overtake(
        () => a.commit([older, gate]),
        () => b.commit([newer]).then(() => drain(b)),
      );
      expect([meanwhile, await drain(b)]).toEqual([["newer"], ["older"]]);
    });

    test("e. a lane is in the order of commits, and a node that skips its lock gets no neighbour", async () => {
      const { a, b, collide, overtake } = await raceTrack(server);
      const [older, newer] = [inLane("older"), inLane("newer")];
      await collide(
        () => a.commit([newer, gate]),
        () => b.commit([older]),
      );
      const [{ claimed }, skipped] = await overtake(
        () => a.commit([gate], { claims }),
        () => b.claim(port),
      );
      expect([claimed.map(({ message }) => String(message.bytes)), skipped]).toEqual([["newer"], []]);
    });

    test("e. a new message is not handed over past one that is being stored", async () => {
      const { a, b, collide } = await raceTrack(server);
      const [, second] = await collide(
        () => a.commit([inLane("1"), gate]),
        () => b.commit([inLane("2")], { handOver: true }),
      );
      expect([second.handedOver, await drain(b)]).toEqual([[], ["1", "2"]]);
    });

    test("e. when a batch fails, what was queued behind it does not overtake it", async () => {
      const { b, openBox, shutGate, openGate, waiters } = await raceTrack(server);
      const { box } = await openBox();
      await shutGate();
      const failing = [gate, inLane("1"), refusal].map((step) => codeOfFailure(box.commit(step)));
      await waiters(1);
      const behind = codeOfFailure(box.commit(inLane("2")));
      await openGate();
      expect(await Promise.all([...failing, behind])).not.toContain("none");
      await until(() => expect(box.trouble).toBeUndefined());
      await Promise.all([box.commit(inLane("1")), box.commit(inLane("2"))]);
      expect(await drain(b)).toEqual(["1", "2"]);
    });

    test("k. a timer that fires as a message arrives gives the lane one owner", async () => {
      const { a, b, collide } = await raceTrack(server);
      await a.commit([inLane("1")]);
      await a.commit([sleeping((await a.claim(port))[0], 0)]);
      const [timer, message] = await collide(
        () => a.commit([gate], { claims }),
        () => b.commit([inLane("2")], { claims, handOver: true }),
      );
      expect([timer.claimed.length, message.claimed, message.handedOver]).toEqual([1, [], []]);
    });

    test.each(["the sleep", "the message"])("k. going to sleep loses no wake-up, with %s first", async (first) => {
      const { a, b, collide } = await raceTrack(server);
      await a.commit([inLane("1")]);
      const [head] = await a.claim(port);
      const dueAt = Date.now() + 60_000;
      const sleep = () => a.commit([sleeping(head, dueAt), gate]);
      const publish = () => b.commit([inLane("2"), gate]);
      await (first === "the sleep" ? collide(sleep, publish) : collide(publish, sleep));
      expect((await b.session.beat()).due).toEqual([{ queue: port, dueAt }]);
      expect(await drain(b, dueAt)).toEqual(["1", "2"]);
    });

    test("m. steps of one batch see the keys that their siblings add and remove", async () => {
      const { a, b, collide } = await raceTrack(server);
      await a.commit([inLane("1")]);
      const [head] = await a.claim(port);
      await collide(
        () => a.commit([ending(head), inLane("2"), inLane("3"), gate]),
        () => b.commit([inLane("4")]),
      );
      expect(await drain(b)).toEqual(["2", "3", "4"]);
    });
  });

  describe("sessions", () => {
    test("d. an owner that pauses just before its commit arrives is fenced out", async () => {
      const { a, b, proxy, fallSilent } = await raceTrack(server);
      await a.commit([loose("1"), disguise]);
      const [held] = await a.claim(port);
      const wire = proxy.latest("commits");
      wire.stall();
      const late = codeOfFailure(a.commit([ending(held), loose("its effect")]));
      await until(() => expect(wire.held).not.toEqual([]));
      await fallSilent(a);
      expect(await b.session.takeOver(longSilenceMs)).toEqual(["a"]);
      wire.deliver();
      expect([await late, await drain(b)]).toEqual(["store.fenced", ["1"]]);
    });

    test("d. a takeover comes wholly after a commit that it cannot stop", async () => {
      const { a, b, collide, fallSilent } = await raceTrack(server);
      await a.commit([disguise]);
      await fallSilent(a);
      await collide(
        () => a.commit([loose("1"), gate], { handOver: true }),
        () => until(async () => expect(await b.session.takeOver(longSilenceMs)).toEqual(["a"])),
      );
      expect(await drain(b)).toEqual(["1"]);
    });

    test("d. a takeover that cannot get its locks gives way to the next beat", async () => {
      const { a, b, overtake, fallSilent } = await raceTrack(server);
      await a.commit([disguise]);
      await fallSilent(a);
      const takeOver = () => b.session.takeOver(longSilenceMs);
      const [, meanwhile] = await overtake(() => a.commit([gate]), takeOver);
      expect([meanwhile, await takeOver()]).toEqual([[], ["a"]]);
    });

    test("d. a node that freezes halfway through a statement loses its locks at the takeover", async () => {
      const { a, b, proxy, fallSilent, waiters } = await raceTrack(server);
      await a.commit([]);
      const wire = proxy.latest("commits");
      const commit = a.session.commit.bind(a.session);
      a.session.commit = (batch, turn) =>
        commit({ ...batch, decide: (locked) => (wire.stall(), batch.decide(locked)) }, turn);
      const frozen = codeOfFailure(a.commit([inLane("frozen")]));
      await until(() => expect(wire.held).not.toEqual([]));
      wire.deliver(20);

      const blocked = b.commit([inLane("1")]);
      await waiters(1);
      await fallSilent(a);
      expect(await b.session.takeOver(longSilenceMs)).toEqual(["a"]);
      await blocked;
      expect([await frozen, await drain(b)]).toEqual(["store.unknown", ["1"]]);
    });

    test("d. a node's heartbeat does not wait behind its own blocked commit", async () => {
      const { a, b, overtake, fallSilent } = await raceTrack(server);
      await fallSilent(a);
      const [, takenOver] = await overtake(
        () => a.commit([gate]),
        () => a.session.beat().then(() => b.session.takeOver(longSilenceMs)),
      );
      expect(takenOver).toEqual([]);
    });

    test("h. a commit whose answer is lost is found to have happened, with its claims", async () => {
      const { a, proxy, sql } = await raceTrack(server);
      await a.commit([loose("1")]);
      proxy.latest("commits").loseAnswerToCommit();
      const outcome = codeOfFailure(a.commit([loose("2")], { claims }));
      await until(async () => expect(await sql("SELECT FROM messages")).toHaveLength(2));
      proxy.latest("commits").cut();
      expect(await outcome).toBe("store.unknown");
      const claimed = await a.session.settle(a.batchNumber);
      expect(claimed!.map(({ message }) => String(message.bytes))).toEqual(["1", "2"]);
    });

    test("h. a commit that is under way is waited for", async () => {
      const { a, proxy, collide } = await raceTrack(server);
      await a.commit([disguise]);
      const outcomes = await collide(
        () => codeOfFailure(a.commit([loose("1"), gate])),
        () => (proxy.latest("commits").cut(), a.session.settle(a.batchNumber)),
      );
      expect([outcomes, await drain(a)]).toEqual([["store.unknown", []], ["1"]]);
    });

    test("h. a commit that is still on the network is barred, so its retry is no double", async () => {
      const { a, proxy } = await raceTrack(server);
      await a.commit([disguise]);
      const wire = proxy.latest("commits");
      wire.stall();
      const outcome = codeOfFailure(a.commit([loose("1")]));
      await until(() => expect(wire.held).not.toEqual([]));
      wire.cut();
      expect([await outcome, await a.session.settle(a.batchNumber)]).toEqual(["store.unknown", undefined]);
      await a.commit([loose("1")]);
      await wire.deliverAndEnd();
      expect(await drain(a)).toEqual(["1"]);
    });

    test("h. with its session gone too, a node acknowledges nothing, and the receipt catches the repeat", async () => {
      const { b, proxy, openBox, sql, fallSilent } = await raceTrack(server);
      const { box, session } = await openBox();
      const received = () => ({ ...loose("1"), receipt: { key: "r", keepMs: 60_000, messageId: "m", service: "In" } });
      await box.commit(disguise);
      const wire = proxy.latest("commits");
      wire.loseAnswerToCommit();
      const outcome = codeOfFailure(box.commit(received()));
      await until(async () => expect(await sql("SELECT FROM messages")).toHaveLength(1));
      await fallSilent({ session });
      await b.session.takeOver(longSilenceMs);
      wire.cut();
      expect(await outcome).toBe("store.fenced");
      expect([(await b.commit([received()])).repeats, await drain(b)]).toEqual([["m"], ["1"]]);
    });

    test("j. of 20 messages in flight, only the one that crashes its node is suspended", async () => {
      const { b, store, openBox, fallSilent } = await raceTrack(server);
      await b.commit(Array.from({ length: 20 }, (_, at) => loose(at === 7 ? "poison" : "good")));
      let crashes = 0;
      for (let isDone = false; !isDone;) {
        const { box, session } = await openBox();
        let hasCrashed = false;
        box.serve({
          queues: [port],
          concurrency: 20,
          async handle({ delivery, message }) {
            if (message.context.read("Text") !== "poison") await box.commit(ending({ delivery }));
            else {
              hasCrashed = true;
              box.close();
            }
          },
        });
        box.wake([{ queue: port, dueAt: 0 }]);
        await until(async () => {
          isDone = (await store.reports.backlog()).every(({ status }) => status === "suspended");
          expect(isDone || hasCrashed).toBe(true);
        });
        crashes += Number(hasCrashed);
        await fallSilent({ session });
        await b.session.takeOver(longSilenceMs);
      }
      const [left, ...others] = await store.reports.deliveries({ limit: 20 });
      expect([left.cause, left.header.includes("poison"), others, crashes]).toEqual([
        "message.crashes-node",
        true,
        [],
        4,
      ]);
    });
  });

  describe("bodies and deployments", () => {
    test("f. a body goes when its two last deliveries end at once", async () => {
      const { a, b, store, overtake, sql } = await raceTrack(server);
      const message = await stageLarge(store, a);
      await a.publish({ ...aMessage("", port, port), message });
      const [[mine], [yours]] = [await a.claim(port, 1), await b.claim(port, 1)];
      const chunks = async () => (await sweepAll(store), (await sql("SELECT FROM chunks")).length);
      await sql("UPDATE bodies SET session = NULL");
      const [, meanwhile] = await overtake(
        () => a.commit([ending(mine), gate]),
        () => b.end(yours).then(chunks),
      );
      expect([meanwhile, await chunks(), await sql("SELECT FROM messages")]).toEqual([2, 0, []]);
    });

    test("f. a sweep spares a slow upload, even while the commit that reveals it is under way", async () => {
      const { a, store, overtake } = await raceTrack(server);
      const message = await stageLarge(store, a);
      await overtake(
        () => a.commit([{ publish: [{ ...aMessage("", port), message }] }, gate]),
        () => sweepAll(store, Number.MAX_SAFE_INTEGER),
      );
      await a.session.close();
      await sweepAll(store);
      expect((await readBody(mainBody(message), Infinity)).length).toBe(1.5 * MiB);
    });

    test("g. a deployment sees the batch before it, and is not starved by the one behind it", async () => {
      const { a, b, store, shutGate, openGate, waiters } = await raceTrack(server);
      await shutGate();
      const before = a.commit([loose("1"), gate]);
      await waiters(1);
      let seen;
      const bundle = { version: 1, hash: "h", manifest: "{}", note: "{}" };
      const deployed = store.deployments.deploy(bundle, async ({ unfinished }) => void (seen = await unfinished()));
      await waiters(2);
      const behind = codeOfFailure(b.commit([loose("2")]));
      await waiters(3);
      await openGate();
      await Promise.all([before, deployed]);
      expect([seen, await behind]).toEqual([[{ queue: port, count: 1 }], "store.moved"]);
    });
  });

  describe("locks", () => {
    test("i. batches that name their keys in opposite orders lock them in the same one", async () => {
      const { a, b, store, shutGate, openGate, waiters } = await raceTrack(server);
      const [x, y] = [() => inLane("x", "x"), () => inLane("y", "y")];
      await shutGate();
      const batches = [(await Driver.open(store)).commit([x(), y(), gate])];
      await waiters(1);
      batches.push(a.commit([x(), y()]), b.commit([y(), x()]));
      const keys = (await waiters(3)).filter(({ classid }) => classid !== 7);
      await openGate();
      await Promise.all(batches);
      expect(keys).toEqual([keys[0], keys[0]]);
    });

    test.each([
      ["without keys", loose],
      ["with keys", inLane],
    ])("i. a batch %s that loses a deadlock is retried", async (_, step) => {
      const { a, connect, sql, shutGate, openGate, waiters } = await raceTrack(server);
      // The cycle closes when the batch asks for the second half of the gate, so it is the batch that finds it.
      await sql("DROP TRIGGER interfere ON tracking");
      await sql("CREATE TRIGGER interfere AFTER INSERT ON tracking FOR EACH ROW EXECUTE FUNCTION interfere()");
      const other = await connect();
      await other.query("SET deadlock_timeout = '1h'; BEGIN; SELECT pg_advisory_xact_lock(7, 2)");
      await shutGate();
      const batch = a.commit([step("1"), gate]);
      await waiters(1);
      const intruder = other.query("SELECT FROM sessions FOR UPDATE; COMMIT");
      await waiters(2);
      await openGate();
      await Promise.all([batch, intruder]);
      expect(await drain(a)).toEqual(["1"]);
    });

    test("i. 20,000 keys at once do not overflow the server's table of locks", async () => {
      const { openBox, sql } = await raceTrack(server);
      const { box } = await openBox();
      const receipt = (key: string) => ({ receipt: { key, keepMs: 60_000, messageId: key, service: "In" } });
      await Promise.all(Array.from({ length: 20_000 }, (_, at) => box.commit(receipt(`r${at}`))));
      expect(await sql("SELECT count(*)::int FROM keys")).toEqual([{ count: 20_000 }]);
    });
  });

  describe("replies", () => {
    test("l. a reply that comes while the listener is away is found when it is back", async () => {
      const { a, b, store, proxy } = await raceTrack(server);
      const queue = queueOf("reply", a.session.id);
      const heard: string[] = [];
      await a.session.beat();
      a.session.listen((queues) => heard.push(...queues));
      proxy.latest("beats").destroy();
      await b.commit([loose("reply", queue)]);
      expect((await until(() => a.session.beat())).due).toMatchObject([{ queue }]);
      store.notify([queue]);
      await until(() => expect(heard).toEqual([queue]));
    });

    test("l. a reply that commits after its node's takeover is reported to the others", async () => {
      const { a, b, overtake, fallSilent } = await raceTrack(server);
      const queue = queueOf("reply", a.session.id);
      await fallSilent(a);
      await overtake(
        () => b.commit([loose("reply", queue), gate]),
        () => b.session.takeOver(longSilenceMs),
      );
      expect(await b.session.beat()).toMatchObject({ due: [{ queue }], sessions: [b.session.id] });
    });

    test("l. a reply from another node whose caller has left is suspended", async () => {
      const { b, store, openBox } = await raceTrack(server);
      const { box, session } = await openBox();
      const queue = queueOf("reply", session.id);
      box.serve(new Replies(box).consumer(queue));
      await session.beat();
      session.listen((queues) => box.wake(queues.map((each) => ({ queue: each, dueAt: 0 }))));
      await b.commit([loose("reply", queue)]);
      store.notify([queue]);
      await until(async () =>
        expect(await store.reports.deliveries({ limit: 9 })).toMatchObject([{ cause: "reply.no-caller" }]),
      );
    });

    test("l. no commit notifies, and many notifications leave as one", async () => {
      const { b, store, connect } = await raceTrack(server);
      const heard: string[] = [];
      const listener = await connect();
      await listener.on("notification", ({ payload }) => heard.push(payload!.split(" ")[1])).query("LISTEN waybill");
      await b.commit([loose("1", "send:Quiet")]);
      for (let count = 0; count < 1_000; count++) store.notify([port]);
      store.notify(["last"]);
      await until(() => expect(heard).toEqual([port, port, "last"]));
    });
  });
});
