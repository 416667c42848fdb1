import type { Cursor } from "./cursor.ts";
import { ExpressionParser } from "./parse-expressions.ts";
import { parseType, tryType, unlessVar } from "./parse-types.ts";
import type {
  Body,
  CatchClause,
  Expression,
  MethodSyntax,
  Statement,
  StatementOf,
  SwitchSection,
  TypeSyntax,
  Variable,
} from "./tree.ts";

export class StatementParser {
  protected readonly cursor: Cursor;
  protected readonly expressions: ExpressionParser;

  constructor(cursor: Cursor) {
    this.cursor = cursor;
    this.expressions = new ExpressionParser(cursor, (inner) => new StatementParser(inner).block());
  }

  block(): Statement {
    const { cursor } = this;
    return { kind: "block", at: cursor.at, statements: cursor.between("{", "}", () => this.statements()) };
  }

  /** Up to the end of a block or of a section of a switch. */
  private statements(): Statement[] {
    const { cursor } = this;
    const statements: Statement[] = [];
    while (!cursor.is("}") && !this.isAtLabel) {
      const { at } = cursor;
      if (cursor.is("using") && !cursor.is("(", 1) && cursor.accept("using")) {
        // `using var x = …;` lasts to the end of its block.
        const resources = cursor.until(";", () => this.locals(parseType(cursor)));
        statements.push(this.using(resources, { kind: "block", at, statements: this.statements() }));
      } else statements.push(this.statement());
    }
    return statements;
  }

  private get isAtLabel(): boolean {
    return this.cursor.is("case") || (this.cursor.is("default") && this.cursor.is(":", 1));
  }

  private statement(): Statement {
    const { cursor } = this;
    const { at } = cursor;
    if (cursor.is("{")) return this.block();
    if (cursor.accept(";")) return { kind: "block", at, statements: [] };
    if (cursor.isName() && cursor.is(":", 1)) {
      // A label does nothing. It is the goto that is refused.
      cursor.index += 2;
      return this.statement();
    }
    const isKeyword = cursor.peek().kind === "word" || (cursor.is("yield") && cursor.peek(1).kind === "word");
    const led = isKeyword ? cursor.attempt(() => this.afterKeyword(cursor.next().text, at)) : undefined;
    if (led) return led;
    const type = this.declaredType();
    if (type && (cursor.is("(", 1) || cursor.is("<", 1)))
      return { kind: "function", at, method: this.method(cursor.name(), type, new Set()) };
    return cursor.until(";", () => (type ? this.locals(type) : this.effect()));
  }

  private afterKeyword(keyword: string, at: Statement["at"]): Statement | undefined {
    const { cursor } = this;
    const { expression } = this.expressions;
    const condition = (): Expression => cursor.between("(", ")", expression);
    const optional = (closing: string): Expression | undefined =>
      cursor.until(closing, () => (cursor.is(closing) ? undefined : expression()));
    switch (keyword) {
      case "if":
        return {
          kind: "if",
          at,
          condition: condition(),
          whenTrue: this.statement(),
          whenFalse: cursor.accept("else") ? this.statement() : undefined,
        };
      case "while":
        return { kind: "for", at, start: [], condition: condition(), steps: [], body: this.statement() };
      case "do":
        return { kind: "do", at, body: this.statement(), condition: cursor.between("while", ";", condition) };
      case "for": {
        const start = cursor.between("(", ";", () => (cursor.is(";") ? [] : this.localsOrEffects()));
        const test = optional(";");
        const steps = cursor.until(")", () => (cursor.is(")") ? [] : cursor.separated(expression)));
        return { kind: "for", at, start, condition: test, steps, body: this.statement() };
      }
      case "foreach": {
        const variable = cursor.between("(", "in", () => ({ type: unlessVar(parseType(cursor)), name: cursor.name() }));
        return { kind: "foreach", at, ...variable, source: cursor.until(")", expression), body: this.statement() };
      }
      case "switch":
        return { kind: "switch", at, value: condition(), sections: cursor.between("{", "}", () => this.sections()) };
      case "try":
        return {
          kind: "try",
          at,
          body: this.block(),
          catches: this.catches(),
          finally: cursor.accept("finally") ? this.block() : undefined,
        };
      case "using":
        return this.using(cursor.between("(", ")", () => this.localsOrEffects())[0]!, this.statement());
      case "lock":
        // Compiled code has one thread, so a lock is always free.
        condition();
        return this.statement();
      case "checked":
      case "unchecked":
        return cursor.is("{")
          ? { kind: "block", at, statements: [this.block()], isChecked: keyword === "checked" }
          : undefined;
      case "const":
        return { ...cursor.until(";", () => this.locals(parseType(cursor))), isConstant: true };
      case "return":
        return { kind: "return", at, value: optional(";") };
      case "yield":
        return cursor.accept("return") || cursor.accept("break")
          ? { kind: "yield", at, value: optional(";") }
          : undefined;
      case "throw":
        return cursor.accept(";") ? { kind: "rethrow", at } : undefined;
      case "break":
      case "continue":
        return cursor.until(";", () => ({ kind: keyword, at }));
      case "goto":
        if (cursor.accept("case") || cursor.accept("default")) return { kind: "gotoCase", at, value: optional(";") };
        optional(";");
        return { kind: "unsupported", at, what: "goto with a label" };
      case "unsafe":
        return cursor.skipUnsupported("unsafe code");
      default:
        return undefined;
    }
  }

