import { afterEach, expect, test, vi } from "vitest";
import { activate, base, document, later, scope, service } from "./test-support/project.ts";
import { deployed, started, textOf } from "./test-support/world.ts";

const saying = async (body: string, declare = "", fields = {}) =>
  (await started(service(activate + body, { declare }), {}, fields)).said();
const failure = (body: string) => scope(body, { catches: "catch (System.Exception e) { say(e.GetType().Name); }" });

afterEach(() => vi.unstubAllEnvs());

test("ORC-05 assignment makes an independent copy with the context, and a transform has none until it is copied", async () => {
  const body = `construct other { other = order; other.Note = "new"; other(BTS.ReceivePortName) = other(BTS.ReceivePortName) + "!"; }
    say(order.Note + order(BTS.ReceivePortName) + other.Note + other(BTS.ReceivePortName));
    construct reply { transform (reply) = Shop.Accept (order); had = BTS.ReceivePortName exists reply; reply(*) = order(*); }
    say(had + reply(BTS.ReceivePortName) + reply.Note + reply(BTS.MessageType));`;
  expect(await saying(body, "System.Boolean had;")).toEqual(["firstInnewIn!", "FalseInacceptedurn:shop#Reply"]);
});

test("ORC-06 a message-data property and its field change together, and an absent property throws", async () => {
  const body = `construct other { other = order; other(Shop.Id) = "B"; } say(other.Id);
    construct other { other = order; other.Id = "C"; other(Shop.Count) = 6; } say(other(Shop.Id) + other(Shop.Count) / 4 + order(Shop.Id));
    ${failure("say(order(Shop.Region));")}`;
  expect(await saying(body)).toEqual(["B", "C1A", "MissingPropertyException"]);
});

test.each(["UTC", "Asia/Tokyo", "America/Chicago"])(
  "F8 a distinguished dateTime is UTC in the zone %s",
  async (zone) => {
    vi.stubEnv("TZ", zone);
    expect(await saying('say(order.Due.ToString("o"));', "", { Due: "2024-08-26T00:00:00+01:00" })).toEqual([
      "2024-08-25T23:00:00.0000000Z",
    ]);
  },
);

test("ORC-07 a map can be chosen by its type's name", async () => {
  const body = `map = System.Type.GetType("Shop." + order.Note + ", Shop, Version=1.0.0.0"); delay new System.TimeSpan(1);
    ${failure("construct reply { transform (reply) = map (order); } say(reply.Note);")}`;
  const world = await deployed(service(activate + body, { declare: "System.Type map;" }));
  for (const Note of ["Reject", "Accept", "Absent"]) await world.order({ Note });
  expect(world.said()).toEqual(["rejected", "accepted", "TransformationFailureException"]);
});

test("ORC-40 xpath() converts to its target's type, and writes only to what is there", async () => {
  const body = `n = xpath(order, "count(/*/*)"); price = xpath(order, "//Total"); path = "string(//Note)"; xml = xpath(order, "//Note");
    say(n + " " + price + " " + System.String.Concat(xpath(order, path), "!") + "first".IndexOf(xpath(order, "substring(//Note, 3)")) + xml.FirstChild.Name);
    construct other { other = order; xpath(other, "//Total") = price * 2; } say(other.Total.ToString());
    ${failure(`construct other { other = order; xpath(other, "/*/Absent") = "x"; }`)}`;
  const declare = "System.Int32 n; System.Decimal price; System.String path; System.Xml.XmlDocument xml;";
  expect(await saying(body, declare, { Total: "1.50" })).toEqual([
    "3 1.50 first!2Note",
    "3.00",
    "XPathUpdateException",
  ]);
});

test("ORC-44 arithmetic, casts and checks are those of C#", async () => {
  const body = `n = System.Int32.MaxValue; say(7 / 2 + " " + unchecked(n + 1) + " " + (System.Byte)(1 << 3) + " " + typeof(System.Int64).Name);
    ${failure("n = checked(n + 1);")} System.Int32.TryParse("12", out parsed); say(parsed.ToString());`;
  expect(await saying(body, "System.Int32 n; System.Int32 parsed;")).toEqual([
    "3 -2147483648 8 Int64",
    "OverflowException",
    "12",
  ]);
});

