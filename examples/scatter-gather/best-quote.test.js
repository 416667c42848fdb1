import assert from "node:assert/strict";
import { test } from "node:test";
import { testApplication } from "waybill/testing";

const prices = { 8081: 30, 8082: 25 };

function supplier(request) {
  const { port } = new URL(request.properties["BTS.OutboundTransportLocation"]);
  if (!(port in prices)) throw new Error("Connection refused");
  return { supplier: port, price: prices[port] };
}

test("the cheapest quote wins, and a supplier that is down is left out", async (t) => {
  const app = await testApplication(import.meta.dirname);
  t.after(() => app.close());
  app.stub("Suppliers", supplier, { after: "8s" });

  const offer = await app.request("Enquiries", { sku: "bolt" });

  assert.deepEqual(offer.json(), { best: { supplier: "8082", price: 25 }, quotes: 2 });
  assert.deepEqual(await app.suspended(), []);
});

test("the caller does not wait for slow suppliers", async (t) => {
  const app = await testApplication(import.meta.dirname);
  t.after(() => app.close());
  app.stub("Suppliers", supplier, { after: "1m" });

  const offer = await app.request("Enquiries", { sku: "bolt" });

  assert.deepEqual(offer.json(), { best: null, quotes: 0 });
});
