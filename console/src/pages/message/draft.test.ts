import { expect, test } from "vitest";
import { contentOf, draftOf } from "./draft.ts";

test.each(["a\nb\n", "a\r\nb\r\n", "\uFEFF<a>Å</a>", '<?xml version="1.0" encoding="UTF-8"?><a/>', ""])(
  "the draft of %j gives the same bytes back",
  async (text) => {
    const draft = draftOf(Buffer.from(text), undefined)!;
    expect(draft.text).not.toContain("\r");
    expect(Buffer.from(await contentOf(draft).arrayBuffer())).toEqual(Buffer.from(text));
  },
);

test.each([
  ["mixed line ends", Buffer.from("a\r\nb\n"), undefined],
  ["bare carriage returns", Buffer.from("a\rb"), undefined],
  ["Latin-1", Buffer.from("Å", "latin1"), undefined],
  ["UTF-16", Buffer.from("<a/>", "utf16le"), undefined],
  ["another charset", Buffer.from("a"), "windows-1252"],
  ["another declared encoding", Buffer.from('<?xml version="1.0" encoding="iso-8859-1"?><a/>'), undefined],
])("a body with %s is not edited in the browser", (_, bytes, charset) => {
  expect(draftOf(bytes, charset)).toBeUndefined();
});
