import { findEncoding, resolveName, type TreeOptions, type XmlElement, type XmlName } from "../../../xml/index.ts";
import { expandedName, type OutputSettings } from "../output/output.ts";
import { type DecimalSymbols, defaultSymbols } from "../runtime/format-number.ts";
import { invalid, nameIn, nameOf, namespaceOfPrefix, notXslt1, required, words, yesOrNo } from "./grammar.ts";

interface SpaceRule {
  readonly local: string | undefined;
  readonly namespace: string | undefined;
  readonly rank: number;
  readonly strips: boolean;
}

/** The declarations that hold no code. They are added by rising precedence, so a later one replaces an earlier. */
export class Settings {
  output: OutputSettings = {};
  /** By expanded name; the default is under "". */
  readonly decimalFormats = new Map<string, DecimalSymbols>([["", defaultSymbols]]);
  /** By the namespace in the stylesheet. */
  readonly aliases = new Map<string, Pick<XmlName, "prefix" | "namespace">>();
  private readonly spaceRules: SpaceRule[] = [];

  addOutput(element: XmlElement): void {
    const method = element.attribute("method")?.trim();
    if (method !== undefined && method !== "xml" && method !== "html" && method !== "text") {
      throw notXslt1(`The output method "${method}"`);
    }
    const encoding = element.attribute("encoding");
    const cdataNames = words(element.attribute("cdata-section-elements")).map((word) =>
      expandedName(element.resolveName(word) ?? nameIn(element, word)),
    );
    const given: OutputSettings = {
      method,
      encoding: encoding && findEncoding(encoding).name,
      omitXmlDeclaration: yesOrNo(element, "omit-xml-declaration"),
      standalone: yesOrNo(element, "standalone"),
      indent: yesOrNo(element, "indent"),
      doctypePublic: element.attribute("doctype-public"),
      doctypeSystem: element.attribute("doctype-system"),
      mediaType: element.attribute("media-type"),
      cdataSectionElements:
        cdataNames.length > 0 ? new Set([...(this.output.cdataSectionElements ?? []), ...cdataNames]) : undefined,
    };
    this.output = {
      ...this.output,
      ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
    };
  }

  addDecimalFormat(element: XmlElement): void {
    const symbols = Object.entries(defaultSymbols).map(([symbol, usual]) => {
      const value = element.attribute(symbol) ?? usual;
      if (usual.length === 1 && value.length !== 1) throw invalid(`The ${symbol} is "${value}".`, "Use one character.");
      return [symbol, value];
    });
    const name = element.attribute("name") === undefined ? "" : nameOf(element);
    this.decimalFormats.set(name, Object.fromEntries(symbols) as DecimalSymbols);
  }

  addAlias(element: XmlElement): void {
    const prefix = required(element, "result-prefix");
    this.aliases.set(namespaceOfPrefix(element, required(element, "stylesheet-prefix")), {
      prefix: prefix === "#default" ? "" : prefix,
      namespace: namespaceOfPrefix(element, prefix),
    });
  }

  addSpaceRules(element: XmlElement, precedence: number): void {
    for (const test of words(required(element, "elements"))) {
      const name = resolveName(test, (prefix) => element.resolvePrefix(prefix));
      const local = name.local === "*" ? undefined : name.local;
      const namespace = test === "*" ? undefined : name.namespace;
      const rank = 3 * precedence + Number(local !== undefined) + Number(namespace !== undefined);
      this.spaceRules.unshift({ local, namespace, rank, strips: element.local === "strip-space" });
    }
  }

  stripsSpace(): TreeOptions["stripsSpace"] {
    const rules = this.spaceRules.toSorted((a, b) => b.rank - a.rank);
    if (!rules.some(({ strips }) => strips)) return undefined;
    return ({ local, namespace }) =>
      rules.find((rule) => (rule.local ?? local) === local && (rule.namespace ?? namespace) === namespace)?.strips ??
      false;
  }
}
