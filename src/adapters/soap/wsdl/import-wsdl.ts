import { XmlWriter, xsdNamespace, type XmlElement } from "../../../xml/index.ts";
import { rewritten } from "../rewriting.ts";
import { encodedRefusal } from "./contracts.ts";
import { linksIn, schemasIn, type WsdlDocuments } from "./documents.ts";
import { referenceIn, type WsdlPort } from "./ports.ts";
import { reference } from "./write-wsdl.ts";

const targetOf = (schema: XmlElement): string => schema.attribute("targetNamespace") ?? "";
const definesSomething = ({ children }: XmlElement): boolean =>
  children.some(({ local }) => !/^(import|include|annotation)$/.test(local));

/**
 * The files of an imported service, by name: `<name>.wsdl` with what it imports, and an .xsd for each schema that stood
 * inside. They refer to each other by these names, so none needs the service again.
 */
export function importedFiles(documents: WsdlDocuments, port: WsdlPort, name: string): Map<string, string> {
  if (port.isEncoded) throw encodedRefusal(port);
  const inline = documents.definitions.flatMap(schemasIn).filter(definesSomething);
  const schemas = [...[...documents.roots.values()].filter((root) => root.is("schema")), ...inline];
  const numbered = (roots: readonly XmlElement[], extension: string): [XmlElement, string][] =>
    roots.map((root, index) => [root, `${name}${index === 0 ? "" : `_${index + 1}`}.${extension}`]);
  const names = new Map([...numbered(documents.definitions, "wsdl"), ...numbered(schemas, "xsd")]);
  const attributeOf = new Map(
    [...documents.roots.values()].flatMap(linksIn).map((link) => [link.element, link.attribute]),
  );
  const fileOf = (namespace: string): string | undefined =>
    names.get(schemas.find((schema) => targetOf(schema) === namespace)!);

  const textOf = (root: XmlElement): string =>
    rewritten(root, {
      replace: (element) => (root.is("schema") ? inPlaceOfDataSet(element) : undefined),
      attributes(element) {
        const target = documents.targets.get(element);
        if (target) return { [attributeOf.get(element)!]: names.get(target) };
        // Inside a WSDL, schemas import each other by namespace alone.
        const isBare = root.is("schema") && element.is("import", xsdNamespace);
        return isBare ? { schemaLocation: fileOf(element.attribute("namespace") ?? "") } : undefined;
      },
    });
  const rpcNamespaces = [...new Set(port.rpcElements.map(({ element }) => element.namespace))];
  const files = [
    ...[...names].map(([root, file]) => [file, textOf(root)]),
    ...rpcNamespaces.map((namespace, index) => [`${name}_rpc${index || ""}.xsd`, rpcSchema(port, namespace, fileOf)]),
  ];
  return new Map(files.map(([file, text]) => [file!, `<?xml version="1.0" encoding="utf-8"?>\n${text}\n`]));
}

/** ASMX describes a DataSet by a reference to XSD's own `schema` element, which no schema file can resolve. */
function inPlaceOfDataSet(element: XmlElement): string | undefined {
  const holdsSchema =
    element.is("sequence") && element.children.some((child) => referenceIn(child, "ref")?.namespace === xsdNamespace);
  const anything = '<any minOccurs="0" maxOccurs="unbounded" processContents="skip"/>';
  return holdsSchema ? `<sequence xmlns="${xsdNamespace}">${anything}</sequence>` : undefined;
}

/** In the rpc style a body holds an element named for the operation, with a child for each part. */
function rpcSchema(port: WsdlPort, namespace: string, fileOf: (namespace: string) => string | undefined): string {
  const elements = port.rpcElements.filter(({ element }) => element.namespace === namespace);
  const typeOf = (part: XmlElement): ReturnType<typeof referenceIn> =>
    referenceIn(part, "type") ?? referenceIn(part, "element");
  const xml = new XmlWriter({ indent: "  " });
  xml.start("xs:schema", { "xmlns:xs": xsdNamespace, targetNamespace: namespace || undefined });
  const used = new Set(elements.flatMap(({ parts }) => parts.flatMap((part) => typeOf(part)?.namespace ?? [])));
  for (const other of used) {
    const schemaLocation = fileOf(other);
    if (schemaLocation === undefined) continue;
    if (other === namespace) xml.element("xs:include", "", { schemaLocation });
    else xml.element("xs:import", "", { namespace: other || undefined, schemaLocation });
  }
  for (const { element, parts } of elements) {
    xml.start("xs:element", { name: element.local }).start("xs:complexType").start("xs:sequence");
    for (const part of parts) {
      const [name, type] = [part.attribute("name"), typeOf(part)];
      const isTyped = part.attribute("type") !== undefined;
      xml.element("xs:element", "", {
        name: isTyped || !type ? name : undefined,
        ...(type && reference(isTyped ? "type" : "ref", type)),
      });
    }
    xml.end().end().end();
  }
  return xml.end().take();
}
