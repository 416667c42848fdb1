import { expect, test } from "vitest";
import { activate, scope, service } from "./test-support/project.ts";
import { deployed, started } from "./test-support/world.ts";

const seconds = (count: number) => `new System.TimeSpan(0, 0, ${count})`;
const opening = "activate receive (In.Order, order, initialize byId);";
const counting = { declare: "System.Int32 n;" };

test("ORC-01 ORC-03 each matching message starts an instance, which sends and goes on", async () => {
  const world = await deployed(
    service(`activate (Shop.Id != "no") receive (In.Order, order); send (Out.Order, order); say(order.Id);`),
  );
  for (const Id of ["A", "no", "B"]) await world.order({ Id });
  expect([world.said(), world.sent().length]).toEqual([["A", "B"], 2]);
  expect(await world.instances()).toEqual([expect.stringMatching(/^suspended: Nothing subscribes/)]);
});

test("ORC-02 a receive takes its own type, and an XmlDocument takes any", async () => {
  const untyped = service(`activate receive (In.Any, any); say("any");`, {
    name: "Any",
    declare: "message System.Xml.XmlDocument any;",
  });
  const world = await deployed([service(`${activate} say("order");`), untyped]);
  expect((await world.reply()).said()).toEqual(["any"]);
  expect((await world.order()).said().sort()).toEqual(["any", "any", "order"]);
});

test("ORC-08 ORC-45 a decide takes its first true branch, and a loop tests before each pass", async () => {
  const body = `${activate} n = 0; while (n < 3) { if (n == 0) { say("zero"); } else if (n < 2) { say("one"); } else { say("more"); } n = n + 1; }
    while (false) { say("never"); }`;
  expect((await started(service(body, counting))).said()).toEqual(["zero", "one", "more"]);
});

test("ORC-09 ORC-42 a delay waits for a span or until a time, and not for one that is past", async () => {
  const world = await started(
    service(`${activate} delay new System.DateTime(2001, 1, 1); say("past"); delay ${seconds(5)}; say("later");`),
  );
  expect((await world.pass(4_000)).said()).toEqual(["past"]);
  expect((await world.pass(1_500)).said()).toEqual(["past", "later"]);
});

const listening = service(`${opening} say("waiting"); listen {
  until receive (In.Reply, reply, byId) { say(reply.Note); } timeout ${seconds(9)} { say("long"); } timeout ${seconds(5)} { say("late"); } }`);

test("ORC-10 only the first branch of a listen to fire runs", async () => {
  const world = await started(listening);
  await world.order({ Id: "B" });
  await world.reply({ Id: "B" });
  expect([(await world.pass(10_000)).said(), await world.instances()]).toEqual([
    ["waiting", "waiting", "answer", "late"],
    [],
  ]);
});

test("ORC-10 a message from before the deadline beats it, however late the instance runs", async () => {
  const world = await started(listening);
  await world.deploy(listening, { state: "stopped" });
  await (await world.reply()).pass(6_000);
  await (await world.deploy(listening)).pass(1_500);
  expect(world.said()).toEqual(["waiting", "answer"]);
});

test("ORC-10 any branch of an activating listen starts the instance", async () => {
  const world = await deployed(
    service(
      `listen { until activate receive (In.Order, order) { say("order"); } until activate receive (In.Reply, reply) { say("reply"); } }`,
    ),
  );
  expect((await (await world.reply()).order()).said()).toEqual(["reply", "order"]);
});

test("ORC-11 a waiting branch holds up no other, and synchronized scopes exclude one another", async () => {
  const guarded = (body: string) => scope(body, { kind: "synchronized" });
  const body = `${activate} n = 1; parallel {
    task { ${guarded(`delay ${seconds(2)}; n = n * 10;`)} } task { ${guarded("n = n + 5;")} } task { say("free"); } } say(n.ToString());`;
  const world = await started(service(body, counting));
  expect(world.said()).toEqual(["free"]);
  expect((await world.pass(3_000)).said()).toEqual(["free", "15"]);
});

test("ORC-12 terminate ends the callers and the other branches, with no handler", async () => {
  const callee = service(`terminate "enough";`, { name: "Callee" });
  const body = scope(`parallel { task { delay ${seconds(1)}; say("other"); } task { call Callee (); } }`, {
    catches: `catch { say("handler"); }`,
  });
  const world = await started([service(`${activate} say("before"); ${body} say("after");`), callee]);
  expect([(await world.pass(2_000)).said(), await world.instances()]).toEqual([["before"], []]);
});

