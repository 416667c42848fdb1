import { type Finding, findingOf, type FindingKind, WaybillError } from "../../../base/index.ts";
import { isBlank, resolveName, type XmlElement, type XmlName, xmlNamespace } from "../../../xml/index.ts";
import { expandedName } from "../output/output.ts";
import { checkedName } from "../runtime/computed-names.ts";
import { defaultSymbols } from "../runtime/format-number.ts";

export const xsltNamespace = "http://www.w3.org/1999/XSL/Transform";
export const msxslNamespace = "urn:schemas-microsoft-com:xslt";

const stylesheetAttributes = "version id extension-element-prefixes exclude-result-prefixes";

/** The attributes of each element of XSLT 1.0. */
const attributesByElement = new Map(
  Object.entries({
    "apply-imports": "",
    "apply-templates": "select mode",
    attribute: "name namespace",
    "attribute-set": "name use-attribute-sets",
    "call-template": "name",
    choose: "",
    comment: "",
    copy: "use-attribute-sets",
    "copy-of": "select",
    "decimal-format": `name ${Object.keys(defaultSymbols).join(" ")}`,
    element: "name namespace use-attribute-sets",
    fallback: "",
    "for-each": "select",
    if: "test",
    import: "href",
    include: "href",
    key: "name match use",
    message: "terminate",
    "namespace-alias": "stylesheet-prefix result-prefix",
    number: "level count from value format lang letter-value grouping-separator grouping-size",
    otherwise: "",
    output:
      "method version encoding omit-xml-declaration standalone doctype-public doctype-system " +
      "cdata-section-elements indent media-type",
    param: "name select",
    "preserve-space": "elements",
    "processing-instruction": "name",
    sort: "select lang data-type order case-order",
    "strip-space": "elements",
    stylesheet: stylesheetAttributes,
    template: "match name priority mode",
    text: "disable-output-escaping",
    transform: stylesheetAttributes,
    "value-of": "select disable-output-escaping",
    variable: "name select",
    when: "test",
    "with-param": "name select",
  }).map(([element, attributes]) => [element, attributes.split(" ")]),
);

export const instructionNames: ReadonlySet<string> = new Set(
  words(
    "apply-imports apply-templates attribute call-template choose comment copy copy-of element fallback for-each if " +
      "message number processing-instruction text value-of variable",
  ),
);

export function isXslt(element: XmlElement | string, local?: string): boolean {
  return (
    typeof element !== "string" && element.namespace === xsltNamespace && (local ?? element.local) === element.local
  );
}

export function isInXslt1(element: XmlElement): boolean {
  return attributesByElement.has(element.local);
}

function* selfAndAncestors(element: XmlElement): Generator<XmlElement> {
  for (let current: XmlElement | undefined = element; current; current = current.parent) yield current;
}

/** An attribute that is plain on `xsl:stylesheet`, and has XSLT's namespace on a literal element. */
function standardAttribute(element: XmlElement, name: string): string | undefined {
  if (!isXslt(element)) return element.attribute(name, xsltNamespace);
  return element.parent ? undefined : element.attribute(name);
}

/** The version that it is under, if that is not 1.0. */
function laterVersion(element: XmlElement): string | undefined {
  const version = [...selfAndAncestors(element)].flatMap((each) => standardAttribute(each, "version") ?? [])[0];
  return version === undefined || Number(version) === 1 ? undefined : version;
}

/** It stands under a test of what the processor can do, so it is no fault that it uses something else. */
export function isGuarded(element: XmlElement): boolean {
  const tests = [...selfAndAncestors(element)].flatMap((each) => (isXslt(each, "choose") ? each.children : each));
  return tests.some((each) => isXslt(each) && /-available|system-property/.test(each.attribute("test") ?? ""));
}

export function invalid(message: string, hint: string, symbol?: string): WaybillError {
  return new WaybillError("xslt.invalid", { message, hint, symbol });
}

export function notXslt1(symbol: string): WaybillError {
  const hint = "Rewrite it in XSLT 1.0, or write the map in TypeScript.";
  return new WaybillError("xslt.unsupported", { message: `${symbol} is not part of XSLT 1.0.`, hint, symbol });
}

