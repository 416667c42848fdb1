import type { TypeDeclaration } from "../syntax/tree.ts";
import { remembered } from "../remembered.ts";
import { definedBody, entriesOf } from "./defined-body.ts";
import type { Host, TypeDefinition } from "./definition.ts";
import { splitGeneric } from "./signatures.ts";
import { sourceBody } from "./source-body.ts";
import { fullNameOf, lastPart, prefixesOf, type SourceIndex } from "./source-index.ts";
import { type Bindings, type Member, placeholderType, Type, TypeKeyed } from "./type.ts";

const keywords: ReadonlyMap<string, string> = new Map(
  Object.entries({
    object: "Object",
    string: "String",
    bool: "Boolean",
    char: "Char",
    sbyte: "SByte",
    byte: "Byte",
    short: "Int16",
    ushort: "UInt16",
    int: "Int32",
    uint: "UInt32",
    long: "Int64",
    ulong: "UInt64",
    float: "Single",
    double: "Double",
    decimal: "Decimal",
    void: "Void",
  }).map(([keyword, name]) => [keyword, `System.${name}`]),
);
const keywordsByName = new Map([...keywords].map(([keyword, name]) => [name, keyword]));

/** Every type that compiled code can name: those defined in TypeScript, and those in the application's C#. */
export class Registry {
  readonly host: Host;
  readonly sources: SourceIndex;
  readonly null = placeholderType("null", "null");
  private readonly valueOf: (enumMember: Member) => number;
  readonly entriesOf = remembered(entriesOf);
  /** By full name and number of type parameters. */
  private readonly definitions = new Map<string, TypeDefinition[]>();
  private readonly fullNames = new Map<string, string>();
  private readonly supplanted = new Map<string, string>();
  private readonly namespaces = new Set<string>();
  private readonly namesByClass = new Map<unknown, string>();
  private readonly instances = new Map<unknown, TypeKeyed<Type>>();
  private readonly byText = new Map<string, Type>();

  constructor(
    definitions: readonly TypeDefinition[],
    sources: SourceIndex,
    host: Host,
    valueOf: (enumMember: Member) => number,
  ) {
    this.valueOf = valueOf;
    this.host = host;
    this.sources = sources;
    for (const definition of definitions) {
      const { name, typeArguments } = splitGeneric(definition.name);
      const key = `${name}\`${typeArguments.length}`;
      this.definitions.set(key, [...(this.definitions.get(key) ?? []), definition]);
      if (!this.fullNames.has(lastPart(key))) this.fullNames.set(lastPart(key), name);
      if (definition.supplants)
        this.supplanted.set(definition.supplants === "name" ? name : `*.${lastPart(name)}`, name);
      if (definition.class && !this.namesByClass.has(definition.class))
        this.namesByClass.set(definition.class, definition.name);
      for (const namespace of prefixesOf(name).slice(0, -1)) this.namespaces.add(namespace);
    }
  }

  /** A type as a signature writes it: `int[]`, `List<string>`, `System.Text.StringBuilder`. */
  get(text: string): Type {
    let type = this.byText.get(text);
    if (!type) this.byText.set(text, (type = this.parse(text, new Map())));
    return type;
  }

  parse(text: string, bindings: Bindings): Type {
    if (text.endsWith("[]")) return this.arrayOf(this.parse(text.slice(0, -2), bindings));
    if (text.endsWith("?")) return this.nullableOf(this.parse(text.slice(0, -1), bindings));
    const { name, typeArguments } = splitGeneric(text);
    return bindings.get(name) ?? this.generic(name, ...typeArguments.map((argument) => this.parse(argument, bindings)));
  }

  /** A type by its keyword, its full name, or the short name of a defined one. */
  generic(name: string, ...typeArguments: Type[]): Type {
    const fullName = keywords.get(name) ?? this.fullNames.get(`${name}\`${typeArguments.length}`) ?? name;
    return this.find(fullName, typeArguments) ?? this.missing(name);
  }

  keyword(name: string): Type | undefined {
    return keywords.has(name) ? this.get(name) : undefined;
  }

  find(fullName: string, typeArguments: readonly Type[], from?: string): Type | undefined {
    if (fullName === "System.Nullable" && typeArguments.length === 1) return this.nullableOf(typeArguments[0]!);
    const definitions = this.definitions.get(`${fullName}\`${typeArguments.length}`);
    // Looking in the sources means reading them all, which a script that uses only .NET should not cost.
    const declarations = fullName.startsWith("System.") ? [] : this.sources.find(fullName, typeArguments.length, from);
    if (declarations.length > 0) {
      const ours = this.supplanted.get(fullName) ?? this.supplanted.get(`*.${lastPart(fullName)}`);
      if (ours === undefined) return this.declared(declarations, typeArguments);
      if (ours !== fullName) return this.find(ours, typeArguments);
    }
    if (!definitions) return undefined;
    const definition = definitions[0]!;
    return this.instance(
      definition,
      typeArguments,
      () =>
        new Type({
          kind: definition.values ? "enum" : (definition.kind ?? "class"),
          name: fullName,
          keyword: keywordsByName.get(fullName),
          typeArguments,
          definition,
          enumValues: () => Object.entries(definition.values ?? {}),
          reapply: (others) => this.find(fullName, others)!,
          bodies: (type) => definitions.map((each) => definedBody(this, each, type)),
        }),
    );
  }

