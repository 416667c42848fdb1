import { onTestFinished } from "vitest";
import { compileProcess } from "../../../applications/orchestrations/bpel-processes.ts";
import { memorySources } from "../../../applications/test-support/memory-sources.ts";
import { scratchFolder } from "../../../base/test-support/scratch.ts";
import { testApplication } from "../../../testing/index.ts";

const names = ["Ask", "Note", "Answer", "Refusal"];

export const wsdl = `<definitions targetNamespace="urn:t" xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:t="urn:t"
  xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:l="http://docs.oasis-open.org/wsbpel/2.0/plnktype"
  xmlns:v="http://docs.oasis-open.org/wsbpel/2.0/varprop">
<types><xs:schema targetNamespace="urn:t">
  ${names.map((name) => `<xs:element name="${name}"/>`).join("")}
  <xs:simpleType name="Digit"><xs:restriction base="xs:int"><xs:maxInclusive value="9"/></xs:restriction></xs:simpleType>
</xs:schema></types>
${names.map((name) => `<message name="${name}"><part name="body" element="t:${name}"/></message>`).join("")}
<portType name="Desk">
  <operation name="ask"><input message="t:Ask"/><output message="t:Answer"/><fault name="No" message="t:Refusal"/></operation>
  <operation name="note"><input message="t:Note"/></operation>
</portType>
<l:partnerLinkType name="Link"><l:role name="desk" portType="t:Desk"/></l:partnerLinkType>
<v:property name="Id" type="xs:string"/>
${["Ask", "Note"].map((name) => `<v:propertyAlias propertyName="t:Id" messageType="t:${name}" part="body"><v:query>@id</v:query></v:propertyAlias>`).join("")}
</definitions>`;

export const byId = (initiate = "no") =>
  `<correlations><correlation set="byId" initiate="${initiate}"/></correlations>`;
export const asked = `<receive partnerLink="In" operation="ask" variable="ask" createInstance="yes">${byId("yes")}</receive>`;
export const noted = `<receive partnerLink="In" operation="note" variable="note" createInstance="yes">${byId("yes")}</receive>`;
export const nextNote = `<receive partnerLink="In" operation="note" variable="note">${byId()}</receive>`;
export const answer = `<reply partnerLink="In" operation="ask" variable="answer"/>`;
export const copy = (from: string, to: string) => `<copy><from>${from}</from><to>${to}</to></copy>`;
export const wait = (duration: string) => `<wait><for>'${duration}'</for></wait>`;
/** Adds to the text of the answer. */
export const say = (text: string, links = "") =>
  `<assign>${links}${copy(`concat($answer.body, ${text}, ' ')`, "$answer.body")}</assign>`;

/** Its activities begin on line 2. */
export const processOf = (activities: string, { start = asked, variables = "", attributes = "" } = {}) =>
  `<process name="P" targetNamespace="urn:p" xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable"
    xmlns:bpel="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:t="urn:t"
    xmlns:xs="http://www.w3.org/2001/XMLSchema" ${attributes}>
  <import namespace="urn:t" location="t.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
  <partnerLinks>
    <partnerLink name="In" partnerLinkType="t:Link" myRole="desk"/>
    <partnerLink name="Out" partnerLinkType="t:Link" partnerRole="desk"/>
  </partnerLinks>
  <variables>
    ${names.map((name) => `<variable name="${name.toLowerCase()}" messageType="t:${name}"/>`).join("")}${variables}
  </variables>
  <correlationSets><correlationSet name="byId" properties="t:Id"/></correlationSets>
  <sequence>${start}<assign>${copy("''", "$answer.body")}</assign>`.replace(/\s+/g, " ") +
  `\n${activities}</sequence></process>`;

export const message = (name: string, id = "A", content = "") =>
  `<t:${name} xmlns:t="urn:t" id="${id}">${content}</t:${name}>`;

export const compiled = (process: string | Buffer, files = {}) =>
  compileProcess("p.bpel", undefined, memorySources({ "p.bpel": process, "t.wsdl": wsdl, ...files }));

export async function running(process: string, files = {}) {
  const app = await testApplication(scratchFolder({ "p.bpel": process, "t.wsdl": wsdl, ...files }), {
    now: "2030-01-31T00:00Z",
  });
  onTestFinished(() => app.close());
  return app;
}

/** The reply of a process that answers after its activities. */
export async function replyTo(activities: string, { content = "", files = {}, ...options } = {}) {
  const app = await running(processOf(activities + answer, options), files);
  return app.request("In", message("Ask", "A", content));
}

/** The text of that reply, or the name of its fault. */
export async function outcomeOf(activities: string, options = {}) {
  const reply = await replyTo(activities, options);
  return reply.values("/Fault/faultstring")[0] ?? reply.value("/Answer").trim();
}
