import { WaybillError } from "../../../base/index.ts";
import {
  NodeKind,
  noName,
  type OpaqueValue,
  type XmlName,
  xmlName,
  type XmlNode,
  type XmlTree,
} from "../../../xml/index.ts";
import { fieldInSteps, type Output } from "./output.ts";
import { StartTag } from "./start-tag.ts";
import type { Tags } from "./tags.ts";

type Event = (output: Output) => void;

/** A result tree fragment. Most are only text; the others keep what was written to them, in order to repeat it. */
export class Fragment implements OpaqueValue {
  readonly text: string;
  private readonly events: readonly Event[] | undefined;
  private root: XmlNode | undefined = undefined;

  constructor(text: string, events?: readonly Event[]) {
    this.text = text;
    this.events = events;
  }

  copyTo(output: Output): void {
    if (this.events) for (const event of this.events) event(output);
    else if (this.text !== "") output.text(this.text);
  }

  /** The root of a document with the same content, which is added to `tree` when first asked for. */
  rootIn(tree: XmlTree): XmlNode {
    if (this.root !== undefined) return this.root;
    const builder = new TreeBuilder(tree);
    this.copyTo(builder);
    return (this.root = builder.finish());
  }
}

export class Recorder implements Output {
  private readonly events: Event[] = [];
  private allText = "";
  private hasMarkup = false;

  startElement(name: XmlName): void {
    this.markup((output) => output.startElement(name));
  }

  namespace(prefix: string, uri: string): void {
    this.markup((output) => output.namespace(prefix, uri));
  }

  attribute(name: XmlName, value: string): void {
    this.markup((output) => output.attribute(name, value));
  }

  endElement(): void {
    this.markup(endElement);
  }

  comment(text: string): void {
    this.markup((output) => output.comment(text));
  }

  instruction(target: string, text: string): void {
    this.markup((output) => output.instruction(target, text));
  }

  text(text: string): void {
    this.allText += text;
    this.events.push((output) => output.text(text));
  }

  field(tags: Tags, text: string): void {
    fieldInSteps(tags, text, this);
  }

  raw(text: string): void {
    this.allText += text;
    this.events.push((output) => output.raw(text));
  }

  toFragment(): Fragment {
    return new Fragment(this.allText, this.events);
  }

  /** The value of an attribute, a comment or an instruction. */
  toText(): string {
    if (!this.hasMarkup) return this.allText;
    throw new WaybillError("xslt.markup-in-text", {
      message: "An attribute, a comment or a processing instruction is given nodes other than text.",
      hint: "Use xsl:value-of there.",
    });
  }

  private markup(event: Event): void {
    this.hasMarkup = true;
    this.events.push(event);
  }
}

const endElement: Event = (output) => output.endElement();

class TreeBuilder implements Output {
  private readonly tree: XmlTree;
  private readonly tag = new StartTag();
  private open: XmlNode;
  private pendingText = "";

  constructor(tree: XmlTree) {
    this.tree = tree;
    this.open = tree.addRoot();
  }

  startElement(name: XmlName): void {
    this.flush();
    this.open = this.tree.add(NodeKind.Element, this.open, name, 0, 0);
    this.tag.open(name);
  }

  namespace(prefix: string, uri: string): void {
    this.tag.namespace(prefix, uri);
  }

  attribute(name: XmlName, value: string): void {
    this.tag.attribute(name, value);
  }

  endElement(): void {
    this.flush();
    this.tag.endElement();
    this.open = this.tree.close(this.open);
  }

  text(text: string): void {
    if (this.tag.isOpen && text !== "") this.flush();
    this.pendingText += text;
  }

  field(tags: Tags, text: string): void {
    fieldInSteps(tags, text, this);
  }

  raw(text: string): void {
    this.text(text);
  }

  comment(text: string): void {
    this.flush();
    this.tree.addText(NodeKind.Comment, this.open, noName, text);
  }

  instruction(target: string, text: string): void {
    this.flush();
    this.tree.addText(NodeKind.ProcessingInstruction, this.open, xmlName(target), text);
  }

  finish(): XmlNode {
    this.flush();
    this.tree.close(this.open);
    return this.open;
  }

  private flush(): void {
    const { tree, tag, open } = this;
    if (this.pendingText !== "") tree.addText(NodeKind.Text, open, noName, this.pendingText);
    this.pendingText = "";
    if (!tag.isOpen) return;
    tag.close();
    for (const { prefix, uri } of tag.declared()) tree.addText(NodeKind.Namespace, open, xmlName(prefix), uri);
    for (let index = 0; index < tag.count; index++)
      tree.addText(NodeKind.Attribute, open, tag.names[index]!, tag.values[index]!);
    tree.startChildren(open);
  }
}
