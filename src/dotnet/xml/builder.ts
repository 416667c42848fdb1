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
  /** What is closed along with it. */
  closes: { dispose?(): void } | undefined = undefined;
  /** The node that got Base64 last, and the bytes in its padded end. */
  private encoded: { readonly node: XmlNode; readonly rest: Uint8Array } | undefined = undefined;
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

  instruction(name: string, text: string): void {
    if (name === "xml") this.text(text, nodeTypes.XmlDeclaration);
    else this.text(text, nodeTypes.ProcessingInstruction, xmlName(name));
  }

  /** Calls that follow one another make one run of Base64, with padding only at its end. */
  base64(bytes: Uint8Array): void {
    const { open, encoded } = this;
    const last = open.type === nodeTypes.Attribute ? open : open.lastChild;
    const carried = encoded?.node === last ? encoded.rest : new Uint8Array();
    if (carried.length > 0) last!.value = last!.text.slice(0, -4);
    const all = Buffer.concat([carried, bytes]);
    if (all.length === 0) return;
    this.text(all.toString("base64"));
    const node = open.type === nodeTypes.Attribute ? open : open.lastChild!;
    this.encoded = { node, rest: all.subarray(all.length - (all.length % 3)) };
  }

  end(isFull = false): void {
    const { open } = this;
    if (isFull) open.isShort = false;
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

  finish(): void {
    while (this.open !== this.top) this.end();
    this.flush();
  }

  dispose(): void {
    this.finish();
    this.closes?.dispose?.();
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
