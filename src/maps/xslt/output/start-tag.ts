import { NamespaceScope, noName, type XmlName, xmlName, xmlNamespace } from "../../../xml/index.ts";
import { misplacedAttribute } from "./output.ts";

/** Holds the start tag that is being built, and declares whatever namespaces its names need. */
export class StartTag {
  readonly scope = new NamespaceScope();
  /** The elements that are open, this one included. */
  readonly elements: XmlName[] = [];
  readonly names: XmlName[] = [];
  readonly values: string[] = [];
  count = 0;
  isOpen = false;
  private element = noName;

  open(name: XmlName): void {
    const depth = this.elements.push(name);
    this.element = name;
    this.count = 0;
    this.isOpen = true;
    if (this.scope.find(name.prefix) !== name.namespace) this.scope.bind(name.prefix, name.namespace, depth);
  }

  /** A prefix that this element already uses keeps its meaning. */
  namespace(prefix: string, uri: string): void {
    if (!this.isOpen) throw misplacedAttribute(prefix ? `xmlns:${prefix}` : "xmlns");
    if (this.scope.find(prefix) === uri || prefix === this.element.prefix) return;
    if (!this.declared().some((other) => other.prefix === prefix)) this.scope.bind(prefix, uri, this.elements.length);
  }

  /** It replaces an earlier one of the same name. */
  attribute(name: XmlName, value: string): void {
    if (!this.isOpen) throw misplacedAttribute(name.qualified);
    const { names, values } = this;
    let index = 0;
    while (index < this.count && (names[index]!.local !== name.local || names[index]!.namespace !== name.namespace))
      index++;
    if (index < this.count) {
      names.splice(index, 1);
      values.splice(index, 1);
      this.count--;
    }
    names[this.count] = name;
    values[this.count++] = value;
  }

  /** After this, `names` and `declared` are final. */
  close(): void {
    this.isOpen = false;
    if (this.count > 0) this.bindPrefixes();
  }

  private bindPrefixes(): void {
    for (let index = 0; index < this.count; index++) {
      const name = this.names[index]!;
      if (name.namespace === "" || (name.prefix !== "" && this.scope.find(name.prefix) === name.namespace)) continue;
      this.names[index] = xmlName(`${this.prefixFor(name)}:${name.local}`, name.namespace);
    }
  }

  declared(): ReturnType<NamespaceScope["declaredAt"]> {
    return this.scope.declaredAt(this.elements.length);
  }

  endElement(): XmlName {
    if (this.scope.depth === this.elements.length) this.scope.leave();
    return this.elements.pop()!;
  }

  private prefixFor({ prefix, namespace }: XmlName): string {
    const { scope } = this;
    if (namespace === xmlNamespace) return "xml";
    if (prefix === "" || prefix === "xmlns" || scope.find(prefix) !== undefined) {
      for (const [bound, uri] of scope.all()) if (uri === namespace && bound !== "") return bound;
      let number = 0;
      while (scope.find(`xp_${number}`) !== undefined) number++;
      prefix = `xp_${number}`;
    }
    scope.bind(prefix, namespace, this.elements.length);
    return prefix;
  }
}
