import { expect, test } from "vitest";
import {
  answer,
  byId,
  copy,
  message,
  nextNote,
  noted,
  processOf,
  running,
  say,
  wait,
} from "./test-support/processes.ts";

const laterAsk = `<receive partnerLink="In" operation="ask" variable="ask">${byId()}</receive>`;
const call = `<invoke partnerLink="Out" operation="ask" inputVariable="ask" outputVariable="answer"/>`;
const tell = `<invoke partnerLink="Out" operation="note" inputVariable="note"/>`;
const soapFault = (detail) =>
  `<s:Fault xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><faultcode>s:Client</faultcode><faultstring>x</faultstring>${detail}</s:Fault>`;

test("messages find their instance by a property, whose case counts, through a restart", async () => {
  const app = await running(processOf(laterAsk + say("$note.body") + answer, { start: noted }));
  const ids = ["ab", "AB", "Ab", "x".repeat(300)];
  for (const id of ids) await app.submit("In", message("Note", id, `for ${id}`));
  await app.restart();
  for (const id of ids.reverse())
    expect((await app.request("In", message("Ask", id))).value("/Answer")).toBe(`for ${id} `);
  expect(await app.instances()).toEqual([]);
});

test("a receive that joins two sets is found by the one that is initiated before it", async () => {
  const joining = (activity) =>
    activity.replace(byId(), byId("join").replace("</", `<correlation set="late" initiate="join"/></`));
  const declared = `<correlationSets><correlationSet name="late" properties="t:Id"/></correlationSets>`;
  const body = `<scope>${declared}<sequence>${joining(nextNote)}\n${joining(laterAsk)}${say("1")}${answer}</sequence></scope>`;
  const app = await running(processOf(body, { start: noted }));
  for (let count = 0; count < 2; count++) await app.submit("In", message("Note"));
  expect((await app.request("In", message("Ask"))).value("/Answer")).toBe("1 ");
});

test("a message with nothing to correlate it by is suspended, and says why", async () => {
  const app = await running(processOf(nextNote, { start: noted }));
  await app.submit("In", `<Note xmlns="urn:t"/>`);
  expect(await app.suspended()).toMatchObject([{ reason: expect.stringContaining("no values to correlate it by") }]);
});

test("event handlers run side by side, each with its own message and caller", async () => {
  const handler = `<onEvent partnerLink="In" operation="ask" variable="own" messageType="t:Ask">${byId()}
    <scope><sequence><wait><for>$own.body</for></wait><assign>${copy("string($own.body)", "$answer.body")}</assign>${answer}</sequence></scope></onEvent>`;
  const app = await running(
    processOf(`<scope><eventHandlers>${handler}</eventHandlers>${wait("PT5S")}</scope>`, { start: noted }),
  );
  await app.submit("In", message("Note"));
  await expect(app.request("In", message("Ask", "A", "PT9S"), { timeout: "1s" })).rejects.toThrow("no reply");
  const reply = await app.request("In", message("Ask", "A", "PT2S"));
  expect([reply.value("/Answer"), reply.at.getUTCSeconds()]).toEqual(["PT2S", 3]);
});

test("two receives that wait for one message conflict", async () => {
  const app = await running(processOf(`<flow>${laterAsk}${laterAsk}</flow>`, { start: noted }));
  await app.submit("In", message("Note"));
  expect((await app.request("In", message("Ask"))).value("/Fault/faultstring")).toBe("conflictingReceive");
});

test.each([
  ["declared", `<detail>${message("Refusal", "R")}</detail>`, "R"],
  ["undeclared", `<detail><Other xmlns="urn:t"/></detail>`, "other"],
  ["bare", "", "any"],
])("a partner's %s fault is caught", async (_, detail, expected) => {
  const handlers = `<catch faultName="t:No" faultVariable="f" faultMessageType="t:Refusal">${say("$f.body/@id")}</catch>
    <catch faultName="t:Other">${say("'other'")}</catch><catchAll>${say("'any'")}</catchAll>`;
  const app = await running(processOf(call.replace("/>", `>${handlers}</invoke>`) + answer));
  app.stub("Out", soapFault(detail));
  expect((await app.request("In", message("Ask"))).value("/Answer").trim()).toBe(expected);
});

