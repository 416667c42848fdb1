import { noName, xmlName, xmlnsNamespace } from "../../xml/index.ts";
import { remembered } from "../remembered.ts";
import { instanceTest, typeOf, unbox } from "../runtime/casts.ts";
import { catchable, DotNetException, invalidOperation } from "../runtime/exceptions.ts";
import { arrayFrom, boxerOf, overrideOf, zeroOf } from "../runtime/objects.ts";
import type { Type } from "../types/type.ts";
import { XmlBuilder } from "../xml/builder.ts";
import { XmlCursor } from "../xml/cursor.ts";
import { nodeTypes } from "../xml/node-types.ts";
import { XmlDocument, type XmlNode } from "../xml/nodes.ts";
import type { Reflection } from "./reflection.ts";
import {
  type Form,
  isXmlNode,
  itemTypeOf,
  type Mapped,
  schemaNameOf,
  simpleTypeNames,
  writesItself,
  XmlMapping,
} from "./xml-mapping.ts";
import { enumForm, type TextForm, textForms } from "./xml-texts.ts";

const xsd = "http://www.w3.org/2001/XMLSchema";
const xsi = `${xsd}-instance`;
const usualPrefixes = new Map(Object.entries({ xsi, xsd }));

/** Objects to XML and back, as .NET's XmlSerializer does it. */
export class XmlObjects {
  readonly mapping: XmlMapping;
  readonly reflection: Reflection;

  constructor(reflection: Reflection) {
    this.reflection = reflection;
    this.mapping = new XmlMapping(reflection);
  }

  write(value: unknown, root: Form, prefixes: ReadonlyMap<string, string> = usualPrefixes): XmlDocument {
    const document = new XmlDocument();
    return wrapping("There was an error generating the XML document.", () => {
      this.writeElement(document, unbox(value), root, "", new Set(), prefixes);
      return document;
    });
  }

  read(element: () => XmlNode | null, root: Form): unknown {
    return wrapping("There is an error in the XML document.", () => {
      const node = element();
      if (!node || !matches(node, root, ""))
        throw invalidOperation(`<${node?.name.local ?? ""} xmlns='${node?.name.namespace ?? ""}'> was not expected.`);
      return this.readElement(node, root);
    });
  }

  private writeElement(
    parent: XmlNode,
    held: unknown,
    form: Form,
    inherited: string,
    open: Set<unknown>,
    prefixes: ReadonlyMap<string, string>,
  ): void {
    if (held === null && !form.isNillable) return;
    const { document } = parent;
    const namespace = form.namespace ?? inherited;
    const prefix = namespace && [...prefixes].find(([, uri]) => uri === namespace)?.[0];
    const name = xmlName(prefix ? `${prefix}:${form.name}` : form.name, namespace);
    const element = parent.link(document.create(nodeTypes.Element, name));
    const set = (qualified: string, uri: string, text: string): unknown =>
      element.link(document.createAttribute(qualified, uri, text));
    if (held !== null && writesItself(form.type)) return writeItself(held as object, element);
    if (parent === document) {
      for (const [each, uri] of prefixes) if (uri) set(each ? `xmlns:${each}` : "xmlns", "", uri);
    }
    if (held === null) return void set("xsi:nil", xsi, "true");

    const declared = form.type.withoutNullable;
    const isOpen = declared.keyword === "object" || (declared.isFromSource && declared.kind === "class");
    const type = isOpen ? typeOf(held, this.reflection.registry) : declared;
    const value = unbox(held);
    if (isXmlNode(type)) {
      const content = value instanceof XmlDocument ? value.root : (value as XmlNode);
      if (content) element.link(content.clone(true, document));
      return;
    }
    if (type !== declared) {
      const home = schemaNameOf(type) ? xsd : (this.mapping.namespaceOf(type) ?? namespace);
      const known = home === namespace && !prefix ? "" : [...prefixes].find(([, uri]) => uri === home)?.[0];
      if (known === undefined && home) set("xmlns:q1", "", home);
      set("xsi:type", xsi, [known ?? (home && "q1"), this.mapping.nameOf(type)].filter(Boolean).join(":"));
    }
    const simple = this.textFormOf(type);
    if (simple) return addText(element, simple.write(value, form.dataType));

    if (open.has(value)) throw invalidOperation(`A circular reference was detected in an object of type ${type.name}.`);
    open.add(value);
    const write = (item: unknown, forms: readonly Form[]): void =>
      this.writeElement(element, item, this.formFor(item, forms), namespace, open, prefixes);
    const items = form.items ?? this.mapping.rootOf(type).items;
    if (items) for (const item of value as Iterable<unknown>) write(item, items);
    else for (const member of this.mapping.membersOf(type)) this.writeMember(element, value as object, member, write);
    open.delete(value);
  }

