import type { Expression, MemberSyntax, Passing, TypeDeclaration } from "../syntax/tree.ts";
import type { Implementation, TypeDefinition } from "./definition.ts";
import type { Names } from "./names.ts";

export type TypeKind =
  | TypeDeclaration["kind"]
  | "array"
  | "nullable"
  /** A method's type parameter, before it is inferred. */
  | "parameter"
  /** The type of the literal `null`. */
  | "null"
  /** A name that resolves to nothing. It is a finding only where it is reached. */
  | "missing";

export interface Parameter {
  readonly name: string;
  readonly type: Type;
  readonly passing: Passing;
  readonly isParams?: boolean;
  readonly refusesNull?: boolean;
  readonly default?: Expression;
}

/** A field or a method. Accessors, operators and constructors are methods, named `get_X`, `op_+` and `.ctor`. */
export interface Member {
  readonly kind: "field" | "method";
  readonly name: string;
  readonly owner: Type;
  /** Those of C#, and "extension". */
  readonly modifiers: ReadonlySet<string>;
  readonly isStatic: boolean;
  readonly parameters: readonly Parameter[];
  readonly result: Type;
  /** Of a generic method, which must be instantiated before it is called. */
  readonly typeParameters: readonly Type[];
  instantiate(typeArguments: readonly Type[]): Member;
  /** A member has one of these two. */
  readonly native?: () => Implementation;
  readonly source?: { readonly syntax: MemberSyntax; readonly names: Names };
}

/** Where a type's members come from. Nothing is resolved until it is asked for. */
export interface TypeBody {
  supertypes(): readonly Type[];
  memberNames(): Iterable<string>;
  members(name: string): readonly Member[];
}

export interface TypeParts {
  readonly kind: TypeKind;
  /** With its namespace, and without type arguments. */
  readonly name: string;
  readonly keyword?: string;
  readonly typeArguments?: readonly Type[];
  readonly rank?: number;
  readonly definition?: TypeDefinition;
  readonly declarations?: readonly TypeDeclaration[];
  readonly outer?: Type;
  readonly enumValues?: (type: Type) => Iterable<readonly [string, number]>;
  /** The same generic type with other arguments. */
  readonly reapply?: (typeArguments: readonly Type[]) => Type;
  readonly bodies: (type: Type) => readonly TypeBody[];
}

/** A type with all its type arguments. There is one object for each, so types compare with `===`. */
export class Type {
  readonly kind: TypeKind;
  readonly name: string;
  /** "int", "string" and so on, for the types that have one. */
  readonly keyword: string | undefined;
  readonly typeArguments: readonly Type[];
  readonly parts: TypeParts;
  private readonly bodies: readonly TypeBody[];
  private readonly membersByName = new Map<string, readonly Member[]>();
  private knownAncestors: readonly Type[] | undefined;
  private knownValues: ReadonlyMap<string, number> | undefined;

  constructor(parts: TypeParts) {
    this.kind = parts.kind;
    this.name = parts.name;
    this.keyword = parts.keyword;
    this.typeArguments = parts.typeArguments ?? [];
    this.parts = parts;
    this.bodies = parts.bodies(this);
  }

  /** Of an array or a nullable. */
  get element(): Type {
    return this.typeArguments[0]!;
  }

  get withoutNullable(): Type {
    return this.kind === "nullable" ? this.element : this;
  }

  get shortName(): string {
    return this.name.slice(this.name.lastIndexOf(".") + 1);
  }

  get isValueType(): boolean {
    return this.kind === "struct" || this.kind === "enum" || this.kind === "nullable";
  }

  get acceptsNull(): boolean {
    return this.kind !== "struct" && this.kind !== "enum";
  }

  get isFromSource(): boolean {
    return this.parts.declarations !== undefined;
  }

  get enumValues(): ReadonlyMap<string, number> {
    return (this.knownValues ??= new Map(this.parts.enumValues?.(this)));
  }

  get isFlags(): boolean {
    const attributes = this.parts.declarations?.[0]!.attributes ?? [];
    return this.parts.definition?.isFlags ?? attributes.some(({ name }) => /^Flags(Attribute)?$/.test(name));
  }

  get supertypes(): readonly Type[] {
    return this.bodies.flatMap((body) => body.supertypes());
  }

  /** This type, its base classes from the nearest, and then its interfaces. */
  get ancestors(): readonly Type[] {
    if (this.knownAncestors) return this.knownAncestors;
    // Set first, so that a class that derives from itself ends here.
    this.knownAncestors = [this];
    const all = [...new Set([this, ...this.supertypes.flatMap((type) => type.ancestors)])];
    const rank = (type: Type): number => {
      if (type.keyword === "object") return this.kind === "interface" ? 3 : 1;
      return type.kind === "interface" ? 2 : 0;
    };
    return (this.knownAncestors = all.sort((a, b) => rank(a) - rank(b)));
  }

