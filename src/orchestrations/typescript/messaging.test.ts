import { describe, expect, test } from "vitest";
import { deployed, order, reply, started } from "./test-support/project.ts";

const byOrder = "const byOrder = flow.correlate({ OrderId: order.body.Id });";

describe("receiving", () => {
  test("a reply finds its own instance, across a restart", async () => {
    const app = await started(`${byOrder}
      const answer = await flow.receive("Replies", "Reply", { follow: byOrder });
      say(order.body.Id + answer.body.Note + order.body.Item.length);`);
    await app.submit("In", order("B"));
    await app.restart();
    await app.submit("Replies", reply("B", "no"));
    await app.submit("Replies", reply("A"));
    expect(app.said()).toEqual(["Bno0", "Ayes3"]);
    expect(await app.instances()).toEqual([]);
  });

  test("a timeout gives undefined, and not what the last round received", async () => {
    const app = await started(`${byOrder}
      let answer;
      while ((answer = await flow.receive("Replies", "Reply", { follow: byOrder, timeout: "3d" }))) say(answer.body.Note);
      say(answer);`);
    await app.submit("Replies", reply());
    await app.advance("71h");
    expect(app.said()).toEqual(["yes"]);
    await app.advance("1h");
    expect(app.said()).toEqual(["yes", "undefined"]);
  });

  test("a sequential convoy gathers the messages of each key", async () => {
    const app = await deployed(`const batch = flow.correlate("OrderId");
      const all = [await flow.receive("In", "Order", { initialize: batch })];
      while (all.length < 3) all.push(await flow.receive("In", "Order", { follow: batch }));
      say(all[0].body.Id + all.map(({ body }) => body.Item[0]).join(""));`);
    await Promise.all([1, 2, 3].flatMap((item) => ["A", "B"].map((id) => app.submit("In", order(id, item)))));
    expect(await app.instances()).toEqual([]);
    expect(app.said().sort()).toEqual(["A123", "B123"]);
  });

  test("a parallel convoy starts with whichever message comes first", async () => {
    const app = await deployed(`const both = flow.correlate("OrderId");
      const [order, answer] = await flow.parallel(
        () => flow.receive("In", "Order", { initialize: both }),
        () => flow.receive("Replies", "Reply", { initialize: both }));
      say(order.body.Id + answer.body.Note);`);
    await app.submit("Replies", reply("A"));
    await app.submit("In", order("B"));
    await app.submit("In", order("A"));
    await app.submit("Replies", reply("B", "no"));
    expect(app.said()).toEqual(["Ayes", "Bno"]);
  });

  test("listen gives the trigger that came first", async () => {
    const app = await started(`${byOrder}
      for (;;) {
        const { yes, no, late } = await flow.listen({
          yes: flow.receive("Replies", "Reply", { follow: byOrder }),
          no: flow.receive("Refusals", "Reply", { follow: byOrder }),
          late: flow.delay("1d") });
        say([yes?.type, no?.type, late]);
        if (late) return;
      }`);
    await app.submit("Refusals", reply());
    await app.submit("Replies", reply());
    await app.advance("1d");
    expect(app.said()).toEqual([",Reply,", "Reply,,", ",,true"]);
  });

  test("a filter chooses what starts an instance", async () => {
    const app = await deployed(
      `const order = await flow.receive("In", "Order", { filter: 'OrderId == "B"' }); say(order.body.Id);`,
    );
    await app.submit("In", order("A"));
    await app.submit("In", order("B"));
    expect(app.said()).toEqual(["B"]);
  });
});

