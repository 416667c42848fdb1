import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as bindings from "../../src/applications/test-support/bindings.ts";
import { projectText } from "../../src/applications/test-support/memory-sources.ts";
import { external, functoid, mapText, schemaText, script, table } from "../../src/maps/test-support/drawing.ts";
import { btp, pipelineData, shop } from "../../src/pipelines/test-support/artifacts.ts";
import { escapeText } from "../../src/xml/index.ts";

export type Files = ReadonlyMap<string, Buffer>;

/** The sources in and below a folder, which is given from the root of the repository. */
export function filesIn(folder: string): Files {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const isSource = /\.(xsd|xslt?|xml|bt[mpt]|odx|bpel|wsdl|cs|(bt|cs)proj|rules|csv|txt|yaml|json|ts)$/i;
  return new Map(paths.filter((path) => isSource.test(path)).map((path) => [path, readFileSync(join(folder, path))]));
}

/** The examples of one language in the manual. */
export function examplesInDocs(language: string): string[] {
  const pages = readdirSync("docs", { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".md"));
  const block = new RegExp(`(?<=^\`\`\`${language}\n)[^]*?(?=^\`\`\`)`, "gm");
  return pages.sort().flatMap((page) => readFileSync(join("docs", page), "utf8").match(block) ?? []);
}

const rows = table("/S/Line", [
  ["first", "/S/Line/Qty"],
  ["second", "/S/Line/@Code"],
]);
const isLarge = functoid("Greater Than", "/S/Line/Qty", "1");

const map = mapText({
  links: {
    "/T/@Kind": "fixed",
    "/T/Id": functoid("String Concatenate", functoid("Uppercase", "/S/Id"), "-", functoid("Record Count", "/S/Line")),
    "/T/Sum": functoid("Round", functoid("Cumulative Sum", "/S/Line/Qty"), "2"),
    "/T/Second": functoid("Index", "/S/Line/Qty", "2"),
    "/T/Item": [functoid("Looping", "/S/Line"), isLarge],
    "/T/Item/No": functoid("Iteration", "/S/Line"),
    "/T/Item/Code": functoid("Value Mapping", isLarge, "/S/Line/@Code"),
    "/T/Row": rows,
    "/T/Row/Key": functoid("Table Extractor", rows, "1"),
  },
  more: {
    "/T/Note": functoid("Nil Value", functoid("Logical NOT", functoid("Logical Existence", "/S/Note"))),
    "/T/Twice": script("CSharp", 'public string Twice(string a) { return a + "&" + a; }', "/S/Id"),
    "/T/Helped": external("Shop.Helper", "Trim", "/S/Id"),
    "/T/Inline": script("Xslt", '<Inline><xsl:value-of select="count(//Line)"/></Inline>'),
    "/T/Rest": functoid("Mass Copy", "/S/Rest"),
  },
});

const stages = {
  disassemble: [
    ["XmlDasmComp", { EnvelopeSpecNames: "Shop.Box", DocumentSpecNames: "Shop.Order", ValidateDocument: true }],
  ],
  validate: [["XmlValidator", { DocumentSpecName: "Shop.Order" }]],
};
const flatStages = { assemble: [["FFAsmComp", { DocumentSpecName: "Shop.Ledger", TargetCodePage: 1252 }]] };
const retries = "<RetryCount>3</RetryCount><RetryInterval>5</RetryInterval><OrderedDelivery>true</OrderedDelivery>";
const window =
  "<ServiceWindowEnabled>true</ServiceWindowEnabled><FromTime>2000-01-01T08:00:00</FromTime><ToTime>2000-01-01T17:00:00</ToTime>";
const operations = escapeText('<BtsActionMapping><Operation Name="Ask" Action="urn:ask"/></BtsActionMapping>');

const bindingFile = bindings.bindingsText({
  sendPorts: [
    bindings.sendPort(
      "Out",
      bindings.transport({ options: '<CopyMode vt="19">1</CopyMode>', rest: retries + window }) +
        bindings.transport({ tag: "SecondaryTransport", type: "HTTP", address: "http://127.0.0.1:9/a" }) +
        bindings.filter(
          [
            ["Shop.Total", 3, "10"],
            ["Shop.Region", 6],
          ],
          [["BTS.ReceivePortName", 0, "In"]],
        ),
    ),
    bindings.sendPort(
      "Service",
      bindings.transport({
        type: "WCF-BasicHttp",
        address: "http://127.0.0.1:9/b",
        options: `<StaticAction vt="8">${operations}</StaticAction><SendTimeout vt="8">00:01:00</SendTimeout><Password vt="8">p</Password>`,
      }),
    ),
  ],
  receivePorts: [
    bindings.receivePort("In", {
      location: `<ReceivePipelineData>${escapeText(pipelineData({ disassemble: stages.disassemble }))}</ReceivePipelineData>`,
    }),
  ],
  rest: '<DistributionListCollection><DistributionList Name="All"><SendPorts><SendPortRef Name="Out"/></SendPorts></DistributionList></DistributionListCollection>',
});

/** A project in which everything runs, with as much of each language as a few files can hold. */
export function shopProject(): Files {
  const built = {
    ...shop,
    "source.xsd": schemaText("S{Id Note? Line*{@Code Qty:int} Rest?{...}}"),
    "target.xsd": schemaText("T{@Kind Id Sum Second Item*{No Code?} Row*{Key} Note! Twice Helped Inline Rest?{...}}"),
    "Drawn.btm": map,
    "Unpack.btp": btp("Receive", stages),
    "Pack.btp": btp("Transmit", flatStages),
    "Bindings.xml": bindingFile,
  };
  const files = new Map(filesIn("test/fuzz/fixtures"));
  for (const [path, content] of Object.entries(built)) files.set(path, Buffer.from(content));
  const listed = [...files.keys()].filter((path) => /\.(xsd|btm|btp|odx)$/.test(path));
  return files.set("Shop.btproj", Buffer.from(projectText("Shop", listed)));
}
