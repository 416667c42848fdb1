import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { bindingsText, sendPort, transport } from "../src/applications/test-support/bindings.ts";
import { testApplication } from "../src/testing/index.ts";
import { scratchFolder, writeFiles } from "../src/base/test-support/scratch.ts";
import { freePort } from "../src/base/test-support/free-port.ts";
import { drop, eventually, instances, namesIn, startServer, textsIn, waybill } from "./support/waybill.ts";

const as = (user: string) => ({ authorization: `Basic ${btoa(`${user}:pw-${user}`)}` });
const location = (name: string, more = "") =>
  `locations: { ${name}Http: { adapter: http, route: /${name}, pipeline: XMLReceive, users: { ann: pw-ann, bob: pw-bob } ${more} } }`;

test("PORT-19 PIPE-21 HOST-04 ports find the sender's party, drop or suspend strangers, and publish it only if trusted", async () => {
  const cwd = scratchFolder({
    "waybill.yaml": `hosts: { front: { trusted: true } }
messages: { A: { type: a } }
parties: { Acme: { aliases: { WindowsUser: ANN } } }
receivePorts:
  Open: { ${location("open", ", runOn: front")} }
  Drop: { unknownSenders: drop, ${location("drop")} }
  Keep: { unknownSenders: suspend, ${location("keep", ", runOn: front")} }
sendPorts:
  Known: { filter: BTS.SourcePartyID exists, adapter: file, folder: known, fileName: "%SourceParty% %MessageID%" }
  All: { filter: BTS.MessageType == "a", adapter: file, folder: all }`,
  });
  const server = await startServer(["run"], { cwd });
  const statuses = [];
  for (const route of ["/open", "/drop", "/keep"])
    for (const user of ["ann", "bob"]) statuses.push((await server.post(route, "<a/>", as(user))).status);
  expect(statuses).toEqual([202, 202, 202, 403, 202, 202]);
  const known = () => namesIn(join(cwd, "known")).map((name) => name.split(" ")[0]);
  await eventually(() => expect([textsIn(join(cwd, "all")).length, known()]).toEqual([4, ["Acme", "Acme"]]));
  expect(await instances({ cwd }, "--status", "suspended")).toMatchObject([
    { reason: expect.stringContaining('"bob" is none') },
  ]);

  const taken = await waybill(["parties", "set", "Bolt", "--alias", "WindowsUser=ann"], { cwd });
  expect(taken.stderr).toContain('Party "Acme" has the WindowsUser "ann" already');
  await waybill(["parties", "set", "Bolt", "--alias", "WindowsUser=bob"], { cwd });
  await eventually(async () => {
    await waybill(["instances", "resume", "--all"], { cwd });
    expect(known()).toEqual(["Acme", "Acme", "Bolt"]);
  });
});

test("PIPE-21 the signer's certificate is tried before the login, unless the pipeline says otherwise", async () => {
  const thumbprint = "AB".repeat(20);
  const signed = (route: string, party: string) =>
    `{ adapter: http, route: /${route}, users: { ann: pw-ann }, pipeline: [signed, ${party}] }`;
  const cwd = scratchFolder({
    "signed.ts": `export default { execute({ context }) { context.write("BTS.SignatureCertificate", "${thumbprint}"); } };`,
    "waybill.yaml": `hosts: { default: { trusted: true } }
components: { signed: signed.ts }
parties: { Login: { aliases: { WindowsUser: ann } }, Signer: { certificates: [${thumbprint}] } }
receivePorts:
  In:
    locations:
      Both: ${signed("both", "partyResolution")}
      User: ${signed("user", "{ partyResolution: { byCertificate: false } }")}
sendPorts:
  Out: { filter: BTS.SourcePartyID exists, adapter: file, folder: out, fileName: "%SourceParty%" }`,
  });
  const server = await startServer(["run"], { cwd });
  for (const route of ["both", "user"]) await server.post(`/${route}`, route, as("ann"));
  const sent = (name: string) => readFileSync(join(cwd, "out", name), "utf8");
  await eventually(() => expect([sent("Signer"), sent("Login")]).toEqual(["both", "user"]));
});

const base = "Microsoft.XLANGs.BaseTypes";
const shipping = `module Shop {
  internal porttype Orders { oneway Place { System.Xml.XmlDocument }; };
  internal porttype Acks { oneway Ack { System.Xml.XmlDocument }; };
  internal porttype Shipments { oneway Ship { System.Xml.XmlDocument }; };
  internal servicelinktype Buying { Seller { Orders }; Buyer { Acks }; };
  internal servicelinktype Shipping { Carrier { Shipments }; };
  internal service Sell {
    servicelink implements Buying.Seller Sale;
    servicelink uses Shipping.Carrier Freight;
    message System.Xml.XmlDocument order;
    System.String carrier;
    body () {
      activate receive (Sale[Shop.Orders].Place, order);
      send (Sale[Shop.Acks].Ack, order);
      carrier = xpath(order, "string(/a)");
      Freight(${base}.DestinationParty) = new ${base}.Party(carrier, "SCAC");
      send (Freight[Shop.Shipments].Ship, order);
    }
  }
}`;

