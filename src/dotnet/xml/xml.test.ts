import { describe, expect, test } from "vitest";
import { openDotNet } from "../index.ts";
import { call, valueOf } from "../test-support/harness.ts";

async function run(body: string) {
  const block = { code: `string F() { ${body} }`, usings: ["System.Linq", "System.Xml.Linq"] };
  return call(valueOf((await openDotNet()).script([block])), "F");
}

// The expected values are those that Mono 6.8 gives.
describe("LINQ to XML", () => {
  test.each([
    [
      "queries, casts and prefixes",
      `XNamespace ns = "urn:a";
      var d = XDocument.Parse("<?xml version='1.0'?><p:a xmlns:p='urn:a'><p:b n='1'>2.50</p:b><p:b n='2'>1</p:b></p:a>");
      d.Root.Add(new XElement(ns + "c", new XAttribute("k", true), 1.5, new XElement("e")));
      return d.Descendants(ns + "b").Sum(b => (decimal)b * (int)b.Attribute("n")) + d.ToString(SaveOptions.DisableFormatting) + d.Root.Name + (d.Root.Name == ns + "a");`,
      '4.50<p:a xmlns:p="urn:a"><p:b n="1">2.50</p:b><p:b n="2">1</p:b><p:c k="true">1.5<e /></p:c></p:a>{urn:a}aTrue',
    ],
    [
      "building and editing",
      `var e = new XElement("a", Enumerable.Range(1, 3).Select(i => new XElement("b", i)), null, "t");
      e.Elements("b").Where(b => b.Value == "2").Remove();
      e.SetElementValue("c", "x");
      e.SetAttributeValue("k", 1);
      e.Element("b").ReplaceWith(new XCData("<"));
      return e.ToString() + (string)e.Element("none") + (int?)e.Attribute("none") + e.XPathSelectElement("b[.=3]").Parent.Name.LocalName;`,
      '<a k="1"><![CDATA[<]]><b>3</b>t<c>x</c></a>a',
    ],
    [
      "indentation",
      `return XElement.Parse("<a><b><c>1</c></b><b/></a>").ToString().Replace("\\r", "") + XElement.Parse("<a><b><c>1</c></b></a>").Elements().Elements("c").Count();`,
      "<a>\n  <b>\n    <c>1</c>\n  </b>\n  <b />\n</a>1",
    ],
    [
      "readers both ways",
      `var d = new XmlDocument();
      d.Load(new XDocument(new XDeclaration("1.0", "utf-8", null), new XElement("{urn:a}r", new XAttribute(XNamespace.Xmlns + "p", "urn:a"))).CreateReader());
      return d.DocumentElement.OuterXml + XElement.Load(new XmlNodeReader(d)).Name;`,
      '<p:r xmlns:p="urn:a" />{urn:a}r',
    ],
  ])("%s", async (_, body, expected) => expect(await run(body)).toBe(expected));
});

test("what is assigned to a path replaces its content, or the element itself", async () => {
  const { objects } = (await openDotNet()).embedding();
  const source = Buffer.from("<s xmlns='urn:s'><b>2</b><c/></s>");
  const assigned = (path: string, content: unknown) =>
    objects.replace(Buffer.from("<a k='1'> <b>1</b></a>"), path, content)?.toString();
  expect(assigned("/a/b", "<")).toBe('<a k="1"> <b>&lt;</b></a>');
  expect(assigned("/a/@k", objects.select(source, "/*/*").first)).toBe('<a k="2"> <b>1</b></a>');
  expect(assigned("/a/b", objects.select(source, "/*/*[1]").list)).toBe('<a k="1"> <b xmlns="urn:s">2</b></a>');
  expect(assigned("/a/b", objects.select(source, "/*/*").list)).toBe(
    '<a k="1"> <b><b xmlns="urn:s">2</b><c xmlns="urn:s" /></b></a>',
  );
  expect(assigned("/a/none", "x")).toBeUndefined();
});
