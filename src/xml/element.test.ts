import fc from "fast-check";
import { expect, test } from "vitest";
import { parseElement, utf16, XmlWriter } from "./index.ts";

const schema = `<?xml version="1.0" encoding="utf-16"?>
<xs:schema xmlns:xs="urn:xs" xmlns="urn:t">
  <xs:element name="A" type="xs:string">one<![CDATA[ two ]]><b>three</b></xs:element>
</xs:schema>`;

test.each([schema, utf16.encode(`\uFEFF${schema}`)])("shows a file's elements with their places", (document) => {
  const root = parseElement(document, { file: "a.xsd" });
  const element = root.child("element", "urn:xs")!;
  expect(element.place).toEqual({ file: "a.xsd", line: 3, column: 3 });
  expect(element.parent).toBe(root);
  expect(element.text).toBe("one two three");
  expect(element.resolveName(element.attribute("type")!)).toMatchObject({ namespace: "urn:xs", local: "string" });
  expect(element.resolveName("nope:string")).toBeUndefined();
  expect(root.descendants().map(({ local, namespace }) => `${namespace} ${local}`)).toEqual([
    "urn:xs element",
    "urn:t b",
  ]);
});

test("the writer indents only where no text would change", () => {
  const writer = new XmlWriter({ indent: "  " }).declaration().start("a", { x: "1", y: undefined });
  writer.element("b", "").start("c").text("t").element("d", "u").end().end();
  expect(writer.take()).toBe('<?xml version="1.0" encoding="utf-8"?>\n<a x="1">\n  <b />\n  <c>t<d>u</d></c>\n</a>');
});

test("the writer copies an element with the namespaces that it inherits", () => {
  expect(new XmlWriter().copy(parseElement(schema).children[0]!).take()).toBe(
    '<xs:element xmlns:xs="urn:xs" xmlns="urn:t" name="A" type="xs:string">one two <b>three</b></xs:element>',
  );
});

test("any text that is written is read back the same", () => {
  const texts = fc.string({ unit: fc.constantFrom("<", ">", "&", '"', "]]>", "\r", "\n", "\t", " ", "a", "😀") });
  const survives = (text) => {
    const element = parseElement(new XmlWriter().element("a", text, { b: text }).take());
    return element.text === text && element.attribute("b") === text;
  };
  fc.assert(fc.property(texts, survives), { seed: 1 });
});

test.each(["\u0000", "\u001F", "\uD800", "\uFFFF"])("the writer refuses %j, which XML cannot carry", (character) => {
  expect(() => new XmlWriter().element("a", character)).toThrow("cannot be written in XML");
});
