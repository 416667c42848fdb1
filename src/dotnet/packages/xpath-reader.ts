// BizTalk's readers and streams that look for XPaths as they go. Here they read the whole document first.
import { nothing, optional, overloads } from "../library/members.ts";
import type { NamespaceManager } from "../library/xml-nodes.ts";
import { newCursor, type XmlSource } from "../library/xml-readers.ts";
import { List } from "../runtime/collections.ts";
import { DeferredStream, MemoryStream, type Stream } from "../runtime/streams.ts";
import type { Members, Ref, TypeDefinition } from "../types/definition.ts";
import { XmlCursor } from "../xml/cursor.ts";
import { bytesOfXml, type XmlNode } from "../xml/nodes.ts";
import { selectNodes } from "../xml/select.ts";

const streaming = "Microsoft.BizTalk.Streaming";
const xpath = "Microsoft.BizTalk.XPath";

/** XPathCollection. Its items are XPathExpressions. */
class Paths extends List {
  manager: NamespaceManager | null = null;

  get texts(): string[] {
    return this.items.map((item) => (item as { XPath: string }).XPath);
  }

  /** For each path, the nodes that it selects in the document that holds `node`. */
  matchesIn(node: XmlNode): Set<XmlNode>[] {
    return this.texts.map((path) => new Set(selectNodes(node.document, path, this.manager?.namespaces)));
  }
}

class PathCursor extends XmlCursor {
  paths = new Paths();
  private matches: Set<XmlNode>[] | undefined = undefined;

  isMatch(index: number): boolean {
    const { node } = this;
    if (!node || this.isAtEndTag) return false;
    return (this.matches ??= this.paths.matchesIn(node))[index]?.has(this.attribute ?? node) ?? false;
  }

  readUntilMatch(): boolean {
    while (this.moveToNextAttribute() || this.read())
      if (this.paths.items.some((_, at) => this.isMatch(at))) return true;
    return false;
  }
}

function pathReader(source: XmlSource, given: Paths | string): PathCursor {
  const paths = typeof given === "string" ? new Paths([{ XPath: given }]) : given;
  return Object.assign(new PathCursor((source instanceof XmlCursor ? source : newCursor(source)).top), { paths });
}

type Mutator = (index: number, path: unknown, original: string, final: Ref<string | null>) => void;

function mutated(source: XmlSource, paths: Paths, mutate: Mutator): Stream {
  const top = (source instanceof XmlCursor ? source : newCursor(source)).top();
  const matches = paths.matchesIn(top);
  for (const element of Array.from(top.descendants()))
    for (const node of [element, ...element.attributes])
      for (const [index, found] of matches.entries()) {
        if (!found.has(node)) continue;
        const { text } = node;
        const final = { value: text as string | null };
        mutate(index, paths.items[index], text, final);
        if (final.value !== null && final.value !== text) node.text = final.value;
      }
  return new MemoryStream(bytesOfXml(top));
}

const pathMembers: Members = {
  ...optional("new", [], ["XmlNamespaceManager"], (manager = null) => Object.assign(new Paths(), { manager })),
  "int Add(string! expression)": (self: Paths, XPath: string) => self.add({ XPath }),
  [`int Add(${xpath}.XPathExpression! expression)`]: (self: Paths, path: object) => self.add(path),
  "int Count": (self: Paths) => self.length,
  [`${xpath}.XPathExpression this[int]`]: (self: Paths, index: number) => self.items[index] ?? null,
  "set XmlNamespaceManager NamespaceManager": (self: Paths, manager: NamespaceManager) => (self.manager = manager),
};

export const pathTypes: readonly TypeDefinition[] = [
  {
    name: `${xpath}.XPathExpression`,
    members: {
      "new(string! xpath)": (XPath: string) => ({ XPath }),
      ...overloads(["string XPath", "string ToString()"], ({ XPath }: { XPath: string }) => XPath),
    },
  },
  { name: `${xpath}.XPathCollection`, class: Paths, supertypes: ["IEnumerable"], members: pathMembers },
  {
    name: `${xpath}.XPathReader`,
    class: PathCursor,
    supertypes: ["XmlReader"],
    members: {
      ...overloads([`new(XmlReader!, ${xpath}.XPathCollection!)`, "new(TextReader!, string!)"], pathReader),
      "bool ReadUntilMatch()": (self: PathCursor) => self.readUntilMatch(),
      "bool Match(int queryIndex)": (self: PathCursor, index: number) => self.isMatch(index),
      "bool Match(string! xpathQuery)": (self: PathCursor, path: string) =>
        self.isMatch(self.paths.texts.indexOf(path)),
      [`bool Match(${xpath}.XPathExpression! xpathExpr)`]: (self: PathCursor, path: object) =>
        self.isMatch(self.paths.items.indexOf(path)),
    },
  },
  {
    name: `${streaming}.ValueMutator`,
    kind: "delegate",
    members: { [`void Invoke(int, ${xpath}.XPathExpression, string, ref string)`]: nothing },
  },
  {
    name: `${streaming}.XPathMutatorStream`,
    supertypes: ["Stream"],
    members: overloads(
      ["Stream", "XmlReader"].map((source) => `new(${source}!, ${xpath}.XPathCollection!, ${streaming}.ValueMutator!)`),
      (...given: Parameters<typeof mutated>) => new DeferredStream(() => mutated(...given)),
    ),
  },
];
