import { WaybillError } from "../../base/index.ts";
import { StatementParser } from "./parse-statements.ts";
import { parseType, tryType } from "./parse-types.ts";
import {
  type AttributeSyntax,
  type Body,
  type Expression,
  type FieldSyntax,
  type MemberSyntax,
  type MethodSyntax,
  namedType,
  type NamespaceSyntax,
  type TypeDeclaration,
  type TypeSyntax,
  typeText,
  type Using,
} from "./tree.ts";

const typeKinds = ["class", "struct", "interface", "enum", "delegate"] as const;
const modifierPattern =
  /^(public|private|protected|internal|static|const|readonly|volatile|abstract|virtual|override|sealed|new|extern|unsafe|event|partial|async)$/;

type Prefix = Pick<TypeDeclaration, "attributes" | "modifiers">;
type Inside = Pick<TypeDeclaration, "members" | "nested">;

export class DeclarationParser extends StatementParser {
  file(): TypeDeclaration[] {
    const types = this.namespace("", undefined);
    this.cursor.expectEnd();
    return types;
  }

  /** Members without a class around them, as a script has. */
  bareMembers(namespace: NamespaceSyntax): Inside {
    const inside = this.members(namespace);
    this.cursor.expectEnd();
    return inside;
  }

  private get isAtClose(): boolean {
    while (this.cursor.accept(";"));
    return this.cursor.is("}") || this.cursor.isAtEnd;
  }

  private namespace(name: string, parent: NamespaceSyntax | undefined): TypeDeclaration[] {
    const { cursor } = this;
    const usings: Using[] = [];
    const namespace = { name, usings, parent };
    const types: TypeDeclaration[] = [];
    while (!this.isAtClose) {
      const prefix = this.prefix();
      if (cursor.accept("using")) usings.push(cursor.until(";", () => this.usingDirective()));
      else if (cursor.accept("namespace")) {
        const inner = (name && `${name}.`) + typeText(parseType(cursor));
        const read = (): TypeDeclaration[] => this.namespace(inner, namespace);
        types.push(...(cursor.accept(";") ? read() : cursor.between("{", "}", read)));
      } else if (!cursor.isAtEnd) {
        const type = this.typeDeclaration(prefix, namespace);
        if (!type) throw cursor.error("a class or another type");
        types.push(type);
      }
    }
    return types;
  }

  private usingDirective(): Using {
    const { cursor } = this;
    const isStatic = cursor.accept("static");
    const alias = cursor.is("=", 1) ? cursor.until("=", () => cursor.name()) : undefined;
    return { isStatic, alias, target: parseType(cursor) };
  }

  private prefix(): Prefix {
    const { cursor } = this;
    const attributes: AttributeSyntax[] = [];
    const attribute = (): AttributeSyntax => {
      if (cursor.is(":", 1)) cursor.index += 2;
      const name = typeText(parseType(cursor)).replace(/^.*\./, "");
      return { name, arguments: cursor.is("(") ? this.expressions.arguments() : [] };
    };
    while (cursor.is("[")) attributes.push(...cursor.list("[", "]", attribute));
    const modifiers = new Set<string>();
    while (modifierPattern.test(cursor.peek().text)) modifiers.add(cursor.next().text);
    return { attributes, modifiers };
  }

  private typeDeclaration(prefix: Prefix, namespace: NamespaceSyntax): TypeDeclaration | undefined {
    const { cursor } = this;
    const kind = typeKinds.find((keyword) => cursor.accept(keyword));
    if (!kind) return undefined;
    const result = kind === "delegate" ? parseType(cursor) : undefined;
    const head = {
      kind,
      ...prefix,
      namespace,
      at: cursor.at,
      name: cursor.name(),
      typeParameters: this.typeParameters(),
    };
    if (result)
      return { ...head, supertypes: [], nested: [], members: [this.method("Invoke", result, prefix.modifiers)] };
    const supertypes = cursor.accept(":") ? cursor.separated(() => parseType(cursor)) : [];
    this.skipConstraints();
    if (kind === "enum") return { ...head, supertypes, nested: [], members: this.enumMembers(head.name) };
    return { ...head, supertypes, ...cursor.between("{", "}", () => this.members(namespace)) };
  }

  private enumMembers(enumName: string): FieldSyntax[] {
    const { cursor } = this;
    const modifiers = new Set(["public", "const", "enum"]);
    const members = cursor.list("{", "}", () => {
      return {
        attributes: this.prefix().attributes,
        at: cursor.at,
        name: cursor.name(),
        value: cursor.accept("=") ? this.expressions.expression() : undefined,
      };
    });
    return members.map((member, index) => ({
      kind: "field",
      ...member,
      modifiers,
      type: namedType(enumName),
      follows: members[index - 1]?.name,
    }));
  }

