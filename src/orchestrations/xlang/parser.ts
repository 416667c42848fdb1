import { WaybillError } from "../../base/index.ts";
import type { Cursor, EmbeddedParser, Expression, TypeSyntax } from "../../dotnet/index.ts";
import type {
  Attribute,
  Block,
  Catch,
  Condition,
  Declaration,
  Definition,
  DefinitionOf,
  DelaySyntax,
  Exchange,
  Marked,
  OperationSyntax,
  PartSyntax,
  ScopeSyntax,
  Statement,
} from "./syntax.ts";

/** Reads XLANG/s. Its expressions are left to the parser that it is given, whose errors it throws. */
export class Parser {
  readonly #inner: EmbeddedParser;
  readonly #cursor: Cursor;
  /** The first ";" that is missing. Reading goes on past it, as only the whole service tells which shape lacks it. */
  #unended: WaybillError | undefined;

  constructor(inner: EmbeddedParser) {
    this.#inner = inner;
    this.#cursor = inner.cursor;
  }

  /**
   * Gives each definition as it is read, so that a fault in one does not hide those before it. One that lacks a ";"
   * comes with that fault.
   */
  module(define: (namespace: string, definition: Definition, fault: WaybillError | undefined) => void): void {
    const cursor = this.#cursor;
    this.#marks();
    cursor.expect("module");
    const names = [cursor.name()];
    while (cursor.accept(".")) names.push(cursor.name());
    this.#braced(() => {
      let definition: Definition;
      try {
        definition = this.#definition();
      } catch (error) {
        throw error instanceof WaybillError ? (this.#unended ?? error) : error;
      }
      define(names.join("."), definition, this.#unended);
    });
    cursor.expectEnd();
  }