  private writeMember(
    element: XmlNode,
    owner: object,
    member: Mapped,
    write: (item: unknown, forms: readonly Form[]) => void,
  ): void {
    const value = member.get(owner);
    if (!member.isWritten(owner, value)) return;
    const { document } = element;
    const values = member.isRepeated ? [...((value ?? []) as Iterable<unknown>)] : [value];
    const choices = member.choice && [member.choice.get(owner)].flat();
    const formsAt = (at: number): readonly Form[] => (choices ? [this.chosenForm(member, choices[at])] : member.forms);
    if (member.place === "element") return values.forEach((each, at) => write(each, formsAt(at)));
    if (value === null) return;
    if (member.place.startsWith("any"))
      return values.forEach((node) => node && element.link((node as XmlNode).clone(true, document)));
    const { name, namespace = "", type, dataType } = member.forms[0]!;
    const texts = values.map((each) => this.requiredTextForm(type).write(each, dataType));
    if (member.place === "text") addText(element, texts.join(""));
    else element.link(document.createAttribute(name, namespace, texts.join(" ")));
  }

  /** The value of a choice's enum that stands for a form. */
  private choiceFor({ choice }: Mapped, { name, namespace }: Form): number | undefined {
    const names = this.mapping.enumNames(itemTypeOf(choice!.type) ?? choice!.type);
    return names.get(`${namespace ?? ""}:${name}`) ?? names.get(name);
  }

  private chosenForm(member: Mapped, choice: unknown): Form {
    const form = member.forms.find((each) => this.choiceFor(member, each) === choice);
    if (!form) throw invalidOperation("Invalid or missing value of a choice identifier.");
    return form;
  }

  private formFor(value: unknown, forms: readonly Form[]): Form {
    if (forms.length === 1 || value === null) return forms[0]!;
    const { registry } = this.reflection;
    const actual = typeOf(value, registry);
    const form =
      forms.find(({ type }) => type === actual) ?? forms.find(({ type }) => instanceTest(type, registry)(value));
    if (!form) throw invalidOperation(`The type ${actual.toString()} was not expected.`);
    return form;
  }

  private readElement(element: XmlNode, form: Form): unknown {
    const declared = form.type.withoutNullable;
    if (/^\s*(true|1)\s*$/.test(element.attribute("nil", xsi)?.text ?? "")) return zeroOf(form.type);
    if (isXmlNode(declared)) return asNode(element.elements[0], declared);
    if (writesItself(declared)) return readItself(this.reflection.creator(declared)() as object, element);
    const type = this.typeNamedBy(element, declared);
    const simple = this.textFormOf(type);
    if (simple) {
      const value = simple.read(element.text, form.dataType);
      return type === declared ? value : boxerOf(type)(value);
    }
    if (type.keyword === "object") return [...element.attributes, ...element.children];
    if (form.items) return this.collect(type, this.readAll(element, form.items, itemTypeOf(type)!));

    const value = this.reflection.creator(type)() as object;
    const members = this.mapping.membersOf(type);
    for (const member of members) {
      const found = this.readMember(element, member, members);
      if (found.length === 0) continue;
      if (!member.set) this.addAll(member.get(value), member.type, member.isRepeated ? found : (found[0] as unknown[]));
      else member.set(value, member.isRepeated ? this.collect(member.type, found) : found[0]);
      member.specified?.set?.(value, true);
      if (!member.choice) continue;
      const forms = element.elements.flatMap(
        (child) => member.forms.find((each) => matches(child, each, element.name.namespace)) ?? [],
      );
      const choices = forms.map((each) => this.choiceFor(member, each) ?? 0);
      member.choice.set?.(value, member.isRepeated ? choices : choices[0]);
    }
    return value;
  }