  /** The type, if a declaration is next. */
  private declaredType(): TypeSyntax | undefined {
    const { cursor } = this;
    return cursor.attempt(() => {
      const type = cursor.is("await") ? undefined : tryType(cursor);
      return cursor.isName() && ["=", ";", ",", "(", "<"].some((next) => cursor.is(next, 1)) ? type : undefined;
    });
  }

  private localsOrEffects(): (StatementOf<"locals"> | StatementOf<"expression">)[] {
    const type = this.declaredType();
    return type ? [this.locals(type)] : this.cursor.separated(() => this.effect());
  }

  private effect(): StatementOf<"expression"> {
    return { kind: "expression", at: this.cursor.at, value: this.expressions.expression() };
  }

  private locals(type: TypeSyntax): StatementOf<"locals"> {
    return { kind: "locals", at: type.at, type: unlessVar(type), isConstant: false, variables: this.variables() };
  }

  protected variables(): Variable[] {
    const { cursor } = this;
    return cursor.separated(() => ({
      at: cursor.at,
      name: cursor.name(),
      value: cursor.accept("=") ? this.expressions.assigned() : undefined,
    }));
  }

  private using(resources: StatementOf<"locals"> | StatementOf<"expression">, body: Statement): Statement {
    if (resources.kind === "expression") return { ...resources, kind: "using", body };
    return resources.variables.reduceRight<Statement>((inner, { at, name, value }) => {
      if (!value) throw this.cursor.error(`a value for ${name}`);
      return { kind: "using", at, type: resources.type, name, value, body: inner };
    }, body);
  }

  private sections(): SwitchSection[] {
    const { cursor } = this;
    const label = (): SwitchSection["labels"][number] =>
      cursor.next().text === "default"
        ? {}
        : {
            pattern: this.expressions.pattern(),
            when: cursor.accept("when") ? this.expressions.expression() : undefined,
          };
    const sections: SwitchSection[] = [];
    while (this.isAtLabel) {
      const labels = [];
      while (this.isAtLabel) labels.push(cursor.until(":", label));
      sections.push({ labels, statements: this.statements() });
    }
    return sections;
  }

  private catches(): CatchClause[] {
    const { cursor } = this;
    const clauses: CatchClause[] = [];
    while (cursor.accept("catch")) {
      const caught = cursor.is("(")
        ? cursor.between("(", ")", () => ({
            type: parseType(cursor),
            name: cursor.isName() ? cursor.name() : undefined,
          }))
        : {};
      const when = cursor.accept("when") ? cursor.between("(", ")", this.expressions.expression) : undefined;
      clauses.push({ ...caught, when, body: this.block() });
    }
    return clauses;
  }

  /** The rest of a method or constructor, after its name. */
  protected method(name: string, type: TypeSyntax, modifiers: ReadonlySet<string>): MethodSyntax {
    const { cursor } = this;
    const head = {
      at: cursor.at,
      name,
      type,
      modifiers,
      typeParameters: this.typeParameters(),
      parameters: this.expressions.parameters(),
    };
    const chain: MethodSyntax["chain"] = cursor.accept(":")
      ? { to: cursor.next().text === "this" ? "this" : "base", arguments: this.expressions.arguments() }
      : undefined;
    this.skipConstraints();
    return { kind: "method", ...head, chain, body: this.body() };
  }

  protected typeParameters(): string[] {
    const { cursor } = this;
    const parameter = (): string => {
      while (cursor.is("[")) cursor.skipBrackets();
      if (cursor.is("in") || cursor.is("out")) cursor.next();
      return cursor.name();
    };
    return cursor.is("<") ? cursor.list("<", ">", parameter) : [];
  }

  /** Generic code is compiled for each type that it is used with, so it needs no constraints. */
  protected skipConstraints(): void {
    const { cursor } = this;
    if (cursor.is("where")) while (!cursor.is("{") && !cursor.is("=>") && !cursor.is(";")) cursor.next();
  }

  protected body(): Body | undefined {
    const { cursor } = this;
    if (cursor.accept(";")) return undefined;
    return cursor.is("=>")
      ? { value: cursor.between("=>", ";", this.expressions.expression) }
      : { block: this.block() };
  }
}
