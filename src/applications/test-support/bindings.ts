import { escapeText } from "../../xml/index.ts";

const pipeline = (tag: string, name: string) => `<${tag} Name="Microsoft.BizTalk.DefaultPipelines.${name}"/>`;

export function bindingsText({ sendPorts = [], receivePorts = [], rest = "" }) {
  return `<?xml version="1.0"?>
<BindingInfo xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
<SendPortCollection>
${sendPorts.join("\n")}
</SendPortCollection>
<ReceivePortCollection>
${receivePorts.join("\n")}
</ReceivePortCollection>
${rest}
</BindingInfo>`;
}

export function transport({
  tag = "PrimaryTransport",
  type = "FILE",
  address = "out/%MessageID%.xml",
  options = "",
  rest = "",
}) {
  const data = escapeText(`<CustomProps>${options}</CustomProps>`);
  return `<${tag}><Address>${address}</Address><TransportType Name="${type}"/><TransportTypeData>${data}</TransportTypeData>${rest}</${tag}>`;
}

export function sendPort(name: string, body = transport({}), attributes = 'IsStatic="true" IsTwoWay="false"') {
  return `<SendPort Name="${name}" ${attributes}>${pipeline("TransmitPipeline", "PassThruTransmit")}${body}</SendPort>`;
}

/** Each group is a list of [property, operator code, value]. */
export function filter(...groups: [string, number, string?][][]) {
  const statement = ([property, code, value = ""]) =>
    `<Statement Property="${property}" Operator="${code}" Value="${value}"/>`;
  const body = groups.map((group) => `<Group>${group.map(statement).join("")}</Group>`).join("");
  return `<Filter>${escapeText(`<?xml version="1.0" encoding="utf-16"?><Filter>${body}</Filter>`)}</Filter>`;
}

export function receivePort(
  name: string,
  { type = "FILE", address = "in/*.xml", location = "", port = "", twoWay = false } = {},
) {
  return `<ReceivePort Name="${name}" IsTwoWay="${twoWay}"><ReceiveLocations><ReceiveLocation Name="${name}Location">\
<Address>${address}</Address><ReceiveLocationTransportType Name="${type}"/>${pipeline("ReceivePipeline", "XMLReceive")}\
${location}</ReceiveLocation></ReceiveLocations>${port}</ReceivePort>`;
}

export const propertySchema = `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"
  xmlns:b="http://schemas.microsoft.com/BizTalk/2003" targetNamespace="urn:props">
  <xs:annotation><xs:appinfo><b:schemaInfo schema_type="property"/></xs:appinfo></xs:annotation>
  <xs:element name="Quantity" type="xs:int"/>
  <xs:element name="Pin" type="xs:string">
    <xs:annotation><xs:appinfo><b:fieldInfo isSensitive="true"/></xs:appinfo></xs:annotation>
  </xs:element>
</xs:schema>`;