test("ORC-46 pipelines join and split messages, and publish nothing", async () => {
  const pipeline = "Microsoft.XLANGs.Pipeline";
  const split = `pieces = ${pipeline}.XLANGPipelineManager.ExecuteReceivePipeline(typeof(Microsoft.BizTalk.DefaultPipelines.XMLReceive), box);
    while (pieces.MoveNext()) { construct other { other = null; pieces.GetCurrent(other); } say(other(Shop.Id)); }`;
  const body = `list = new ${pipeline}.SendPipelineInputMessages(); list.Add(order); construct other { other = order; other.Id = "B"; } list.Add(other);
    delay new System.TimeSpan(1); construct box { box = null; ${pipeline}.XLANGPipelineManager.ExecuteSendPipeline(typeof(Shop.Pack), list, box); }
    ${scope(split, { kind: "atomic transaction Split", declare: `${pipeline}.ReceivePipelineOutputMessages pieces;` })}`;
  expect(await saying(body, `${pipeline}.SendPipelineInputMessages list; message System.Xml.XmlDocument box;`)).toEqual(
    ["A", "B"],
  );
});

test("a multi-part message has its body part first", async () => {
  const body = `${activate} construct pair { pair.first = order; transform (pair.second) = Shop.Accept (pair.first); pair.second(${base}.ContentType) = "text/plain";
    pair.second(MIME.FileName) = "a.txt"; }
    say(pair.second.Note + pair(Shop.Id) + pair.second(MIME.FileName) + (MIME.FileName exists pair)); send (Pairs.Put, pair);`;
  const flow = service(body, { declare: `${later} port uses PairPort Pairs; message Pair pair;` });
  const world = await started(flow.replace("module Shop {", "$& internal porttype PairPort { oneway Put { Pair }; };"));
  expect(world.said()).toEqual(["acceptedAa.txtFalse"]);
  expect(world.sent("Pairs")[0]!.parts).toMatchObject([
    { name: "first" },
    { name: "second", contentType: "text/plain" },
  ]);
});

test("CTX-08 each part has its own value of a part's property", async () => {
  const body = `construct pair { pair.first = order; transform (pair.second) = Shop.Accept (order);
      pair.second(Shop.Pages) = 2; pair.second(MIME.FileName) = "a.txt"; }
    say("" + (Shop.Pages exists pair.first) + (Shop.Pages exists pair.second) + (MIME.FileName exists pair.second));
    construct again { again = pair; again.first(Shop.Pages) = 10; }
    say("" + (again.first(Shop.Pages) + again.second(Shop.Pages)));`;
  expect(await saying(body, "message Pair pair; message Pair again;")).toEqual(["FalseTrueTrue", "12"]);
});

test("a message can be a class or an XmlDocument, and a helper can take it as either or as an XLANGMessage", async () => {
  const body = `${activate} construct tally, any { tally = new Tally(); tally.Count = 4; tally.Add(1); any = new System.Xml.XmlDocument(); any.LoadXml("<a/>"); }
    say(tally.Count + Peek.Root(any) + Peek.Root(order) + Peek.Id(order)); send (Out.Any, tally);`;
  const world = await started(service(body, { declare: "message Tally tally; message System.Xml.XmlDocument any;" }));
  expect([world.said(), textOf(world.sent()[0]!)]).toEqual([["5aOrderA"], expect.stringContaining("<Count>5</Count>")]);
});

test("a message that is passed on keeps its bytes", async () => {
  const text = document("Order", { Id: "A" }).replace("<Id>", "\n  <!-- kept -->\n  <Id>");
  const world = await (
    await deployed(service(`${activate} construct other { other = order; } send (Out.Order, other);`))
  ).put(text);
  expect(textOf(world.sent()[0]!)).toBe(text);
});
