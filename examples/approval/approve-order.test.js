import assert from "node:assert/strict";
import { test } from "node:test";
import { testApplication } from "waybill/testing";

const order = (id, total) => `<Order xmlns="urn:example:orders"><Id>${id}</Id><Total>${total}</Total></Order>`;
const decision = (id, approved) =>
  `<Decision xmlns="urn:example:orders"><OrderId>${id}</OrderId><Approved>${approved}</Approved></Decision>`;
const idsIn = (messages) => messages.map((message) => message.value("/Order/Id"));

test("a small order needs no approval, and each decision reaches its own order", async (t) => {
  const app = await testApplication(import.meta.dirname);
  t.after(() => app.close());

  for (const [id, total] of [
    ["small", 20],
    ["good", 5000],
    ["bad", 9000],
  ])
    await app.submit("Orders", order(id, total));
  await app.restart();
  await app.submit("Decisions", decision("bad", false));
  await app.submit("Decisions", decision("good", true));

  assert.deepEqual(idsIn(app.sent("Confirmations")), ["small", "good"]);
  assert.deepEqual(idsIn(app.sent("Rejections")), ["bad"]);
});

test("an order that nobody decides on is rejected after 30 days and two reminders", async (t) => {
  const app = await testApplication(import.meta.dirname);
  t.after(() => app.close());

  await app.submit("Orders", order("7", 5000));
  await app.advance("29d");
  assert.equal(app.sent("ApprovalRequests").length, 3);
  assert.deepEqual(app.sent("Rejections"), []);

  await app.advance("1d");
  assert.deepEqual(idsIn(app.sent("Rejections")), ["7"]);
});
