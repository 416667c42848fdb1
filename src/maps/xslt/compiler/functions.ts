import { WaybillError } from "../../../base/index.ts";
import {
  type Code,
  coreFunctions,
  defineFunction as define,
  type FunctionDefinition,
  isNodeSet,
  isQualifiedName,
  literal,
  type NodeSet,
  noNode,
  toText,
  Uses,
  type XmlElement,
  type XmlName,
  xmlName,
  type XmlNode,
  type XmlTree,
  type XPathValue,
} from "../../../xml/index.ts";
import { Fragment } from "../output/fragment.ts";
import { expandedName } from "../output/output.ts";
import { numberFormatter } from "../runtime/format-number.ts";
import { formatDate, toUtc, xsdNumber } from "../runtime/msxsl.ts";
import { collators } from "../runtime/sorting.ts";
import { unknownKey } from "../runtime/transformation.ts";
import { instructionNames, invalid, isGuarded, msxslNamespace, nameIn, xsltNamespace } from "./grammar.ts";
import type { Symbols } from "./symbols.ts";

/** Where a call stands. */
interface Site {
  readonly symbols: Symbols;
  readonly element: XmlElement;
}

const ms = `{${msxslNamespace}}`;
const exsl = "{http://exslt.org/common}";
const systemProperties = new Map<string, string | number>([
  [`{${xsltNamespace}}version`, 1],
  [`{${xsltNamespace}}vendor`, "Waybill"],
]);

/** `compute` of some strings: now if they are literals, and otherwise whenever they change. */
function derived(
  symbols: Symbols,
  js: readonly string[],
  args: readonly Code[],
  compute: (...texts: string[]) => unknown,
): string {
  if (args.every(({ constant }) => typeof constant === "string")) {
    return symbols.program.constant(compute(...args.map(({ constant }) => constant as string)));
  }
  let last: { readonly texts: string[]; readonly result: unknown } | undefined;
  const remembering = (...texts: string[]): unknown => {
    if (!last?.texts.every((text, index) => text === texts[index])) last = { texts, result: compute(...texts) };
    return last.result;
  };
  return symbols.call(remembering, ...js);
}

function ofName(
  { symbols, element }: Site,
  result: "boolean" | "any",
  compute: (name: XmlName) => XPathValue,
): FunctionDefinition {
  return define(["string"], result, (js, args) => derived(symbols, js, args, (text) => compute(nameIn(element, text))));
}

function nodeSet(tree: XmlTree, value: XPathValue): NodeSet {
  if (isNodeSet(value)) return value;
  return [value instanceof Fragment ? value.rootIn(tree) : new Fragment(toText(tree, value)).rootIn(tree) + 1].filter(
    (node) => node < tree.size,
  );
}

function objectType(value: XPathValue): string {
  return isNodeSet(value) ? "node-set" : value instanceof Fragment ? "RTF" : typeof value;
}

function generateId(node: XmlNode): string {
  return node === noNode ? "" : `ID${node}`;
}

function unparsedEntityUri(tree: XmlTree, context: XmlNode, entity: string): string {
  return tree.declarations?.get(tree.root(context))?.unparsedUri(entity) ?? "";
}

function namespaceOfName(tree: XmlTree, context: XmlNode, name: string): string {
  return isQualifiedName(name) ? (tree.resolvePrefix(context, xmlName(name).prefix) ?? "") : "";
}

function formatsDates(letters: string, usualPicture: string): (site: Site) => FunctionDefinition {
  const format = (text: string, picture?: string, lang?: string): string =>
    formatDate(letters, text, picture || usualPicture, lang);
  return ({ symbols }) =>
    define(["string", "string", "string"], "string", (js) => symbols.call(format, ...js), { required: 1 });
}

const nodeSetFunction = ({ symbols }: Site): FunctionDefinition =>
  define(["any"], "nodes", ([value]) => symbols.call(nodeSet, "t", value!));

