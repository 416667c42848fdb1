import assert from "node:assert/strict";
import { test } from "node:test";
import { testApplication } from "waybill/testing";

test("a full van leaves at once, and any other after an hour", async (t) => {
  const app = await testApplication(import.meta.dirname);
  t.after(() => app.close());
  const manifests = () => app.sent("Manifests").map((message) => message.json());

  await app.submit("Parcels", { id: "a", depot: "North", kg: 60 });
  await app.submit("Parcels", { id: "b", depot: "South", kg: 5 });
  await app.submit("Parcels", { id: "c", depot: "North", kg: 45 });
  assert.deepEqual(manifests(), [{ depot: "North", parcels: ["a", "c"], kg: 105 }]);

  await app.advance("30m");
  await app.submit("Parcels", { id: "d", depot: "North", kg: 1 });
  await app.advance("1h");
  assert.deepEqual(manifests().slice(1), [
    { depot: "South", parcels: ["b"], kg: 5 },
    { depot: "North", parcels: ["d"], kg: 1 },
  ]);
});