describe("ports", () => {
  test("a two-way port is answered with what a partner responded", async () => {
    const app = await deployed(`const order = await flow.receive("In", "Order");
      const answer = await flow.request("Partner", order, "Reply");
      await flow.reply("In", answer.with({ Note: answer.body.Note + "!" }));`);
    app.stub("Partner", reply(), { after: "5s" });
    expect((await app.request("In", order())).value("/Reply/Note")).toBe("yes!");
  });

  test("a failed request, a wrong response and a failed confirmed send throw", async () => {
    const app = await deployed(`const order = await flow.receive("In", "Order");
      try { await flow.request("Down", order, "Reply"); } catch (error) { say(error instanceof FlowError && error.kind); }
      try { await flow.request("Odd", order, "Reply"); } catch (error) { say(error.kind + error.reply.body.Id); }
      try { await flow.send("Broken", order, { confirm: true }); say("sent"); } catch (error) { say(error.kind); }
      say(await flow.request("Slow", order, "Reply", { timeout: "1m" }));`);
    for (const port of ["Down", "Broken"]) app.stub(port, () => Promise.reject(new Error("down")));
    app.stub("Odd", order("Z"));
    app.stub("Slow", reply(), { after: "5d" });
    await app.submit("In", order());
    await app.advance("1d");
    expect(app.said()).toEqual(["undelivered", "faultZ", "undelivered", "undefined"]);
  });

  test("a dynamic port takes its address, and properties go with the message", async () => {
    const app =
      await started(`const named = flow.raw("x").withProperties(order).withProperties({ "FILE.ReceivedFileName": "a.txt" });
      await flow.send("Mail", named, { address: "http://localhost/" + order.property("OrderId") });`);
    expect(app.sent("Mail")[0].properties).toMatchObject({
      "BTS.OutboundTransportLocation": "http://localhost/A",
      "FILE.ReceivedFileName": "a.txt",
      "BTS.ReceivePortName": "In",
    });
  });

  test("a direct port reaches another orchestration by the fields of a new message, and that can answer", async () => {
    const other = `import { orchestration } from "waybill";
      export default orchestration(async (flow) => {
        const event = await flow.receive("Box", "Event", { direct: true, filter: 'OrderId == "A1" and Tier == "gold"' });
        await flow.reply("Box", flow.message("Reply", { Id: event.body.id, Note: "seen" }), { direct: true });
      });`;
    const app = await started(
      `const event = flow.message("Event", { id: order.body.Id + 1 });
       const answer = await flow.request("Box", event, "Reply", { direct: true, promote: { Tier: "gold" } }); say(answer.text);
       try { await flow.send("Nobody", order, { direct: true }); } catch (error) { say(error.kind); }`,
      { files: { "other.ts": other }, yaml: "  Other: { file: other.ts }" },
    );
    expect(app.said()).toEqual([expect.stringContaining("<Id>A1</Id><Note>seen</Note>"), "unrouted"]);
  });
});

describe("messages", () => {
  test("a body is typed by its schema and cannot be changed, and `with` promotes afresh", async () => {
    const app = await started(`say(JSON.stringify(order));
      try { order.body.Id = "B"; } catch (error) { say(error.name); }
      const changed = order.with({ Id: "B" }).withPart("note", flow.raw("hello"));
      await flow.delay("1s");
      say([changed.property("OrderId"), changed.xpath("sum(//Item)"), changed.xpath("//Id"), changed.part("note").text]);
      try { flow.message("Order", { Id: "C", Colour: "red" }); } catch (error) { say(error.message); }`);
    await app.advance("1s");
    expect(app.said()).toEqual([
      '{"Item":[1,2,3],"Id":"A"}',
      "TypeError",
      "B,6,B,hello",
      expect.stringContaining('cannot hold "Colour"'),
    ]);
  });

  test("maps and pipelines run on messages", async () => {
    const app = await started(
      `const answer = await flow.transform("Answer", order); say(answer.type + answer.property("OrderId"));
       const [again] = await flow.disassemble("XMLReceive", flow.raw(answer.text)); say(again.type + again.body.Note);
       say((await flow.assemble("XMLTransmit", [again])).xpath("string(//Note)"));`,
      {
        files: { "answer.ts": "export default (order) => ({ Id: order.Id, Note: order.Item.length });" },
        yaml: "maps:\n  Answer: { file: answer.ts, from: Order, to: Reply }",
      },
    );
    expect(app.said()).toEqual(["ReplyA", "Reply3", "3"]);
  });
});
