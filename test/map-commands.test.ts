import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { functoid, partsTree, schemaText, script } from "../src/maps/test-support/drawing.ts";
import { filesOf, type Project } from "../src/maps/test-support/running.ts";
import { namesIn, waybill } from "./support/waybill.ts";

const doubling = { links: { "/T/X": functoid("Multiplication", "/S/A", "2") } };
const folderOf = (project: Project, files: Record<string, string>) => scratchFolder({ ...filesOf(project), ...files });

test("F7 a map's numbers do not depend on the server's locale", async () => {
  const cwd = folderOf(doubling, { "in.xml": "<S><A>1450.25</A></S>" });
  const env = { LANG: "de_DE.UTF-8", LC_ALL: "de_DE.UTF-8" };
  expect(await waybill(["map", "run", "map.btm", "in.xml"], { cwd, env })).toEqual({
    code: 0,
    stdout: "<T><X>2900.5</X></T>\n",
    stderr: "",
  });
});

test("map run takes many documents, and one that fails does not stop the rest", async () => {
  const cwd = folderOf(doubling, {
    "a.xml": "<S><A>1</A></S>",
    "b.xml": "<Other/>",
    "c.xml": "<S>\n<A></S>",
    "d.xml": "<S><A>4</A></S>",
  });
  const { code, stderr } = await waybill(
    ["map", "run", "map.btm", "a.xml", "b.xml", "c.xml", "d.xml", "--out", "out"],
    { cwd },
  );
  expect(code).toBe(1);
  expect(stderr).toMatch(/^error: b.xml: The map map takes S, but its input is Other.*\nerror: c.xml:2:/);
  expect(namesIn(join(cwd, "out"))).toEqual(["a.xml", "d.xml"]);
  expect(readFileSync(join(cwd, "out/d.xml"), "utf8")).toBe("<T><X>8</X></T>");
  expect(await waybill(["map", "run", "map.btm", "a.xml", "--out", "."], { cwd })).toMatchObject({ code: 2 });
});

test("map run takes one document for each source of a map that has several", async () => {
  const project = {
    sourceTree: partsTree("Input", [
      ["a.xsd", "urn:a", "A"],
      ["b.xsd", "urn:b", "B"],
    ]),
    links: { "/T/X": functoid("Subtraction", "/Root/InputMessagePart_0/A/V", "/Root/InputMessagePart_1/B/V") },
  };
  const cwd = folderOf(project, {
    "a.xsd": schemaText("A{V}", "urn:a"),
    "b.xsd": schemaText("B{V}", "urn:b"),
    "a.xml": '<A xmlns="urn:a"><V>5</V></A>',
    "b.xml": '<B xmlns="urn:b"><V>3</V></B>',
  });
  expect((await waybill(["map", "run", "map.btm", "a.xml", "b.xml"], { cwd })).stdout).toBe("<T><X>2</X></T>\n");
});

test("a map that cannot run says why, and map xslt still prints it", async () => {
  const cwd = folderOf(
    { links: { "/T/X": script("CSharp", "public string Get() { return Acme.Config.Read(); }") } },
    { "in.xml": "<S/>" },
  );
  const [ran, printed] = await Promise.all([
    waybill(["map", "run", "map.btm", "in.xml"], { cwd }),
    waybill(["map", "xslt", "map.btm"], { cwd }),
  ]);
  expect(ran).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^error: map.btm:\d+: Scripting functoid 1 .*\/T\/X.*Acme/),
  });
  expect(printed).toMatchObject({ code: 0, stdout: expect.stringContaining('select="userCSharp:Get()"') });
});

test("map run finds TypeScript maps and stand-ins through waybill.yaml", async () => {
  const cwd = folderOf(
    { from: "S{A:int}", links: { "/T/X": functoid("10000", "/S/A") } },
    {
      "waybill.yaml": `name: maps
messages: { Source: { schema: source.xsd }, Target: { schema: target.xsd } }
maps: { Next: { file: code/next.ts, from: Source, to: Target } }
standIns: { 10000: code/stars.ts }`,
      "code/next.ts":
        'import { defineMap } from "waybill";\nexport default defineMap((source: { A: number }) => ({ X: source.A + 1 }));',
      "code/stars.ts": 'export default (count: string) => (console.log("seen"), "*".repeat(Number(count)));',
      "in.xml": "<S><A>3</A></S>",
    },
  );
  const results = await Promise.all(
    ["code/next.ts", "map.btm"].map((map) => waybill(["map", "run", map, "in.xml"], { cwd })),
  );
  expect(results.map(({ stdout, stderr }) => [stdout, stderr])).toEqual([
    ["<T><X>4</X></T>\n", ""],
    ["<T><X>***</X></T>\n", "seen\n"],
  ]);
});

test("map run keeps to the limits of the application around the map", async () => {
  const cwd = scratchFolder({
    "waybill.yaml": "limits: { treeBytes: 1KB }",
    "m.xsl": '<out xsl:version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"/>',
    "a.xml": `<a>${"x".repeat(1_024)}</a>`,
  });
  expect((await waybill(["map", "run", "m.xsl", "a.xml"], { cwd })).stderr).toMatch(/a\.xml.*limits\.treeBytes/);
});
