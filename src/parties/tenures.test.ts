import { expect, onTestFinished, test } from "vitest";
import { directLink } from "../stores/sqlite/link.ts";
import { sqliteStore } from "../stores/sqlite/sqlite-store.ts";
import { partySchema } from "./party.ts";
import { recordTenures, Tenures } from "./tenures.ts";

test("a node that could not load a party's application does not end that party's history", async () => {
  const store = await sqliteStore(":memory:", await directLink(":memory:", () => 5));
  const { database } = store;
  onTestFinished(() => store.close());
  await recordTenures(database, [{ name: "Acme", ...partySchema.parse({}) }], true);
  await recordTenures(database, [], false);
  const whileAbsent = (await Tenures.of(database, "Acme")).since;
  await recordTenures(database, [], true);
  expect([whileAbsent, (await Tenures.of(database, "Acme")).since]).toEqual([0, 5]);
});
