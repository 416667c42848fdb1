import { join } from "node:path";
import { expect, test } from "vitest";
import { bindingsText, filter, receivePort, sendPort, transport } from "../src/applications/test-support/bindings.ts";
import { projectText, utf16 } from "../src/applications/test-support/memory-sources.ts";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { drop, eventually, instances, startServer, textsIn, waybill } from "./support/waybill.ts";

const schema = (root) => `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:acme">
  <xs:element name="${root}"><xs:complexType><xs:sequence>
    <xs:element name="Id" type="xs:string"/>
  </xs:sequence></xs:complexType></xs:element>
</xs:schema>`;
const idOf = (root) => `/*[local-name()='&lt;Schema&gt;']/*[local-name()='${root}']/*[local-name()='Id']`;
const map = `<mapsource OmitXmlDeclaration="Yes" method="xml">
  <SrcTree><Reference Location="Acme.Order"/></SrcTree><TrgTree><Reference Location="Acme.Invoice"/></TrgTree>
  <Pages><Page><Links><Link LinkID="1" LinkFrom="${idOf("Order")}" LinkTo="${idOf("Invoice")}"/></Links></Page></Pages>
</mapsource>`;
const project = {
  "Acme/Acme.btproj": projectText("Acme", ["Order.xsd", "Invoice.xsd", "Bill.btm"]),
  "Acme/Order.xsd": utf16(schema("Order")),
  "Acme/Invoice.xsd": utf16(schema("Invoice")),
  "Acme/Bill.btm": utf16(map),
};
const order = (id) => `<a:Order xmlns:a="urn:acme"><Id>${id}</Id></a:Order>`;

test("PORT-04 a binding file's inbound map runs before its filters, in a sandbox", async () => {
  const transforms = '<Transforms><Transform FullName="Acme.Bill"/></Transforms>';
  const cwd = scratchFolder({
    ...project,
    "Bindings.xml": bindingsText({
      receivePorts: [receivePort("Orders", { type: "MSMQ", port: transforms })],
      sendPorts: [
        sendPort("Invoices", transport({ type: "FTP" }) + filter([["BTS.MessageType", 0, "urn:acme#Invoice"]])),
      ],
    }),
  });
  await startServer(["dev", "--sandbox", "try"], { cwd });
  drop(join(cwd, "try/in/OrdersLocation/1"), order(7));
  await eventually(() =>
    expect(textsIn(join(cwd, "try/out/Invoices"))).toEqual([expect.stringMatching(/Invoice.*<Id>7</s)]),
  );
});

test("PORT-02 components, maps and adapters in TypeScript run from a stored deployment", async () => {
  const cwd = scratchFolder({
    ...project,
    "waybill.yaml": `
components: { vet: code/vet.ts }
adapters: { ledger: code/ledger.ts }
messages: { Summary: { format: json } }
maps: { Summarise: { file: code/summarise.ts, from: Acme.Order, to: Summary } }
receivePorts:
  Orders: { locations: { In: { adapter: file, folder: in, settleFor: 0, pipeline: [vet, xmlDisassembler] } } }
sendPorts:
  Books: { filter: BTS.MessageType exists, maps: [Summarise], adapter: ledger, book: books/orders.json }`,
    "code/vet.ts": `import { defineComponent } from "waybill";
      export default defineComponent({
        async execute(_message, { text }) {
          if ((await text()).includes("13")) throw new Error("unlucky");
        },
      });`,
    "code/summarise.ts": "export default (order: { Id: string }) => ({ id: order.Id });",
    "code/ledger.ts": `import { mkdirSync, writeFileSync } from "node:fs";
      import { dirname, resolve } from "node:path";
      import { defineAdapter, field, mainBody, readBody, z } from "waybill";
      const endpoint = ({ book }) => ({
        transportType: "LEDGER",
        address: book,
        open: async ({ baseFolder }) => ({
          async send({ message }) {
            mkdirSync(dirname(resolve(baseFolder, book)), { recursive: true });
            writeFileSync(resolve(baseFolder, book), await readBody(mainBody(message), Infinity));
          },
          async close() {},
        }),
      });
      export default defineAdapter({
        name: "ledger",
        summary: "Keeps the last message.",
        send: { settings: z.strictObject({ book: field.text("The file.") }), endpoint },
      });`,
  });
  expect(await waybill(["check"], { cwd })).toMatchObject({ code: 0, stdout: expect.stringContaining("8 of 8") });
  expect(await waybill(["deploy", "."], { cwd })).toMatchObject({ code: 0 });
  await startServer(["host"], { cwd });
  drop(join(cwd, "in/1.xml"), order(7));
  drop(join(cwd, "in/2.xml"), order(13));
  await eventually(async () => {
    expect(textsIn(join(cwd, "books")).map((text) => JSON.parse(text))).toEqual([{ id: "7" }]);
    expect(await instances({ cwd })).toMatchObject([
      { status: "suspended", reason: expect.stringContaining("unlucky") },
    ]);
  });
});

test("a stand-in runs in a worker and never on the node's main thread, and a method that it lacks is named", async () => {
  const stylesheet = `<x:stylesheet version="1.0" xmlns:x="http://www.w3.org/1999/XSL/Transform" xmlns:ids="urn:ids">
    <x:template match="/"><Invoice xmlns="urn:acme"><x:value-of select="ids:Pad(*/Id)"/></Invoice></x:template></x:stylesheet>`;
  const files = (method) => ({
    ...project,
    "Acme/Bill.btm": map.replace("<Pages>", '<CustomXSLT XsltPath="bill.xsl" ExtObjXmlPath="objects.xml"/>$&'),
    "Acme/bill.xsl": stylesheet,
    "Acme/objects.xml":
      '<ExtensionObjects><ExtensionObject Namespace="urn:ids" ClassName="Acme.Ids"/></ExtensionObjects>',
    "ids.ts": `import { isMainThread } from "node:worker_threads";
      if (isMainThread && process.argv[1].endsWith("cli.js")) process.exit(9);
      export default class { ${method}(id: string) { return id.padStart(3, "0"); } }`,
    "waybill.yaml": `standIns: { Acme.Ids: ids.ts }
receivePorts: { Orders: { maps: [Acme.Bill], locations: { In: { adapter: file, folder: in, settleFor: 0, pipeline: XMLReceive } } } }
sendPorts: { Out: { filter: BTS.MessageType exists, adapter: file, folder: out } }`,
  });
  const refused = await waybill(["run"], { cwd: scratchFolder(files("Other")) });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("has no method Pad") });

  const cwd = scratchFolder(files("Pad"));
  await startServer(["run"], { cwd });
  drop(join(cwd, "in/1.xml"), order(7));
  await eventually(() => expect(textsIn(join(cwd, "out"))).toEqual([expect.stringContaining(">007<")]));
});

test("a port's map that is missing, or lacks its types, is refused by name", async () => {
  const cwd = scratchFolder({
    ...project,
    "copy.xsl": '<x:stylesheet version="1.0" xmlns:x="http://www.w3.org/1999/XSL/Transform"/>',
    "waybill.yaml": `maps: { Copy: { file: copy.xsl } }
sendPorts: { P: { adapter: file, folder: out, maps: [Acme.Bil] }, Q: { adapter: file, folder: out, maps: [Acme.Bill, Acme/bill.btm] } }`,
  });
  const { stdout } = await waybill(["check"], { cwd });
  expect(stdout).toContain('Map "Copy": It needs `from` and `to`');
  expect(stdout).toContain('There is no map Acme.Bil. Did you mean "Acme.Bill"?');
  expect(stdout).toMatch(/Send port "Q".*urn:acme#Order/);
});
