import { isBlank, parseElement, type XmlElement } from "../../../xml/index.ts";
import type { Documents, SourceFile } from "../runtime/documents.ts";
import { type Findings, invalid, isXslt, required, xsltNamespace } from "./grammar.ts";

/** A top-level element, or the root of a stylesheet that is one literal element. */
export interface Declaration {
  readonly element: XmlElement;
  readonly precedence: number;
  /** The lowest precedence among the stylesheets that its own imports. */
  readonly importsFrom: number;
}

const mostModules = 1000;

/** The declarations of a stylesheet and of all that it includes and imports, by rising precedence. */
export function readDeclarations(main: SourceFile, documents: Documents, findings: Findings): Declaration[] {
  const declarations: Declaration[] = [];
  let precedence = 0;
  let modules = 0;

  function importModule(source: SourceFile, chain: readonly string[]): void {
    const importsFrom = precedence;
    for (const element of includeModule(source, chain)) declarations.push({ element, precedence, importsFrom });
    precedence++;
  }

  function includeModule({ file, content }: SourceFile, outer: readonly string[]): XmlElement[] {
    if (outer.includes(file) || ++modules > mostModules) {
      throw invalid(`"${file}" includes or imports itself, or is used too often.`, "Remove this reference.");
    }
    const root = parseElement(content, { file });
    if (root.attribute("version", xsltNamespace) !== undefined && !isXslt(root)) return [root];
    const chain = [...outer, file];
    const linked = (element: XmlElement): SourceFile => documents.read(required(element, "href"), file);
    const expand = (element: XmlElement): XmlElement[] => {
      if (isXslt(element, "include"))
        return findings.within(element, () => includeModule(linked(element), chain)) ?? [];
      if (!isXslt(element, "import")) return [element];
      findings.within(element, () => importModule(linked(element), chain));
      return [];
    };
    return findings.within(root, () => topLevelOf(root))?.flatMap(expand) ?? [];
  }

  importModule(documents.add(main), []);
  return declarations;
}

function topLevelOf(root: XmlElement): readonly XmlElement[] {
  if (root.namespace !== xsltNamespace || (root.local !== "stylesheet" && root.local !== "transform")) {
    throw invalid(`The root element ${root.qualified} is not a stylesheet.`, `Use xsl:stylesheet in ${xsltNamespace}.`);
  }
  required(root, "version");
  if (root.content.some((item) => typeof item === "string" && !isBlank(item))) {
    throw invalid("Text stands directly in the stylesheet.", "Put it in a template, or remove it.");
  }
  return root.children;
}
