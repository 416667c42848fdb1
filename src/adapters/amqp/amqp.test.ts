import { randomUUID } from "node:crypto";
import { connect } from "amqplib";
import { expect, onTestFinished, test } from "vitest";
import { Context } from "../../messages/index.ts";
import { receiveChecks, sendChecks } from "../conformance/checks.ts";
import { until } from "../conformance/test-node.ts";
import { describeWith, keepReceiving, lineTo } from "../remote/test-support/suites.ts";
import { conforms, endpointOf, testNode, textsOf } from "../test-support/rigs.ts";
import { amqpAdapter } from "./amqp-adapter.ts";
import { RabbitServer } from "./test-support/rabbit-server.ts";

const { receive, send } = amqpAdapter;

/** The class and method of basic.ack, in a frame. */
const acknowledgement = Buffer.from([0, 60, 0, 80]);

describeWith("AMQP", RabbitServer, (server) => {
  async function rig() {
    const model = await connect(server().url(), { noDelay: true });
    onTestFinished(() => model.close());
    const channel = await model.createConfirmChannel();
    const { queue } = await channel.assertQueue(randomUUID());
    const line = await lineTo(server().port);
    async function drain(from = queue) {
      const found = [];
      for (let one; (one = await channel.get(from, { noAck: true }));) found.push(one);
      return found;
    }
    const publish = (content, options = {}) => (
      channel.sendToQueue(queue, Buffer.from(content), options),
      channel.waitForConfirms()
    );
    return { channel, queue, line, drain, publish, at: { url: server().url(line.port), queue } };
  }

  conforms("AMQP receive", receiveChecks, async () => {
    const { at, line, publish } = await rig();
    let [published, acknowledged] = [0, 0];
    line.cutAt = (chunk, fromServer) => {
      if (!fromServer) acknowledged += chunk.toString("latin1").split(acknowledgement.toString("latin1")).length - 1;
    };
    return {
      endpoint: endpointOf(receive, at),
      async deliver(content) {
        published++;
        await publish(content);
        await until(() => acknowledged === published);
      },
    };
  });

  conforms("AMQP send", sendChecks, async () => {
    const { at, line, drain } = await rig();
    return {
      endpoint: endpointOf(send, at),
      arrived: async () => [...new Map((await drain()).map((one) => [one.properties.messageId, one.content])).values()],
      setAway: line.setAway,
    };
  });

  test("a message whose acknowledgement is lost is delivered again, and published once", async () => {
    const [node, { at, line, publish }] = [await testNode(), await rig()];
    line.cutAt = (chunk, fromServer) => !fromServer && chunk.includes(acknowledgement);
    const faults = await keepReceiving(node, endpointOf(receive, at), { ordered: true });
    await publish("first", { messageId: "1" });
    await publish("second, under the same id", { messageId: "1" });
    await until(() => node.stored.length >= 2);
    expect([textsOf(node), faults]).toEqual([["first", "second, under the same id"], ["amqp.failed"]]);
  });

  test("ADP-30 an ordered location keeps the queue's order, and a message's properties", async () => {
    const [node, { at, publish }] = [await testNode(), await rig()];
    const options = { correlationId: "c", headers: { a: 1 }, contentType: "text/xml; charset=utf-16" };
    for (const n of "0123456789") await publish(n, options);
    await node.receive(endpointOf(receive, at), { ordered: true });
    await until(() => node.stored.length === 10);
    const { context, parts } = node.stored[0].message;
    expect(textsOf(node).join("")).toBe("0123456789");
    expect([context.text("AMQP.CorrelationId"), context.text("AMQP.Headers")]).toEqual(["c", '{"a":1}']);
    expect(parts[0]).toMatchObject({ contentType: "text/xml", charset: "utf-16" });
  });

  test("queues are made and bound, and what no queue takes is a failed send", async () => {
    const [node, { at }] = [await testNode(), await rig()];
    const exchange = "amq.topic";
    await node.receive(endpointOf(receive, { ...at, queue: randomUUID(), exchange, routingKeys: ["eu.*"] }));
    const sender = await node.sender(endpointOf(send, { url: at.url, exchange, routingKey: "us.orders" }));
    const keyed = (key) => node.outgoing("a", {}, new Context().write("AMQP.OutboundRoutingKey", key));
    await expect(sender.send(node.outgoing("a"))).rejects.toThrow(/No queue took the message.*"us.orders"/);
    await expect(sender.send(keyed("x".repeat(256)))).rejects.toMatchObject({ advice: { permanent: true } });
    await sender.send(keyed("eu.orders"));
    await until(() => node.stored.length === 1);
    expect(node.stored[0].message.context.text("AMQP.RoutingKey")).toBe("eu.orders");
  });

  test("ADP-31 a message is persistent, and a queue keeps the arguments that it was made with", async () => {
    const [node, { at, channel, drain }] = [await testNode(), await rig()];
    const { queue } = await channel.assertQueue(randomUUID(), { maxPriority: 5 });
    const outgoing = node.outgoing("a", {}, new Context().write("MSMQ.Label", "Order"));
    await (await node.sender(endpointOf(send, { ...at, queue, priority: 3, expireAfter: "1h" }))).send(outgoing);
    expect((await drain(queue))[0].properties).toMatchObject({
      deliveryMode: 2,
      messageId: outgoing.deliveryId,
      type: "Order",
      priority: 3,
      expiration: "3600000",
    });
  });

  test("a wrong password is tried once, however many messages follow", async () => {
    const [node, { at, line }] = [await testNode(), await rig()];
    const sender = await node.sender(endpointOf(send, { ...at, password: "wrong" }));
    for (const text of "ab")
      await expect(sender.send(node.outgoing(text))).rejects.toMatchObject({ code: "amqp.login-refused" });
    expect(line.connections).toBe(1);
  });

  test("each fault is named, without the password", async () => {
    const [node, { at, channel, line }] = [await testNode(), await rig()];
    const failure = async (settings) =>
      (await node.sender(endpointOf(send, { ...at, ...settings })))
        .send(node.outgoing("a"))
        .catch(({ message }) => message);
    expect(await failure({ password: "wrong" })).toMatch(/^The broker amqp:\/\/127.*ACCESS.REFUSED/);
    expect(await failure({ url: new URL("/missing", at.url).href })).toMatch(/no such virtual host/);
    expect(await failure({ queue: "missing", declare: false })).toMatch(/no queue 'missing'/);
    expect(await failure({ queue: undefined, exchange: "missing" })).toMatch(/no exchange 'missing'/);

    const faults = await keepReceiving(node, endpointOf(receive, at));
    await until(async () => (await channel.checkQueue(at.queue)).consumerCount === 1);
    await channel.deleteQueue(at.queue);
    await until(() => faults.length > 0);
    expect(faults[0]).toBe("amqp.failed");

    const timers = new Set<() => void>();
    const clock = { after: (_, action) => (timers.add(action), () => timers.delete(action)) };
    const sender = await node.sender(endpointOf(send, { ...at, queue: randomUUID() }), { clock });
    await sender.send(node.outgoing("a"));
    line.silent = true;
    const unanswered = sender.send(node.outgoing("b"));
    await until(() => timers.size > 0);
    for (const expire of timers) expire();
    await expect(unanswered).rejects.toThrow(/confirmed nothing/);
    line.silent = false;
    await sender.send(node.outgoing("b"));
  });
});
