import { each, fields, nothing, optional, overloads } from "../library/members.ts";
import { loadXml, type XmlSource, xmlSources } from "../library/xml-readers.ts";
import { saveXml, type XmlTarget, xmlTargets } from "../library/xml-writers.ts";
import { boxerOf } from "../runtime/objects.ts";
import { enumOf, type TypeDefinition } from "../types/definition.ts";
import type { Type } from "../types/type.ts";
import { XmlDocument } from "../xml/nodes.ts";
import { type Form, selfWriting } from "./xml-mapping.ts";
import type { XmlObjects } from "./xml-serializer.ts";

interface Serializer {
  readonly type: Type;
  readonly ElementName?: string;
  readonly Namespace?: string | null;
}

type Prefixes = Record<string, string>;

/** They need the compiler, which is made from them, so it is asked for only when they run. */
export function serializerTypes(objects: () => XmlObjects): TypeDefinition[] {
  const rootOf = ({ type, ElementName, Namespace }: Serializer): Form => {
    const usual = objects().mapping.rootOf(type);
    return { ...usual, name: ElementName || usual.name, namespace: Namespace ?? usual.namespace };
  };
  const serialize = (self: Serializer, target: XmlTarget, value: unknown, prefixes?: Prefixes | null): void => {
    const given = Object.entries(prefixes ?? {});
    saveXml(objects().write(value, rootOf(self), given.length > 0 ? new Map(given) : undefined), target, true);
  };
  const deserialize = (self: Serializer, source: XmlSource): unknown => {
    const document = Object.assign(new XmlDocument(), { preservesWhitespace: true });
    return boxerOf(self.type)(objects().read(() => loadXml(document, source).root, rootOf(self)));
  };
  return [
    {
      name: "System.Xml.Serialization.XmlSerializer",
      serializes: ["type"],
      members: {
        ...optional("new", ["Type! type"], ["string defaultNamespace"], (type: Type, given?: string | null) => ({
          type,
          Namespace: objects().mapping.rootOf(type).namespace || given,
        })),
        "new(Type! type, XmlRootAttribute root)": (type: Type, root: object | null) => ({ type, ...root }),
        ...each(xmlTargets, (target) =>
          optional("void Serialize", [`${target}!`, "object"], ["XmlSerializerNamespaces"], serialize),
        ),
        ...overloads(
          xmlSources.map((source) => `object Deserialize(${source}!)`),
          deserialize,
        ),
      },
    },
    {
      name: "System.Xml.Serialization.XmlSerializerNamespaces",
      members: {
        "new()": () => ({}),
        "void Add(string, string)": (self: Prefixes, prefix: string | null, uri: string | null) =>
          (self[prefix ?? ""] = uri ?? ""),
      },
    },
    {
      name: "System.Xml.Serialization.XmlRootAttribute",
      members: {
        ...optional("new", [], ["string elementName"], (ElementName = "") => ({ ElementName, Namespace: null })),
        ...fields("string", "ElementName Namespace"),
        ...fields("bool", "IsNullable"),
      },
    },
    {
      name: selfWriting,
      kind: "interface",
      members: overloads(["void ReadXml(XmlReader reader)", "void WriteXml(XmlWriter writer)"], nothing),
    },
    enumOf("System.Xml.Schema.XmlSchemaForm", "None Qualified Unqualified"),
  ];
}