test("a fault with no caller to tell suspends the instance, and resuming it calls only that partner again", async () => {
  const app = await running(processOf(`${tell}<assign>${copy("1", "$ask.body")}</assign>${call}`, { start: noted }));
  app.stub("Out", soapFault(""));
  await app.submit("In", message("Note"));
  expect(await app.suspended()).toMatchObject([
    { reason: expect.stringMatching(/p\.bpel:2.*Client: ask was answered with a fault/) },
  ]);
  app.stub("Out", message("Answer"));
  await app.resume();
  expect([await app.instances(), app.sent("Out").length, app.sent("Out.OneWay").length]).toEqual([[], 2, 1]);
});

test("an endpoint reference gives a partner link its address", async () => {
  const reference = `<literal><a:EndpointReference xmlns:a="http://www.w3.org/2005/08/addressing"><a:Address>https://example.com/desk</a:Address></a:EndpointReference></literal>`;
  const app = await running(
    processOf(`<assign><copy><from>${reference}</from><to partnerLink="Out"/></copy></assign>${tell}`, {
      start: noted,
    }),
  );
  await app.submit("In", message("Note"));
  expect(app.sent("Out")[0].properties["BTS.OutboundTransportLocation"]).toBe("https://example.com/desk");
});

test("a BPEL 1.1 process finds its WSDL, and takes and gives parts in the rpc style", async () => {
  const older = `<definitions targetNamespace="urn:old" xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:o="urn:old"
      xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:l="http://schemas.xmlsoap.org/ws/2003/05/partner-link/">
    <message name="Loan"><part name="who" type="xs:anyType"/><part name="amount" type="xs:int"/></message>
    <message name="Verdict"><part name="text" type="xs:string"/></message>
    <portType name="Bank"><operation name="borrow"><input message="o:Loan"/><output message="o:Verdict"/></operation></portType>
    <l:partnerLinkType name="Link"><l:role name="bank"><l:portType name="o:Bank"/></l:role></l:partnerLinkType>
  </definitions>`;
  const app = await running(
    `<process name="Old" targetNamespace="urn:p" xmlns="http://schemas.xmlsoap.org/ws/2003/03/business-process/"
        xmlns:b="http://schemas.xmlsoap.org/ws/2003/03/business-process/" xmlns:o="urn:old" suppressJoinFailure="yes">
      <partnerLinks><partnerLink name="In" partnerLinkType="o:Link" myRole="bank"/></partnerLinks>
      <variables><variable name="loan" messageType="o:Loan"/><variable name="verdict" messageType="o:Verdict"/></variables>
      <sequence>
        <flow><links><link name="small"/></links>
          <receive partnerLink="In" portType="o:Bank" operation="borrow" variable="loan" createInstance="yes">
            <source linkName="small" transitionCondition="b:getVariableData('loan', 'amount') &lt; 100"/></receive>
          <assign joinCondition="not(b:getLinkStatus('small'))"><target linkName="small"/>
            <copy><from>nobody</from><to variable="loan" part="who" query="/who/Name"/></copy></assign>
        </flow>
        <switch><case condition="b:getVariableData('loan', 'amount') = 0"><terminate/></case><otherwise><wait for="'PT1S'"/></otherwise></switch>
        <assign><copy><from expression="concat(b:getVariableData('loan', 'amount'), ' for ', b:getVariableData('loan', 'who', '/who/Name'))"/>
          <to variable="verdict" part="text"/></copy></assign>
        <reply partnerLink="In" portType="o:Bank" operation="borrow" variable="verdict"/>
      </sequence></process>`,
    { "wsdl/old.wsdl": older },
  );
  const borrow = (amount) =>
    app.request("In", `<o:borrow xmlns:o="urn:old"><who><Name>Ann</Name></who><amount>${amount}</amount></o:borrow>`);
  expect((await borrow(5)).value("/borrowResponse/text")).toBe("5 for Ann");
  expect((await borrow(500)).value("/borrowResponse/text")).toBe("500 for nobody");
  expect((await borrow(0)).text).toContain("terminated");
});
