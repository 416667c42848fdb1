import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { testApplication } from "waybill/testing";

const sample = (name) => readFileSync(`${import.meta.dirname}/samples/${name}.xml`, "utf8");
const ordersIn = (messages) =>
  messages.map(
    (message) => `${message.value("/PurchaseOrder/OrderNumber")} x ${message.value("/PurchaseOrder/Quantity")}`,
  );

test("each confirmation reaches its own order, and what is short becomes a back order", async (t) => {
  const app = await testApplication(import.meta.dirname);
  t.after(() => app.close());

  await app.submit("Orders", sample("order-1001"));
  await app.submit("Orders", sample("order-1002"));
  await app.submit("Confirmations", sample("confirmation-1002"));
  await app.submit("Confirmations", sample("confirmation-1001"));

  assert.deepEqual(ordersIn(app.sent("Supplier")), ["PO-1001 x 40", "PO-1002 x 500"]);
  assert.deepEqual(ordersIn(app.sent("Confirmed")), ["PO-1001 x 40"]);
  assert.deepEqual(ordersIn(app.sent("BackOrders")), ["PO-1002 x 150"]);
});

test("an order that the supplier does not confirm is overdue after two minutes", async (t) => {
  const app = await testApplication(import.meta.dirname);
  t.after(() => app.close());

  await app.submit("Orders", sample("order-1001"));
  await app.advance("119s");
  assert.deepEqual(app.sent("Overdue"), []);

  await app.advance("1s");
  assert.deepEqual(ordersIn(app.sent("Overdue")), ["PO-1001 x 40"]);
});