  /** What stands for a class that is missing, if that has a well-known name. */
  wellKnown(dottedName: string): Type | undefined {
    return this.sources.syntaxErrorFor(dottedName) ? undefined : this.find(`*.${lastPart(dottedName)}`, []);
  }

  declared(declarations: readonly TypeDeclaration[], typeArguments: readonly Type[], outer?: Type): Type {
    const first = declarations[0]!;
    const name = outer ? `${outer.name}.${first.name}` : fullNameOf(first);
    const standIns = this.definitions.get(`${name}\`${typeArguments.length}`) ?? [];
    return this.instance(
      first,
      outer ? [outer, ...typeArguments] : typeArguments,
      () =>
        new Type({
          kind: first.kind,
          name,
          typeArguments,
          declarations,
          outer,
          enumValues: (type) => type.allMembers().map((member) => [member.name, this.valueOf(member)]),
          reapply: (others) => this.declared(declarations, others, outer),
          bodies: (type) => [
            sourceBody(this, declarations, type),
            ...standIns.map((each) => definedBody(this, each, type)),
          ],
        }),
    );
  }

  nested(container: Type, name: string, typeArguments: readonly Type[]): Type | undefined {
    for (const outer of container.ancestors) {
      const found = (outer.parts.declarations ?? [])
        .flatMap((declaration) => declaration.nested)
        .filter((type) => type.name === name && type.typeParameters.length === typeArguments.length);
      if (found.length > 0) return this.declared(found, typeArguments, outer);
    }
    // A defined type's nested types take its type arguments: Dictionary<K, V>.KeyCollection.
    return container.isFromSource ? undefined : this.find(`${container.name}.${name}`, container.typeArguments);
  }

  arrayOf(element: Type, rank = 1): Type {
    const definition = {
      name: "Array<T>",
      supertypes: rank === 1 ? ["Array", "IList<T>", "IReadOnlyList<T>"] : ["Array"],
    };
    return this.instance(
      rank,
      [element],
      () =>
        new Type({
          kind: "array",
          name: "[]",
          typeArguments: [element],
          rank,
          reapply: ([other]) => this.arrayOf(other!, rank),
          bodies: (type) => [definedBody(this, definition, type)],
        }),
    );
  }

  nullableOf(element: Type): Type {
    if (element.acceptsNull && element.kind !== "parameter") return element;
    return this.instance(
      "?",
      [element],
      () =>
        new Type({
          kind: "nullable",
          name: "System.Nullable",
          typeArguments: [element],
          reapply: ([other]) => this.nullableOf(other!),
          bodies: (type) => this.definitions.get("System.Nullable`1")!.map((each) => definedBody(this, each, type)),
        }),
    );
  }

  /** A type that the compiler makes up. Those of one name and the same arguments are one type. */
  synthetic(definition: TypeDefinition, typeArguments: readonly Type[]): Type {
    return this.instance(
      definition.name,
      typeArguments,
      () =>
        new Type({
          kind: "class",
          name: splitGeneric(definition.name).name,
          typeArguments,
          reapply: (others) => this.synthetic(definition, others),
          bodies: (type) => [definedBody(this, definition, type)],
        }),
    );
  }

  missing(name: string): Type {
    return this.instance(`missing ${name}`, [], () => placeholderType("missing", name));
  }

  isNamespace(name: string): boolean {
    return this.namespaces.has(name) || (!name.startsWith("System.") && this.sources.isNamespace(name));
  }

  extensionClasses(method: string, namespaces: ReadonlySet<string>, from: string | undefined): Type[] {
    const names = this.extensionClassNames(method);
    return names
      .filter((name) => namespaces.has(name.slice(0, Math.max(0, name.lastIndexOf(".")))))
      .flatMap((name) => this.find(name, [], from) ?? []);
  }

  private readonly extensionClassNames = remembered((method: string): string[] => {
    const declares = (signature: string): boolean => signature.includes("(this ") && signature.includes(` ${method}`);
    const defined = [...this.definitions.values()]
      .flat()
      .filter(({ members = {} }) => Object.keys(members).some(declares));
    return [
      ...new Set([...defined.map(({ name }) => name), ...this.sources.withExtensionMethod(method).map(fullNameOf)]),
    ];
  });

  /** The defined type whose JavaScript class made this object. Its type arguments are not known, and are `object`. */
  typeOfInstance(value: object): Type | undefined {
    for (let prototype = Object.getPrototypeOf(value); prototype; prototype = Object.getPrototypeOf(prototype)) {
      const name = this.namesByClass.get(prototype.constructor);
      if (name) return this.get(name.replace(/(?<=[<,] ?)\w+/g, "object"));
    }
    return undefined;
  }

  private instance(key: unknown, typeArguments: readonly Type[], make: () => Type): Type {
    if (!this.instances.has(key)) this.instances.set(key, new TypeKeyed());
    return this.instances.get(key)!.get(typeArguments, make);
  }
}