test("ORC-28 a role link answers its source party, and sends through the port of its destination party", async () => {
  const enlisted = (role: string, party: string, type: string, operation: string) =>
    `<Role Name="${role}"><EnlistedParties><EnlistedParty Name="${party}"><Mappings><Mapping PortTypeName="Shop.${type}"
      OperationName="${operation}"><SendPortRef Name="To${party}"/></Mapping></Mappings></EnlistedParty></EnlistedParties></Role>`;
  const party = (name: string, qualifier: string, value: string) =>
    `<Party Name="${name}"><Aliases><PartyAlias Qualifier="${qualifier}" Value="${value}"/></Aliases></Party>`;
  const names = ["Acme", "Fast", "Slow"];
  const cwd = scratchFolder({
    "Sell.odx": shipping,
    "bindings.xml": bindingsText({
      sendPorts: names.map((name) => sendPort(`To${name}`, transport({ address: `out/${name}/%MessageID%.xml` }))),
      rest: `<ModuleRefCollection><ModuleRef><Services><Service Name="Shop.Sell">
        <Ports><Port Name="__Sale_Orders"><ReceivePortRef Name="In"/></Port></Ports>
        <Roles>${enlisted("Buyer", "Acme", "Acks", "Ack")}${enlisted("Carrier", "Fast", "Shipments", "Ship")}</Roles>
        </Service></Services></ModuleRef></ModuleRefCollection>
        <PartyCollection>${party("Acme", "WindowsUser", "ann")}${party("Fast", "SCAC", "F")}</PartyCollection>`,
    }),
    "waybill.yaml": `hosts: { default: { trusted: true } }\nmessages: { A: { type: a } }\nreceivePorts: { In: { ${location("in")} } }`,
  });
  const server = await startServer(["run"], { cwd });
  const sent = () => names.map((name) => textsIn(join(cwd, "out", name)).sort());
  for (const carrier of ["F", "S"]) await server.post("/in", `<a>${carrier}</a>`, as("ann"));
  await eventually(async () =>
    expect(await instances({ cwd })).toMatchObject([
      { reason: expect.stringContaining('finds no party with SCAC "S"') },
    ]),
  );
  await waybill(["parties", "set", "Slow", "--alias", "SCAC=S", "--role", "Carrier=ToSlow"], { cwd });
  await eventually(async () => {
    await waybill(["instances", "resume", "--all"], { cwd });
    expect(sent()).toEqual([["<a>F</a>", "<a>S</a>"], ["<a>F</a>"], ["<a>S</a>"]]);
  });
});

test("in a test, a role link finds the parties of waybill.yaml", async () => {
  const yaml = `
messages: { A: { type: a } }
sendPorts: { ToFast: { adapter: file, folder: out } }
parties: { Fast: { aliases: { SCAC: F }, roles: { Carrier: ToFast } } }`;
  const app = await testApplication(scratchFolder({ "Sell.odx": shipping, "waybill.yaml": yaml }));
  onTestFinished(() => app.close());
  await app.submit("__Sale_Orders", "<a>F</a>");
  expect(app.sent("ToFast").map(({ text }) => text)).toEqual(["<a>F</a>"]);
});

test("in a sandbox, a role link with no enlisted party sends to a folder of its own name", async () => {
  const cwd = scratchFolder({ "app/Sell.odx": shipping, "app/waybill.yaml": "messages: { A: { type: a } }" });
  await startServer(["dev", "app", "--sandbox", "box"], { cwd });
  drop(join(cwd, "box/in/__Sale_Orders/1.xml"), "<a>F</a>");
  await eventually(() =>
    expect(["Sale", "Freight"].flatMap((name) => textsIn(join(cwd, "box/out", name)))).toHaveLength(2),
  );
});

const schema = (root: string, more = "") =>
  `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:${root}">${more}<xs:element name="${root}"/></xs:schema>`;

function side(name: string, port: number, takes: string, more = "") {
  return `# ${name}'s own note
name: ${name}
hosts: { default: { trusted: true } }
profile: { name: ${name}, url: "http://127.0.0.1:${port}", locations: { Public: [${takes}] }, ${more} }
messages:
  ${takes}: { schema: ${takes}.xsd }
receivePorts:
  Partners:
    unknownSenders: drop
    locations:
      Public: { adapter: http, route: /partners, pipeline: XMLReceive }
  Own:
    locations:
      OwnFolder: { adapter: file, folder: in, pipeline: XMLReceive }
sendPorts:
  Inbox: { filter: BTS.ReceivePortName == "Partners", adapter: file, folder: inbox, fileName: "%SourceParty%.xml" }
`;
}

