import { WaybillError } from "../../base/index.ts";
import { escapeAttribute, isBlank, noName, readerOf, Token, xmlNamespace } from "../../xml/index.ts";
import { DotNetException } from "../runtime/exceptions.ts";
import { nodeTypes } from "./node-types.ts";
import type { XmlDocument, XmlNode } from "./nodes.ts";

/** Gives a fault in XML or XPath as the exception that C# can catch. A limit is not caught. */
export function throwingAs<T>(typeName: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof WaybillError) || error.code.startsWith("limit.")) throw error;
    const place = error.line === undefined ? "" : ` Line ${error.line}, position ${error.column ?? 1}.`;
    throw new DotNetException(typeName, error.message + place);
  }
}

/** The top nodes of a document, made by `document` but not yet in it. */
export function readNodes(xml: Buffer | string, document: XmlDocument, keepsAllSpace = false): XmlNode[] {
  return throwingAs("System.Xml.XmlException", () => read(xml, document, keepsAllSpace));
}

/** The nodes of an element's content, in which the prefixes of `context` may be used. */
export function readContent(xml: string, context: XmlNode): XmlNode[] {
  const declarations = Array.from(context.namespaces(), ([prefix, uri]) =>
    prefix === "xml" ? "" : ` xmlns${prefix && ":"}${prefix}="${escapeAttribute(uri)}"`,
  );
  const content = xml.replace(/^<\?xml\s.*?\?>/, "");
  return [...readNodes(`<content${declarations.join("")}>${content}</content>`, context.document)[0]!.children];
}

function read(xml: Buffer | string, document: XmlDocument, keepsAllSpace: boolean): XmlNode[] {
  const reader = readerOf(xml, { dtd: "parse" });
  const top: XmlNode[] = [];
  const open: XmlNode[] = [];
  const add = (node: XmlNode): XmlNode => open.at(-1)?.link(node) ?? top[top.push(node) - 1]!;
  const keepsSpace = (): boolean =>
    keepsAllSpace ||
    document.preservesWhitespace ||
    open.findLast((element) => element.attribute("space", xmlNamespace))?.attribute("space", xmlNamespace)!.value ===
      "preserve";

  for (let token = reader.next(); token !== Token.EndOfDocument;) {
    if (token === Token.Text || token === Token.CData) {
      const kind = token;
      let text = "";
      for (; token === kind; token = reader.next()) text += reader.text();
      const type = kind === Token.CData ? nodeTypes.CDATA : isBlank(text) ? nodeTypes.Whitespace : nodeTypes.Text;
      if (type !== nodeTypes.Whitespace || keepsSpace()) add(document.create(type, noName, text));
      else open.at(-1)!.isShort = false;
      continue;
    }
    if (token === Token.StartElement) {
      const element = add(document.create(nodeTypes.Element, reader.name));
      for (const { prefix, uri } of reader.declaredNamespaces()) {
        element.link(document.createAttribute(prefix ? `xmlns:${prefix}` : "xmlns", "", uri));
      }
      for (const slot of reader.attributes.slots.slice(0, reader.attributeCount)) {
        element.link(document.create(nodeTypes.Attribute, slot.name, slot.value(reader.buffer)));
      }
      element.isShort = reader.selfClosing;
      open.push(element);
    } else if (token === Token.EndElement) open.pop();
    else if (token === Token.Comment) add(document.create(nodeTypes.Comment, noName, reader.text()));
    else if (token === Token.Declaration) add(document.create(nodeTypes.XmlDeclaration, noName, reader.text().trim()));
    else if (token === Token.ProcessingInstruction) {
      add(document.create(nodeTypes.ProcessingInstruction, reader.name, reader.text()));
    }
    token = reader.next();
  }
  return top;
}
