import { expect, test } from "vitest";
import { wantedBy } from "./masks.ts";

test.each([
  ["*", ["a.csv"]],
  ["*.csv*", ["a.csv"]],
  [".*", [".a.csv"]],
  ["*.FilePart", ["a.csv.filepart"]],
])("the mask %s takes a file that is marked as unfinished only if it names the mark", (mask, taken) => {
  expect(["a.csv", ".a.csv", "a.csv.filepart"].filter(wantedBy(mask))).toEqual(taken);
});
