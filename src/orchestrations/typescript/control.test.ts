import { describe, expect, test } from "vitest";
import { loadFolder } from "../../applications/index.ts";
import { defaultLimits, silentLogger } from "../../base/index.ts";
import { inspectVariables } from "../index.ts";
import { deployed, first, order, project, reply, started } from "./test-support/project.ts";

describe("compensation", () => {
  test("a scope that throws undoes its rounds, last first, each with its own values", async () => {
    const app = await started(
      `const undone = [];
      try {
        await flow.scope("Book", async () => {
          for (const item of order.body.Item) {
            if (item === 3) throw new SoldOut(item);
            flow.onCompensate("Item", async () => { await flow.delay("1m"); undone.push(item); });
          }
        });
      } catch (error) { say([error instanceof SoldOut, error.item, undone]); }`,
      { top: "class SoldOut extends Error { constructor(item) { super('sold out'); this.item = item; } }" },
    );
    await app.advance("1h");
    expect(app.said()).toEqual(["true,3,2,1"]);
  });

  test("compensate undoes one scope by its name, or all", async () => {
    const app = await started(`
      await flow.scope("One", async () => { flow.onCompensate("a", async () => { say("a"); }); });
      await flow.scope("Two", async () => { flow.onCompensate("b", async () => { say("b"); }); });
      flow.onCompensate("c", async () => { say("c"); });
      await flow.compensate("One");
      await flow.compensate();
      await flow.compensate();`);
    expect(app.said()).toEqual(["a", "c", "b"]);
  });

  test("a scope's timeout runs its finally blocks, then its compensations, then the catch", async () => {
    const app = await started(`try {
      await flow.scope("Slow", async () => {
        flow.onCompensate("undo", async () => { say("undo"); });
        try { try { await flow.delay("9d"); } finally { await flow.delay("1h"); say("inner"); } } finally { say("outer"); }
      }, { timeout: "1d" });
    } catch (error) { say(error.kind); }`);
    await app.advance("30d");
    expect(app.said()).toEqual(["inner", "outer", "undo", "timeout"]);
  });

  test("a branch that throws stops the others, after their finally blocks", async () => {
    const app = await started(`try {
      await flow.parallel(
        async () => { try { await flow.delay("9d"); say("never"); } finally { await flow.delay("1h"); say("cleaned"); } },
        async () => { await flow.delay("1d"); throw new RangeError("no"); });
    } catch (error) { say(error); }`);
    await app.advance("30d");
    expect(app.said()).toEqual(["cleaned", "RangeError: no"]);
  });

  test("an atomic scope takes back what it sent and assigned, and can be run again", async () => {
    const app = await started(`let count = 0; const start = flow.now;
      await flow.scope("All or nothing", async () => {
        count++; say(count);
        if (flow.now - start < 20_000) flow.retry("10s");
      }, { atomic: true });
      say(count);`);
    await app.advance("1m");
    expect(app.said()).toEqual(["1", "1"]);
  });
});

describe("flow.run", () => {
  test("retries with a growing interval, under one key", async () => {
    const app = await started(
      `const start = flow.now;
      const result = await flow.run("Call", ({ key, attempt }) => {
        keys.add(key);
        if (attempt < 3) throw new Error("busy");
        return { attempt };
      }, { retry: { interval: "1m" } });
      say([result.attempt, keys.size, Math.round((flow.now - start) / 60_000)]);`,
      { top: "const keys = new Set();" },
    );
    await app.advance("1h");
    expect(app.said()).toEqual(["3,1,3"]);
  });

  test("throws what must not be retried, and what takes too long", async () => {
    const app = await started(`
      try { await flow.run("A", ({ attempt }) => { throw new Error("try " + attempt); }, { retry: { if: () => false } }); } catch (error) { say(error.message); }
      try { await flow.run("B", () => new Promise(() => {}), { retry: false, timeout: 5 }); } catch (error) { say(error.kind); }`);
    await expect.poll(() => app.said()).toEqual(["try 1", "timeout"]);
  });

  test("those of parallel branches run at once", async () => {
    const app = await started(
      `const both = await flow.parallel(() => flow.run("Wait", () => met), () => flow.run("Meet", () => { meet("a"); return "b"; })); say(both);`,
      { top: "let meet; const met = new Promise((resolve) => (meet = resolve));" },
    );
    await expect.poll(() => app.said()).toEqual(["a,b"]);
  });
});

