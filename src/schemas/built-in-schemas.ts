import { xmlNamespace, xsdNamespace } from "../xml/index.ts";
import { biztalkNamespace } from "./model.ts";

const schema = (namespace: string, content: string, form = "unqualified"): string =>
  `<xs:schema xmlns:xs="${xsdNamespace}" ${namespace && `xmlns="${namespace}" targetNamespace="${namespace}"`}
     elementFormDefault="${form}">${content}</xs:schema>`;
const record = (name: string, content: string, occurs = ""): string =>
  `<xs:element name="${name}" ${occurs}><xs:complexType>${content}</xs:complexType></xs:element>`;
const sequence = (...particles: string[]): string => `<xs:sequence>${particles.join("")}</xs:sequence>`;
const field = (name: string, type = "string", occurs = ""): string =>
  `<xs:element name="${name}" type="xs:${type}" ${occurs}/>`;
const optional = 'minOccurs="0"';
const anything = `${sequence('<xs:any minOccurs="0" maxOccurs="unbounded" processContents="lax"/>')}
  <xs:anyAttribute processContents="lax"/>`;

const soapEnvelope = [
  record("Envelope", sequence(`<xs:element ref="Header" ${optional}/>`, '<xs:element ref="Body"/>')),
  record("Header", anything),
  record("Body", anything),
].join("");
const soap11Fault = sequence(
  field("faultcode", "QName"),
  field("faultstring"),
  field("faultactor", "anyURI", optional),
  record("detail", anything, optional),
);
const soap12Fault = sequence(
  record("Code", sequence(field("Value", "QName"), record("Subcode", anything, optional))),
  record("Reason", sequence(field("Text", "anyType", 'maxOccurs="unbounded"'))),
  field("Node", "anyURI", optional),
  field("Role", "anyURI", optional),
  record("Detail", anything, optional),
);
const nack = `${sequence(field("NAckID"), field("ErrorCode"), field("ErrorCategory"), field("ErrorDescription"))}
  <xs:attribute name="Type" type="xs:string"/>`;
const xmlAttributes = ["lang", "space", "base", "id"].map((name) => `<xs:attribute name="${name}" type="xs:string"/>`);

/** The text of the schemas that every BizTalk installation has, by .NET name, and of the `xml:` attributes. */
export const builtInSchemas: ReadonlyMap<string, string> = new Map([
  [xmlNamespace, schema(xmlNamespace, xmlAttributes.join("")).replace(`xmlns="${xmlNamespace}"`, "")],
  ["Microsoft.XLANGs.BaseTypes.Any", schema(`${biztalkNamespace}/Any`, record("Root", anything))],
  ["BTS.NACK", schema("http://schema.microsoft.com/BizTalk/2003/NACKMessage.xsd", record("NACK", nack))],
  [
    "BTS.soap_envelope_1__1",
    schema("http://schemas.xmlsoap.org/soap/envelope/", soapEnvelope + record("Fault", soap11Fault)),
  ],
  [
    "BTS.soap_envelope_1__2",
    schema("http://www.w3.org/2003/05/soap-envelope", soapEnvelope + record("Fault", soap12Fault), "qualified"),
  ],
]);
