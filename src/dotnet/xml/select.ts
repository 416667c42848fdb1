import { compileXPath, isNodeSet, NodeKind, xmlName, xmlnsNamespace, XmlTree, type XPath } from "../../xml/index.ts";
import { DotNetException } from "../runtime/exceptions.ts";
import { nodeTypes } from "./node-types.ts";
import type { XmlNode } from "./nodes.ts";
import { throwingAs } from "./read-nodes.ts";

export type Selected = string | number | boolean | XmlNode[];

/** A node and all inside it as the tree that XPath reads, with the way back from each of its numbers. */
class View {
  readonly tree = new XmlTree();
  readonly nodes: XmlNode[] = [];
  readonly numbers = new Map<XmlNode, number>();

  constructor(top: XmlNode) {
    const root = this.note(top, this.tree.addRoot());
    const isRoot = top.type === nodeTypes.Document || top.type === nodeTypes.DocumentFragment;
    if (isRoot) this.addChildren(top, root);
    else this.add(top, root);
    this.tree.close(root);
  }

  private note(node: XmlNode, number: number): number {
    this.nodes[number] = node;
    this.numbers.set(node, number);
    return number;
  }

  private addChildren(parent: XmlNode, number: number): void {
    for (let child = parent.firstChild; child; child = child.next) {
      if (child.isText && child.previous?.isText) this.numbers.set(child, this.tree.size - 1);
      else if (child.type !== nodeTypes.XmlDeclaration) this.add(child, number);
    }
  }

  private add(node: XmlNode, parent: number): void {
    const { tree } = this;
    if (node.type === nodeTypes.Element) return this.addElement(node, parent);
    let text = node.text;
    for (let rest = node.next; node.isText && rest?.isText; rest = rest.next) text += rest.text;
    this.note(node, tree.addText(leafKinds.get(node.type) ?? NodeKind.Text, parent, node.name, text));
  }

  private addElement(element: XmlNode, parent: number): void {
    const { tree } = this;
    const number = this.note(element, tree.add(NodeKind.Element, parent, element.name, 0, 0));
    for (const each of element.attributes) {
      if (each.name.namespace !== xmlnsNamespace) continue;
      this.note(
        each,
        tree.addText(NodeKind.Namespace, number, xmlName(each.name.prefix && each.name.local), each.text),
      );
    }
    for (const each of element.attributes) if (each.name.namespace !== xmlnsNamespace) this.add(each, number);
    tree.startChildren(number);
    this.addChildren(element, number);
    tree.close(number);
  }

  /** The nodes of the namespace axis are made as they are asked for. */
  nodeAt(number: number): XmlNode {
    const { local } = this.tree.name(number);
    return (this.nodes[number] ??= this.nodes[0]!.document.createAttribute(
      local ? `xmlns:${local}` : "xmlns",
      "",
      this.tree.text(number),
    ));
  }
}

const leafKinds = new Map<number, NodeKind>([
  [nodeTypes.Attribute, NodeKind.Attribute],
  [nodeTypes.Comment, NodeKind.Comment],
  [nodeTypes.ProcessingInstruction, NodeKind.ProcessingInstruction],
]);

// True of every path that can leave its context node, and of some that cannot.
const mayLookOutside = /\.\.|::|\b(?:id|lang)\s*\(|(?:^|[^\w\])*./]|\b(?:and|or|div|mod)|[\w\])]\s*\*)\//;

/** A view lasts until the document changes. So that a loop of edits stays linear, a downward path sees only its part. */
function viewFor(context: XmlNode, path: string): View {
  const { document } = context;
  const kept = document.view as View | undefined;
  if (kept?.numbers.has(context)) return kept;
  if (context !== document && !mayLookOutside.test(path)) return new View(context);
  let top = context;
  while (top.parent) top = top.parent;
  return (document.view = new View(top));
}

/** The node in a tree of its whole document, as that is now. */
export function treeAround(node: XmlNode): { tree: XmlTree; number: number } {
  const { tree, numbers } = viewFor(node, "/");
  return { tree, number: numbers.get(node) ?? 0 };
}

const mostKeptPaths = 500;
const compiled = new Map<string, XPath>();

function pathOf(path: string, namespaces: ReadonlyMap<string, string> | undefined): XPath {
  const key = namespaces ? JSON.stringify([path, ...namespaces]) : ` ${path}`;
  if (compiled.size === mostKeptPaths) compiled.clear();
  return compiled.get(key) ?? compiled.set(key, compileXPath(path, { namespaces })).get(key)!;
}

export function selectXml(context: XmlNode, path: string, namespaces?: ReadonlyMap<string, string>): Selected {
  const view = viewFor(context, path);
  const result = throwingAs("System.Xml.XPath.XPathException", () =>
    pathOf(path, namespaces).evaluate(view.tree, view.numbers.get(context)),
  );
  return isNodeSet(result) ? result.map((number) => view.nodeAt(number)) : (result as string | number | boolean);
}

export function selectNodes(context: XmlNode, path: string, namespaces?: ReadonlyMap<string, string>): XmlNode[] {
  const selected = selectXml(context, path, namespaces);
  if (Array.isArray(selected)) return selected;
  throw new DotNetException("System.Xml.XPath.XPathException", "Expression must evaluate to a node-set.");
}
