import { DotNetException } from "../runtime/exceptions.ts";
import { nodeTypes } from "./node-types.ts";
import type { XmlNode } from "./nodes.ts";

/** .NET's XmlReader. It walks nodes that were read whole, so a fault anywhere is thrown by its first move. */
export class XmlCursor {
  /** Null before the first move and after the last. */
  node: XmlNode | null = null;
  attribute: XmlNode | null = null;
  isAtEndTag = false;
  depth = 0;
  hasStarted = false;
  readonly top: () => XmlNode;
  private isWithinOne = false;

  constructor(top: () => XmlNode) {
    this.top = top;
  }

  get type(): number {
    return this.isAtEndTag && !this.attribute ? nodeTypes.EndElement : ((this.attribute ?? this.node)?.type ?? 0);
  }

  get isEmptyElement(): boolean {
    return this.type === nodeTypes.Element && this.node!.isShort && !this.node!.firstChild;
  }

  read(): boolean {
    this.attribute = null;
    if (!this.hasStarted) {
      const top = this.top();
      this.hasStarted = true;
      this.isWithinOne = top.type !== nodeTypes.Document;
      this.node = this.isWithinOne ? top : top.firstChild;
    } else if (this.type !== nodeTypes.Element || this.isEmptyElement) this.skip();
    else if (!this.node!.firstChild) this.isAtEndTag = true;
    else {
      this.node = this.node!.firstChild;
      this.depth++;
    }
    return this.node !== null;
  }

  /** Moves past the node and all inside it. */
  skip(): void {
    const { node } = this;
    if (!node) return;
    this.attribute = null;
    this.isAtEndTag = !node.next && this.depth > 0;
    if (this.isAtEndTag) {
      this.node = node.parent;
      this.depth--;
    } else this.node = this.depth === 0 && this.isWithinOne ? null : node.next;
  }

  moveToContent(): number {
    this.attribute = null;
    const content: number[] = [nodeTypes.Element, nodeTypes.EndElement, nodeTypes.Text, nodeTypes.CDATA];
    while (!content.includes(this.type) && this.read());
    return this.type;
  }

  /** The element at or after the cursor, which moves past it. */
  takeElement(): XmlNode {
    this.expect(nodeTypes.Element);
    const element = this.node!;
    this.skip();
    return element;
  }

  /** The node at the cursor, or the first, with all inside it. The cursor moves past it. */
  takeNode(): XmlNode | null {
    if (!this.hasStarted) this.read();
    const node = this.isAtEndTag ? null : this.node;
    if (node) this.skip();
    return node;
  }

  moveToNextAttribute(): boolean {
    const attributes = this.isAtEndTag ? [] : (this.node?.attributes ?? []);
    return this.moveToAttribute(attributes[attributes.indexOf(this.attribute!) + 1]);
  }

  expect(type: number): void {
    if (this.moveToContent() !== type)
      throw new DotNetException("System.Xml.XmlException", "The reader is at an unexpected type of node.");
  }

  moveToAttribute(attribute: XmlNode | undefined): boolean {
    if (attribute) this.attribute = attribute;
    return attribute !== undefined;
  }
}
