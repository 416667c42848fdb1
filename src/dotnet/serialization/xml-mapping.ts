// What XmlSerializer makes of a type: which of its members become which elements and attributes.
import { remembered } from "../remembered.ts";
import { invalidOperation } from "../runtime/exceptions.ts";
import { type Member, Type } from "../types/type.ts";
import type { Attribute, Reflection } from "./reflection.ts";

/** One way in which a value can stand in XML. Without a `namespace` it has that of its class. */
export interface Form {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly type: Type;
  readonly isNillable: boolean;
  readonly dataType?: string | undefined;
  /** Of a collection. */
  readonly items?: readonly Form[] | undefined;
}

export interface Accessor {
  readonly type: Type;
  readonly get: (self: object) => unknown;
  /** A collection that has none is added to. */
  readonly set: ((self: object, value: unknown) => void) | undefined;
  /** The fields and methods that it goes through. */
  readonly members: readonly Member[];
}

export interface Mapped extends Accessor {
  readonly place: "element" | "attribute" | "text" | "anyElement" | "anyAttribute";
  readonly forms: readonly Form[];
  /** A collection whose items stand directly in the parent. */
  readonly isRepeated: boolean;
  readonly specified: Accessor | undefined;
  /** The enum, or array of them, that says which of the forms each value has. */
  readonly choice: Accessor | undefined;
  readonly isWritten: (self: object, value: unknown) => boolean;
}

const schemaNames: Readonly<Record<string, string>> = {
  "System.String": "string",
  "System.Boolean": "boolean",
  "System.Char": "char",
  "System.SByte": "byte",
  "System.Byte": "unsignedByte",
  "System.Int16": "short",
  "System.UInt16": "unsignedShort",
  "System.Int32": "int",
  "System.UInt32": "unsignedInt",
  "System.Int64": "long",
  "System.UInt64": "unsignedLong",
  "System.Single": "float",
  "System.Double": "double",
  "System.Decimal": "decimal",
  "System.DateTime": "dateTime",
  "System.Guid": "guid",
};

export const simpleTypeNames = Object.keys(schemaNames);

/** The name in XML Schema of a type that is written as text. */
export function schemaNameOf(type: Type): string | undefined {
  return type.kind === "array" && type.element.keyword === "byte" ? "base64Binary" : schemaNames[type.name];
}

export const isXmlNode = (type: Type): boolean => type.ancestor("System.Xml.XmlNode") !== undefined;

export const selfWriting = "System.Xml.Serialization.IXmlSerializable";
export const writesItself = (type: Type): boolean => type.ancestor(selfWriting) !== undefined;

/** Undefined unless it is a collection. */
export function itemTypeOf(type: Type): Type | undefined {
  if (schemaNameOf(type) || isXmlNode(type) || writesItself(type)) return undefined;
  if (type.ancestors.some(({ shortName }) => shortName === "IDictionary"))
    throw invalidOperation(`The type ${type.toString()} is not supported because it implements IDictionary.`);
  return (
    type.ancestor("System.Collections.Generic.IEnumerable")?.element ??
    (type.ancestor("System.Collections.IEnumerable") && type.lookup("get_Item")[0]?.result)
  );
}

const unqualified = 2;
const text = (value: unknown): string | undefined => (typeof value === "string" && value !== "" ? value : undefined);
const namespaceOf = (attribute: Attribute | undefined): string | undefined =>
  attribute?.named["Form"] === unqualified ? "" : (attribute?.named["Namespace"] as string | undefined);
const nameOf = (attribute: Attribute | undefined, key: string): string | undefined =>
  text(attribute?.named[key]) ?? text(attribute?.positional[0]);

export class XmlMapping {
  readonly reflection: Reflection;

  constructor(reflection: Reflection) {
    this.reflection = reflection;
  }

  readonly rootOf = remembered((type: Type): Form => {
    const [root] = this.reflection.attributesOf(type, "XmlRoot");
    const name = nameOf(root, "ElementName") ?? this.nameOf(type);
    return { name, namespace: namespaceOf(root) ?? "", type, isNillable: true, items: this.itemsOf(type, []) };
  });

  /** As `xsi:type` names it. */
  nameOf(nullable: Type): string {
    const type = nullable.withoutNullable;
    const item = itemTypeOf(type);
    const usual = item ? `ArrayOf${this.nameOf(item).replace(/^./, (first) => first.toUpperCase())}` : type.shortName;
    const [declared] = this.reflection.attributesOf(type, "XmlType");
    return nameOf(declared, "TypeName") ?? schemaNameOf(type) ?? (type.keyword === "object" ? "anyType" : usual);
  }

  namespaceOf(type: Type): string | undefined {
    const { reflection } = this;
    return namespaceOf(reflection.attributesOf(type, "XmlType")[0] ?? reflection.attributesOf(type, "XmlRoot")[0]);
  }

  /** The type and those that its `XmlInclude`s name, and theirs. */
  readonly includedBy = remembered((type: Type): Type[] => {
    const found = new Set([type]);
    for (const each of found) {
      for (const { positional } of this.reflection.attributesOf(each, "XmlInclude")) found.add(positional[0] as Type);
    }
    return [...found];
  });

  /** The text of each of an enum's values. */
  readonly enumNames = remembered(
    (type: Type): ReadonlyMap<string, number> =>
      new Map(
        Array.from(type.enumValues, ([name, value]) => [
          nameOf(this.reflection.attributesOf(type.members(name)[0]!, "XmlEnum")[0], "Name") ?? name,
          value,
        ]),
      ),
  );

