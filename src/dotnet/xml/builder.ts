import { noName, type XmlName, xmlName, xmlnsNamespace } from "../../xml/index.ts";
import { invalidOperation } from "../runtime/exceptions.ts";
import { markupOf, type MarkupOptions } from "./markup.ts";
import { nodeTypes } from "./node-types.ts";
import { XmlDocument, type XmlNode } from "./nodes.ts";

/** Where XML text goes. */
export interface Output {
  /** For the declaration. */
  readonly encoding: string | undefined;
  readonly write: (text: string) => unknown;
}

/** .NET's XmlWriter. It builds nodes, and writes them out whenever no element is open. */
export class XmlBuilder {
  indent: string | undefined = undefined;
  /** A declaration is written first, even if none is asked for. */
  declares = false;
  omitsDeclaration = false;
  private readonly output: Output;
  private readonly document = new XmlDocument();
  private readonly top = this.document.create(nodeTypes.DocumentFragment);
  private hasWritten = false;
  open = this.top;

  constructor(output: Output) {
    this.output = output;
  }

  declaration(): void {
    const { encoding } = this.output;
    if (this.omitsDeclaration || this.hasWritten || this.top.firstChild) return;
    const text = `version="1.0"${encoding ? ` encoding="${encoding}"` : ""}`;
    this.top.link(this.document.create(nodeTypes.XmlDeclaration, noName, text));
  }

  /** Without a namespace, the name has the one that its prefix stands for; without a prefix, any that has the namespace. */
  start(type: number, prefix: string | null, local: string, namespace: string | null): void {
    const inScope = this.open.namespaces();
    const isElement = type === nodeTypes.Element;
    prefix ??= [...inScope].find(([each, uri]) => uri === namespace && (each || isElement))?.[0] ?? "";
    const { qualified, prefix: own }: XmlName = xmlName(prefix ? `${prefix}:${local}` : local);
    const uri = namespace ?? (own || isElement ? (inScope.get(own) ?? "") : "");
    if (isElement) this.open = this.add(this.document.create(type, xmlName(qualified, uri)));
    else this.open = this.open.setAttribute(this.document.createAttribute(qualified, uri, ""));
  }

  text(text: string, type: number = nodeTypes.Text, name = noName): void {
    if (this.open.type === nodeTypes.Attribute) this.open.value += text;
    else if (text !== "" || type !== nodeTypes.Text) this.add(this.document.create(type, name, text));
  }

  end(): void {
    const { open } = this;
    if (open === this.top) throw invalidOperation("There was no XML start tag open.");
    this.open = open.parent!;
    const { name, text } = open.type === nodeTypes.Attribute ? open : { name: noName, text: "" };
    // A declaration of the element's own prefix decides its namespace.
    if (name.namespace === xmlnsNamespace && (name.prefix && name.local) === this.open.name.prefix)
      this.open.name = xmlName(this.open.name.qualified, text);
    if (this.open === this.top) this.flush();
  }

  copy(node: XmlNode): void {
    for (const each of node instanceof XmlDocument ? node.children : [node]) {
      const isDeclaration = each.type === nodeTypes.XmlDeclaration;
      if (isDeclaration) this.declaration();
      else this.add(each.clone(true, this.document));
    }
    if (this.open === this.top) this.flush();
  }

  dispose(): void {
    while (this.open !== this.top) this.end();
    this.flush();
  }

  private add(node: XmlNode): XmlNode {
    if (this.declares) this.declaration();
    return this.open.link(node);
  }

  private flush(): void {
    const options: MarkupOptions = { indent: this.indent };
    this.output.write(markupOf(this.top.children, options));
    this.hasWritten ||= this.top.firstChild !== null;
    this.top.replaceChildren([]);
  }
}
