import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultLimits, MiB, WaybillError } from "../../base/index.ts";
import { bodyOf, Context, mainBody, readBody } from "../../messages/index.ts";
import { escapeText, parseElement } from "../../xml/index.ts";
import { receiveChecks, sendChecks } from "../conformance/checks.ts";
import { until } from "../conformance/test-node.ts";
import { partner, replying } from "../http/test-support/partner.ts";
import { conforms, endpointOf, testNode, textsOf } from "../test-support/rigs.ts";
import { openEnvelope, soapVersions } from "./envelopes.ts";
import { soapAdapter } from "./soap-adapter.ts";

const [soap11, soap12] = [soapVersions["1.1"].namespace, soapVersions["1.2"].namespace];
const wsa = "http://www.w3.org/2005/08/addressing";
const envelope = (body, { header = "", namespace = soap11, more = "" } = {}) =>
  `<e:Envelope xmlns:e="${namespace}"${more}><e:Header>${header}</e:Header><e:Body>${body}</e:Body></e:Envelope>`;
const fault11 = `<e:Fault><faultcode xmlns:b="urn:b">b:Closed</faultcode><faultstring>Shut for hush</faultstring><detail><Why xmlns="urn:b">Sunday</Why></detail></e:Fault>`;
const location = (settings = {}) => endpointOf(soapAdapter.receive, { route: "/service", ...settings });
const port = (node, settings = {}) =>
  endpointOf(soapAdapter.send, { url: `${node.listener.url}/service`, ...settings });
const messageOf = (xml, context = new Context()) => ({ context, parts: [{ name: "body", body: bodyOf(xml) }] });
const textOf = async (message) => String(await readBody(mainBody(message), 1e9));

async function call(node, body, headers = {}) {
  const init = { method: "POST", body, headers: { "content-type": "text/xml", ...headers } };
  const response = await fetch(`${node.listener.url}/service`, init);
  return { status: response.status, text: await response.text() };
}

/** A two-way port, and a service that gives it this answer. */
async function calling(answer, settings = {}, twoWay = true) {
  const node = await testNode();
  const requests = partner(node, "/service", () => answer);
  const sender = await node.sender(port(node, settings), { twoWay });
  return { requests, send: (content = "<a/>", context?) => sender.send(node.outgoing(content, {}, context)) };
}

conforms("SOAP receive", receiveChecks, (node) => ({
  endpoint: location({ bodyPath: "/Data", bodyEncoding: "base64" }),
  async deliver(content) {
    const headers = { "idempotency-key": randomUUID() };
    await until(
      async () => (await call(node, envelope(`<Data>${content.toString("base64")}</Data>`), headers)).status === 202,
    );
  },
}));

conforms("SOAP send", sendChecks, (node) => {
  const arrived = new Map();
  let isAway = false;
  partner(node, "/service", ({ body }) => {
    if (isAway) return undefined;
    const [id, data] = ["MessageID", "Data"].map((name) => parseElement(body).descendants(name)[0].text);
    arrived.set(id, Buffer.from(data, "base64"));
    return [202];
  });
  const endpoint = port(node, { addressing: 1, template: '<Data><bts-msg-body encoding="base64"/></Data>' });
  return { endpoint, arrived: () => [...arrived.values()], setAway: (away) => void (isAway = away) };
});

test.each([
  [{}, '<o:Order xmlns:o="urn:o" xmlns:t="urn:t" k="t:x"><Id>3c612f3e</Id></o:Order>'],
  [{ bodyPath: "/*/Id" }, "<Id>3c612f3e</Id>"],
  [{ bodyPath: "/*/Id", bodyEncoding: "string" }, "3c612f3e"],
  [{ bodyPath: "/*/Id", bodyEncoding: "hex" }, "<a/>"],
  [{ bodyPath: "/*/@k" }, "t:x"],
  [{ keepEnvelope: true }, expect.stringMatching(/^<e:Envelope.*<Second\/>/)],
])("ADP-20 finds the message by %j, and keeps the headers", async (settings, expected) => {
  const node = await testNode();
  await node.receive(location(settings));
  const parts = { header: "<o:Shop>7</o:Shop>", more: ' xmlns:o="urn:o" xmlns:t="urn:t" xmlns:unused="urn:u"' };
  const request = envelope('<o:Order k="t:x"><Id>3c612f3e</Id></o:Order><Second/>', parts);
  expect((await call(node, request, { soapaction: '"urn:place"' })).status).toBe(202);
  const { context } = node.stored[0].message;
  expect(textsOf(node)).toEqual([expected]);
  expect(context.promoted.get("WCF.Action")).toBe("urn:place");
  expect(context.text("WCF.InboundHeaders")).toBe('<headers><o:Shop xmlns:o="urn:o">7</o:Shop></headers>');
});

