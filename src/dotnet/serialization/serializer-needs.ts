import { construct } from "../compiler/creation.ts";
import { firstMissing, located, missingType, unsupported } from "../compiler/faults.ts";
import { functionOf } from "../compiler/invoke.ts";
import type { Scope } from "../compiler/scope.ts";
import { DotNetException } from "../runtime/exceptions.ts";
import type { Member, Type } from "../types/type.ts";
import { isXmlNode, itemTypeOf, schemaNameOf, writesItself, type XmlMapping } from "./xml-mapping.ts";

/** Reaches all the C# that serializing a type may run, so that what it lacks is found before a message needs it. */
export function reachSerialized(root: Type, mapping: XmlMapping, scope: Scope): void {
  if (!holdsSource(root) || root.ancestor("System.IO.Stream")) return;
  const types = new Map([[root, scope.unit.at]]);
  const reach = (member: Member): unknown => member.kind !== "field" && member.source && functionOf(member, scope);
  const examine = (type: Type, note: (held: Type, by?: Member) => void): void => {
    const absent = firstMissing([type, ...type.ancestors]);
    if (absent) throw missingType(absent.name);
    if (isBuiltIn(type)) return;
    const isAbstract = type.parts.declarations?.some(({ modifiers }) => modifiers.has("abstract"));
    if (type.isFromSource && !isAbstract) construct(type, [], scope);
    if (writesItself(type)) return;
    const item = itemTypeOf(type);
    if (item) return (note(item), type.lookup("Add").forEach(reach));
    for (const included of mapping.includedBy(type)) note(included);
    for (const { members, forms } of mapping.membersOf(type)) {
      members.forEach(reach);
      for (const form of forms.flatMap((each) => [each, ...(each.items ?? [])])) note(form.type, members[0]);
    }
  };
  for (const [type, at] of types) {
    const note = (held: Type, by?: Member): unknown => types.has(held) || types.set(held, by?.source?.syntax.at ?? at);
    located(at, () => refusing(() => examine(type.withoutNullable, note)));
  }
}

/** A message part also gives and takes streams and readers, which are not serialized. */
function holdsSource(type: Type): boolean {
  return type.isFromSource || (type.kind === "array" ? [type.element] : type.typeArguments).some(holdsSource);
}

function isBuiltIn(type: Type): boolean {
  const isOpen = type.keyword === "object" || (type.kind === "interface" && type.isFromSource);
  return isOpen || type.kind === "enum" || schemaNameOf(type) !== undefined || isXmlNode(type);
}

function refusing(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof DotNetException)) throw error;
    throw unsupported("a type that XmlSerializer cannot write", `${error.message} Mark the member [XmlIgnore].`);
  }
}
