import { expect, test } from "vitest";
import { guidOf } from "../ports/index.ts";
import { activate, base, direct, document, later, scope, service } from "./test-support/project.ts";
import { deployed, messageOf, started, textOf } from "./test-support/world.ts";

const opening = "activate receive (In.Order, order, initialize byId);";
const ask = "send (Service.Ask, order); receive (Service.Ask, reply);";
const answer = document("Reply", { Id: "A", Note: "yes" });
const down = () => {
  throw new Error("The service is down.");
};

test("ORC-16 ORC-17 ORC-18 a send initializes a set, and a reply that comes early waits for its receive", async () => {
  const world = await deployed(
    service(`${activate} send (Out.Order, order, initialize byId); delay new System.TimeSpan(0, 0, 2);
      receive (In.Reply, reply, byId); say(byId(Shop.Id) + reply.Note);`),
  );
  await (await world.order()).order({ Id: "B" });
  await world.reply({ Id: "B", Note: "!" });
  expect([(await world.pass(3_000)).said(), (await world.instances()).length]).toEqual([["B!"], 1]);
});

test("ORC-16 a set keeps its values, so a send that contradicts them throws", async () => {
  const body = `construct other { other = order; other.Id = "B"; } send (Out.Order, other, byId);`;
  const world = await started(
    service(opening + scope(body, { catches: `catch (${base}.CorrelationViolationException e) { say("refused"); }` })),
  );
  expect([world.said(), world.sent()]).toEqual([["refused"], []]);
});

test("ORC-17 a sent message promotes its type, its fields and its sets, and nothing from its receipt", async () => {
  const types = `module Shop { internal correlationtype ByRegion { Shop.Region };`;
  const flow = service(
    `${activate} construct other { other = order; other(Shop.Region) = "EU"; other(Shop.Sender) = "me"; } send (Out.Order, other, initialize r);`,
    {
      declare: "correlation ByRegion r;",
    },
  ).replace("module Shop {", types);
  const seen = (filter: string, name: string) =>
    service(`activate (${filter}) receive (Box.Order, order); say("${name}");`, {
      name,
      declare: `${direct()} port implements Documents Box;`,
    });
  const world = await started([
    flow,
    seen('Shop.Region == "EU" && Shop.Id == "A" && BTS.Operation == "Order"', "Promoted"),
    seen("Shop.Sender exists", "Written"),
    seen('BTS.ReceivePortName == "In" && BTS.Operation exists', "Stale"),
  ]);
  expect(world.said()).toEqual(["Promoted"]);
});

test("CTX-13 a send through a bound port promotes that port's ids, and the operation", async () => {
  const [{ context }] = (await started(service(`${activate} send (Out.Order, order);`))).sent();
  expect(["BTS.SPID", "BTS.SPTransportID", "BTS.Operation"].map((key) => context.promoted.get(key))).toEqual([
    guidOf("send port", "Out"),
    guidOf("transport", "Out"),
    "Order",
  ]);
});

const pairs = service(`${opening} receive (In.Order, other, byId); say(order.Note + other.Note);`);

test("ORC-19 ORC-21 ORC-22 ORC-23 a sequential convoy takes each message once and in order, and leaves no zombie", async () => {
  const world = await deployed(pairs);
  const all = ["A1", "B1", "A2", "A3", "B2", "A4"].map((Note) => document("Order", { Id: Note[0]!, Note }));
  await (await world.put(`<s:Box xmlns:s="urn:shop">${all.join("")}</s:Box>`)).pass(1_500);
  expect([world.said().sort(), await world.instances()]).toEqual([["A1A2", "A3A4", "B1B2"], []]);
});

test("ORC-19 once no receive can follow, the next message starts another instance", async () => {
  const world = await deployed(
    service(`${opening} say(order.Note); receive (In.Order, other, byId); delay new System.TimeSpan(9, 0, 0);`),
  );
  for (const Note of "123") await world.order({ Note });
  expect(world.said()).toEqual(["1", "3"]);
});

