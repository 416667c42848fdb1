import { expect, test } from "vitest";
import { formatFigure, formatItem } from "./figures.ts";

const decimal = { type: "decimal" } as const;

test("a reported decimal is shown with every digit, and at least two decimals", () => {
  const shown = [1.0875, 0.2, 0, -5, 20_000.2, 0.123456].map((value) => formatItem(value, decimal));
  expect(shown).toEqual(["1.0875", "0.20", "0.00", "-5.00", "20,000.20", "0.123456"]);
});

test("a measure is rounded, but a small one does not become zero", () => {
  const shown = [1234.5678, 0.1 + 0.2, 0.00012345678, 0].map((value) => formatFigure(value, decimal));
  expect(shown).toEqual(["1,234.57", "0.30", "0.0001235", "0.00"]);
  expect([0, 4_000].map((count) => formatFigure(count, undefined))).toEqual(["0", "4,000"]);
});

test("a duration keeps its fraction", () => {
  const shown = [2.7, 3, -2.96, 0.5].map((value) => formatFigure(value, { type: "duration", unit: "minute" }));
  expect(shown).toEqual(["2.7 min", "3 min", "-3 min", "30 s"]);
});
