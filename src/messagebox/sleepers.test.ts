import { expect, test } from "vitest";
import { bodyOf, Context } from "../messages/index.ts";
import { newDelivery } from "./sheet.ts";
import { Sleepers } from "./sleepers.ts";

const laneOf = (id: string) => ({ id, queue: "instance:O", owner: null, wakeAt: 99, head: 0, tail: 2, pending: 1 });
const sleeperOf = (id: string, bytes = 10) => ({
  lane: laneOf(id),
  head: newDelivery(id, 1, "instance:O", { lane: id, position: 0 }),
  state: { context: new Context(), parts: [{ name: "state", body: bodyOf(Buffer.alloc(bytes)) }] },
});

test.each([{ tail: 3 }, { head: -1 }, { wakeAt: 0 }])("an instance whose lane now has %o is read back", (change) => {
  const sleepers = new Sleepers();
  for (const id of ["same", "changed"]) sleepers.remember(sleeperOf(id));
  expect([sleepers.recall(laneOf("same")), sleepers.recall({ ...laneOf("changed"), ...change })]).toEqual([
    sleeperOf("same"),
    undefined,
  ]);
});

test("only the latest instances are remembered, and no large one", () => {
  const sleepers = new Sleepers();
  const ids = Array.from({ length: 5_000 }, (_, n) => String(n));
  for (const id of ids) sleepers.remember(sleeperOf(id));
  sleepers.remember(sleeperOf("large", 100_000));
  const recalled = [...ids, "large"].filter((id) => sleepers.recall(laneOf(id)));
  expect(recalled).toEqual(ids.slice(4_096));
});
