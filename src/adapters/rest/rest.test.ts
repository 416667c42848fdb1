import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { WaybillError } from "../../base/index.ts";
import { bodyOf, Context, mainBody } from "../../messages/index.ts";
import { receiveChecks, sendChecks } from "../conformance/checks.ts";
import { until } from "../conformance/test-node.ts";
import { partner, replying } from "../http/test-support/partner.ts";
import { dynamicEndpoints, builtInAdapters } from "../index.ts";
import { soapAdapter } from "../soap/soap-adapter.ts";
import { conforms, endpointOf, testNode } from "../test-support/rigs.ts";
import { restAdapter } from "./rest-adapter.ts";
import { UrlTemplate } from "./url-templates.ts";

const location = (settings = {}) => endpointOf(restAdapter.receive, { route: "/api", ...settings });
const port = (node, settings = {}) => endpointOf(restAdapter.send, { url: `${node.listener.url}/api`, ...settings });
const contextOf = (properties) => new Context(undefined, Object.entries(properties));

conforms("REST receive", receiveChecks, (node) => ({
  endpoint: location({ operations: [{ method: "PUT", path: "/orders/{id}" }] }),
  async deliver(body) {
    const init = { method: "PUT", body, headers: { "idempotency-key": randomUUID() } };
    await until(async () => (await fetch(`${node.listener.url}/api/orders/7`, init)).status === 202);
  },
}));

conforms("REST send", sendChecks, (node) => {
  const arrived = new Map();
  let isAway = false;
  partner(node, "/api/*", ({ headers, bytes }) =>
    isAway ? undefined : (arrived.set(headers["idempotency-key"], bytes), [201]),
  );
  const endpoint = port(node, { path: "/orders" });
  return { endpoint, arrived: () => [...arrived.values()], setAway: (away) => void (isAway = away) };
});

const operations = [
  { name: "Any", method: "GET", path: "/orders/{*rest}" },
  { name: "One", method: "GET", path: "/orders/{id}?view={view=short}" },
  { name: "Latest", method: "GET", path: "orders/latest" },
  { name: "Retail", method: "GET", path: "/orders/{id}?kind=retail" },
  { name: "File", method: "get", path: "/files/{name}.{type}" },
  { name: "Remove", method: "DELETE", path: "/orders/{id}" },
];

test.each([
  ["GET /API/Orders/a%2Fb%20%C3%B6/", { "BTS.Operation": "One", "urn:p#Id": "a/b ö", view: "short" }],
  ["GET /api/orders/7?VIEW=in+full", { "BTS.Operation": "One", view: "in full" }],
  ["GET /api/orders/latest", { "BTS.Operation": "Latest" }],
  ["GET /api/orders/7?kind=retail", { "BTS.Operation": "Retail" }],
  ["GET /api/orders/7/lines/2", { "BTS.Operation": "Any", rest: "7/lines/2" }],
  ["GET /api/files/a.tar.gz", { name: "a", type: "tar.gz" }],
  ["DELETE /api/orders/7", { "BTS.Operation": "Remove", "WCF.InboundHttpMethod": "DELETE" }],
  ["POST /api/orders/7", 405],
  ["GET /api/customers", 404],
  ["GET /apiary/orders/7", 404],
  [`DELETE /api/orders/${"7".repeat(257)}`, 414],
  ["DELETE /api/orders/%E5sa", 400],
])("ADP-23 request %# finds its operation and variables, or is refused", async (line, expected) => {
  const node = await testNode();
  await node.receive(location({ operations, variables: { ID: "urn:p#Id" } }));
  const [method, path] = line.split(" ");
  const { status } = await fetch(node.listener.url + path, { method });
  if (typeof expected === "number") expect([status, node.stored]).toEqual([expected, []]);
  else expect(Object.fromEntries(node.stored[0].message.context.promoted)).toMatchObject(expected);
});

test.each([
  [{}, 200, "application/json"],
  [{ "WCF.OutboundHttpStatusCode": "NotFound", "WCF.OutboundHttpHeaders": "Content-Type: text/x" }, 404, "text/x"],
  [{ "WCF.OutboundHttpStatusCode": "204" }, 204, null],
  [{ "WCF.OutboundHttpStatusCode": "Fine" }, 502, "text/plain; charset=utf-8"],
  [{ "WCF.OutboundHttpStatusDescription": "a\r\nb: c" }, 502, "text/plain; charset=utf-8"],
])("a reply with %j is answered with %i", async (properties, status, type) => {
  const node = await testNode();
  const reply = { context: contextOf(properties), parts: [{ name: "body", body: bodyOf("{}") }] };
  await node.receive(
    location(),
    replying(() => reply),
  );
  const response = await fetch(`${node.listener.url}/api`);
  expect([response.status, response.headers.get("content-type")]).toEqual([status, type]);
});

test("a caller sees no internal error text", async () => {
  const node = await testNode();
  const error = new WaybillError("routing.no-subscriber", { message: "Nothing subscribes at Ledger." });
  await node.receive(location(), { submit: async () => ({ status: "refused", error }) });
  const response = await fetch(`${node.listener.url}/api`);
  expect([response.status, await response.text()]).toEqual([422, expect.not.stringContaining("Ledger")]);
});

