import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { defaultLimits, MiB, silentLogger, WaybillError } from "../../base/index.ts";
import { Context, mainBody, readBody } from "../../messages/index.ts";
import { receiveChecks, sendChecks } from "../conformance/checks.ts";
import { until } from "../conformance/test-node.ts";
import { conforms, endpointOf, testNode, textsOf } from "../test-support/rigs.ts";
import { httpAdapter } from "./http-adapter.ts";
import { HttpListener } from "./listener.ts";
import { shownProperty } from "./secrets.ts";
import { partner } from "./test-support/partner.ts";

const location = (settings = {}) => endpointOf(httpAdapter.receive, { route: "/orders", ...settings });
const port = (node, settings = {}) => endpointOf(httpAdapter.send, { url: `${node.listener.url}/orders`, ...settings });
const post = (node, init = {}, path = "/orders") =>
  fetch(node.listener.url + path, { method: "POST", body: "<a/>", ...init });
const statusOf = async (...args) => (await post(...args)).status;
const small = { limits: { ...defaultLimits, httpBodyBytes: 8 } };

conforms("HTTP receive", receiveChecks, (node) => ({
  endpoint: location(),
  async deliver(body) {
    const headers = { "idempotency-key": randomUUID() };
    await until(async () => (await statusOf(node, { body, headers })) === 202);
  },
}));

conforms("HTTP send", sendChecks, (node) => {
  const arrived = new Map();
  let isAway = false;
  node.listener.serve("/orders", (request, response) => {
    if (isAway) return void request.destroy();
    void buffer(request).then((body) => (arrived.set(request.headers["idempotency-key"], body), response.end()));
  });
  return { endpoint: port(node), arrived: () => [...arrived.values()], setAway: (away) => void (isAway = away) };
});

test("ADP-16 takes a POST's body or a GET's query, and answers 202 with the id", async () => {
  const node = await testNode();
  await node.receive(location({ keepHeaders: true }));
  const traceparent = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;
  const headers = { "content-type": 'text/csv; Charset="utf-16"', traceparent, "x-api-key": "hush", "x-shop": "7" };
  const response = await post(node, { headers }, "/ORDERS/");
  await fetch(`${node.listener.url}/orders?%3Cb+c%3D%22%C3%B6%22/%3E`);
  const [first] = node.stored;
  expect([response.status, response.headers.get("waybill-message-id")]).toEqual([202, first.messageId]);
  expect(first).toMatchObject({ traceparent, message: { parts: [{ contentType: "text/csv", charset: "utf-16" }] } });
  expect(first.message.context.text("HTTP.InboundHttpHeaders")).toContain("x-shop: 7\r\n");
  expect(first.message.context.text("HTTP.InboundHttpHeaders")).not.toContain("hush");
  expect(textsOf(node)).toEqual(["<a/>", '<b c="ö"/>']);
});

test("ADP-16 turns away what it cannot take, and stores none of it", async () => {
  const node = await testNode();
  const stop = await node.receive(location(), small);
  expect(await statusOf(node, { body: "" })).toBe(400);
  expect(await statusOf(node, {}, "/other")).toBe(404);
  expect(await statusOf(node, { method: "DELETE" })).toBe(405);
  expect(await statusOf(node, { body: "123456789" })).toBe(413);
  expect(await statusOf(node, { body: new Blob(["123456789"]).stream(), duplex: "half" })).toBe(413);
  await stop();
  const response = await post(node);
  expect([response.status, response.headers.get("retry-after"), node.stored]).toEqual([503, "1", []]);
  expect(node.warnings).toEqual(Array(4).fill("http.refused"));
});

test.each([
  [{ status: "refused", error: new WaybillError("xml.malformed", { message: "Unclosed tag." }) }, 400, "Unclosed"],
  [{ status: "refused", error: new WaybillError("routing.no-subscriber", { message: "Nobody." }) }, 422, "Nobody"],
  [{ status: "refused", error: new Error("internals") }, 500, "was not stored"],
  [{ status: "fault", messageId: "m1" }, 502, "m1"],
  [{ status: "timeout", messageId: "m2" }, 504, "m2"],
  [{ status: "repeat", messageId: "m3" }, 409, "m3"],
])("ADP-17 answers outcome %# with its status and reason", async (outcome, status, text) => {
  const node = await testNode();
  await node.receive(location(), { twoWay: true, request: async () => outcome });
  const response = await post(node);
  expect([response.status, await response.text()]).toEqual([status, expect.stringContaining(text)]);
  expect(node.warnings).toEqual(status === 400 || status === 422 ? ["http.refused"] : []);
});