test("ORC-19 a singleton reads a long backlog in order before its time-out can fire", async () => {
  const next = `listen { until receive (In.Order, other, byId) { if (other.Count == n + 1) { n = n + 1; } }
    timeout new System.TimeSpan(0) { done = true; } }`;
  const flow = service(`${opening} n = 0; done = false; while (!done) { ${next} } say(n.ToString());`, {
    declare: "System.Int32 n; System.Boolean done;",
  });
  const all = Array.from({ length: 200 }, (_, Count) => document("Order", { Id: "A", Count }));
  const world = await (await deployed(flow)).put(`<s:Box xmlns:s="urn:shop">${all.join("")}</s:Box>`);
  expect((await world.pass(3_000)).said()).toEqual(["199"]);
});

test("ORC-20 any message of a parallel convoy may come first", async () => {
  const world = await deployed(
    service(
      `parallel { task { ${opening} } task { activate receive (In.Reply, reply, initialize byId); } } say(order.Id + reply.Id);`,
    ),
  );
  await (await world.reply()).order({ Id: "B" });
  await (await world.reply({ Id: "B" })).order();
  expect([world.said(), await world.instances()]).toEqual([["BB", "AA"], []]);
});

test("ORC-24 an unread message that can start no instance is suspended", async () => {
  const world = await started(
    service(`${opening} delay new System.TimeSpan(0, 0, 1); receive (In.Reply, reply, byId);`),
  );
  await (await (await world.reply()).reply()).pass(2_500);
  expect(await world.instances()).toEqual([expect.stringMatching(/^suspended: Its instance ended without reading it/)]);
});

test("ORC-25 an orchestration can activate on its own output through the message box", async () => {
  const body = `activate receive (From.Order, order); say(order.Count.ToString());
    if (order.Count > 0) { construct other { other = order; other.Count = order.Count - 1; } send (To.Order, other); }`;
  const declare = `${direct()} port implements Documents From; ${direct()} port uses Documents To;`;
  expect((await started(service(body, { declare }), {}, { Count: 2 })).said()).toEqual(["2", "1", "0"]);
});

test("ORC-26 a started orchestration answers its own parent through a self-correlating port", async () => {
  const declare = `${direct(`${base}.DirectBinding.SelfCorrelating.On`)} port implements Documents Back;`;
  const parent = service(
    `${activate} exec Child (Back, order); receive (Back.Order, other); say(order.Id + other.Id);`,
    { declare },
  );
  const child = service("delay new System.TimeSpan(0, 0, given.Count); send (Up.Order, given);", {
    name: "Child",
    parameters: "port uses Documents Up, message Order given",
  });
  const world = await started([parent, child], {}, { Count: 3 });
  await (await world.order({ Id: "B", Count: 1 })).pass(4_000);
  expect([world.said(), await world.instances()]).toEqual([["BB", "AA"], []]);
});

test("ORC-27 partner ports carry requests, replies and typed faults, in either binding", async () => {
  const forward = direct('typeof(Shop.Server), "Desk"');
  const inverse = direct('typeof(Shop.Flow), "News"');
  const client = scope("send (Desk.Ask, order); receive (Desk.Ask, reply); say(reply.Note);", {
    catches: "catch (Desk.Ask.Refused why) { send (News.Any, why); }",
  });
  const server = `activate receive (Desk.Ask, order); if (order.Id == "A") { construct reply { transform (reply) = Shop.Accept (order); } send (Desk.Ask, reply); }
    else { xml = new System.Xml.XmlDocument(); xml.LoadXml(@"${document("Refusal", { Id: "x" }).replaceAll('"', "'")}"); construct no { no = xml; } send (Desk.Ask.Refused, no); }`;
  const reader = (name: string) =>
    service(`activate receive (News.Any, any); say("${name} " + any.InnerText);`, {
      name,
      declare: `${inverse} port implements Documents News; message System.Xml.XmlDocument any;`,
    });
  const world = await started([
    service(activate + client, { declare: `${forward} port uses Asking Desk; ${inverse} port uses Documents News;` }),
    service(server, {
      name: "Server",
      declare: `${forward} port implements Asking Desk; message Refusal no; System.Xml.XmlDocument xml;`,
    }),
    reader("One"),
    reader("Two"),
  ]);
  await world.order({ Id: "B" });
  expect([world.said().sort(), await world.instances()]).toEqual([["One x", "Two x", "accepted"], []]);
});