test("the content of an envelope is the same wherever its chunks are cut", async () => {
  const node = await testNode();
  const reading = { limits: defaultLimits, spool: () => node.outgoing("").spool };
  await fc.assert(
    fc.asyncProperty(
      fc.string({ unit: "grapheme", minLength: 1 }),
      fc.integer({ min: 1, max: 90 }),
      async (text, size) => {
        const xml = `<o:A>${escapeText(text)}</o:A>`;
        const bytes = Buffer.from(envelope(xml, { header: xml, more: ' xmlns:o="urn:o"' }));
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
          bytes.subarray(n * size, (n + 1) * size),
        );
        const { headers, content } = await openEnvelope(
          { body: { size: bytes.length, chunks: () => chunks } },
          reading,
        );
        for (const copy of [headers[0].xml, content.bytes])
          expect(parseElement(copy)).toMatchObject({ namespace: "urn:o", text });
      },
    ),
    { seed: 8, numRuns: 200 },
  );
});

test.each([
  ["", "s:Client", "The request is empty"],
  ["<html><br></html>", "s:Client", "Line 1"],
  ["<Order/>", "s:Client", "not a SOAP envelope"],
  [envelope("<a/>").slice(0, -5), "s:Client", "ends"],
  [`<!DOCTYPE a [<!ENTITY b "c">]>${envelope("<a/>")}`, "s:Client", "DOCTYPE"],
  [envelope("<a/>", { namespace: "urn:other" }), "s:VersionMismatch", "namespace"],
  [`<e:Envelope xmlns:e="${soap11}"/>`, "s:Client", "no Body"],
  [envelope("<a/>", { header: `<h>${"x".repeat(MiB)}</h>` }), "s:Client", "headers are larger"],
])("bad request %# gets a fault that names the cause, and is not stored", async (request, code, reason) => {
  const node = await testNode();
  await node.receive(location());
  const { status, text } = await call(node, request);
  const fault = parseElement(text)
    .descendants("Fault")[0]
    .children.map((child) => child.text);
  expect([status, fault, node.stored]).toEqual([500, [code, expect.stringContaining(reason)], []]);
});

test("parameters with too many elements are refused", async () => {
  const node = await testNode();
  await node.receive(location({ wrapped: true }));
  expect((await call(node, envelope(`<Put>${"<a/>".repeat(500_000)}</Put>`))).text).toContain("500,000 tags");
});

test.each([false, true])("tells a caller of an internal error only if showErrors is %s", async (showErrors) => {
  const node = await testNode();
  const error = new WaybillError("routing.no-subscriber", { message: "Nothing subscribes at Ledger." });
  await node.receive(location({ showErrors }), { submit: async () => ({ status: "refused", error }) });
  const { status, text } = await call(node, envelope("<a/>"));
  expect([status, text.includes("Ledger"), node.warnings]).toEqual([500, showErrors, ["http.refused"]]);
});

test("ADP-19 answers SOAP 1.2 with WS-Addressing in kind, with the reply's own headers", async () => {
  const node = await testNode();
  const context = new Context().write(
    "WCF.OutboundCustomHeaders",
    '<headers><Ticket xmlns="urn:t">9</Ticket></headers>',
  );
  await node.receive(
    location(),
    replying(() => messageOf('\uFEFF<?xml version="1.0"?>\n<Done/>', context)),
  );
  const header = "<a:Action>urn:place</a:Action><a:MessageID>urn:m</a:MessageID>";
  const { text } = await call(node, envelope("<a/>", { header, namespace: soap12, more: ` xmlns:a="${wsa}"` }));
  const reply = parseElement(text);
  expect(reply.namespace).toBe(soap12);
  expect(reply.child("Header").children.map((each) => each.text)).toEqual(["urn:placeResponse", "urn:m", "9"]);
  expect(text).toContain("<s:Body><Done/></s:Body>");
});

test("a fault of the other version is converted, with its code and detail", async () => {
  const node = await testNode();
  await node.receive(
    location(),
    replying(() => messageOf(envelope(fault11))),
  );
  const { status, text } = await call(node, envelope("<a/>", { namespace: soap12 }));
  const [fault] = parseElement(text).descendants("Fault", soap12);
  const subcode = fault.descendants("Value")[1];
  expect([status, fault.child("Reason").text]).toEqual([500, "Shut for hush"]);
  expect(subcode.resolveName(subcode.text)).toMatchObject({ namespace: "urn:b", local: "Closed" });
  expect(fault.child("Detail").child("Why", "urn:b").text).toBe("Sunday");
});