  readonly #type = (): TypeSyntax => {
    // The designer writes `.Name` for a schema that has no .NET namespace.
    this.#cursor.accept(".");
    return this.#inner.type();
  };
  readonly #name = (): string => this.#cursor.name();
  readonly #expression = (): Expression => this.#inner.expression();

  #oneOf<Word extends string>(...words: Word[]): Word | undefined {
    return words.find((word) => this.#cursor.accept(word));
  }

  /** Items between braces. Semicolons may stand between them. */
  #braced<T>(parse: () => T): T[] {
    const items: T[] = [];
    this.#cursor.expect("{");
    while (!this.#cursor.accept("}")) if (!this.#cursor.accept(";")) items.push(parse());
    return items;
  }

  #ended<T>(parse: () => T): T {
    const result = parse();
    if (!this.#cursor.accept(";")) this.#unended ??= this.#missingSemicolon();
    return result;
  }

  #missingSemicolon(): WaybillError {
    const cursor = this.#cursor;
    if (!cursor.startsLine && !cursor.is("}")) return cursor.error('";"');
    return new WaybillError("xlang.syntax", {
      ...cursor.after,
      message: 'A ";" is missing at the end of the statement.',
    });
  }

  #marks(): Marked {
    const cursor = this.#cursor;
    const attributes: Attribute[] = [];
    while (cursor.accept("[")) {
      const type = this.#type();
      const list = cursor.is("(") ? cursor.list("(", ")", this.#expression) : [];
      attributes.push({ name: type.kind === "named" ? type.name.replace(/Attribute$/, "") : "", arguments: list });
      cursor.expect("]");
    }
    return { attributes, at: cursor.at };
  }

  /** Takes a word, and any attributes before it. */
  #marked(word: string): boolean {
    return this.#cursor.attempt(() => (this.#marks() && this.#cursor.accept(word)) || undefined) ?? false;
  }

  #definition(): Definition {
    const cursor = this.#cursor;
    const marks = this.#marks();
    this.#oneOf("public", "internal", "private");
    const kind = this.#oneOf("porttype", "messagetype", "correlationtype", "servicelinktype", "service");
    if (!kind) throw cursor.error("a type or a service");
    const isAtomic = kind === "service" ? this.#transactionKind() : undefined;
    const head = { ...marks, name: cursor.name() };
    switch (kind) {
      case "porttype":
        return { ...head, kind, operations: this.#braced(() => this.#operation()) };
      case "messagetype":
        return { ...head, kind, parts: this.#braced(() => this.#part()) };
      case "correlationtype":
        return { ...head, kind, properties: cursor.list("{", "}", this.#type) };
      case "servicelinktype":
        return { ...head, kind, roles: this.#braced(() => this.#role()) };
      case "service": {
        const transaction = isAtomic === undefined ? undefined : { name: head.name, isAtomic };
        return { ...head, kind, ...this.#scope(marks, transaction, false) };
      }
    }
  }

  #role(): DefinitionOf<"servicelinktype">["roles"][number] {
    this.#marks();
    const name = this.#cursor.name();
    const portTypes = this.#braced(() => {
      this.#cursor.accept(",");
      this.#marks();
      return this.#type();
    });
    return { name, portTypes };
  }

  #operation(): OperationSyntax {
    const cursor = this.#cursor;
    this.#marks();
    const kind = this.#oneOf("oneway", "requestresponse");
    if (!kind) throw cursor.error('"oneway" or "requestresponse"');
    const name = cursor.name();
    return cursor.between("{", "}", () => {
      const request = this.#type();
      if (kind === "oneway") return { name, request, response: undefined, faults: [] };
      cursor.expect(",");
      const response = this.#type();
      const faults = [];
      while (cursor.accept(",")) faults.push({ name: cursor.until("=", this.#name), type: this.#type() });
      return { name, request, response, faults };
    });
  }

  #part(): PartSyntax {
    this.#marks();
    return { isBody: this.#cursor.accept("body"), type: this.#type(), name: this.#ended(this.#name) };
  }

  /** Whether it is atomic. Undefined if no transaction is next. */
  #transactionKind(): boolean | undefined {
    const kind = this.#oneOf("atomic", "longrunning");
    if (kind) this.#cursor.expect("transaction");
    return kind && kind === "atomic";
  }

  #declaration(): Declaration {
    const cursor = this.#cursor;
    const marks = this.#marks();
    const passing = this.#oneOf("ref", "out") ?? "value";
    const kind = this.#oneOf("message", "correlation", "port", "servicelink") ?? "variable";
    const way = kind === "port" || kind === "servicelink" ? this.#oneOf("implements", "uses") : "";
    if (way === undefined) throw cursor.error('"implements" or "uses"');
    const isDynamic = kind === "port" && cursor.accept("dynamic");
    return {
      ...marks,
      kind,
      passing,
      implements: way === "implements",
      isDynamic,
      type: this.#type(),
      name: cursor.name(),
    };
  }

  #scope(marks: Marked, transaction: ScopeSyntax["transaction"], isSynchronized: boolean): ScopeSyntax {
    const cursor = this.#cursor;
    const timeout = this.#marked("timeout") ? this.#expression() : undefined;
    const declarations: Declaration[] = [];
    cursor.expect("{");
    while (!this.#marked("body")) declarations.push(this.#ended(() => this.#declaration()));
    const parameters = cursor.is("(") ? cursor.list("(", ")", () => this.#declaration()) : [];
    const body = this.#block();
    let catches: Catch[] = [];
    let compensation: Block | undefined;
    while (!cursor.accept("}")) {
      if (this.#marked("exceptions")) catches = this.#braced(() => this.#catch());
      else if (this.#marked("compensation")) {
        if (cursor.is("(")) cursor.skipBrackets();
        compensation = this.#block();
      } else throw cursor.error('"}"');
    }
    return { ...marks, transaction, isSynchronized, timeout, declarations, parameters, body, catches, compensation };
  }

  #catch(): Catch {
    const cursor = this.#cursor;
    const marks = this.#marks();
    cursor.expect("catch");
    const type = cursor.accept("(") ? this.#type() : undefined;
    const name = type && cursor.until(")", () => (cursor.isName() ? cursor.name() : undefined));
    return { ...marks, kind: "catch", type, name, body: this.#block() };
  }

  /** In braces, or one statement. */
  #block(): Block {
    const cursor = this.#cursor;
    if (!cursor.is("{")) return cursor.accept(";") ? [] : [this.#statement(this.#marks())];
    return this.#braced(() => {
      const marks = this.#marks();
      // A shape whose expression is empty, or only a comment, leaves its attribute behind.
      return cursor.is("}") || cursor.is(";") ? [] : [this.#statement(marks)];
    }).flat();
  }

  #withText<T extends Marked>(parse: () => T): T {
    const [syntax, text] = this.#cursor.quoted(parse);
    return { ...syntax, text };
  }

  #condition(): Condition {
    const [when, whenText] = this.#cursor.quoted(() => this.#cursor.between("(", ")", this.#expression));
    return { when, whenText };
  }

  #statement(marks: Marked): Statement {
    return this.#withText(() => this.#bareStatement(marks));
  }

  #bareStatement(marks: Marked): Statement {
    const cursor = this.#cursor;
    if (cursor.is("{")) return { ...marks, kind: "block", body: this.#block() };
    if (cursor.is("send") || cursor.is("receive") || cursor.is("activate"))
      return this.#ended(() => this.#exchange(marks));
    const kind = this.#oneOf(...statementWords);
    switch (kind) {
      case undefined:
        return { ...marks, kind: "expression", value: this.#ended(this.#expression) };
      case "if": {
        const branches = [{ ...(this.#condition() as Partial<Condition>), body: this.#block() }];
        while (branches.at(-1)!.when && this.#marked("else"))
          branches.push({ ...(this.#marked("if") && this.#condition()), body: this.#block() });
        return { ...marks, kind, branches };
      }
      case "while":
        return { ...marks, kind, ...this.#condition(), body: this.#block() };
      case "construct":
        return { ...marks, kind, messages: cursor.separated(this.#name), body: this.#block() };
      case "transform": {
        const targets = cursor.until("=", () => cursor.list("(", ")", this.#expression));
        const map = this.#type();
        return { ...marks, kind, targets, map, sources: this.#ended(() => cursor.list("(", ")", this.#expression)) };
      }
      case "listen":
        return { ...marks, kind, branches: this.#braced(() => ({ trigger: this.#trigger(), body: this.#block() })) };
      case "parallel":
        return { ...marks, kind, tasks: this.#braced(() => this.#task()) };
      case "scope": {
        const isSynchronized = cursor.accept("synchronized");
        const isAtomic = this.#transactionKind();
        const transaction = isAtomic === undefined ? undefined : { name: cursor.name(), isAtomic };
        return { kind, ...this.#scope(marks, transaction, cursor.accept("synchronized") || isSynchronized) };
      }
      case "delay":
        return { ...marks, kind, value: this.#ended(this.#expression) };
      case "throw":
      case "suspend":
      case "terminate": {
        const hasValue = ![";", "}", "["].some((next) => cursor.is(next));
        return { ...marks, kind, value: this.#ended(() => (hasValue ? this.#expression() : undefined)) };
      }
      case "compensate": {
        const name = cursor.name();
        this.#ended(() => cursor.is("(") && cursor.skipBrackets());
        return { ...marks, kind, name };
      }
      case "call":
      case "exec":
        return { ...marks, kind, service: this.#type(), arguments: this.#ended(() => this.#inner.arguments()) };
    }
  }

  #task(): Block {
    if (!this.#marked("task")) throw this.#cursor.error('"task"');
    return this.#block();
  }

  #trigger(): Exchange | DelaySyntax {
    const marks = this.#marks();
    return this.#withText(() => this.#bareTrigger(marks));
  }

  #bareTrigger(marks: Marked): Exchange | DelaySyntax {
    if (this.#cursor.accept("timeout")) return { ...marks, kind: "delay", value: this.#expression() };
    this.#cursor.expect("until");
    const trigger = this.#exchange({ ...marks, attributes: [...marks.attributes, ...this.#marks().attributes] });
    if (trigger.kind === "send") throw this.#cursor.error("a receive before this");
    return trigger;
  }

  #exchange(marks: Marked): Exchange {
    const cursor = this.#cursor;
    const activates = cursor.accept("activate");
    const filter = activates && cursor.is("(") ? cursor.between("(", ")", this.#expression) : undefined;
    const kind = activates ? this.#oneOf("receive") : this.#oneOf("receive", "send");
    if (!kind) throw cursor.error('"receive"');
    return cursor.between("(", ")", () => {
      const operation = cursor.until(",", this.#expression);
      const message = cursor.name();
      const [initializes, follows]: [string[], string[]] = [[], []];
      while (cursor.accept(",")) (cursor.accept("initialize") ? initializes : follows).push(cursor.name());
      return { ...marks, kind, operation, message, initializes, follows, activates, filter };
    });
  }
}

const statementWords = [
  "if",
  "while",
  "construct",
  "transform",
  "listen",
  "parallel",
  "scope",
  "delay",
  "throw",
  "suspend",
  "terminate",
  "compensate",
  "call",
  "exec",
] as const;