test("ADP-17 can suspend failures, and return the id as a handle", async () => {
  const node = await testNode();
  await node.receive(location({ suspendFailedRequests: true, returnCorrelationHandle: true }));
  expect(await (await post(node)).text()).toBe(node.stored[0].messageId);
  expect(node.stored[0].onFailure).toBe("suspend");
});

test.each([5, 3 * MiB])("ADP-16 ADP-18 carries a reply of %i bytes, with its type", async (size) => {
  const node = await testNode();
  const request = async ({ message }, { respond }) => (
    await respond(message, "m"),
    { status: "replied", messageId: "m" }
  );
  await node.receive(location(), { twoWay: true, request });
  const outgoing = node.outgoing("x".repeat(size));
  Object.assign(outgoing.message.parts[0], { contentType: "text/csv", charset: "windows-1252" });
  const reply = await (await node.sender(port(node), { twoWay: true })).send(outgoing);
  expect(reply.parts[0]).toMatchObject({ contentType: "text/csv", charset: "windows-1252" });
  expect((await readBody(mainBody(reply), size)).equals(mainBody(outgoing.message).bytes)).toBe(true);
});

test.each([
  [307, { location: "/moved" }, undefined],
  [307, { location: "/orders" }, { code: "http.redirect" }],
  [302, { location: "/moved" }, { code: "http.redirect" }],
  [500, {}, { code: "http.status" }],
  [429, { "retry-after": "100" }, { advice: { retryAfterMs: expect.toSatisfy((ms) => ms >= 1e5 && ms <= 1.1e5) } }],
])("ADP-18 acts on %i %j", async (status, headers, failure) => {
  const node = await testNode();
  await node.receive(location({ route: "/moved" }));
  node.listener.serve("/orders", (_, response) => response.writeHead(status, headers).end());
  const sent = (await node.sender(port(node))).send(node.outgoing("a"));
  if (failure) await expect(sent).rejects.toMatchObject(failure);
  else await sent;
  expect(textsOf(node)).toEqual(failure ? [] : ["a"]);
});

test("ADP-18 follows no redirect to another server", async () => {
  const [node, other] = [await testNode(), await testNode()];
  await other.receive(location());
  node.listener.serve("/orders", (_, response) =>
    response.writeHead(308, { location: `${other.listener.url}/orders` }).end(),
  );
  await expect((await node.sender(port(node))).send(node.outgoing("a"))).rejects.toMatchObject({
    code: "http.redirect",
  });
});

test("ADP-18 gives up on a partner that hangs, or whose reply is too long", async () => {
  const node = await testNode();
  node.listener.serve(
    "/orders",
    (request, response) => request.headers["x-say"] && response.write(request.headers["x-say"]),
  );
  const attempt = async (settings) =>
    (await node.sender(port(node, settings), { twoWay: true, ...small })).send(node.outgoing("a"));
  await expect(attempt({ timeout: "30ms" })).rejects.toMatchObject({ code: "http.timeout" });
  await expect(attempt({ timeout: "100ms", headers: { "x-say": "half" } })).rejects.toMatchObject({
    code: "http.timeout",
  });
  await expect(attempt({ headers: { "x-say": "123456789" } })).rejects.toMatchObject({ code: "limit.too-large" });
  const bad = node.outgoing("a", {}, new Context().write("HTTP.UserHttpHeaders", "Host: elsewhere"));
  await expect((await node.sender(port(node))).send(bad)).rejects.toMatchObject({ code: "http.bad-header" });
});

test("ADP-18 basic and bearer logins name the caller, and keep callers' keys apart", async () => {
  const node = await testNode();
  await node.receive(location({ users: { shop: "pä:ss" }, tokens: { depot: "t0ken" } }));
  const attempt = async (login) => (await node.sender(port(node, login))).send(node.outgoing("a", { deliveryId: "k" }));
  for (const login of [{}, { user: "shop", password: "no" }, { token: "no" }])
    await expect(attempt(login)).rejects.toThrow("401");
  await attempt({ user: "shop", password: "pä:ss" });
  await attempt({ token: "t0ken" });
  expect(node.stored.map(({ message }) => [...message.context.written])).toEqual(
    ["shop", "depot"].map((user) => [["BTS.WindowsUser", user]]),
  );
});

