import { nearestTo } from "../../base/index.ts";
import { type NamespaceSyntax, type TypeDeclaration, type TypeSyntax, typeText } from "../syntax/tree.ts";
import type { Registry } from "./registry.ts";
import { bind, type Bindings, Type } from "./type.ts";

/** A type, or the full name of a namespace. */
export type Container = Type | string;

/** What the names of types mean at one place in the source. */
export class Names {
  readonly registry: Registry;
  /** The type that the place is inside. */
  readonly owner: Type | undefined;
  private readonly namespace: NamespaceSyntax;
  private readonly file: string | undefined;
  private readonly bindings: Bindings;

  constructor(
    registry: Registry,
    namespace: NamespaceSyntax,
    file?: string,
    owner?: Type,
    bindings: Bindings = new Map(),
  ) {
    this.registry = registry;
    this.namespace = namespace;
    this.file = file;
    this.owner = owner;
    this.bindings = bindings;
  }

  static inside(registry: Registry, owner: Type, declaration: TypeDeclaration): Names {
    return new Names(registry, declaration.namespace, declaration.at.file, owner, bindingsOf(owner));
  }

  with(typeParameters: readonly string[], types: readonly Type[]): Names {
    return new Names(this.registry, this.namespace, this.file, this.owner, bind(this.bindings, typeParameters, types));
  }

  /** A name that means nothing gives a type of the kind "missing". */
  resolve(syntax: TypeSyntax): Type {
    const found = this.container(syntax);
    return found instanceof Type ? found : this.registry.missing(typeText(syntax));
  }

  container(syntax: TypeSyntax): Container | undefined {
    if (syntax.kind === "unsupported") return undefined;
    if (syntax.kind === "array") return this.registry.arrayOf(this.resolve(syntax.element), syntax.rank);
    if (syntax.kind === "nullable") return this.registry.nullableOf(this.resolve(syntax.element));
    const typeArguments = syntax.typeArguments.map((argument) => this.resolve(argument));
    if (!syntax.qualifier) return this.find(syntax.name, typeArguments);
    const qualifier = this.container(syntax.qualifier);
    return qualifier === undefined ? undefined : this.findIn(qualifier, syntax.name, typeArguments);
  }

  find(name: string, typeArguments: readonly Type[]): Container | undefined {
    const known = this.bindings.get(name) ?? this.registry.keyword(name);
    if (known) return known;
    for (let type = this.owner; type; type = type.parts.outer) {
      const nested = this.findIn(type, name, typeArguments);
      if (nested) return nested;
    }
    for (let level: NamespaceSyntax | undefined = this.namespace; level; level = level.parent) {
      const found = this.findAt(level, name, typeArguments);
      if (found !== undefined) return found;
    }
    return name === "global" ? "" : undefined;
  }

  findIn(container: Container, name: string, typeArguments: readonly Type[]): Container | undefined {
    if (container instanceof Type) return this.registry.nested(container, name, typeArguments);
    const fullName = container ? `${container}.${name}` : name;
    return (
      this.registry.find(fullName, typeArguments, this.file) ??
      (this.registry.isNamespace(fullName) ? fullName : undefined)
    );
  }

  /** The types that `using static` brings in. */
  staticImports(): Type[] {
    return this.levels().flatMap((level) =>
      level.usings.filter((using) => using.isStatic).map((using) => this.outside(level).resolve(using.target)),
    );
  }

  /** The classes that may hold an extension method of this name. */
  extensionClasses(method: string): Type[] {
    const namespaces = this.levels().flatMap((level) => [...enclosing(level), ...this.imported(level)]);
    return [...this.registry.extensionClasses(method, new Set(namespaces), this.file), ...this.staticImports()];
  }

  private findAt(level: NamespaceSyntax, name: string, typeArguments: readonly Type[]): Container | undefined {
    for (const [depth, namespace] of enclosing(level).entries()) {
      const member = this.findIn(namespace, name, typeArguments);
      if (member !== undefined) return member;
      if (depth > 0) continue;
      const alias = level.usings.find((using) => using.alias === name);
      if (alias) return this.outside(level).container(alias.target) ?? this.registry.missing(typeText(alias.target));
      // Projects that never see each other can have types of one name in namespaces that are both in use here.
      const imported = this.imported(level).flatMap(
        (each) => this.registry.find(`${each}.${name}`, typeArguments, this.file) ?? [],
      );
      if (imported.length > 0)
        return nearestTo(this.file, imported, (type) => type.parts.declarations?.[0]!.at.file ?? this.file)[0];
    }
    return undefined;
  }

  private imported(level: NamespaceSyntax): string[] {
    const written = level.usings
      .filter((using) => !using.alias && !using.isStatic)
      .map((using) => typeText(using.target).replace(/^global\./, ""));
    // Inside a namespace, a using may be relative to it.
    const relative = level.name ? enclosing(level).flatMap((outer) => written.map((name) => `${outer}.${name}`)) : [];
    return [...relative, ...written];
  }

  /** A using is not resolved through those beside it. */
  private outside(level: NamespaceSyntax): Names {
    return new Names(this.registry, { ...level, usings: [] }, this.file);
  }

  private levels(): NamespaceSyntax[] {
    const levels = [];
    for (let level: NamespaceSyntax | undefined = this.namespace; level; level = level.parent) levels.push(level);
    return levels;
  }
}

/** `namespace A.B` opens `A.B` and then `A`. */
function enclosing({ name, parent }: NamespaceSyntax): string[] {
  const names = [name];
  for (let end = name.lastIndexOf("."); end > (parent?.name.length ?? 0); end = name.lastIndexOf(".", end - 1)) {
    names.push(name.slice(0, end));
  }
  return parent || !name ? names : [...names, ""];
}

function bindingsOf(type: Type | undefined): Bindings {
  const names = type?.parts.declarations?.[0]!.typeParameters;
  return type && names ? bind(bindingsOf(type.parts.outer), names, type.typeArguments) : new Map();
}