test("ADP-23 sends by operation, with no body for GET, and reads the reply's status", async () => {
  const node = await testNode();
  const requests = partner(node, "/api/*", ({ method }) => [method === "GET" ? 404 : 409, "None", { etag: "1" }]);
  const settings = {
    url: `${node.listener.url}/api/?key=1`,
    operations: [
      { name: "Find", method: "GET", path: "orders/{id}?since={Date}" },
      { name: "Place", path: "/orders" },
    ],
    variables: { ID: "urn:p#Id" },
    acceptStatuses: [404],
  };
  const sender = await node.sender(port(node, settings), { twoWay: true });
  const send = (properties) => sender.send(node.outgoing("<a/>", {}, contextOf(properties)));
  const reply = await send({ "BTS.Operation": "Find", "urn:p#Id": "../7?x", Date: "1&2" });
  await expect(send({ "BTS.Operation": "Place" })).rejects.toThrow("409");
  for (const id of [{}, { "urn:p#Id": ".." }, { "urn:p#Id": "" }]) {
    const failure = { code: "rest.bad-variable", advice: { permanent: true } };
    await expect(send({ "BTS.Operation": "Find", Date: "", ...id })).rejects.toMatchObject(failure);
  }
  expect(requests.map(({ method, url, body, headers }) => [method, url, body, headers["content-type"]])).toEqual([
    ["GET", "/api/orders/..%2F7%3Fx?key=1&since=1%262", "", undefined],
    ["POST", "/api/orders?key=1", "<a/>", "application/xml"],
  ]);
  expect([reply.context.promoted.get("WCF.InboundHttpStatusCode"), String(mainBody(reply).bytes)]).toEqual([
    404,
    "None",
  ]);
  expect(reply.context.text("WCF.InboundHttpHeaders")).toContain("etag: 1\r\n");
});

test("PORT-16 a dynamic port calls REST or SOAP by its transport type", async () => {
  const node = await testNode();
  const requests = partner(node, "/api/*");
  const send = async (properties) => {
    const context = contextOf(properties);
    const endpoint = dynamicEndpoints(builtInAdapters)(`${node.listener.url}/api`, context);
    await (await node.sender(endpoint)).send(node.outgoing("<a/>", {}, context));
  };
  await send({
    "BTS.OutboundTransportType": "WCF-WebHttp",
    "WCF.HttpMethodAndUrl": '<BtsHttpUrlMapping><Operation Method="PUT" Url="/7"/></BtsHttpUrlMapping>',
    "WCF.HttpHeaders": "content-type: application/json\nX-Shop: 7",
    "WCF.SecurityMode": "TransportCredentialOnly",
    "WCF.TransportClientCredentialType": "Basic",
    "WCF.UserName": "ann",
    "WCF.Password": "pw",
  });
  await send({
    "BTS.OutboundTransportType": "WCF-Custom",
    "WCF.BindingType": "basicHttpBinding",
    "WCF.Action": "urn:a",
  });
  await expect(send({ "BTS.OutboundTransportType": "WCF-NetTcp" })).rejects.toThrow("WCF-NetTcp");
  await expect(send({ "BTS.OutboundTransportType": "WCF-WSHttp" })).rejects.toThrow("SecurityMode");
  const headers = { "content-type": "application/json", "x-shop": "7", authorization: `Basic ${btoa("ann:pw")}` };
  expect(requests).toMatchObject([{ method: "PUT", url: "/api/7", headers }, { headers: { soapaction: '"urn:a"' } }]);
});

test("any value comes back from the URL that it was put in", () => {
  const template = new UrlTemplate("/kö p/{a}/x?q={b}");
  const value = fc.string({ unit: "binary", minLength: 1 }).filter((text) => !/^\.\.?$/.test(text));
  fc.assert(
    fc.property(value, value, (a, b) => {
      const url = new URL(
        template.expand(new URL("http://host"), (name) => ({ a, b })[name]),
        "http://host",
      );
      expect(Object.fromEntries(template.match(url.pathname, url.search))).toEqual({ a, b });
    }),
    { seed: 23 },
  );
});

test("with BTS.IsDynamicSend a message steers a static port, but only on that port's server", async () => {
  const [node, stranger] = [await testNode(), await testNode()];
  const [requests, strays] = [partner(node, "/*"), partner(stranger, "/*")];
  const rest = await node.sender(port(node, { method: "PUT", token: "t" }));
  const soap = await node.sender(endpointOf(soapAdapter.send, { url: `${node.listener.url}/api` }));
  const send = (sender, properties) =>
    sender.send(node.outgoing("<a/>", {}, contextOf({ "BTS.IsDynamicSend": true, ...properties })));
  const address = { "BTS.OutboundTransportLocation": `${node.listener.url}/v2?a=1` };
  await send(rest, { ...address, "WCF.HttpMethodAndUrl": "GET", "BTS.IsDynamicSend": false });
  await send(rest, address);
  await send(rest, { "WCF.HttpMethodAndUrl": "get" });
  await send(rest, {
    "WCF.HttpMethodAndUrl": '<BtsHttpUrlMapping><Operation Method="PATCH" Url="/{id}"/></BtsHttpUrlMapping>',
    "WCF.VariablePropertyMapping": '<M><Variable Name="id" PropertyName="Id" PropertyNamespace="urn:p"/></M>',
    "urn:p#Id": "7",
  });
  await send(soap, address);
  for (const [sender, properties] of [
    [rest, { "BTS.OutboundTransportLocation": stranger.listener.url }],
    [soap, { "BTS.OutboundTransportLocation": stranger.listener.url }],
    [rest, { "BTS.OutboundTransportLocation": "orders" }],
    [rest, { "WCF.HttpMethodAndUrl": "GET /7" }],
  ])
    await expect(send(sender, properties)).rejects.toMatchObject({ code: "adapter.bad-address" });
  const lines = requests.map(({ method, url }) => `${method} ${url}`);
  expect([lines, strays]).toEqual([["PUT /api", "PUT /v2?a=1", "GET /api", "PATCH /api/7", "POST /v2?a=1"], []]);
});