test("HTTPS checks the server's certificate and the caller's", async () => {
  const node = await testNode();
  for (const name of ["server", "shop", "stranger"]) {
    const options = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1 -keyout ${name}.key -out ${name}.pem`;
    execFileSync("openssl", options.split(" "), { cwd: node.folder, stdio: "pipe" });
  }
  const as = (name) => ({ certificateFile: `${name}.pem`, keyFile: `${name}.key` });
  const probe = await HttpListener.open({ port: 0, log: silentLogger });
  const url = new URL("/orders", probe.url.replace("http", "https"));
  await probe.close();
  await node.receive(location({ tls: { port: url.port, ...as("server"), clientCaFile: "shop.pem" } }));
  const attempt = async (tls) => (await node.sender(port(node, { url: url.href, tls }))).send(node.outgoing("a"));
  await expect(attempt(as("shop"))).rejects.toMatchObject({ hint: expect.stringContaining("tls.caFile") });
  await expect(attempt({ caFile: "server.pem" })).rejects.toThrow("403");
  await expect(attempt({ caFile: "server.pem", ...as("stranger") })).rejects.toMatchObject({ blame: "environment" });
  await attempt({ caFile: "server.pem", ...as("shop") });
  expect(node.stored.map(({ message }) => message.context.read("BTS.WindowsUser"))).toEqual(["shop"]);
});

test("a failed send names its likely cause", async () => {
  const node = await testNode();
  node.listener.expectRoutes([]);
  const attempt = async (url) => (await node.sender(port(node, { url }))).send(node.outgoing("a"));
  await expect(attempt(`${node.listener.url}/nowhere`)).rejects.toMatchObject({
    message: `${node.listener.url}/nowhere answered 404 (Not Found).`,
    hint: "Check the path in url.",
  });
  await expect(attempt(node.listener.url.replace("http", "https"))).rejects.toMatchObject({
    message: expect.not.stringContaining("routines"),
    hint: expect.stringContaining("does not speak TLS"),
  });
});

test.each([500, 301])("the path of a URL from the environment is not shown after a %i", async (status) => {
  const node = await testNode();
  node.listener.serve("/hooks/hush", (_, response) => response.writeHead(status, { location: "/hooks/hush/" }).end());
  const settings = httpAdapter.send.settings.parse({ url: `${node.listener.url}/hooks/hush` });
  const endpoint = httpAdapter.send.endpoint(settings, (key) => key === "url");
  const { message } = await (await node.sender(endpoint)).send(node.outgoing("a")).catch((error) => error);
  expect(endpoint.address).toBe(`${node.listener.url}/…`);
  expect(message).toContain(`answered ${status}`);
  expect(message).not.toContain("hush");
});

test.each([
  ["BTS.OutboundTransportLocation", "https://u:p@ss@shop.example/a?to=x@y", "https://…@shop.example/a?…"],
  ["BTS.OutboundTransportLocation", "ftp://u:p/w@shop.example/a", "ftp://…@shop.example/a"],
  ["BTS.OutboundTransportLocation", "file:///out/a@b.xml", "file:///out/a@b.xml"],
  [
    "HTTP.UserHttpHeaders",
    "X-Shop: 7\r\nAuthorization: Bearer a:b\r\nX-Api-Key: c",
    "X-Shop: 7\r\nAuthorization: …\r\nX-Api-Key: …",
  ],
  ["Note", "who?", "who?"],
])("%s %j is shown without credentials", (key, text, shown) => {
  expect(shownProperty(key, text)).toBe(shown);
});

test("a node that is starting answers 503, and 404 only once it knows its routes", async () => {
  const listener = await HttpListener.open({ port: 0, log: silentLogger });
  onTestFinished(() => listener.close());
  expect(await statusOf({ listener })).toBe(503);
  listener.expectRoutes([]);
  expect(await statusOf({ listener })).toBe(404);
});

test("a compressed reply is published as its content, within the limit", async () => {
  const node = await testNode();
  const text = "<Receipt/>".repeat(50_000);
  const replies = [
    ["gzip", gzipSync(text)],
    ["br", brotliCompressSync("<a/>")],
    ["gzip", gzipSync(text + text)],
    ["gzip", gzipSync(text).subarray(0, 50)],
  ];
  const requests = partner(node, "/orders", () => {
    const [encoding, body] = replies[requests.length - 1];
    return [200, body, { "content-encoding": encoding }];
  });
  const sender = await node.sender(port(node, { maxReplySize: "600KB" }), { twoWay: true });
  const ask = async () => String(await readBody(mainBody(await sender.send(node.outgoing("a"))), MiB));
  expect([(await ask()) === text, await ask()]).toEqual([true, "<a/>"]);
  await expect(ask()).rejects.toMatchObject({ code: "limit.too-large" });
  await expect(ask()).rejects.toMatchObject({ code: "http.failed" });
});
