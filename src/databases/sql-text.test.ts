import { expect, test } from "vitest";
import { tokensOf, unquoted } from "./sql-text.ts";

test("a text of many megabytes is one token, with its doubled quotes", () => {
  const long = "é€".repeat(5_000_000);
  const texts = tokensOf(`SELECT N'it''s ${long}', '', '@a'`).filter(({ kind }) => kind === "text");
  expect(texts.map((text) => unquoted(text).length)).toEqual([long.length + 5, 0, 2]);
});