/** By expanded name. */
const xsltFunctions: Readonly<Record<string, (site: Site) => FunctionDefinition>> = {
  current: () => define([], "node", () => "c", { uses: Uses.Host }),
  document: ({ symbols, element }) =>
    define(
      ["any", "node"],
      "nodes",
      ([names, baseNode], [first]) => {
        if (typeof first?.constant === "string" && !baseNode) symbols.documents.read(first.constant, element.file!);
        else symbols.documents.readAllBeside(element.file!);
        return `r.documents(${names}, ${literal(element.file!).js}, ${baseNode})`;
      },
      { required: 1 },
    ),
  key: ({ symbols, element }) => {
    const keyName = (text: string): string => {
      const name = expandedName(nameIn(element, text));
      if (!symbols.keys.has(name)) throw unknownKey(name);
      return name;
    };
    const emit: FunctionDefinition["emit"] = ([name, values], args) =>
      `r.key(${derived(symbols, [name!], args.slice(0, 1), keyName)}, n, ${values})`;
    return define(["string", "any"], "nodes", emit, { uses: Uses.Node });
  },
  "format-number": ({ symbols, element }) => {
    const formatter = (pattern: string, format?: string): unknown => {
      const found = symbols.settings.decimalFormats.get(
        format === undefined ? "" : expandedName(nameIn(element, format)),
      );
      if (found) return numberFormatter(pattern, found);
      throw invalid(`No decimal format is named "${format}".`, "Declare it with xsl:decimal-format.", format);
    };
    const emit: FunctionDefinition["emit"] = ([number, ...texts], args) =>
      `${derived(symbols, texts, args.slice(1), formatter)}(${number})`;
    return define(["number", "string", "string"], "string", emit, { required: 2 });
  },
  "generate-id": ({ symbols }) =>
    define(["node"], "string", (js) => symbols.call(generateId, ...js), { defaultsToContext: true }),
  "unparsed-entity-uri": ({ symbols }) =>
    define(["string"], "string", (js) => symbols.call(unparsedEntityUri, "t", "n", ...js), { uses: Uses.Node }),
  "system-property": (site) => ofName(site, "any", (name) => systemProperties.get(expandedName(name)) ?? ""),
  "element-available": (site) =>
    ofName(site, "boolean", ({ qualified, local }) => {
      return site.element.resolveName(qualified)?.namespace === xsltNamespace && instructionNames.has(local);
    }),
  "function-available": (site) =>
    ofName(site, "boolean", (name) => {
      const key = expandedName(name);
      const isExtension = site.symbols.extensions(name.namespace).some((object) => object.has(name.local));
      return isExtension || coreFunctions.has(key) || Object.hasOwn(xsltFunctions, key);
    }),
  [`${ms}node-set`]: nodeSetFunction,
  [`${exsl}node-set`]: nodeSetFunction,
  [`${exsl}object-type`]: ({ symbols }) => define(["any"], "string", (js) => symbols.call(objectType, ...js)),
  [`${ms}format-date`]: formatsDates("yMd", "M/d/yyyy"),
  [`${ms}format-time`]: formatsDates("Hhmst", "h:mm:ss tt"),
  [`${ms}utc`]: ({ symbols }) => define(["string"], "string", (js) => symbols.call(toUtc, ...js)),
  [`${ms}number`]: ({ symbols }) => define(["string"], "number", (js) => symbols.call(xsdNumber, ...js)),
  [`${ms}local-name`]: ({ symbols }) =>
    define(["string"], "string", (js) =>
      symbols.call((name: string) => (isQualifiedName(name) ? xmlName(name).local : ""), ...js),
    ),
  [`${ms}namespace-uri`]: ({ symbols }) =>
    define(["string"], "string", (js) => symbols.call(namespaceOfName, "t", "c", ...js), { uses: Uses.Host }),
  [`${ms}string-compare`]: ({ symbols }) => {
    const collator = collators();
    const compare = (a: string, b: string, lang = "", flags = ""): number =>
      collator(lang, {
        sensitivity: flags.includes("i") ? "base" : "variant",
        caseFirst: flags.includes("u") ? "upper" : "lower",
      }).compare(a, b);
    return define(["string", "string", "string", "string"], "number", (js) => symbols.call(compare, ...js), {
      required: 2,
    });
  },
};

/** A function that XSLT, Microsoft or an extension object adds to XPath. */
export function xsltFunction(site: Site, name: XmlName, args: readonly Code[]): FunctionDefinition | undefined {
  const { symbols, element } = site;
  const key = expandedName(name);
  if (Object.hasOwn(xsltFunctions, key)) return xsltFunctions[key]!(site);
  const object = symbols.extensions(name.namespace).find((candidate) => candidate.has(name.local));
  if (!object) return missingFunction(site, name);
  const { value, findings } = object.compile(name.local, args.length);
  for (const finding of findings)
    symbols.findings.add(finding.file === undefined ? { ...finding, ...element.place } : finding);
  if (!value) return anyCall("undefined");
  const { call, state, takesTree, isPure, ...signature } = value;
  if (!isPure) symbols.effectCount++;
  const leading = [state ? symbols.state(state) : [], takesTree ? "t" : []].flat();
  const emit = (js: readonly string[]): string => symbols.call(call, ...leading, ...js);
  return { ...signature, emit, uses: isPure ? 0 : Uses.Effects };
}

function anyCall(js: string): FunctionDefinition {
  return define(["any"], "any", () => js, { required: 0, variadic: true, uses: Uses.Effects });
}

function missingFunction({ symbols, element }: Site, name: XmlName): FunctionDefinition | undefined {
  const error = new WaybillError("xslt.unknown-extension", {
    message: `Nothing supplies the function ${name.qualified}() of the namespace "${name.namespace}".`,
    hint: "Define it in an msxsl:script block, or bind the namespace to a class in the map's extension XML.",
    symbol: name.qualified,
  });
  if (isGuarded(element)) return anyCall(symbols.fail(error));
  if (name.namespace === "") return undefined;
  throw error;
}
