import { join } from "node:path";
import { expect, test } from "vitest";
import { bindingsText, filter, receivePort, sendPort, transport } from "../src/applications/test-support/bindings.ts";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { batch, order, pipelineData, shop } from "../src/pipelines/test-support/artifacts.ts";
import { by, fields, flatXsd, lines, many, record } from "../src/schemas/test-support/flat-files.ts";
import { escapeText } from "../src/xml/index.ts";
import { drop, eventually, filesIn, instances, namesIn, startServer, textsIn, waybill } from "./support/waybill.ts";

const suspendedIn = (cwd: string, count: number) =>
  eventually(async () => {
    const found = await instances({ cwd }, "--status", "suspended");
    expect(found).toHaveLength(count);
    return found;
  });

test("F1 PreserveBom=false in a binding file makes the first byte <, on that port only", async () => {
  const port = (name: string, rest = "") =>
    sendPort(
      name,
      transport({ address: `${name}/%MessageID%.xml` }) + filter([["BTS.ReceivePortName", 0, "Orders"]]) + rest,
    ).replace("PassThruTransmit", "XMLTransmit");
  const noMark = escapeText(pipelineData({ assemble: [["XmlAsmComp", { PreserveBom: false }]] }));
  const cwd = scratchFolder({
    ...shop,
    "Bindings.xml": bindingsText({
      receivePorts: [receivePort("Orders", { location: "<Enable>true</Enable>" })],
      sendPorts: [port("Strict", `<SendPipelineData>${noMark}</SendPipelineData>`), port("Usual")],
    }),
  });
  await startServer(["run"], { cwd });
  drop(join(cwd, "in/order.xml"), `\uFEFF${order()}`);
  const openings = (folder: string) => filesIn(join(cwd, folder)).map((file) => file.toString("latin1", 0, 3));
  await eventually(() => expect([openings("Strict"), openings("Usual")]).toEqual([["<?x"], ["\xef\xbb\xbf"]]));
});

const returnMap = `<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:s="urn:shop"
  xmlns:msxsl="urn:schemas-microsoft-com:xslt" xmlns:code="urn:code">
  <xsl:template match="/s:Order"><s:Return><Reason><xsl:value-of select="code:Check(string(@id))"/></Reason></s:Return></xsl:template>
  <msxsl:script language="C#" implements-prefix="code">
    public string Check(string id) { if (id == "486") throw new ArgumentException("No such order."); return id; }
  </msxsl:script>
</xsl:stylesheet>`;

async function receiveBatchOf500(pipeline: string) {
  const cwd = scratchFolder({
    ...shop,
    "return.xsl": returnMap,
    "waybill.yaml": `messages: { Order: { schema: Order.xsd }, Return: { schema: Return.xsd } }
maps: { ToReturn: { file: return.xsl, from: Order, to: Return } }
receivePorts:
  Orders: { maps: [ToReturn], locations: { Folder: { adapter: file, folder: in, pipeline: ${pipeline} } } }
sendPorts:
  Out: { filter: 'BTS.MessageType == "urn:shop#Return"', adapter: file, folder: out }`,
  });
  await startServer(["run"], { cwd });
  const input = batch(Array.from({ length: 500 }, (_, index) => order("", ` id="${index + 1}"`)).join(""));
  drop(join(cwd, "in/batch.xml"), input);
  const [{ id, reason }] = await suspendedIn(cwd, 1);
  expect(reason).toContain("The function Check threw System.ArgumentException: No such order.");
  const show = async (...options: string[]) => (await waybill(["instances", "show", id, ...options], { cwd })).stdout;
  return { cwd, input, reason, show };
}

test("F5 a map that throws on record 486 of 500 suspends the whole batch by default", async () => {
  const { cwd, input, reason, show } = await receiveBatchOf500("XMLReceive");
  expect(reason).toContain("after document 485");
  expect(await show("--body")).toBe(input);
  expect([await instances({ cwd }), namesIn(join(cwd, "out"))]).toMatchObject([{ length: 1 }, []]);
});

test("F5 with recoverable maps, 499 go on and record 486 is suspended with its number", async () => {
  const { cwd, show } = await receiveBatchOf500("[xmlDisassembler: { recoverable: true }, recoverableMaps]");
  expect(await show()).toMatch(/BTS.InterchangeSequenceNumber +486\n/);
  expect(await show("--body")).toContain('id="486"');
  await eventually(() => expect(new Set(textsIn(join(cwd, "out"))).size).toBe(499));
});

test("F19 bad data in a late record leaves nothing in the folder, and the reason names the data", async () => {
  const cwd = scratchFolder({
    "File.xsd": flatXsd(record("File", lines, record("Row", { ...by(","), ...many }, fields("Id Note")))),
    "waybill.yaml": `receivePorts:
  In: { locations: { Folder: { adapter: file, folder: in } } }
sendPorts:
  Out:
    filter: BTS.ReceivePortName == "In"
    adapter: file
    folder: out
    fileName: "%SourceFileName%"
    pipeline: [flatFileAssembler]
    retry: { count: 0 }`,
  });
  await startServer(["run"], { cwd });
  const rows = (note: string, count = 1) => `<Row><Id>1</Id><Note>${note}</Note></Row>`.repeat(count);
  drop(join(cwd, "in/bad.xml"), `<File>${rows("x".repeat(100), 5_000)}${rows("a&#10;b")}</File>`);
  drop(join(cwd, "in/good.xml"), `<File>${rows("fine")}</File>`);
  const [{ reason }] = await suspendedIn(cwd, 1);
  expect(reason).toContain("Field Note of record Row: It holds the end of the line");
  await eventually(() => expect(namesIn(join(cwd, "out"))).toEqual(["good.xml"]));
});