describe("other orchestrations", () => {
  const ask = `import { orchestration } from "waybill";
    export default orchestration(async (flow, order, { note } = { note: "none" }) => {
      const byOrder = flow.correlate({ OrderId: order.body.Id });
      const answer = await flow.receive("Replies", "Reply", { follow: byOrder });
      flow.onCompensate("Ask", () => flow.send("Out", flow.raw("undo " + note)));
      await flow.send("Out", flow.raw(note + answer.body.Note));
      return answer;
    });`;
  const options = { top: 'import ask from "./ask.ts";', files: { "ask.ts": ask } };

  test("a call waits, gives a result, and can be compensated by its caller", async () => {
    const app = await started(
      `for (const note of ["a", "b"]) { const answer = await flow.call(ask, order, { note }); say(answer.type); }
      await flow.compensate();`,
      options,
    );
    await app.submit("Replies", reply("A", "1"));
    await app.submit("Replies", reply("A", "2"));
    expect(app.said()).toEqual(["a1", "Reply", "b2", "Reply", "undo b", "undo a"]);
  });

  test("a start goes on by itself", async () => {
    const app = await started(`await flow.start(ask, order); say("started");`, {
      ...options,
      yaml: "  Ask: { file: ask.ts }",
    });
    await app.submit("Replies", reply());
    expect(app.said()).toEqual(["started", "noneyes"]);
  });
});

describe("stopping", () => {
  test("suspend waits for a resume, and terminate ends at once", async () => {
    const app = await started(`await flow.suspend("Look at " + order.body.Id); say("resumed");
      try { await flow.terminate("Enough"); } finally { say("never"); }`);
    expect(await app.reasons()).toEqual(["Look at A"]);
    await app.resume();
    expect([app.said(), await app.instances()]).toEqual([["resumed"], []]);
  });

  test("an error names its author's lines, and a resume runs only its statement again", async () => {
    const app = await started(`const seen = [];\nawait flow.delay("1s"); seen.push(1);\ncheck();\nsay(seen);`, {
      top: 'import { check } from "./lib/check.ts";',
      files: {
        "lib/check.ts":
          'let calls = 0;\nexport function check(): void {\n  if (calls++ === 0) throw new TypeError("not yet");\n}',
      },
    });
    await app.advance("1s");
    expect(await app.reasons()).toEqual([
      expect.stringContaining('"check()" (flow.ts:5) threw TypeError: not yet. At lib/check.ts:3 < flow.ts:5.'),
    ]);
    await app.resume();
    expect(app.said()).toEqual(["1"]);
  });
});

describe("saved state", () => {
  test("data of every kind is the same after a restart, with its identities", async () => {
    const app = await started(
      `const shared = { list: [1, , 3], order };
      const all = { shared, again: shared, map: new Map([[shared, new Set([1n, null])]]), date: new Date(5), none: undefined,
        numbers: [NaN, -0, Infinity], bytes: Buffer.from("ab"), url: new URL("http://a/b"), pattern: /a/g, match: /b/.exec("ab"),
        odd: JSON.parse('{"__proto__": 1, "$": "object"}') };
      all.self = all;
      let nothing = null, unset;
      const before = inspect(all, { depth: 9 });
      await flow.delay("1d");
      say([inspect(all, { depth: 9 }) === before, all.again === shared, all.map.has(shared), shared.order === order, nothing === null, unset === undefined]);`,
      { top: 'import { inspect } from "node:util";' },
    );
    await app.restart();
    await app.advance("1d");
    expect(app.said()).toEqual(["true,true,true,true,true,true"]);
  });

  test("what is not data, and could not be seen at deployment, suspends with its name and line", async () => {
    const app = await started(`\nconst client = connect();\nawait flow.delay("1s"); say(client.name);`, {
      top: "class Pool {} const connect = () => ({ name: 'a', pools: [new Pool()] });",
    });
    expect(await app.reasons()).toEqual([expect.stringMatching(/flow\.ts:4: client\.pools\[0\] is a Pool.*flow\.run/)]);
  });

  test("an error whose #private fields would be lost is not saved", async () => {
    const app = await started(`const error = new SoldOut();\nawait flow.delay("1s"); say(error.item);`, {
      top: "class SoldOut extends Error { #item = 1; get item() { return this.#item; } }",
    });
    expect(await app.reasons()).toEqual([expect.stringContaining("error is a SoldOut with #private members")]);
  });

  test("a closure or a handle that is done with before the wait is no fault", async () => {
    const app = await started(`let total = 0; const add = (item) => (total += item); order.body.Item.forEach(add);
      const hash = new TextEncoder(); function twice(value) { return value * 2; }
      say(twice(total) + hash.encoding); await flow.delay("1s"); say(total);`);
    await app.submit("In", order("B", 5));
    await app.advance("1s");
    expect(app.said().sort()).toEqual(["10utf-8", "12utf-8", "5", "6"]);
  });
});