  private readMember(element: XmlNode, member: Mapped, all: readonly Mapped[]): unknown[] {
    const { place, forms, isRepeated } = member;
    const { namespace } = element.name;
    const isTaken = (node: XmlNode, by: string): boolean =>
      all.some((other) => other.place === by && other.forms.some((form) => matches(node, form, namespace)));
    if (place === "element") return this.readAll(element, forms, isRepeated ? itemTypeOf(member.type)! : member.type);
    if (place === "anyElement") return element.elements.filter((child) => !isTaken(child, "element"));
    if (place === "anyAttribute")
      return element.attributes.filter((each) => each.name.namespace !== xmlnsNamespace && !isTaken(each, "attribute"));
    const form = forms[0]!;
    const nodes = place === "text" ? element.children.filter((child) => child.isText) : element.attributes;
    const texts = nodes.filter((node) => node.isText || matches(node, form, "")).map((node) => node.text);
    const values = place === "attribute" && isRepeated ? texts.flatMap((text) => text.match(/\S+/g) ?? []) : texts;
    return values.map((text) => this.requiredTextForm(form.type).read(text, form.dataType));
  }

  /** The children that have one of these forms, as a member of type `holder` holds them. */
  private readAll(element: XmlNode, forms: readonly Form[], holder: Type): unknown[] {
    const values = [];
    for (const child of element.elements) {
      const form = forms.find((each) => matches(child, each, element.name.namespace));
      if (!form) continue;
      const value = this.readElement(child, form);
      values.push(holder.isValueType ? value : boxerOf(form.type)(value));
    }
    return values;
  }

  private collect(type: Type, items: unknown[]): unknown {
    if (type.kind === "array") return arrayFrom(type.element)(items);
    return this.addAll(this.reflection.creator(type)(), type, items);
  }

  private addAll(collection: unknown, type: Type, items: Iterable<unknown> | null): unknown {
    const add = this.reflection.caller(type.lookup("Add").find(({ parameters }) => parameters.length === 1)!);
    for (const item of items ?? []) add(collection, item);
    return collection;
  }

  private typeNamedBy(element: XmlNode, declared: Type): Type {
    const name = element.attribute("type", xsi)?.text.trim().replace(/^.*:/, "");
    if (name === undefined || this.textFormOf(declared)) return declared;
    const { registry } = this.reflection;
    const simple = declared.keyword === "object" ? simpleTypeNames.map((each) => registry.get(each)) : [];
    const type = [...this.mapping.includedBy(declared), ...simple].find((each) => this.mapping.nameOf(each) === name);
    if (!type) throw invalidOperation(`The specified type was not recognized: name='${name}'.`);
    return type;
  }

  private requiredTextForm(type: Type): TextForm {
    const form = this.textFormOf(type.withoutNullable);
    if (!form) throw invalidOperation(`XmlAttribute and XmlText cannot be used to encode ${type.toString()}.`);
    return form;
  }

  private readonly textFormOf = remembered((type: Type): TextForm | undefined => {
    if (type.kind === "enum") return enumForm(type, this.mapping.enumNames(type));
    const name = schemaNameOf(type);
    if (name === undefined || name in textForms) return textForms[name!];
    if (name === "char") return this.textFormOf(this.reflection.registry.get("ushort"));
    const convert = this.reflection.registry.get("System.Xml.XmlConvert");
    const writer = convert.members("ToString").find(({ parameters }) => parameters[0]!.type === type)!;
    const reader = convert.members(`To${type.shortName}`)[0] ?? type.members("Parse")[0]!;
    return { write: (value) => writer.native!()(value) as string, read: (text) => reader.native!()(text) };
  });
}

function matches({ name }: XmlNode, form: Form, inherited: string): boolean {
  return name.local === form.name && name.namespace === (form.namespace ?? inherited);
}

function writeItself(value: object, element: XmlNode): void {
  const writer = new XmlBuilder({ encoding: undefined, write: () => {} });
  writer.start(nodeTypes.Element, element.name.prefix, element.name.local, element.name.namespace);
  const written = writer.open;
  overrideOf(value, "WriteXml/1")!(value, writer);
  for (const node of [...written.attributes, ...written.children]) element.link(node.clone(true, element.document));
}

function readItself(value: object, element: XmlNode): object {
  const reader = new XmlCursor(() => element);
  reader.read();
  overrideOf(value, "ReadXml/1")!(value, reader);
  return value;
}

function addText(element: XmlNode, text: string): void {
  if (text !== "") element.link(element.document.create(nodeTypes.Text, noName, text));
}

function asNode(element: XmlNode | undefined, type: Type): XmlNode | null {
  if (!element || type.shortName !== "XmlDocument") return element ?? null;
  const document = new XmlDocument();
  document.link(element.clone(true, document));
  return document;
}

function wrapping<T>(message: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new DotNetException("System.InvalidOperationException", message, catchable(error));
  }
}
