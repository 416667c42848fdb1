import { expect, test } from "vitest";
import { Context } from "./context.ts";

const contentsOf = ({ promoted, written }: Context) => [Object.fromEntries(promoted), Object.fromEntries(written)];

test("CTX-01 a property is either promoted or written, never both", () => {
  const context = new Context().promote("A", 1).write("A", 2).write("B", 1).promote("B", 2);
  expect(contentsOf(context)).toEqual([{ B: 2 }, { A: 2 }]);
});

test("CTX-02 a promoted value may have 256 characters, and a longer one is refused rather than cut", () => {
  expect(new Context().promote("P", "x".repeat(256)).write("W", "x".repeat(9_999)).text("P")).toHaveLength(256);
  expect(() => new Context().promote("P", "x".repeat(257))).toThrow("257 characters");
});

test("MSG-03 no change to a context reaches its clone, or the reverse", () => {
  const original = new Context().promote("P", 1).write("W", 1);
  const [untouched, changed] = [original.clone(), original.clone()];
  changed.promote("W", 2).remove("P");
  original.promote("P", 3).write("X", 3);
  expect([original, untouched, changed, new Context()].map(contentsOf)).toEqual([
    [{ P: 3 }, { W: 1, X: 3 }],
    [{ P: 1 }, { W: 1 }],
    [{ W: 2 }, {}],
    [{}, {}],
  ]);
});