test("ORC-13 suspend gives its text, and a resume goes on after it", async () => {
  const world = await started(service(`${activate} suspend "Check " + order.Id; say("on");`));
  expect([world.said(), await world.instances()]).toEqual([[], ["suspended: Check A"]]);
  await world.resume();
  expect([world.said(), await world.instances()]).toEqual([["on"], []]);
});

test("ORC-14 a call passes messages, variables, ports and correlation sets, and waits for the callee", async () => {
  const parameters =
    "message Order given, ref System.Int32 count, out message Reply got, port implements Documents From, correlation ById set";
  const callee = service("receive (From.Reply, got, set); count = count + given.Count;", {
    name: "Callee",
    parameters,
  });
  const caller = service(
    `${opening} n = 1; call Callee (order, ref n, out reply, In, byId); say(reply.Note + n);`,
    counting,
  );
  const world = await started([caller, callee], {}, { Count: 4 });
  expect(world.said()).toEqual([]);
  expect((await world.reply()).said()).toEqual(["answer5"]);
});

test("ORC-15 a start does not wait, and its instance has its own copies", async () => {
  const child = service(`delay ${seconds(1)}; say(given.Note + tally.Count);`, {
    name: "Child",
    parameters: "message Order given, Tally tally",
  });
  const parent = service(`${activate} t = new Tally(); t.Add(1); exec Child (order, t); t.Add(1); say("parent");`, {
    declare: "Tally t;",
  });
  expect((await (await started([parent, child])).pass(2_000)).said()).toEqual(["parent", "first1"]);
});

test("ORC-41 an instance goes on from its saved state on another node, objects and all", async () => {
  const declare = "Tally t; System.Xml.XmlDocument xml; System.Decimal price; System.Int64 big;";
  const world = await started(
    service(
      `${opening} t = new Tally(); t.Add(2); xml = order; price = 1.50m; big = 9007199254740993; receive (In.Reply, reply, byId);
       say(t.Count + " " + xml.DocumentElement.LocalName + " " + price + " " + big + " " + order.Note);`,
      { declare },
    ),
  );
  await world.rig.clock.until(world.rig.node.stop());
  await world.rig.addNode();
  expect((await world.reply()).said()).toEqual(["2 Order 1.50 9007199254740993 first"]);
});

test("ORC-43 an instance finishes on the version that started it", async () => {
  const version = (label: string) =>
    service(`${opening} receive (In.Reply, reply, byId); say("${label} " + order.Id);`);
  const world = await started(version("old"));
  await (await world.deploy(version("new"))).order({ Id: "B" });
  await (await world.reply()).reply({ Id: "B" });
  expect(world.said()).toEqual(["old A", "new B"]);
});

const designed = `#if __DESIGNER_DATA
#error Do not define __DESIGNER_DATA.
<om:MetaModel xmlns:om="urn:designer">${["Take", "Count up", "Tell"]
  .map((name, id) => `<om:Element OID="${id}"><om:Property Name="Name" Value="${name}" /></om:Element>`)
  .join("")}</om:MetaModel>
#endif
${service(`[DesignerPosition("0")] ${activate} [DesignerPosition("1")] n = 1; n = n / order.Count; [DesignerPosition("2")] say("done");`, counting)}`;

test("a breakpoint suspends before the shape of that name", async () => {
  const world = await started(designed, { breakpoints: ["Take", "Tell"] }, { Count: 1 });
  expect(await world.instances()).toContain('suspended: At the breakpoint before "Take".');
  await world.resume();
  expect([world.said(), await world.instances()]).toEqual([[], ['suspended: At the breakpoint before "Tell".']]);
  await world.resume();
  expect([world.said(), await world.instances()]).toEqual([["done"], []]);
});

test("an unhandled exception gives its shape, line, message and trail", async () => {
  expect(await (await started(designed, {}, { Count: 0 })).instances()).toEqual([
    'suspended: "Count up" (Flow0.odx:9) threw System.DivideByZeroException: Attempted to divide by zero. Trail: Take > Count up.',
  ]);
});

test("the trail is a sentence of its own after a message without a full stop", async () => {
  const world = await started(
    service(`${activate} throw new System.Exception("No stock");`, counting),
    {},
    { Count: 0 },
  );
  expect(await world.instances()).toEqual([expect.stringContaining("threw System.Exception: No stock. Trail: ")]);
});
