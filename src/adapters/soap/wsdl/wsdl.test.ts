import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseElement } from "../../../xml/index.ts";
import { receiveSettings } from "../settings.ts";
import { publicationOf } from "./contracts.ts";
import { WsdlDocuments } from "./documents.ts";
import { importedFiles } from "./import-wsdl.ts";
import { soapPortsOf } from "./ports.ts";
import { withAddress } from "./publication.ts";

const stock = readFileSync(new URL("../fixtures/Stock.wsdl", import.meta.url), "utf8");
const schema = (content) =>
  `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:types">${content}</xs:schema>`;
const importing = stock.replace(
  'namespace="urn:types"/>',
  'namespace="urn:types" schemaLocation="http://old/a.svc?xsd=xsd1"/>',
);

function imported(files) {
  const documents = new WsdlDocuments("a.wsdl", {
    read: (path) => Buffer.from(files[path]),
    find: (location) => (location in files ? location : undefined),
    beside: () => Object.keys(files),
  });
  return importedFiles(documents, soapPortsOf(documents)[0], "Stock");
}

test("an import that Visual Studio saved is found by its map, and never guessed among several", () => {
  const files = {
    "a.wsdl": importing,
    "One.xsd": schema('<xs:element name="One"/>'),
    "Two.xsd": schema('<xs:element name="Two"/>'),
  };
  expect(() => imported(files)).toThrow('The import "http://old/a.svc?xsd=xsd1" cannot be found.');
  const map = '<Group><MetadataFile FileName="Two.xsd" SourceUrl="http://old/a.svc?xsd=xsd1"/></Group>';
  const saved = imported({ ...files, "Reference.svcmap": map });
  expect(saved.get("Stock.xsd")).toContain('name="Two"');
  expect(saved.get("Stock.wsdl")).toContain('schemaLocation="Stock.xsd"');
});

test("a DataSet is imported as any content", () => {
  const wsdl = stock.replace('<xs:element name="Count" type="xs:int"/>', '<xs:element ref="xs:schema"/><xs:any/>');
  expect(imported({ "a.wsdl": wsdl }).get("Stock.xsd")).toContain('processContents="skip"');
});

test.each([
  ["<html/>", "wsdl.not-a-wsdl"],
  [stock.slice(0, 900), "xml.malformed"],
  [stock.replaceAll('use="literal"', 'use="encoded"'), "wsdl.encoded"],
  [stock.replace('message="s:CheckIn"', 'message="s:None"'), "wsdl.unresolved"],
  [stock.replace("soap/http", "soap/tcp"), "wsdl.no-soap-port"],
])("a WSDL that cannot be used is refused (%#)", (text, code) => {
  expect(() => imported({ "a.wsdl": text })).toThrow(expect.objectContaining({ code }));
});

test("the publishing wizard's description gives the service its namespace and operations", () => {
  const description = `<BtsServiceDescription TargetNamespace="urn:old">
    <MessageType Name="M" TargetNamespace="urn:shop" RootName="Order"/>
    <Service Name="Sales"><PortType><Operation Name="Place"><Input MessageType="M"/></Operation></PortType></Service>
  </BtsServiceDescription>`;
  const sources = { paths: () => ["Web/App_Data/ServiceDescription.xml"], read: () => Buffer.from(description) };
  const surroundings = { sources, operations: [], document: () => ({}) };
  const { operations, documents } = publicationOf(receiveSettings.parse({ route: "/Shop/sales.svc" }), surroundings);
  const wsdl = parseElement(withAddress(documents.get("wsdl"), 'http://h/"$&'));
  expect(operations).toMatchObject([{ name: "Place", action: "Place", request: { element: { local: "Order" } } }]);
  expect(wsdl.attribute("targetNamespace")).toBe("urn:old");
  expect(wsdl.descendants("address")[0].attribute("location")).toBe('http://h/"$&');
});
