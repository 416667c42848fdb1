import assert from "node:assert/strict";
import { test } from "node:test";
import { testApplication } from "waybill/testing";

async function agency(t) {
  const app = await testApplication(import.meta.dirname);
  t.after(() => app.close());
  app.stub("Bookings", (request) => {
    const { leg } = request.json();
    if (leg === "rocket") throw new Error("No such service");
    return { reference: `ref-${leg}` };
  });
  return app;
}

const cancelled = (app) => app.sent("Cancellations").map((message) => message.json().reference);

test("a trip that is booked and paid cancels nothing", async (t) => {
  const app = await agency(t);
  await app.submit("Trips", { id: "1", legs: ["flight", "hotel"], price: 900 });

  assert.ok(app.sent("Outcomes")[0].json().receipt);
  assert.deepEqual(cancelled(app), []);
});

test("a declined card cancels every leg", async (t) => {
  const app = await agency(t);
  await app.submit("Trips", { id: "2", legs: ["flight", "hotel"], price: 9000 });

  assert.deepEqual(cancelled(app), ["ref-hotel", "ref-flight"]);
  assert.equal(app.sent("Outcomes")[0].json().failure, "The card was declined.");
});

test("a leg that fails after its port's retries cancels those before it", async (t) => {
  const app = await agency(t);
  await app.submit("Trips", { id: "3", legs: ["flight", "rocket", "hotel"], price: 900 });
  await app.advance("1d");

  assert.deepEqual(cancelled(app), ["ref-flight"]);
  assert.match(app.sent("Outcomes")[0].json().failure, /No such service/);
});
