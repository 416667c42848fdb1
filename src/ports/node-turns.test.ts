import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { Rig } from "../hosts/test-support/rig.ts";
import { systemClock } from "../base/index.ts";
import { turnsAmongNodes } from "./node-turns.ts";

test("ports of two nodes take turns with one key, also when their work fails", async () => {
  const { store } = await Rig.open();
  const sessions = await Promise.all(["a", "b"].map((id) => store.openSession(id, { name: id, hosts: [] })));
  const nodes = sessions.map((session) => turnsAmongNodes(session, systemClock));
  const busy = [];
  let running = 0;
  const work = async () => {
    busy.push(++running);
    await store.database.query("SELECT 1");
    await nextTurn();
    running--;
    throw new Error("It failed.");
  };
  await Promise.allSettled([...nodes, ...nodes].map((inTurn) => inTurn("ftp://h/a.xml", work)));
  expect([busy, await store.database.query("SELECT name FROM roles WHERE name LIKE 'turn:%'")]).toEqual([
    [1, 1, 1, 1],
    [],
  ]);
});
