import { expect, test } from "vitest";
import { openDotNet } from "../../../dotnet/index.ts";
import { xpathTypes } from "../index.ts";
import { atRoot, compile, compiled, run, valueOf } from "../test-support/stylesheets.ts";

const opened = openDotNet({ types: xpathTypes() });
const options = { dotNet: () => opened };
const script = (code, language = "C#") =>
  `<ms:script language="${language}" implements-prefix="u"><![CDATA[${code}]]></ms:script>`;

const functions = script(`
  int calls;
  public int Next() { return ++calls; }
  public string Tidy(string text) { return text.Trim().ToUpper(); }
  public int Whole(int number) { return number; }
  public bool Truth(bool value) { return value; }
  public void Nothing() {}
  public string Null() { return null; }
  public string Describe(XPathNavigator node) { return node.NodeType + ":" + node.Name + ":" + node; }
  public string Join(XPathNodeIterator nodes) {
    var text = nodes.Count + "=";
    while (nodes.MoveNext()) text += nodes.Current.Value;
    foreach (XPathNavigator node in nodes) text += node.GetAttribute("k", "");
    return text;
  }
  public XPathNodeIterator Below(XPathNavigator node, string path) { return node.Select(path); }
  public string Markup(XPathNavigator node) { node.MoveToFirstChild(); node.MoveToNext(); return node.OuterXml; }
  public bool IsNodes(object value) { return value is XPathNodeIterator; }
`);
const call = (select) =>
  run(
    `<xsl:variable name="fragment"><a>z</a></xsl:variable>${atRoot(valueOf(select))}${functions}`,
    '<r><x k="a">1</x><x k="b">2</x></r>',
    options,
  );

test.each([
  ["u:Tidy(' ab12 ')", "AB12"],
  ["u:Tidy(r/x)", "1"],
  ["concat(u:Whole(2.5), u:Whole('3.5'))", "24"],
  ["u:Truth('false')", "true"],
  ["count(u:Nothing())", "0"],
  ["u:Describe(r/x[2])", "Element:x:2"],
  ["u:Describe($fragment)", "Root::z"],
  ["u:Join(r/x)", "2=12ab"],
  ["u:Below(r, 'x[2]')/@k", "b"],
  ["u:Markup(r)", '&lt;x k="b"&gt;2&lt;/x&gt;'],
  ["concat(u:IsNodes(r), u:IsNodes(1))", "truefalse"],
])("F11 %s is %j", async (select, expected) => {
  expect(await call(select)).toBe(expected);
});

test.each([
  ["u:Null()", "returned null"],
  ["u:Describe(r/x)", "exactly one node"],
  ["u:Whole('x')", "The function Whole threw"],
])("%s fails, as in .NET", async (select, message) => {
  await expect(call(select)).rejects.toThrow(message);
});

test("MAP-23 a script's fields last for one run", async () => {
  const map = await compiled(
    `<xsl:output method="text"/>${atRoot(valueOf("concat(u:Next(), u:Next())"))}${functions}`,
    options,
  );
  expect([map.callsScripts, map.transform("<r/>").toString(), map.transform("<r/>").toString()]).toEqual([
    true,
    "12",
    "12",
  ]);
});

test.each([
  [script("Function F()", "VB"), { kind: "unsupported", symbol: "VB", line: 3 }],
  [script("public int F(int a) { return a; }"), { kind: "invalid", symbol: "F", line: 2 }],
  [script("public int F() {\n return Acme.Tax.Rate(); }"), { kind: "needs-code", line: 4 }],
])("a call that cannot run is a finding: %s", async (block, finding) => {
  const { findings } = await compile(`${atRoot(valueOf("u:F()"))}\n${block}`, options);
  expect(findings).toMatchObject([{ file: "maps/a.xsl", ...finding }]);
});

test("a script navigates a document of its own, with prefixes", async () => {
  const block = script(`public string F() {
    var document = new XmlDocument();
    document.LoadXml("<a xmlns='urn:a'><b>2</b><b>3</b></a>");
    var navigator = document.DocumentElement.CreateNavigator();
    var prefixes = new XmlNamespaceManager(navigator.NameTable);
    prefixes.AddNamespace("p", "urn:a");
    return navigator.SelectSingleNode("p:b", prefixes).Value + (double)navigator.Evaluate("sum(/*/p:b)", prefixes);
  }`);
  const map = await compiled(`<xsl:output method="text"/>${atRoot(valueOf("u:F()"))}${block}`, options);
  expect(map.transform("<r/>").toString()).toBe("25");
});
