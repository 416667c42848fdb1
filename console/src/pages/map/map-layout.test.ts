import { expect, test } from "vitest";
import { gridOf, pruned, rowHeight, spotsOf } from "./map-layout.ts";

const field = (id: string, depth = 0) => ({ id, name: id, depth, isRecord: false, repeats: false });

function spots(...written: string[]) {
  const links = written.map((link) => ({ from: link[0]!, to: link[1]! }));
  const functoids = ["f", "g", "h"].map((id) => ({ id, name: id, role: "function", inputs: [] }));
  return spotsOf([field("A")], [field("X"), field("Y")], { name: "", links, functoids });
}

test("a functoid stands to the right of what feeds it, and on no other", () => {
  const placed = spots("Af", "Ag", "fh", "gh", "hY");
  expect(["f", "g", "h", "Y"].map((id) => [placed.get(id)!.column, placed.get(id)!.y / rowHeight])).toEqual([
    [1, 1.5],
    [1, 2.5],
    [2, 1.5],
    [3, 1.5],
  ]);
});

test("a link goes round a functoid that it has nothing to do with", () => {
  const grid = gridOf(spots("Af", "fX", "AX"));
  expect(grid.pathOf({ from: "A", to: "X" })).toContain(` ${grid.placeOf("f").left} ${rowHeight}H`);
});

test("functoids that feed each other in a circle are placed too", () => {
  expect([...spots("fg", "gf", "gX").keys()].sort()).toEqual(["A", "X", "Y", "f", "g", "h"]);
});

test("pruning keeps the records above a wanted field, and no others", () => {
  const fields = [
    field("Root"),
    field("Other", 1),
    field("Inner", 2),
    field("Holder", 1),
    field("Wanted", 2),
    field("Last", 1),
  ];
  expect(pruned(fields, ({ id }) => id === "Wanted").map(({ id }) => id)).toEqual(["Root", "Holder", "Wanted"]);
});
