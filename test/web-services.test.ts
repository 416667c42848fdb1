import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bindingsText, filter, receivePort, sendPort, transport } from "../src/applications/test-support/bindings.ts";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { parseElement } from "../src/xml/index.ts";
import { customProps, lacksZeep, zeep } from "./support/soap.ts";
import { eventually, instances, namesIn, startPartner, startServer, textsIn, waybill } from "./support/waybill.ts";

const stockWsdl = readFileSync(new URL("../src/adapters/soap/fixtures/Stock.wsdl", import.meta.url), "utf8");
const envelope = (body) =>
  `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body>${body}</e:Body></e:Envelope>`;
const fault = (detail) =>
  envelope(
    `<e:Fault><faultcode>e:Client</faultcode><faultstring>No such item</faultstring><detail>${detail}</detail></e:Fault>`,
  );
const schemaOf = (
  root,
  field,
) => `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:shop" elementFormDefault="qualified">
  <xs:element name="${root}"><xs:complexType><xs:sequence><xs:element name="${field}" type="xs:string"/></xs:sequence></xs:complexType></xs:element>
</xs:schema>`;
const schemas = {
  "Order.xsd": schemaOf("Order", "Item"),
  "Receipt.xsd": schemaOf("Receipt", "Id"),
  "Refusal.xsd": schemaOf("Refusal", "Why"),
};
const project = `<Project><PropertyGroup><RootNamespace>Shop</RootNamespace></PropertyGroup><ItemGroup>
  ${["Order", "Receipt", "Refusal"].map((name) => `<Schema Include="${name}.xsd"><TypeName>${name}</TypeName><Namespace>Shop</Namespace></Schema>`).join("")}
  <XLang Include="Sell.odx"/></ItemGroup></Project>`;

/** Answers with a receipt, a typed fault or an untyped one, by the item that is ordered. */
const startShop = () =>
  startPartner(({ body }) =>
    body.includes("gold")
      ? [500, fault('<Refusal xmlns="urn:shop"><Why>Sold out</Why></Refusal>')]
      : body.includes("air")
        ? [500, fault("")]
        : [200, envelope('<Receipt xmlns="urn:shop"><Id>R1</Id></Receipt>')],
  );

const ordering = `
def order(client, item):
    try: print(client.service.Place(Item=item))
    except Fault as fault: print(fault.code, fault.message, "".join(fault.detail.itertext()), sep="|")
`;

test.skipIf(lacksZeep)(
  "F22 a published schema is called from its WSDL, and the back end's fault comes at once",
  async () => {
    const shop = await startShop();
    const location = (
      route,
      more,
    ) => `{ adapter: soap, route: ${route}, pipeline: XMLReceive, replyTimeout: 10m, ${more}
          operations: { Place: { request: Order.xsd, response: "urn:shop#Receipt", faults: [Shop.Refusal] } } }`;
    const cwd = scratchFolder({
      ...schemas,
      "Shop.btproj": project.replace(/<XLang.*?>/, ""),
      "waybill.yaml": `
receivePorts:
  Orders:
    twoWay: true
    locations:
      Basic: ${location("/Basic.svc", "")}
      Secure: ${location("/Secure.svc", "soapVersion: 1.2, addressing: true, usernameToken: true, users: { ann: pw },")}
sendPorts:
  Shop:
    twoWay: true
    filter: BTS.Operation == "Place" and WCF.Action == "Place"
    adapter: soap
    url: ${shop.url}
    action: urn:shop/Place
    replyPipeline: XMLReceive`,
    });
    const server = await startServer(["run"], { cwd });
    const lines = await zeep(
      server.url,
      `${ordering}
for client in [Client(url + "/Basic.svc?wsdl"), Client(url + "/Secure.svc?wsdl", wsse=UsernameToken("ann", "pw", use_digest=True))]:
    order(client, "tea")
    order(client, "gold")`,
    );
    expect(lines).toEqual(["R1", "e:Client|No such item|Sold out", "R1", "s:Sender|No such item|Sold out"]);
    expect(shop.received.map(({ headers }) => headers.soapaction)).toEqual(Array(4).fill('"urn:shop/Place"'));
    expect(server.log()).toContain("would get a time-out instead of the fault");
    await eventually(async () => expect(await instances({ cwd })).toEqual([]));
  },
);

const sell = `module Shop {
  public porttype Sales { requestresponse Place { Shop.Order, Shop.Receipt, Refused = Shop.Refusal }; };
  internal service Sell {
    [Microsoft.XLANGs.BaseTypes.LogicalBinding()] port implements Sales In;
    [Microsoft.XLANGs.BaseTypes.LogicalBinding()] port uses Sales Out;
    message Shop.Order order; message Shop.Refusal refusal;
    body () {
      activate receive (In.Place, order);
      scope {
        message Shop.Receipt receipt;
        body { send (Out.Place, order); receive (Out.Place, receipt); send (In.Place, receipt); }
        exceptions {
          catch (Out.Place.Refused refused) { send (In.Place.Refused, refused); }
          catch (System.Web.Services.Protocols.SoapException error) {
            construct refusal { refusal = Shop.Texts.Refusal(order(WCF.Action)); }
            send (In.Place.Refused, refusal);
          }
        }
      }
    }
  }
}`;