export function misplaced(element: XmlElement): WaybillError {
  if (isXslt(element) && !isInXslt1(element)) return notXslt1(element.qualified).at(element.place);
  const message = `${element.qualified} cannot stand here in ${element.parent?.qualified}.`;
  return invalid(message, "Move or remove it.", element.qualified).at(element.place);
}

export function required(element: XmlElement, attribute: string): string {
  const value = element.attribute(attribute);
  if (value !== undefined) return value;
  throw invalid(`${element.qualified} has no "${attribute}" attribute.`, "Add one.", element.qualified);
}

export function yesOrNo(element: XmlElement, attribute: string): boolean | undefined {
  const value = element.attribute(attribute)?.trim();
  if (value === "yes" || value === "no") return value === "yes";
  if (value === undefined || laterVersion(element)) return undefined;
  throw invalid(`The attribute "${attribute}" is "${value}".`, 'Use "yes" or "no".');
}

export function words(text: string | undefined): string[] {
  return text?.split(/[ \t\r\n]+/).filter(Boolean) ?? [];
}

export function nameIn(element: XmlElement, text: string): XmlName {
  return resolveName(checkedName(text), (prefix) => element.resolvePrefix(prefix));
}

/** The expanded name that an attribute gives. */
export function nameOf(element: XmlElement, attribute = "name"): string {
  return expandedName(nameIn(element, required(element, attribute)));
}

/** The namespace of a prefix in a list such as `exclude-result-prefixes`. */
export function namespaceOfPrefix(element: XmlElement, prefix: string): string {
  return prefix === "#default" ? element.resolvePrefix("")! : nameIn(element, `${prefix}:any`).namespace;
}

/** The namespaces that attributes such as `exclude-result-prefixes` list, on an element or around it. */
export function namespacesListed(element: XmlElement, ...attributes: string[]): string[] {
  return [...selfAndAncestors(element)].flatMap((each) =>
    attributes
      .flatMap((attribute) => words(standardAttribute(each, attribute)))
      .flatMap((prefix) => (prefix === "#all" ? [...each.namespaces().values()] : namespaceOfPrefix(each, prefix))),
  );
}

/** An element's content, without the white space that XSLT strips from a stylesheet. */
export function contentOf(element: XmlElement): (XmlElement | string)[] {
  const space = [...selfAndAncestors(element)].flatMap((each) => each.attribute("space", xmlNamespace) ?? [])[0];
  return element.content.filter((item) => typeof item !== "string" || space === "preserve" || !isBlank(item));
}

/** Gathers findings, so that one fault does not hide the next. */
export class Findings {
  readonly all: Finding[] = [];

  add(finding: Finding): void {
    const isSame = ({ message, line, file }: Finding): boolean =>
      message === finding.message && file === finding.file && (line === finding.line || finding.symbol !== undefined);
    if (!this.all.some(isSame)) this.all.push(finding);
  }

  /** Compiles one element, after checking its attributes. A fault becomes a finding at its place. */
  within<T>(element: XmlElement, compile: () => T): T | undefined {
    try {
      if (isXslt(element)) this.checkAttributes(element);
      return compile();
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error;
      this.add(findingOf(error.at(element.place), kindOf(error, element)));
      return undefined;
    }
  }

  /** XSLT 1.0 passes over what it does not know in a stylesheet of a later version. */
  passOver(element: XmlElement, symbol: string): void {
    if (!laterVersion(element)) throw notXslt1(symbol);
    const message = `${symbol} is not part of XSLT 1.0 and has no effect, as in .NET.`;
    this.add({ code: "xslt.ignored", kind: "warning", message, symbol, ...element.place });
  }

  private checkAttributes(element: XmlElement): void {
    const known = attributesByElement.get(element.local);
    for (const { local, namespace } of element.attributes) {
      if (!known || namespace !== "" || known.includes(local)) continue;
      const symbol = `${element.qualified}/@${local}`;
      // To pass over one of these would lose data.
      if (local === "select" || local === "separator") throw notXslt1(symbol);
      this.passOver(element, symbol);
    }
  }
}

function kindOf({ code }: WaybillError, element: XmlElement): FindingKind {
  if (code === "xslt.unknown-extension") return "needs-code";
  const mayBeLater = code === "xpath.syntax" || code === "xpath.unknown-function" || code === "xpath.arguments";
  return code === "xslt.unsupported" || (mayBeLater && laterVersion(element)) ? "unsupported" : "invalid";
}