  private members(namespace: NamespaceSyntax): Inside {
    const members: MemberSyntax[] = [];
    const nested: TypeDeclaration[] = [];
    while (!this.isAtClose) {
      const prefix = this.prefix();
      const type = this.typeDeclaration(prefix, namespace);
      if (type) nested.push(type);
      else
        members.push(...this.member(prefix.modifiers).map((member) => ({ ...member, attributes: prefix.attributes })));
    }
    return { members, nested };
  }

  private member(modifiers: ReadonlySet<string>): MemberSyntax[] {
    const { cursor } = this;
    const isFinalizer = cursor.accept("~");
    if (cursor.isName() && cursor.is("(", 1)) {
      cursor.next();
      const constructor = this.method(modifiers.has("static") ? ".cctor" : ".ctor", namedType("void"), modifiers);
      return isFinalizer ? [] : [constructor];
    }
    if (cursor.is("operator", 1) && (cursor.is("implicit") || cursor.is("explicit"))) {
      return [this.method(`op_${cursor.until("operator", () => cursor.next().text)}`, parseType(cursor), modifiers)];
    }
    const type = parseType(cursor);
    if (cursor.accept("operator"))
      return [this.method(`op_${cursor.next().text}${cursor.accept(">") ? ">" : ""}`, type, modifiers)];
    if (["=", ";", ","].some((next) => cursor.is(next, 1))) {
      return cursor
        .until(";", () => this.variables())
        .map((variable) => ({ kind: "field", ...variable, modifiers, type }));
    }
    const explicitInterface = this.explicitInterface();
    const name = cursor.accept("this") ? "Item" : cursor.name();
    if (cursor.is("(") || cursor.is("<")) return [{ ...this.method(name, type, modifiers), explicitInterface }];
    const { at } = cursor;
    const parameters = cursor.is("[") ? this.expressions.parameters("[", "]") : [];
    return this.property(name, {
      kind: "method",
      at,
      name: `get_${name}`,
      type,
      modifiers,
      typeParameters: [],
      parameters,
      explicitInterface,
    });
  }

  /** The `IList<T>` of `IList<T>.Add`. */
  private explicitInterface(): TypeSyntax | undefined {
    const { cursor } = this;
    return cursor.attempt(() => {
      const written = tryType(cursor);
      if (cursor.is("this", 1) && cursor.accept(".")) return written;
      const qualifier = written?.kind === "named" ? written.qualifier : undefined;
      // The member's own name was read as a part of the type.
      if (qualifier) while (!cursor.is(".", -1)) cursor.index--;
      return qualifier;
    });
  }

  private property(name: string, getter: MethodSyntax): MemberSyntax[] {
    const { cursor } = this;
    const { at, type, modifiers } = getter;
    if (cursor.is("=>")) return [{ ...getter, body: this.body() }];
    const setter: MethodSyntax = {
      ...getter,
      name: `set_${name}`,
      type: namedType("void"),
      parameters: [...getter.parameters, { name: "value", type, passing: "value" }],
    };
    const accessors: MethodSyntax[] = [];
    cursor.expect("{");
    while (!cursor.accept("}")) {
      this.prefix();
      accessors.push({ ...(cursor.name() === "get" ? getter : setter), body: this.body() });
    }
    if (modifiers.has("event")) return [];
    if (modifiers.has("abstract") || getter.parameters.length > 0 || accessors.some((accessor) => accessor.body))
      return accessors;

    // An automatic property. In an interface these bodies are never compiled.
    const field: Expression = { kind: "name", at, name: `<${name}>`, typeArguments: [] };
    return [
      {
        kind: "field",
        at,
        name: field.name,
        modifiers,
        type,
        value: cursor.is("=") ? cursor.between("=", ";", this.expressions.assigned) : undefined,
      },
      { ...getter, body: { value: field } },
      {
        ...setter,
        body: { value: { kind: "assign", at, operator: "", target: field, value: { ...field, name: "value" } } },
      },
    ];
  }

  /** A member that cannot be read costs only its own callers. */
  protected override body(): Body | undefined {
    const { cursor } = this;
    const { closer } = cursor.peek();
    try {
      return super.body();
    } catch (error) {
      if (!(error instanceof WaybillError) || closer === undefined) throw error;
      cursor.index = closer + 1;
      return {
        block: {
          kind: "unreadable",
          at: { file: error.file, line: error.line, column: error.column },
          message: error.message,
        },
      };
    }
  }
}
