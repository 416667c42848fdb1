import { type QName, type Schema } from "../../schemas/index.ts";
import { xmlNamespace, xsiNamespace } from "../../xml/index.ts";
import type { SchemaNode } from "./schema-node.ts";
import type { Side } from "./sides.ts";

type SchemaFile = Schema["file"];

const reserved = /^(tns|mstns|xsl?|xsd|xsi|xml|msxsl|var|functoid|standIn|user[A-Z]\w*|ScriptNS\d+|s\d+|)$/;
const prefixedName = /(?:InputMessagePart_(\d+)\/)?(?<![\w.:-])([A-Za-z_][\w.-]*):([\p{L}_*][\p{L}\p{N}_.-]*)/gu;

/**
 * The prefixes of a map's stylesheet. Inline XSLT relies on those that BizTalk chose: `ns0` and the schema's own for
 * the target, and `s0`, `s1`… for the source. BizTalk numbers them in the order of a hash table, so a numbered prefix
 * is bound here to the namespace that declares the names that it is used with.
 */
export class Prefixes {
  /** Namespaces by prefix. */
  readonly #bound = new Map<string, string>();
  readonly #targetNamespaces: readonly string[];

  constructor(source: Side, target: Side, inlineXslt: string) {
    const [sourceFiles, targetFiles] = [filesOf(source.schema), filesOf(target.schema)];
    const sourceNamespaces = namespacesOf(sourceFiles);
    this.#targetNamespaces = namespacesOf(targetFiles);

    const usual = new Map<string, string>();
    const assign = (namespace: string, stem: string): void => {
      if (![...usual.values()].includes(namespace)) usual.set(firstFree(stem, usual), namespace);
    };
    for (const { prefix, uri } of targetFiles.flatMap((file) => file.node.declaredNamespaces)) {
      const isFree = !reserved.test(prefix) && !usual.has(prefix) && ![...usual.values()].includes(uri);
      if (isFree && this.#targetNamespaces.includes(uri)) usual.set(prefix, uri);
    }
    for (const namespace of this.#targetNamespaces) assign(namespace, "ns");
    for (const namespace of sourceNamespaces.toReversed()) assign(namespace, "s");

    for (const [prefix, uses] of usesIn(inlineXslt)) {
      if (!/^n?s\d+$/.test(prefix)) continue;
      const files = prefix.startsWith("s") ? sourceFiles : [...targetFiles, ...sourceFiles];
      const candidates = [...new Set([usual.get(prefix) ?? [], namespacesOf(files)].flat())];
      const scores = candidates.map((namespace) => {
        const declared = namesIn(namespace, files);
        const opensPart = ({ part, name }: Use): boolean => source.messageTypes[part ?? -1] === `${namespace}#${name}`;
        return uses.filter(({ name }) => declared.has(name)).length + uses.filter(opensPart).length;
      });
      const best = candidates[scores.indexOf(Math.max(...scores))];
      if (best !== undefined) this.#bound.set(prefix, best);
    }
    for (const [prefix, namespace] of usual) if (!this.#bound.has(prefix)) this.#bound.set(prefix, namespace);
    if (inlineXslt.includes("xsi:")) this.#bound.set("xsi", xsiNamespace);
  }

  /** The name as the stylesheet writes it. */
  qualify({ namespace, name }: QName): string {
    if (namespace === "") return name;
    if (namespace === xmlNamespace) return `xml:${name}`;
    let prefix = [...this.#bound].findLast(([, uri]) => uri === namespace)?.[0];
    prefix ??= namespace === xsiNamespace ? "xsi" : firstFree(this.#inOutput(namespace) ? "ns" : "s", this.#bound);
    this.#bound.set(prefix, namespace);
    return `${prefix}:${name}`;
  }

  get nil(): string {
    return this.qualify({ namespace: xsiNamespace, name: "nil" });
  }

  /** The XPath from one source node to another. `picks` holds a predicate for some of the steps. */
  path(from: SchemaNode | undefined, to: SchemaNode, picks: ReadonlyMap<SchemaNode, string> = new Map()): string {
    const firstOwn = to.lineage.findIndex((step) => !from || !step.contains(from) || picks.has(step));
    const shared = firstOwn < 0 ? to.lineage.length : firstOwn;
    const up = from?.lineage.slice(shared).map(() => "..") ?? [""];
    const down = to.lineage
      .slice(shared)
      .map((step) => `${step.isAttribute ? "@" : ""}${this.qualify(step.declaration)}${picks.get(step) ?? ""}`);
    return [...up, ...down].join("/") || ".";
  }

  /** Asked for last, as `qualify` may add to them. */
  declarations(): { prefix: string; namespace: string; inOutput: boolean }[] {
    return [...this.#bound].map(([prefix, namespace]) => ({ prefix, namespace, inOutput: this.#inOutput(namespace) }));
  }

  #inOutput(namespace: string): boolean {
    return namespace === xsiNamespace || this.#targetNamespaces.includes(namespace);
  }
}

interface Use {
  readonly name: string;
  /** The input message whose root it names. */
  readonly part: number | undefined;
}

function usesIn(xslt: string): Map<string, Use[]> {
  const uses = new Map<string, Use[]>();
  for (const [, part, prefix = "", name = ""] of xslt.matchAll(prefixedName)) {
    if (!uses.has(prefix)) uses.set(prefix, []);
    uses.get(prefix)!.push({ name, part: part === undefined ? undefined : Number(part) });
  }
  return uses;
}

function firstFree(stem: string, taken: ReadonlyMap<string, string>): string {
  let number = 0;
  while (taken.has(`${stem}${number}`)) number++;
  return `${stem}${number}`;
}

function filesOf(schema: Schema): SchemaFile[] {
  const files = new Set([schema.file]);
  for (const { links } of files) for (const { file } of links) if (file) files.add(file);
  return [...files];
}

function namespacesOf(files: readonly SchemaFile[]): string[] {
  return [...new Set(files.map((file) => file.targetNamespace))].filter((uri) => uri !== "" && uri !== xmlNamespace);
}

/** The elements and attributes that are in a namespace. */
function namesIn(namespace: string, files: readonly SchemaFile[]): Set<string | undefined> {
  const declarations = files
    .filter((file) => file.targetNamespace === namespace)
    .flatMap(({ node: schema }) =>
      [...schema.descendants("element"), ...schema.descendants("attribute")].filter(
        (node) =>
          node.parent === schema ||
          (node.attribute("form") ?? schema.attribute(`${node.local}FormDefault`)) === "qualified",
      ),
    );
  return new Set(declarations.map((node) => node.attribute("name")));
}