  get base(): Type | undefined {
    return this.ancestors.find((type) => type !== this && type.kind !== "interface");
  }

  /** The nearest of this type and its base classes that is not written in C#. */
  get libraryBase(): Type | undefined {
    return this.ancestors.find((type) => !type.isFromSource);
  }

  /** The ancestor that is some instance of a generic type. */
  ancestor(name: string): Type | undefined {
    return this.ancestors.find((type) => type.name === name);
  }

  /** The members of one name that the type itself declares. A later body's replace an earlier one's. */
  members(name: string): readonly Member[] {
    let found = this.membersByName.get(name);
    if (!found) {
      found = this.bodies.reduce<readonly Member[]>((earlier, body) => {
        const later = body.members(name);
        return [...earlier.filter((old) => !later.some((member) => hasSameParameters(member, old))), ...later];
      }, []);
      this.membersByName.set(name, found);
    }
    return found;
  }

  memberNames(): string[] {
    return [...new Set(this.bodies.flatMap((body) => [...body.memberNames()]))];
  }

  allMembers(): Member[] {
    return this.memberNames().flatMap((name) => this.members(name));
  }

  /** The members of one name with those inherited, less the ones that are overridden or hidden. */
  lookup(name: string): Member[] {
    const found: Member[] = [];
    for (const type of this.ancestors) {
      // The library's classes get many of their members from their interfaces. One written in C# has its own.
      if (type.kind === "interface" && this.kind !== "interface" && !this.libraryBase?.ancestors.includes(type))
        continue;
      const visible = type.members(name).filter((member) => !found.some((other) => hasSameParameters(member, other)));
      found.push(...visible);
    }
    return found;
  }

  /** As `Type.ToString` writes it. */
  toString(): string {
    if (this.kind === "array") return `${this.element.toString()}[${",".repeat(this.parts.rank! - 1)}]`;
    const { outer } = this.parts;
    const name = outer ? `${outer.toString()}+${this.shortName}` : this.name;
    return this.typeArguments.length === 0
      ? name
      : `${name}\`${this.typeArguments.length}[${this.typeArguments.join(",")}]`;
  }

  /** As it is written in C#, for findings. */
  get display(): string {
    if (this.kind === "array" || this.kind === "nullable")
      return this.element.display + (this.kind === "array" ? "[]" : "?");
    const list = this.typeArguments.map((type) => type.display).join(", ");
    return this.keyword ?? this.shortName + (list && `<${list}>`);
  }
}

export function hasSameParameters(a: Member, b: Member): boolean {
  const isSame = (one: Parameter, other: Parameter): boolean =>
    one.passing === other.passing &&
    (one.type === other.type || (a.typeParameters.length > 0 && one.type.display === other.type.display));
  return (
    a.typeParameters.length === b.typeParameters.length &&
    a.parameters.length === b.parameters.length &&
    a.parameters.every((parameter, index) => isSame(parameter, b.parameters[index]!))
  );
}

export function placeholderType(kind: "parameter" | "null" | "missing", name: string): Type {
  return new Type({ kind, name, bodies: () => [] });
}

/** Makes one value for each list of types. */
export class TypeKeyed<Value> {
  private value: Value | undefined;
  private readonly next = new Map<Type, TypeKeyed<Value>>();

  get(types: readonly Type[], make: () => Value): Value {
    const [first, ...rest] = types;
    if (!first) return (this.value ??= make());
    if (!this.next.has(first)) this.next.set(first, new TypeKeyed());
    return this.next.get(first)!.get(rest, make);
  }
}

export type Bindings = ReadonlyMap<string, Type>;

export function bind(outer: Bindings, names: readonly string[], types: readonly Type[]): Bindings {
  return names.length === 0
    ? outer
    : new Map([...outer, ...names.map((name, index) => [name, types[index]!] as const)]);
}

/** A member that `make` resolves again for each list of type arguments. */
export function genericMember(
  typeParameterNames: readonly string[],
  make: (typeArguments: readonly Type[]) => Omit<Member, "typeParameters" | "instantiate">,
): Member {
  const instances = new TypeKeyed<Member>();
  const instantiate = (typeArguments: readonly Type[]): Member =>
    instances.get(typeArguments, () => ({ ...make(typeArguments), typeParameters: [], instantiate }));
  const typeParameters = typeParameterNames.map((name) => placeholderType("parameter", name));
  return { ...make(typeParameters), typeParameters, instantiate };
}
