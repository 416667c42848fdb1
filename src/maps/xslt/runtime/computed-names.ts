import { WaybillError } from "../../../base/index.ts";
import { isLocalName, isQualifiedName, resolveName, type XmlName, xmlName, xmlNamespace } from "../../../xml/index.ts";

export function checkedName(text: string): string {
  const name = text.trim();
  if (isQualifiedName(name)) return name;
  throw new WaybillError("xslt.bad-name", {
    message: `"${name.slice(0, 80)}" is not a valid XML name.`,
    hint: "A name starts with a letter, and holds no spaces.",
  });
}

export function instructionName(text: string): string {
  if (isLocalName(text) && text.toLowerCase() !== "xml") return text;
  throw new WaybillError("xslt.bad-name", {
    message: `"${text.slice(0, 80)}" cannot name a processing instruction.`,
    hint: 'Use a name without a colon, other than "xml".',
  });
}

const mostRemembered = 1000;

/** Gives the name that one `xsl:element` or `xsl:attribute` means by its `name` and `namespace`. */
export function nameResolver(
  inScope: ReadonlyMap<string, string>,
  isAttribute: boolean,
): (text: string, namespace?: string) => XmlName {
  const resolve = (text: string, namespace: string | undefined): XmlName => {
    const name = xmlName(checkedName(text));
    if (isAttribute && name.qualified === "xmlns") {
      throw new WaybillError("xslt.bad-name", {
        message: 'An attribute cannot be named "xmlns".',
        hint: "Give the element a namespace instead.",
      });
    }
    if (namespace === undefined) {
      if (name.prefix !== "") return resolveName(name.qualified, (prefix) => inScope.get(prefix));
      return xmlName(name.local, isAttribute ? "" : inScope.get(""));
    }
    if (namespace === xmlNamespace) return xmlName(`xml:${name.local}`, namespace);
    const keepsPrefix = namespace !== "" && name.prefix !== "xml" && name.prefix !== "xmlns";
    return xmlName(keepsPrefix ? name.qualified : name.local, namespace);
  };
  const remembered = new Map<string, XmlName>();
  return (text, namespace) => {
    const known = remembered.get(text);
    if (known && (namespace === undefined || known.namespace === namespace)) return known;
    if (remembered.size === mostRemembered) remembered.clear();
    const name = resolve(text, namespace);
    remembered.set(text, name);
    return name;
  };
}