  /** A base class's come first; in each class, fields before properties, unless they are given an `Order`. */
  readonly membersOf = remembered((type: Type): Mapped[] => {
    if (!type.isFromSource && type.keyword !== "object")
      throw invalidOperation(`The type ${type.toString()} cannot be serialized as XML.`);
    const isOpen = (member: Member): boolean =>
      member.modifiers.has("public") &&
      !member.modifiers.has("override") &&
      !member.isStatic &&
      (member.kind === "field" ? !member.name.startsWith("<") : member.name.startsWith("get_")) &&
      member.parameters.length === 0 &&
      this.reflection.attributesOf(member, "XmlIgnore").length === 0;
    const orderOf = (member: Member): number =>
      ["XmlElement", "XmlArray", "XmlAnyElement"]
        .flatMap((name) => this.reflection.attributesOf(member, name))
        .map(({ named }) => named["Order"] as number | undefined)[0] ?? (member.kind === "field" ? -2 : -1);
    return type.ancestors
      .filter((ancestor) => ancestor.isFromSource && ancestor.kind !== "interface")
      .reverse()
      .flatMap((owner) =>
        owner
          .allMembers()
          .filter(isOpen)
          .sort((a, b) => orderOf(a) - orderOf(b)),
      )
      .flatMap((member) => this.mapped(member) ?? []);
  });

  private accessor(owner: Type, name: string): Accessor | undefined {
    const { reflection } = this;
    const field = owner.members(name).find(({ kind }) => kind === "field");
    if (field) {
      const key = reflection.keyOf(field);
      const set = (self: object, value: unknown): unknown => Reflect.set(self, key, value);
      const get = (self: object): unknown => Reflect.get(self, key);
      return { type: field.result, get, set: field.modifiers.has("readonly") ? undefined : set, members: [field] };
    }
    const [getter] = owner.members(`get_${name}`);
    const [setter] = owner.members(`set_${name}`);
    // They are linked on first use, as a mapping is also made while other code is being compiled.
    return (
      getter && {
        type: getter.result,
        get: (self) => reflection.caller(getter)(self),
        set: setter && ((self, value) => reflection.caller(setter)(self, value)),
        members: setter ? [getter, setter] : [getter],
      }
    );
  }

  private mapped(member: Member): Mapped | undefined {
    const { reflection } = this;
    const { owner, result: type } = member;
    const name = member.kind === "field" ? member.name : member.name.slice("get_".length);
    const all = (attribute: string): Attribute[] => reflection.attributesOf(member, attribute);
    const isSettable =
      member.kind === "field" ? !member.modifiers.has("readonly") : owner.members(`set_${name}`).length > 0;
    if (!isSettable && (type.kind !== "class" || !itemTypeOf(type))) return undefined;

    const item = itemTypeOf(type);
    const places = { attribute: "XmlAttribute", text: "XmlText", anyElement: "XmlAnyElement" } as const;
    const kinds = Object.entries({ ...places, anyAttribute: "XmlAnyAttribute", element: "XmlElement" });
    const [place, attribute] = kinds.find(([, each]) => all(each).length > 0) ?? ["element", undefined];
    const inherited = place === "attribute" ? "" : this.namespaceOf(owner);
    const forms = attribute
      ? all(attribute).map((each) => this.formOf(each, name, item ?? type, inherited))
      : [{ ...this.formOf(all("XmlArray")[0], name, type, inherited), items: this.itemsOf(type, all("XmlArrayItem")) }];

    const specified = this.accessor(owner, `${name}Specified`);
    const chooser = nameOf(all("XmlChoiceIdentifier")[0], "MemberName");
    const choice = chooser === undefined ? undefined : this.accessor(owner, chooser);
    const own = this.accessor(owner, name)!;
    const [condition] = owner.members(`ShouldSerialize${name}`);
    const usual = all("DefaultValue")[0]?.positional;
    return {
      ...own,
      members: [own.members, specified?.members, choice?.members, condition].flatMap((each) => each ?? []),
      place: place as Mapped["place"],
      forms,
      isRepeated: item !== undefined && attribute !== undefined,
      specified,
      choice,
      isWritten: (self, value) =>
        specified?.get(self) !== false &&
        (usual?.length !== 1 || usual[0] !== value) &&
        (!condition || reflection.caller(condition)(self) === true),
    };
  }

  private formOf(attribute: Attribute | undefined, name: string | undefined, usual: Type, namespace?: string): Form {
    const { named = {}, positional = [] } = attribute ?? {};
    const type = [named["Type"], ...positional].find((each) => each instanceof Type) ?? usual;
    return {
      name: text(named["AttributeName"]) ?? nameOf(attribute, "ElementName") ?? name ?? this.nameOf(type),
      namespace: namespaceOf(attribute) ?? namespace,
      type,
      isNillable: (named["IsNullable"] as boolean | undefined) ?? (type.kind === "nullable" || name === undefined),
      dataType: text(named["DataType"]),
      items: this.itemsOf(type, []),
    };
  }

  private itemsOf(type: Type, attributes: readonly Attribute[]): Form[] | undefined {
    const item = itemTypeOf(type);
    return item && (attributes.length > 0 ? attributes : [undefined]).map((each) => this.formOf(each, undefined, item));
  }
}
