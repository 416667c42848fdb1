import { expect, test } from "vitest";
import { activate, base, direct, document, scope, service } from "./test-support/project.ts";
import { deployed, started } from "./test-support/world.ts";

const atomic = (name: string, body: string, more = {}) => scope(body, { kind: `atomic transaction ${name}`, ...more });
const long = (name: string, body: string, more = {}) =>
  scope(body, { kind: `longrunning transaction ${name}`, ...more });
const undoable = (name: string) => atomic(name, "", { undo: `say("undo ${name}");` });
const fail = 'throw new System.ArgumentException("bad");';
const second = "delay new System.TimeSpan(0, 0, 1);";

test("ORC-30 an exception stops every branch and goes to the first handler for its type or a base", async () => {
  const catches = `catch (System.FormatException e) { say("format"); } catch (System.SystemException e) { ${second} say(e.Message); throw; } catch { say("any"); }`;
  const inner = scope(`parallel { task { ${second} say("other"); } task { ${fail} } }`, { catches });
  const world = await started(
    service(
      `${activate} ${scope(inner, { catches: `catch (System.ArgumentException again) { say("again"); }` })} say("after");`,
    ),
  );
  expect([(await world.pass(3_000)).said(), await world.instances()]).toEqual([["bad", "again", "after"], []]);
});

test("ORC-31 an unhandled exception suspends, and a resume runs only that shape again", async () => {
  const world = await started(
    service(`${activate} say("before"); n = 1 / (Calls.Next() - 1); say("after");`, { declare: "System.Int32 n;" }),
  );
  expect(await world.instances()).toEqual([expect.stringContaining("DivideByZeroException")]);
  await world.resume();
  expect([world.said(), await world.instances()]).toEqual([["before", "after"], []]);
});

test("ORC-31 a scope with no handler compensates before it rethrows, and begins again when it is resumed", async () => {
  const body = long(
    "Outer",
    `${activate} ${atomic("Work", "say(order.Id);", { undo: `say("undo");` })} if (Calls.Next() == 1) { ${fail} }`,
  );
  const world = await started(service(`${body} say("after");`));
  expect([world.said(), await world.instances()]).toEqual([
    ["A", "undo"],
    [expect.stringContaining("ArgumentException: bad")],
  ]);
  await world.resume();
  expect([world.said(), await world.instances()]).toEqual([["A", "undo", "A", "after"], []]);
});

test("ORC-32 a failed atomic scope sends nothing, gives back what it received, and restores variables and objects", async () => {
  const work = `n = 2; t.Add(5); say("lost"); construct other { other = order; other.Note = "changed"; } receive (In.Reply, reply, byId); ${second} Calls.Next(); ${fail}`;
  const body = `activate receive (In.Order, order, initialize byId); n = 1; t = new Tally(); construct other { other = order; }
    ${long("Outer", atomic("Work", work), { catches: "catch { }" })} receive (In.Reply, reply, byId); say(n + " " + t.Count + other.Note + reply.Note + Calls.Next());`;
  const world = await started(service(body, { declare: "System.Int32 n; Tally t;" }));
  await (await world.reply()).pass(2_000);
  expect([world.said(), await world.instances()]).toEqual([["1 0firstanswer2"], []]);
});

test("ORC-32 an atomic scope's sends wait for its commit", async () => {
  const world = await started(service(activate + atomic("Work", `say("held"); ${second}`)));
  expect([world.said(), (await world.pass(1_500)).said()]).toEqual([[], ["held"]]);
});

test("an atomic scope can read more messages than one step is given", async () => {
  const body = atomic("Work", "n = 1; while (n < 200) { receive (In.Order, other, byId); n = n + 1; }");
  const source = `activate receive (In.Order, order, initialize byId); ${body} say(n.ToString());`;
  const world = await deployed(service(source, { declare: "System.Int32 n;" }));
  await world.put(`<s:Box xmlns:s="urn:shop">${document("Order", { Id: "A" }).repeat(200)}</s:Box>`);
  await world.pass(2_000);
  expect([world.said(), await world.instances()]).toEqual([["200"], []]);
});

test("ORC-34 an atomic scope is retried 21 times, then suspends, and a resume counts afresh", async () => {
  const work = `n = Calls.Next(); if (n < 30) { throw new ${base}.RetryTransactionException(new System.TimeSpan(0, 0, 0, 0, 100)); } say(n.ToString());`;
  const world = await started(service(activate + atomic("Work", work), { declare: "System.Int32 n;" }));
  expect(await (await world.pass(1_900)).instances()).toEqual([expect.stringMatching(/^waiting/)]);
  expect(await (await world.pass(2_000)).instances()).toEqual([
    expect.stringMatching(/^suspended: .*after 21 retries/),
  ]);
  await world.resume();
  expect((await world.pass(2_000)).said()).toEqual(["30"]);
});

test("ORC-34 a send that nothing subscribes to throws, and fails the whole commit of an atomic scope", async () => {
  const catches = (text: string) => `catch (${base}.PersistenceException e) { say("${text}"); }`;
  const once = `[${base}.Transaction(Retry=false)] ${atomic("Work", `say("lost"); send (Void.Order, order);`)}`;
  const body = `${activate} say("one"); ${scope("send (Void.Order, order);", { catches: catches("two") })} ${long("Outer", once, { catches: catches("three") })} say("four");`;
  const world = await started(service(body, { declare: `${direct()} port uses Documents Void;` }));
  expect(world.said()).toEqual(["one", "two", "three", "four"]);
});

test("ORC-35 a long-running scope's time-out can be caught and rolls nothing back, and an atomic one's suspends", async () => {
  const slow = "delay new System.TimeSpan(0, 0, 9);";
  const timed = scope(`n = 2; ${slow}`, {
    kind: "longrunning transaction Slow timeout new System.TimeSpan(0, 0, 1)",
    catches: `catch (${base}.TimeoutException e) { say(n + " " + succeeded(Slow)); }`,
  });
  const world = await started(
    service(`${activate} n = 1; ${timed} [${base}.Transaction(Timeout=1)] ${atomic("Work", slow)}`, {
      declare: "System.Int32 n;",
    }),
  );
  await world.pass(3_000);
  expect([world.said(), await world.instances()]).toEqual([
    ["2 False"],
    [expect.stringMatching(/^suspended: .*timed out/)],
  ]);
});

test("ORC-36 committed transactions are compensated once, in reverse, each with its state as of its commit", async () => {
  const each = atomic("Each", "mine = n;", { declare: "System.Int32 mine;", undo: `${second} say("undo " + mine);` });
  const body = `n = 0; ${long("Middle", `while (n < 2) { n = n + 1; ${each} }`)} ${undoable("Last")} ${atomic("Failed", fail, { undo: `say("never");` })}`;
  const flow = service(
    activate + long("Outer", body, { catches: "catch { compensate Outer (); compensate Outer (); }" }),
    { declare: "System.Int32 n;" },
  );
  expect((await (await started(flow)).pass(3_000)).said()).toEqual(["undo Last", "undo 2", "undo 1"]);
});

test("ORC-37 compensate names one inner transaction, or with the current one runs the default", async () => {
  const middle = long("Middle", undoable("Inner"), { undo: `say("own"); compensate Middle ();` });
  const flow = service(
    activate + long("Outer", `${middle} ${undoable("Kept")} ${fail}`, { catches: "catch { compensate Middle (); }" }),
  );
  expect((await started(flow)).said()).toEqual(["own", "undo Inner"]);
});
