import { enumerateByMethods } from "../runtime/enumeration.ts";
import type { MethodSyntax } from "../syntax/tree.ts";
import { hasSameParameters, type Member, type Type } from "../types/type.ts";
import { invalid, unsupported } from "./faults.ts";
import type { Fields } from "./fields.ts";
import { defaultOf, functionOf, isSourceStruct } from "./invoke.ts";
import type { Unit } from "./linker.ts";
import { instanceFields, scopeOf } from "./methods.ts";
import { remembered } from "../remembered.ts";
import { type Compiler, newFrame, Scope } from "./scope.ts";
import { Names } from "../types/names.ts";

/**
 * The objects of classes written in C#, and their virtual members. An override is compiled only if its class is made
 * somewhere and its slot is called somewhere. The library may call the slots that it declares, so those always count.
 */
export class Classes {
  private readonly compiler: Compiler;
  private readonly fields: Fields;
  private readonly made = new Map<Type, Unit>();
  private readonly called = new Map<Member, Unit>();

  constructor(compiler: Compiler, fields: Fields) {
    this.compiler = compiler;
    this.fields = fields;
  }

  allocator(type: Type): Unit {
    const declaration = type.parts.declarations![0]!;
    if (!this.made.has(type)) {
      const names = Names.inside(this.compiler.registry, type, declaration);
      this.made.set(
        type,
        this.compiler.linker.newUnit(declaration.at, (unit) =>
          this.allocatorCode(type, new Scope(this.compiler, unit, names, newFrame(undefined, false))),
        ),
      );
    }
    return this.made.get(type)!;
  }

  slot(member: Member, user: Unit): string | undefined {
    const root = rootOf(member);
    if (!root) return undefined;
    if (root.source) {
      if (root.source.syntax.kind === "method" && root.source.syntax.typeParameters.length > 0)
        throw unsupported("a generic virtual method");
      if (!this.called.has(root))
        this.called.set(
          root,
          this.compiler.linker.newUnit({}, () => ""),
        );
      user.use(this.called.get(root)!);
    }
    return this.slotName(root);
  }

  /** The overrides that the classes and calls now present need. */
  overrides(isPresent: (unit: Unit) => boolean): Unit[] {
    const roots = [...this.called].filter(([, unit]) => isPresent(unit)).map(([root]) => root);
    return [...this.made]
      .filter(([, unit]) => isPresent(unit))
      .flatMap(([type]) =>
        roots.filter((root) => type.ancestors.includes(root.owner)).map((root) => this.overrideOf(type)(root)),
      );
  }

  /** The runtime calls the library's slots by these names: `ToString/0`, `CompareTo/1`. */
  private slotName(root: Member): string {
    return root.source ? this.called.get(root)!.name : `${root.name}/${root.parameters.length}`;
  }

  private readonly prototypeOf = remembered((type: Type): object => {
    const inherited = type.libraryBase?.parts.definition?.class;
    const prototype = Object.assign(Object.create(inherited?.prototype ?? Object.prototype), { sourceType: type });
    if (type.ancestor("System.Collections.IEnumerable")) prototype[Symbol.iterator] ??= enumerateByMethods;
    return prototype;
  });

  private allocatorCode(type: Type, scope: Scope): string {
    const { unit } = scope;
    if (holdsItself(type, [])) throw invalid(`The struct ${type.display} contains itself.`);
    // Where two of the library's members share a slot, a class's outranks a generic interface's, and that a plain one's.
    const rank = (owner: Type): number => (owner.kind === "interface" ? Math.min(owner.typeArguments.length, 1) : 2);
    const roots = type.ancestors
      .filter((ancestor) => !ancestor.isFromSource)
      .sort((a, b) => rank(a) - rank(b))
      .flatMap((ancestor) => ancestor.allMembers())
      .filter((member) => rootOf(member) && implementationOf(type, member)?.source);
    for (const root of new Map(roots.map((each) => [this.slotName(each), each])).values())
      unit.use(this.overrideOf(type)(root));
    const zeros = type.ancestors
      .flatMap(instanceFields)
      .map((field) => `this.${this.fields.nameOf(field)}=${defaultOf(field.result, scope).code};`);
    return `function ${unit.name}(){${zeros.join("")}}${unit.name}.prototype=${scope.refer(this.prototypeOf(type))};`;
  }

  private readonly overrideOf = remembered((type: Type) =>
    remembered((root: Member): Unit =>
      this.compiler.linker.newUnit(type.parts.declarations![0]!.at, (unit) => {
        const implementation = implementationOf(type, root);
        if (!implementation) throw invalid(`${type.display} does not implement ${root.name}.`);
        const scope = scopeOf(implementation.source ? implementation : root, this.compiler, unit);
        return `${scope.refer(this.prototypeOf(type))}[${scope.refer(this.slotName(root))}]=${functionOf(implementation, scope)};`;
      }),
    ),
  );
}

function holdsItself(type: Type, outer: readonly Type[]): boolean {
  return (
    isSourceStruct(type) &&
    (outer.includes(type) || instanceFields(type).some(({ result }) => holdsItself(result, [...outer, type])))
  );
}

/** The declaration that first made a member virtual. */
function rootOf(member: Member): Member | undefined {
  const { modifiers, owner } = member;
  if (modifiers.has("virtual") || modifiers.has("abstract") || (owner.kind === "interface" && !member.isStatic)) {
    if (!modifiers.has("override")) return member;
  }
  const overridden = modifiers.has("override")
    ? owner.base?.lookup(member.name).find((other) => hasSameParameters(other, member))
    : undefined;
  return overridden && overridden.owner !== owner ? rootOf(overridden) : undefined;
}

function implementationOf(type: Type, root: Member): Member | undefined {
  const candidates = type.ancestors
    .filter((ancestor) => ancestor.kind !== "interface")
    .flatMap((ancestor) => ancestor.members(root.name))
    .filter((member) => member.kind === "method" && !member.isStatic && hasSameParameters(member, root));
  if (root.owner.kind !== "interface") return candidates.find((member) => rootOf(member) === root);
  const isExplicitFor = ({ source }: Member): boolean => {
    const name = (source?.syntax as MethodSyntax | undefined)?.explicitInterface;
    return name !== undefined && source!.names.resolve(name) === root.owner;
  };
  // Only a class that names the interface maps its members. One derived from it can then override those.
  const mapper = type.ancestors.find((ancestor) =>
    ancestor.supertypes.some((named) => named.kind === "interface" && named.ancestors.includes(root.owner)),
  );
  const visible = candidates.filter((member) => mapper?.ancestors.includes(member.owner));
  const mapped = visible.find(isExplicitFor) ?? visible.find((member) => !member.modifiers.has("explicit"));
  const virtual = mapped && rootOf(mapped);
  return virtual ? implementationOf(type, virtual) : mapped;
}
