import { defaultLimits, WaybillError } from "../base/index.ts";
import { isBlank } from "./characters.ts";
import { noName, type XmlName, xmlName, xmlNamespace } from "./names.ts";
import { readerOf, type XmlOptions, type XmlReader } from "./reader/reader.ts";
import { Token } from "./reader/token.ts";
import { NodeKind, type XmlNode, XmlTree } from "./tree.ts";

export interface TreeOptions extends XmlOptions {
  /** Whether an element loses its text nodes that are only white space. `xml:space="preserve"` overrides it. */
  readonly stripsSpace?: (element: XmlName) => boolean;
  /** As .NET's XPathDocument does, it drops any white space that stands alone between markup, even beside CDATA. */
  readonly dropsSpace?: boolean;
}

const bytesPerNode = 10;

/** A document as a tree whose root is node 0. */
export function parseTree(document: Buffer | string, options: TreeOptions = {}): XmlTree {
  checkSize(document, options);
  const tree = new XmlTree(Math.ceil(document.length / bytesPerNode) + 8);
  new TreeParser(tree, readerOf(document, options), options).parse();
  return tree;
}

/** Adds another document to a tree, and gives its root. */
export function appendDocument(tree: XmlTree, document: Buffer | string, options: TreeOptions = {}): XmlNode {
  checkSize(document, options);
  return new TreeParser(tree, readerOf(document, options), options).parse();
}

function checkSize(document: Buffer | string, { limits = defaultLimits, file }: TreeOptions): void {
  if (document.length <= limits.treeBytes) return;
  throw new WaybillError("limit.too-large", {
    message: `The document is larger than ${limits.treeBytes.toLocaleString("en-US")} bytes, and must be held whole.`,
    hint: "Split it first, or raise limits.treeBytes in waybill.yaml.",
    file,
  });
}

class TreeParser {
  private readonly tree: XmlTree;
  private readonly reader: XmlReader;
  private readonly stripsSpace: TreeOptions["stripsSpace"];
  private readonly dropsSpace: boolean;
  /** The buffer that `tree.source` was made from. */
  private source: Buffer | undefined = undefined;
  private open: XmlNode = 0;
  private elementsById: Map<string, XmlNode> | undefined = undefined;
  private sawSpaceAttribute = false;

  constructor(tree: XmlTree, reader: XmlReader, options: TreeOptions) {
    this.tree = tree;
    this.reader = reader;
    this.stripsSpace = options.stripsSpace;
    this.dropsSpace = options.dropsSpace ?? false;
  }

  parse(): XmlNode {
    const { tree, reader } = this;
    let token = reader.next();
    const root = (this.open = tree.addRoot());
    if (root === 0) tree.source = (this.source = reader.buffer).toString("latin1");
    while (token !== Token.EndOfDocument) {
      if ((token === Token.Text && !this.isDropped()) || token === Token.CData) {
        token = this.text();
        continue;
      }
      if (token === Token.StartElement) this.element();
      else if (token === Token.EndElement) this.open = tree.close(this.open);
      else if (token === Token.Comment) tree.addText(NodeKind.Comment, this.open, noName, reader.text());
      else if (token === Token.Doctype) this.doctype(root);
      else if (token === Token.ProcessingInstruction) {
        tree.addText(NodeKind.ProcessingInstruction, this.open, reader.name, reader.text());
      }
      token = reader.next();
    }
    tree.close(root);
    return root;
  }

  private doctype(root: XmlNode): void {
    const { declared } = this.reader.entities;
    const elementsById = (this.elementsById = new Map());
    const unparsedUri = (entity: string): string | undefined => declared.get(entity)?.unparsedUri;
    (this.tree.declarations ??= new Map()).set(root, { elementsById, unparsedUri });
  }

  private element(): void {
    const { tree, reader } = this;
    const element = (this.open = tree.add(NodeKind.Element, this.open, reader.name, 0, 0));
    if (reader.declaresNamespaces) this.namespaces(element);
    if (reader.attributeCount > 0) this.attributes(element);
    tree.startChildren(element);
  }

  private namespaces(element: XmlNode): void {
    for (const { prefix, uri } of this.reader.declaredNamespaces()) {
      this.tree.addText(NodeKind.Namespace, element, xmlName(prefix), uri);
    }
  }

  private attributes(element: XmlNode): void {
    const { tree, reader } = this;
    const { slots, count } = reader.attributes;
    for (let index = 0; index < count; index++) {
      const slot = slots[index]!;
      const attribute =
        slot.holds === 0 && slot.decoded === undefined && reader.buffer === this.source
          ? tree.add(NodeKind.Attribute, element, slot.name, slot.start, slot.end)
          : tree.addText(NodeKind.Attribute, element, slot.name, slot.value(reader.buffer));
      if (slot.name.prefix === "xml") this.sawSpaceAttribute ||= slot.name.local === "space";
      if (slot.isId && !this.elementsById!.has(tree.text(attribute))) {
        this.elementsById!.set(tree.text(attribute), element);
      }
    }
  }

  /** Joins a run of texts and CDATA sections into one node, and gives the token that follows. */
  private text(): Token {
    const { tree, reader } = this;
    const { valueStart, valueEnd } = reader;
    let text = reader.isPlain && reader.buffer === this.source ? undefined : reader.text();
    let token = reader.next();
    for (; token === Token.Text || token === Token.CData; token = reader.next()) {
      if (token === Token.Text && this.isDropped()) continue;
      text = (text ?? tree.source.slice(valueStart, valueEnd)) + reader.text();
    }
    if (text === undefined ? valueStart === valueEnd : text === "") return token;
    if (this.stripsSpace && this.strips(text ?? tree.source.slice(valueStart, valueEnd))) return token;
    if (text === undefined) tree.add(NodeKind.Text, this.open, noName, valueStart, valueEnd);
    else tree.addText(NodeKind.Text, this.open, noName, text);
    return token;
  }

  private isDropped(): boolean {
    return this.dropsSpace && this.reader.isBlank && !this.preservesSpace();
  }

  private strips(text: string): boolean {
    return isBlank(text) && this.stripsSpace!(this.tree.name(this.open)) && !this.preservesSpace();
  }

  private preservesSpace(): boolean {
    const { tree } = this;
    for (let element = this.open; this.sawSpaceAttribute && element >= 0; element = tree.parent(element)) {
      const setting = tree.text(tree.attribute(element, "space", xmlNamespace));
      if (setting !== "") return setting === "preserve";
    }
    return false;
  }
}