test("ORC-03 a reply finds the instance, and the branch, that asked", async () => {
  const second = `construct other { other = order; other.Id = "B"; } send (Service.Ask, other); receive (Service.Ask, second);`;
  const body = `${activate} parallel { task { ${ask} } task { ${second} } } say(reply.Id + second.Id);`;
  const echo = (message) => textOf(message).replaceAll("Order", "Reply");
  expect(
    (await started(service(body, { declare: "message Reply second;" }), { partners: { Service: echo } })).said(),
  ).toEqual(["AB"]);
});

test("a two-way receive answers its caller", async () => {
  const body =
    "activate receive (Front.Ask, order); construct reply { transform (reply) = Shop.Accept (order); } send (Front.Ask, reply);";
  const { rig } = await deployed(service(body, { declare: `${later} port implements Asking Front;` }), {
    twoWay: true,
  });
  let reply = "";
  const options = {
    timeoutMs: 1_000,
    signal: new AbortController().signal,
    respond: async (message) => void (reply = textOf(message)),
  };
  await rig.clock.until(
    rig.inbox.request({ message: messageOf(document("Order", { Id: "A" })), onFailure: "refuse" }, options),
  );
  expect(reply).toContain("<Id>A</Id><Note>accepted</Note>");
});

const notified = `${later} [${base}.DeliveryNotification(${base}.DeliveryNotification.NotificationLevel.Transmitted)] port uses Documents Sure;`;

test("ORC-38 a scope waits for the acknowledgement, and a final failure throws in it", async () => {
  const catches = `catch (${base}.DeliveryFailureException e) { say(e.ErrorDescription); }`;
  const flow = service(`${activate} ${scope(`send (Sure.Order, order); say("sent");`, { catches })} say("left");`, {
    declare: notified,
  });
  const partners = { Sure: (message) => (textOf(message).includes("bad") ? down() : undefined) };
  const world = await started(flow, { partners, retry: { count: 1, intervalMs: 2_000 } });
  expect((await world.order({ Id: "bad" })).said()).toEqual(["sent", "left", "sent"]);
  expect((await world.pass(4_000)).said().slice(3)).toEqual([expect.stringContaining("The service is down."), "left"]);
});

test.each([
  [down, "soap"],
  [() => document("Refusal", { Id: "A", Note: "no" }), "fault no"],
  [() => document("Order", { Id: "A" }), "unexpected"],
  [() => answer, "yes"],
])("ORC-39 a request ends in a reply, a typed fault or an exception (%#)", async (Service, said) => {
  const catches = `catch (Service.Ask.Refused why) { say("fault " + why.Note); } catch (System.Web.Services.Protocols.SoapException e) { say("soap"); }
    catch (${base}.UnexpectedMessageTypeException e) { say("unexpected"); }`;
  const world = await started(service(activate + scope(`${ask} say(reply.Note);`, { catches })), {
    partners: { Service },
  });
  expect([world.said(), await world.instances()]).toEqual([[said], []]);
});

test.each([
  [
    "a handler that suspends and loops",
    `done = false; while (!done) { ${scope(`${ask} done = true;`, { catches: `catch { suspend "It is down."; }` })} }`,
  ],
  ["no handler", ask],
])("F16 when retries run out, one resume makes one new call, with %s", async (_, body) => {
  let isUp = false;
  const options = { partners: { Service: () => (isUp ? answer : down()) }, retry: { count: 3, intervalMs: 1_000 } };
  const world = await (
    await started(service(`${activate} ${body} say("on");`, { declare: "System.Boolean done;" }), options)
  ).pass(6_000);
  expect([world.sent("Service").length, await world.instances()]).toEqual([
    4,
    [expect.stringMatching(/^suspended: .*is down/)],
  ]);
  isUp = true;
  await world.resume();
  expect([world.sent("Service").length, world.said(), await world.instances()]).toEqual([5, ["on"], []]);
});
