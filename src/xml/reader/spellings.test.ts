import { expect, test } from "vitest";
import { parseElement } from "../element.ts";
import { spellingOf } from "./spellings.ts";

test("the empty name, once it is cached, is never the guess for a name at the start of a document", () => {
  spellingOf("");
  expect(parseElement('<e first="1"></e>').attribute("first")).toBe("1");
});
