import { expect, test } from "vitest";
import { indented } from "./indent.ts";

test("one line of XML gets a line for each element, and keeps its values", () => {
  expect(indented('<?xml version="1.0"?><a x="1"><b> </b><c/><d><e>1 &lt; 2</e></d><f></f></a>')).toBe(
    '<?xml version="1.0"?>\n<a x="1">\n  <b> </b>\n  <c/>\n  <d>\n    <e>1 &lt; 2</e>\n  </d>\n  <f></f>\n</a>',
  );
});

test.each(["<a>\n<b/>\n</a>", "<a><![CDATA[<b><c>]]></a>", "a;b\n1;2", '{"a":"<b><c>"}'])(
  "%j stays as it is",
  (text) => {
    expect(indented(text)).toBe(text);
  },
);