test.skipIf(lacksZeep)(
  "a moved SOAP service: an orchestration's port is published from bindings, with faults both ways",
  async () => {
    const shop = await startShop();
    const options = customProps({
      StaticAction: '<BtsActionMapping><Operation Name="Place" Action="urn:shop/Place"/></BtsActionMapping>',
      InboundBodyLocation: "UseBodyPath",
      InboundBodyPathExpression: "/*[local-name()='Fault']/detail/* | /*[local-name()='Receipt']",
    });
    const cwd = scratchFolder({
      ...schemas,
      "Shop.btproj": project,
      "Sell.odx": sell,
      "Texts.cs": `namespace Shop { public static class Texts { public static System.Xml.XmlDocument Refusal(string action) {
      var made = new System.Xml.XmlDocument(); made.LoadXml("<Refusal xmlns='urn:shop'><Why>" + action + " failed</Why></Refusal>"); return made; } } }`,
      "bindings.xml": bindingsText({
        receivePorts: [
          receivePort("Orders", {
            type: "WCF-BasicHttp",
            address: "/Shop/Sales.svc",
            twoWay: true,
            location: "<Enable>true</Enable>",
          }),
        ],
        sendPorts: [
          sendPort(
            "Shop",
            transport({ type: "WCF-BasicHttp", address: shop.url, options }),
            'IsStatic="true" IsTwoWay="true"',
          ),
        ],
      }),
      "waybill.yaml": "orchestrations: { Shop.Sell: { ports: { In: Orders, Out: Shop } } }",
    });
    const server = await startServer(["run"], { cwd });
    const script = `${ordering}
client = Client(url + "/shop/sales.svc?WSDL")
for item in ["tea", "gold", "air"]: order(client, item)`;
    expect(await zeep(server.url, script)).toEqual([
      "R1",
      "s:Server|Refused|Sold out",
      "s:Server|Refused|Place failed",
    ]);
  },
);

test.skipIf(lacksZeep)("ADP-19 an ASMX service and its caller exchange parameters as parts", async () => {
  const stock = await startPartner(() => [
    200,
    envelope(
      '<CheckResponse xmlns="urn:stock"><CheckResult><Count xmlns="urn:types">4</Count></CheckResult></CheckResponse>',
    ),
  ]);
  const port = transport({
    type: "SOAP",
    address: `${stock.url}/Stock.asmx`,
    options: customProps({ MethodName: "Check" }),
  });
  const cwd = scratchFolder({
    "Web References/Stock.wsdl": stockWsdl,
    "bindings.xml": bindingsText({
      receivePorts: [
        receivePort("In", { type: "SOAP", address: "/Stock.asmx", twoWay: true, location: "<Enable>true</Enable>" }),
      ],
      sendPorts: [
        sendPort("Stock", port + filter([["SOAP.MethodName", 0, "Check"]]), 'IsStatic="true" IsTwoWay="true"'),
      ],
    }),
    "waybill.yaml": `
receivePorts: { In: { locations: { InLocation: { wsdl: Web References/Stock.wsdl, pipeline: PassThruReceive } } } }
sendPorts: { Copies: { adapter: file, folder: out, filter: BTS.ReceivePortName == "In" } }`,
  });
  const server = await startServer(["run"], { cwd });
  expect(await zeep(server.url, 'print(Client(url + "/Stock.asmx?wsdl").service.Check("a<b"))')).toEqual(["4"]);
  const [{ headers, body }] = stock.received;
  expect([headers.soapaction, parseElement(body).descendants("sku", "urn:stock")[0].text]).toEqual([
    '"urn:stock/Check"',
    "a<b",
  ]);
  await eventually(() => expect(textsIn(join(cwd, "out"))).toEqual(["<string>a&lt;b</string>"]));
});