describe("flow.each", () => {
  test("each round has its own variables and correlation, and the results are in order", async () => {
    const app = await started(`const notes = await flow.each(order.body.Item, async (item, index) => {
        const byItem = flow.correlate({ OrderId: "A" + item });
        const doubled = await flow.run("Double", () => item * 2);
        const answer = await flow.receive("Replies", "Reply", { follow: byItem, timeout: "1d" });
        return [index, doubled, answer?.body.Note].join(":");
      }); say(notes);`);
    await app.submit("Replies", reply("A3", "c"));
    await app.restart();
    await app.submit("Replies", reply("A1", "a"));
    await app.advance("1d");
    expect(app.said()).toEqual(["0:2:a,1:4:,2:6:c"]);
  });

  test("no more rounds run at once than it says, also where they are nested and call", async () => {
    const app = await started(
      `const start = flow.now;
      const all = await flow.each(new Set([1, 2, 3]), (a) => flow.each([10, 20], (b) => flow.call(add, a, b)), { concurrency: 2 });
      say(JSON.stringify([all, Math.round((flow.now - start) / 3_600_000)]));`,
      { top: 'const add = orchestration(async (flow, a, b) => { await flow.delay("1h"); return a + b; });' },
    );
    await app.advance("1d");
    expect(app.said()).toEqual(["[[[11,21],[12,22],[13,23]],2]"]);
  });

  test("a round that throws stops the others, which clean up and are compensated with their own values", async () => {
    const app = await started(`try {
      await flow.scope("All", () => flow.each([1, 2, 3], async (item) => {
        flow.onCompensate("Item", async () => { say("undo " + item); });
        try { await flow.delay(item === 2 ? "1h" : "9d"); throw new Error("at " + item); } finally { await flow.delay("1m"); say("end " + item); }
      }));
    } catch (error) { say(error.message); }`);
    await app.advance("30d");
    expect(app.said()).toEqual(["end 2", "end 1", "end 3", "undo 3", "undo 2", "undo 1", "at 2"]);
  });
});

test("a resume begins a try again whose finally has run, with the message that started the instance", async () => {
  const app = await deployed(
    `try { ${first} if (calls++ === 0) throw new Error("not yet"); say(order.body.Id); } finally { say("end"); }`,
    { top: "let calls = 0;" },
  );
  await app.submit("In", order());
  await app.resume();
  expect(app.said()).toEqual(["end", "A", "end"]);
});

test("an atomic scope takes hundreds of messages, all or none", async () => {
  const app = await started(`const byOrder = flow.correlate({ OrderId: "A" }); const start = flow.now;
    await flow.delay("1h");
    await flow.scope("All", async () => {
      let sum = 0;
      for (let count = 0; count < 300; count++) sum += Number((await flow.receive("Replies", "Reply", { follow: byOrder })).body.Note);
      await flow.receive("Ends", "Reply", { follow: byOrder });
      if (flow.now - start < 7_200_000) flow.retry("1h");
      say(sum);
    }, { atomic: true });`);
  await Promise.all(Array.from({ length: 300 }, (_, note) => app.submit("Replies", reply("A", String(note)))));
  await app.submit("Ends", reply());
  await app.advance("3h");
  expect([app.said(), await app.instances()]).toEqual([["44850"], []]);
});

test("an operator can see a waiting instance's variables without its code", async () => {
  const folder =
    project(`const seen = new Map([["a", 1n]]), password = "x"; const byId = flow.correlate({ OrderId: "A" });
    const note = flow.raw("hello"); await flow.receive("Replies", "Reply", { follow: byId }); say([seen, password, note]);`);
  const { application } = await loadFolder({ folder, environment: {}, sandbox: folder });
  const { orchestration } = application!.orchestrations[0];
  const input = {
    instanceId: "1",
    snapshot: undefined,
    arrivals: [],
    hasMore: false,
    now: 0,
    refusedSends: [],
    breakpoints: [],
  };
  const result = await orchestration.step(input, {
    limits: defaultLimits,
    log: silentLogger,
    spool: undefined as never,
  });
  expect(inspectVariables(result["snapshot"], orchestration.variables!)).toEqual({
    variables: [
      { name: "seen", value: { a: "1" } },
      { name: "password", value: "(hidden)" },
    ],
    messages: [{ name: "note", held: 0 }],
    correlations: [{ name: "byId", values: [["OrderId", "A"]] }],
  });
});
