import { WaybillError } from "../../base/index.ts";
import { messageTypeOf, type Body, type Part } from "../../messages/index.ts";
import { parseElement, XmlWriter, type XmlName, type XmlReader } from "../../xml/index.ts";
import { between, copyElement, type Choice, type Reading } from "./xml-copies.ts";

export type QName = Pick<XmlName, "namespace" | "local">;

export const typeOf = ({ namespace, local }: QName): string => messageTypeOf(namespace, local);

export interface SoapVersion {
  readonly name: "1.1" | "1.2";
  readonly namespace: string;
  readonly contentType: string;
  /** The namespace of its binding in a WSDL. */
  readonly wsdlNamespace: string;
}

export const soapVersions: Readonly<Record<SoapVersion["name"], SoapVersion>> = {
  "1.1": {
    name: "1.1",
    namespace: "http://schemas.xmlsoap.org/soap/envelope/",
    contentType: "text/xml; charset=utf-8",
    wsdlNamespace: "http://schemas.xmlsoap.org/wsdl/soap/",
  },
  "1.2": {
    name: "1.2",
    namespace: "http://www.w3.org/2003/05/soap-envelope",
    contentType: "application/soap+xml; charset=utf-8",
    wsdlNamespace: "http://schemas.xmlsoap.org/wsdl/soap12/",
  },
};

const versionsByNamespace = new Map(Object.values(soapVersions).map((version) => [version.namespace, version]));

/** The version that defines an element, if it is SOAP's element of that name. */
export function versionOf(name: QName | undefined, local: "Envelope" | "Fault"): SoapVersion | undefined {
  return name?.local === local ? versionsByNamespace.get(name.namespace) : undefined;
}

export interface Header {
  readonly name: QName;
  /** It declares the namespaces that it uses. */
  readonly xml: string;
}

/** An envelope taken apart. Another document has no version and no headers, and is its own content. */
export interface Opened {
  version: SoapVersion | undefined;
  readonly headers: Header[];
  /** The name of the content. Undefined if the body is empty. */
  root: QName | undefined;
  /** The first element in the body, as UTF-8. */
  content: Body;
}

export async function openEnvelope(part: Pick<Part, "body" | "charset">, reading: Reading): Promise<Opened> {
  const opened: Opened = { version: undefined, headers: [], root: undefined, content: part.body };
  if (part.body.size === 0) return opened;
  let [inBody, hasBody] = [false, false];
  const choose = ({ depth, name }: XmlReader): Choice => {
    if (depth === 1 && (opened.version = versionOf(name, "Envelope"))) return "enter";
    if (depth === 2) {
      if (name.namespace !== opened.version!.namespace || hasBody) return "skip";
      hasBody = inBody = name.local === "Body";
      return inBody || name.local === "Header" ? "enter" : "skip";
    }
    if (depth === 3 && !inBody) return (xml) => opened.headers.push({ name, xml: xml.toString() });
    if (opened.root) return "skip";
    opened.root = name;
    return "keep";
  };
  const content = copyElement(part, reading, choose);
  opened.content = content instanceof Promise ? await content : content;
  if (opened.version && !hasBody)
    throw new WaybillError("soap.no-body", { message: "The SOAP envelope has no Body.", hint: "Add one." });
  return opened;
}

/** Its prefix is `s`, which headers that are written here may use. */
export function envelope({ namespace }: SoapVersion, headers: string, content: Body): Body {
  const head = `<s:Envelope xmlns:s="${namespace}">${headers && `<s:Header>${headers}</s:Header>`}<s:Body>`;
  return between(head, content, "</s:Body></s:Envelope>");
}

/** The children of a `<headers>` element, which the setting or property `source` holds. */
export function headersIn(xml: string | undefined, source: string): string {
  if (!xml?.trim()) return "";
  const refusal = (why: string): WaybillError =>
    new WaybillError("soap.bad-headers", {
      message: `${source} ${why}.`,
      hint: "Write the SOAP headers as the children of one <headers> element.",
    });
  let root;
  try {
    root = parseElement(xml, { dtd: "prohibit" });
  } catch {
    throw refusal("is not well-formed XML");
  }
  if (!/^(headers|unknownheaders)$/i.test(root.local)) throw refusal(`has the root <${root.local}>`);
  return root.children.map((child) => new XmlWriter().copy(child).take()).join("");
}
