import { escapeText } from "../../xml/index.ts";
import { stageIds } from "../plan.ts";

export function xsd(namespace, content, info = "") {
  return `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:b="http://schemas.microsoft.com/BizTalk/2003"
    xmlns:p="urn:props" xmlns="${namespace}" targetNamespace="${namespace}">${appinfo(info)}${content}</xs:schema>`;
}

export const appinfo = (content) => `<xs:annotation><xs:appinfo>${content}</xs:appinfo></xs:annotation>`;
export const field = (name, type = "string", more = "") => `<xs:element name="${name}" type="xs:${type}" ${more}/>`;
export const record = (name, content, { info = "", attributes = "", more = "" } = {}) =>
  `<xs:element name="${name}" ${more}>${appinfo(info)}
     <xs:complexType><xs:sequence>${content}</xs:sequence>${attributes}</xs:complexType></xs:element>`;

/** `Order/@id` in the form that BizTalk writes. */
export const xpath = (path) =>
  path
    .split("/")
    .map((step) => step.replace(/^(@?)(.*)/, "/$1*[local-name()='$2']"))
    .join("");

export const imports = `<b:imports><b:namespace prefix="p" uri="urn:props" location="Properties.xsd"/></b:imports>`;

/** By property; the key `distinguished` marks a distinguished field. */
function promotions(paths) {
  const items = Object.entries(paths).map(([name, path]) => {
    const kind = name === "distinguished" ? 'distinguished="true"' : `name="p:${name}"`;
    return `<b:property ${kind} xpath="${xpath(path)}"/>`;
  });
  return `<b:properties>${items.join("")}</b:properties>`;
}

const optional = 'minOccurs="0"';
const anything = '<xs:any minOccurs="0" maxOccurs="unbounded" processContents="lax"/>';
const envelope = (namespace, name, content, bodyPath, { info = "", attributes = "" } = {}) =>
  xsd(
    namespace,
    record(name, content, { info: `<b:recordInfo body_xpath="${xpath(bodyPath)}"/>${info}`, attributes }),
    `${imports}<b:schemaInfo is_envelope="yes"/>`,
  );

export const shop = {
  "Properties.xsd": xsd(
    "urn:props",
    [field("Id"), field("Region"), field("Sender"), field("Total", "decimal"), field("Due", "dateTime")].join("") +
      field("Count", "int") +
      field("Priority"),
    '<b:schemaInfo schema_type="property"/>',
  ),
  "Order.xsd": xsd(
    "urn:shop",
    record(
      "Order",
      field("Region", "string", optional) +
        field("Total", "decimal", optional) +
        field("Due", "dateTime", `${optional} nillable="true"`) +
        field("Priority", "string", `${optional} default="normal"`) +
        field("Note", "string", optional),
      {
        attributes: '<xs:attribute name="id" type="xs:string"/>',
        info: promotions({
          Id: "Order/@id",
          Region: "Order/Region",
          Total: "Order/Total",
          Due: "Order/Due",
          Priority: "Order/Priority",
          distinguished: "Order/Note",
        }),
      },
    ),
    imports,
  ),
  "Return.xsd": xsd("urn:shop", record("Return", field("Reason", "string", optional))),
  "Batch.xsd": envelope(
    "urn:shop",
    "Batch",
    field("Sender") + record("Items", anything) + field("Count", "int", optional),
    "Batch/Items",
    {
      info: promotions({ Sender: "Batch/Sender", Count: "Batch/Count" }),
      attributes: '<xs:attribute name="version" type="xs:string" fixed="2"/>',
    },
  ),
  "Box.xsd": envelope("urn:shop", "Box", anything, "Box"),
};

export const order = (content = "", attributes = "") => `<s:Order xmlns:s="urn:shop"${attributes}>${content}</s:Order>`;
export const batch = (items, after = "") =>
  `<s:Batch xmlns:s="urn:shop"><Sender>North</Sender><Items>${items}</Items>${after}</s:Batch>`;

const classOf = (name) => (name.includes(".") ? name : `Microsoft.BizTalk.Component.${name}`);
const stageOf = (name) => `<Stage CategoryId="${stageIds[name]}-4cce-4536-83fa-4a5040674ad6"><Components>`;

function stagesOf(stages, component) {
  const all = Object.entries(stages).map(([stage, components]) => {
    const listed = components.map(([name, properties = {}]) => component(classOf(name), Object.entries(properties)));
    return `${stageOf(stage)}${listed.join("\n")}</Components></Stage>`;
  });
  return `<Stages>${all.join("\n")}</Stages>`;
}

/** A pipeline as the designer saves it, from `{ stage: [[class, properties], …] }`. */
export function btp(policy, stages) {
  const types = { string: "string", number: "int", boolean: "boolean" };
  const property = ([name, value]) =>
    `<Property Name="${name}"><Value xsi:type="xsd:${types[typeof value]}">${escapeText(`${value}`)}</Value></Property>`;
  const component = (name, properties) =>
    `<Component><Name>${name}</Name><Properties>${properties.map(property).join("")}</Properties></Component>`;
  const text = `\uFEFF<?xml version="1.0" encoding="utf-16"?>
<Document xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" PolicyFilePath="BTS${policy}Policy.xml">
${stagesOf(stages, component)}</Document>`;
  return Buffer.from(text, "utf16le");
}

/** A port's overrides as a binding file holds them. */
export function pipelineData(stages) {
  const types = { string: 8, number: 3, boolean: 11 };
  const property = ([name, value]) =>
    `<${name} vt="${types[typeof value]}">${escapeText(`${typeof value === "boolean" ? -Number(value) : value}`)}</${name}>`;
  const component = (name, properties) =>
    `<Component Name="${name}"><Properties>${properties.map(property).join("")}</Properties></Component>`;
  return `<Root>${stagesOf(stages, component)}</Root>`;
}

const flatInfo = (root, more) => `${imports}<b:schemaInfo standard="Flat File" root_reference="${root}" ${more}/>`;
const delimited = (delimiter, order, more = "") =>
  `<b:recordInfo structure="delimited" child_delimiter_type="hex" child_delimiter="${delimiter}" child_order="${order}" ${more}/>`;

/** One tagged line of fields with commas between them. */
export function lineSchema(root, tag, fields, { promoted = {}, info = "" } = {}) {
  const line = record("Line", fields, { info: delimited("0x2C", "prefix", `tag_name="${tag}"`) });
  const paths = Object.entries(promoted).map(([property, name]) => [property, `${root}/Line/${String(name)}`]);
  const rootInfo = delimited("0x0D 0x0A", "postfix") + promotions(Object.fromEntries(paths));
  return xsd("urn:flat", record(root, line, { info: rootInfo }), flatInfo(root, info));
}