test("after a hub and a partner have exchanged seed packages, messages flow both ways", async () => {
  const ports = { hub: await freePort(), acme: await freePort() };
  const cwd = scratchFolder({
    "hub/waybill.yaml": side("Hub", ports.hub, "Order", "files: [Orders.xml]"),
    "hub/Order.xsd": schema("Order", '<xs:import namespace="urn:Common" schemaLocation="common/Common.xsd"/>'),
    "hub/common/Common.xsd": schema("Common"),
    "hub/Private.xsd": schema("Private"),
    "hub/Orders.xml": '<BAMDefinition xmlns="http://schemas.microsoft.com/BizTalkServer/2004/10/BAM"/>',
    "acme/waybill.yaml": side("Acme", ports.acme, "Invoice"),
    "acme/Invoice.xsd": schema("Invoice"),
  });
  const run = async (args: string, input?: string) =>
    expect(await waybill(args.split(" "), { cwd, input })).toMatchObject({ code: 0 });
  const fingerprintIn = (file: string) => JSON.parse(readFileSync(join(cwd, file), "utf8")).fingerprint;
  await run("seed export hub.seed hub");
  await run(`seed import hub.seed acme --fingerprint ${fingerprintIn("hub.seed")}`);
  await run("seed export acme.seed acme --reply");
  await run(`seed import acme.seed hub --fingerprint ${fingerprintIn("acme.seed")}`);
  expect(namesIn(join(cwd, "acme/partners/Hub"))).toEqual(["Order.xsd", "Orders.xml", "common"]);
  const settings = readFileSync(join(cwd, "hub/waybill.yaml"), "utf8");
  expect(settings).toContain("# Hub's own note");
  const addressed = "  Invoice: { type: urn:Invoice#Invoice, promote: { BTS.DestinationParty: /Invoice/To } }";
  writeFiles(cwd, { "hub/waybill.yaml": settings.replace("messages:", `messages:\n${addressed}`) });

  for (const [own, other] of [
    ["hub", "Acme"],
    ["acme", "Hub"],
  ] as const) {
    await run(`secrets set ${other}.inbound --store ${own}.db`, `to-${own}`);
    await run(`secrets set ${other}.outbound --store ${own}.db`, `to-${other.toLowerCase()}`);
    await startServer(["run", own, "--store", `${own}.db`, "--port", String(ports[own])], { cwd });
  }
  const [order, invoice] = [
    '<o:Order xmlns:o="urn:Order"/>',
    '<i:Invoice xmlns:i="urn:Invoice"><To>Acme</To></i:Invoice>',
  ];
  drop(join(cwd, "acme/in/1.xml"), order);
  drop(join(cwd, "hub/in/1.xml"), invoice);
  await eventually(() => {
    expect(readFileSync(join(cwd, "hub/inbox/Acme.xml"), "utf8")).toBe(order);
    expect(readFileSync(join(cwd, "acme/inbox/Hub.xml"), "utf8")).toBe(invoice);
  });
});

test("a seed package that is cut, changed, leaves its folder or replaces a partner changes nothing", async () => {
  const own = `${side("Acme", 1, "Invoice")}parties: { hub: {} }\n`;
  const cwd = scratchFolder({
    "hub/waybill.yaml": side("Hub", 2, "Order"),
    "hub/Order.xsd": schema("Order"),
    "acme/waybill.yaml": own,
    "acme/Invoice.xsd": schema("Invoice"),
  });
  await waybill(["seed", "export", "hub.seed", "hub"], { cwd });
  const good = readFileSync(join(cwd, "hub.seed"), "utf8");
  for (const [text, expected, fingerprint = JSON.parse(good).fingerprint] of [
    [good, "does not have the fingerprint", "1234"],
    [good.replace("127.0.0.1:2", "hub.example"), "write an https"],
    [good.slice(0, 200), "not a whole package"],
    [good.replace("127.0.0.1:2", "127.0.0.1:3"), "has been changed"],
    [good.replace("Order.xsd", "../../Order.xsd"), "leaves its folder"],
    [good.replace("Order.xsd", "Order.cs"), "neither a schema nor a BAM definition"],
    [good.replace("/partners", "/${HOME}"), "Write an http"],
    [good, "add --replace"],
  ]) {
    writeFiles(cwd, { "given.seed": text });
    expect(
      await waybill(["seed", "import", "given.seed", "acme", "--fingerprint", fingerprint], { cwd }),
    ).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(expected),
    });
  }
  expect([readFileSync(join(cwd, "acme/waybill.yaml"), "utf8"), existsSync(join(cwd, "acme/partners"))]).toEqual([
    own,
    false,
  ]);
});