test("carries a large message both ways without holding it", async () => {
  const node = await testNode();
  await node.receive(
    location(),
    replying((message) => message),
  );
  const sender = await node.sender(port(node), { twoWay: true });
  const xml = `<Orders>${"<Line>ö</Line>".repeat(100_000)}</Orders>`;
  const reply = await sender.send(node.outgoing(xml));
  expect(mainBody(reply).bytes).toBeUndefined();
  expect((await textOf(reply)).replace(/ xmlns:s="[^"]*"/, "") === xml).toBe(true);
});

test.each(["text", "digest"])("a username token as %s proves its user, and is not stored", async (usernameToken) => {
  const node = await testNode();
  await node.receive(location({ usernameToken: true, users: { ann: "p<w" }, keepEnvelope: true }));
  const send = async (settings) => (await node.sender(port(node, settings))).send(node.outgoing("<a/>"));
  await send({ usernameToken, user: "ann", password: "p<w" });
  await expect(send({ usernameToken, user: "ann", password: "no" })).rejects.toThrow("FailedAuthentication");
  await expect(send({ usernameToken, user: "constructor", password: "no" })).rejects.toThrow("FailedAuthentication");
  await expect(send({})).rejects.toThrow("needs a username token");
  const [{ message, bytes }, ...others] = node.stored;
  expect([message.context.text("BTS.WindowsUser"), others]).toEqual(["ann", []]);
  expect(`${String(bytes)} ${message.context.text("WCF.InboundHeaders")}`).not.toContain("Password");
});

test("a digest token cannot be used twice", async () => {
  const { requests, send } = await calling([202], { usernameToken: "digest", user: "ann", password: "pw" });
  await send();
  const node = await testNode();
  await node.receive(location({ usernameToken: true, users: { ann: "pw" } }));
  expect((await call(node, requests[0].body)).status).toBe(202);
  expect((await call(node, requests[0].body)).text).toContain("used before");
});

test.each([
  [{ action: "urn:fixed" }, '"urn:fixed"'],
  [{ actions: { Place: "urn:place", Cancel: "urn:cancel" } }, '"urn:cancel"'],
  [{ actions: { Cancel: "" } }, '""'],
  [{}, '"urn:own%22%0D%0Ax: y"'],
])("ADP-22 with %j the action is %s", async (settings, action) => {
  const { requests, send } = await calling([202], settings);
  await send("<a/>", new Context().write("BTS.Operation", "Cancel").write("WCF.Action", 'urn:own"\r\nx: y'));
  expect(requests[0].headers.soapaction).toBe(action);
});

test("ADP-19 ADP-21 fills a template, in SOAP 1.2, and keeps the message's own namespace", async () => {
  const template = '<Put xmlns="urn:p"><bts-msg-body xmlns="http://www.microsoft.com/schemas/bts2007"/></Put>';
  const { requests, send } = await calling([202], { template, soapVersion: 1.2, action: "urn:put" });
  await send(Buffer.from("\uFEFF<Name>Åsa</Name>", "utf16le"));
  expect(requests[0].headers["content-type"]).toBe('application/soap+xml; charset=utf-8; action="urn:put"');
  expect(requests[0].body).toContain('<Put xmlns="urn:p"><Name xmlns="">Åsa</Name></Put>');
});

test.each([
  ["</s:Body><s:Header/>", {}, {}, "A SOAP body is XML"],
  ["<a/>", { actions: { A: "a", B: "b" } }, { "BTS.Operation": "C" }, "one of A, B"],
  ["<a/>", {}, { "WCF.OutboundCustomHeaders": "<headers><a></headers>" }, "<headers>"],
])("a message that cannot be a request fails for good, unsent (%#)", async (content, settings, properties, hint) => {
  const { requests, send } = await calling([202], settings);
  const failure = { advice: { permanent: true }, hint: expect.stringContaining(hint) };
  await expect(send(content, new Context(Object.entries(properties)))).rejects.toMatchObject(failure);
  expect(requests).toEqual([]);
});

test("ADP-21 a fault is the reply, or its detail is, or the attempt fails", async () => {
  const answer = [500, envelope(fault11)];
  const reply = await (await calling(answer)).send();
  expect([parseElement(await textOf(reply)).namespace, reply.context.promoted.get("WCF.IsFault")]).toEqual([
    soap11,
    true,
  ]);
  expect(await textOf(await (await calling(answer, { bodyPath: "/*/detail/*" })).send())).toBe(
    '<Why xmlns="urn:b">Sunday</Why>',
  );
  const settings = { propagateFaults: false, user: "ann", password: "hush" };
  await expect((await calling(answer, settings)).send()).rejects.toThrow(/a fault\. Closed: Shut for …$/);
  await expect((await calling(answer, {}, false)).send()).rejects.toMatchObject({ code: "soap.fault" });
});

test.each([
  [
    [200, "<!DOCTYPE html><html><br></html>", { "content-type": "text/html" }],
    "200 with text/html that is not a SOAP envelope",
  ],
  [[200, "<Done/>", { "content-type": "text/xml" }], "not a SOAP envelope"],
  [[200, envelope("<a/>").slice(0, -9)], "not a SOAP envelope. Line 1"],
  [[500, "<html>Oops"], "answered 500"],
  [[404, "None"], "answered 404"],
  [undefined, "The exchange with"],
])("answer %# is a failed attempt that names the cause", async (answer, text) => {
  for (const twoWay of [true, false]) await expect((await calling(answer, {}, twoWay)).send()).rejects.toThrow(text);
});