test.skipIf(lacksZeep)("an orchestration's port is published as an ASMX service", async () => {
  const cwd = scratchFolder({
    ...schemas,
    "Shop.btproj": project,
    "Sell.odx": `module Shop {
      public messagetype Asking { body Shop.Order order; System.String note; };
      public porttype Sales { requestresponse Place { Asking, System.String }; };
      internal service Sell {
        [Microsoft.XLANGs.BaseTypes.LogicalBinding()] port implements Sales In;
        message Asking asking; message System.String answer; System.String text;
        body () {
          activate receive (In.Place, asking);
          text = asking.note;
          construct answer { answer = text + " " + asking(SOAP.MethodName); }
          send (In.Place, answer);
        }
      }
    }`,
    "waybill.yaml": `
receivePorts: { Orders: { twoWay: true, locations: { Web: { adapter: soap, route: /Sales.asmx, wrapped: true, pipeline: XMLReceive } } } }
orchestrations: { Shop.Sell: { ports: { In: Orders } } }`,
  });
  const server = await startServer(["run"], { cwd });
  const script = 'print(Client(url + "/Sales.asmx?wsdl").service.Place(Order={"Item": "tea"}, note="Rush"))';
  expect(await zeep(server.url, script)).toEqual(["Rush Place"]);
});

test("a WSDL is imported as schemas and a port, to serve it and to call it", async () => {
  const serving = scratchFolder({
    "Stock.wsdl": stockWsdl,
    "waybill.yaml": '# Kept.\nsendPorts:\n  Levels: { adapter: file, folder: out, filter: BTS.Operation == "Set" }\n',
  });
  expect((await waybill(["wsdl", "import", "Stock.wsdl", "--serve"], { cwd: serving })).stderr).toBe("");
  expect(readFileSync(join(serving, "waybill.yaml"), "utf8")).toContain("# Kept.");
  expect((await waybill(["wsdl", "import", "Stock.wsdl"], { cwd: serving })).stderr).toContain("--update");
  const service = await startServer(["run"], { cwd: serving });

  const cwd = scratchFolder({
    "waybill.yaml": "receivePorts: { In: { locations: { Web: { adapter: http, route: /in, pipeline: XMLReceive } } } }",
    "waybill.test.yaml": 'sendPorts: { StockOneWay: { filter: BTS.MessageType == "urn:stock#Set" } }',
  });
  expect((await waybill(["wsdl", "import", `${service.url}/Stock.asmx?wsdl`], { cwd })).stdout).toContain(
    "Stock and StockOneWay",
  );
  const caller = await startServer(["run", "--env", "test"], { cwd });
  const set = '<s:Set xmlns:s="urn:stock"><level><Count xmlns="urn:types">4</Count></level></s:Set>';
  expect((await caller.post("/in", set)).status).toBe(202);
  await eventually(() => expect(textsIn(join(serving, "out"))).toEqual([set]));
  await eventually(async () => expect(await instances({ cwd })).toEqual([]));
  const { code } = await waybill(
    ["schema", "validate", "services/Stock/Stock_rpc.xsd", join(serving, "out", namesIn(join(serving, "out"))[0])],
    { cwd },
  );
  expect(code).toBe(0);
});

test("ADP-23 a REST request is routed by its variable, and answered with the service's status", async () => {
  const shop = await startPartner(({ path }) => [path.endsWith("/7") ? 200 : 404, "<Sale/>"]);
  const cwd = scratchFolder({
    "waybill.yaml": `
receivePorts:
  Orders:
    twoWay: true
    locations: { Api: { adapter: rest, route: /api, operations: [{ name: GetOrder, method: GET, path: "/orders/{OrderId}" }] } }
sendPorts:
  Shop:
    { twoWay: true, filter: OrderId > 5, adapter: rest, url: "${shop.url}/v2", method: GET, path: "/sales/{OrderId}", acceptStatuses: [404], retry: { count: 0 } }`,
  });
  const server = await startServer(["run"], { cwd });
  const statuses = [];
  for (const id of [7, 10, 3]) statuses.push((await fetch(`${server.url}/api/orders/${id}`)).status);
  expect([statuses, shop.received.map(({ path }) => path)]).toEqual([
    [200, 404, 422],
    ["/v2/sales/7", "/v2/sales/10"],
  ]);
  expect(server.log()).not.toContain("Nothing promotes");
});

test("parameters that the node's heap has no room for are refused, and the node goes on", async () => {
  const cwd = scratchFolder({
    "waybill.yaml": `
receivePorts: { In: { locations: { Put: { adapter: soap, route: /put, wrapped: true, showErrors: true } } } }
sendPorts: { Out: { filter: BTS.ReceivePortName == "In", adapter: discard } }`,
  });
  const server = await startServer(["run", "."], { cwd, env: { NODE_OPTIONS: "--max-old-space-size=128" } });
  const put = (count: number, piece = "x") =>
    server.post("/put", envelope(`<Put><data>Ω${piece.repeat(count)}</data></Put>`), { "content-type": "text/xml" });
  expect(await (await put(50_000_000)).text()).toMatch(/may have [\d,]+ bytes.*--max-old-space-size/);
  expect(await (await put(750_000, "&lt;a&gt;1&lt;/a&gt;")).text()).toContain("counted as 32");
  expect((await put(10_000_000)).status).toBe(202);
}, 120_000);
