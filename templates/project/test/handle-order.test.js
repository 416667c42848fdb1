import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { testApplication } from "waybill/testing";

test("an order is accepted", async (t) => {
  const app = await testApplication(".");
  t.after(() => app.close());

  await app.submit("Orders", readFileSync("samples/order.xml"));

  assert.equal(app.sent("Answers")[0].value("/Answer/Status"), "accepted");
  assert.deepEqual(await app.suspended(), []);
});
