import type { Place } from "../../base/index.ts";
import type { Cursor } from "./cursor.ts";
import { parseType, tryType } from "./parse-types.ts";
import type { Expression, Statement, TypeSyntax } from "./tree.ts";

export function startsQuery(cursor: Cursor): boolean {
  if (!cursor.is("from")) return false;
  const { index } = cursor;
  cursor.next();
  const isQuery = tryType(cursor) !== undefined && cursor.is("in", Number(cursor.isName()));
  cursor.index = index;
  return isQuery;
}

/** Reads `from … select …` as the LINQ calls that it stands for. Several range variables travel as one row. */
export class QueryParser {
  private readonly cursor: Cursor;
  private readonly expression: () => Expression;
  private readonly at: Place;
  private variables: string[] = [];

  constructor(cursor: Cursor, expression: () => Expression) {
    this.cursor = cursor;
    this.expression = expression;
    this.at = cursor.at;
  }

  parse(): Expression {
    const { cursor } = this;
    cursor.expect("from");
    let [variable, result] = this.range();
    for (;;) {
      this.variables = [variable];
      while (!cursor.is("select") && !cursor.is("group")) result = this.clause(result);
      const isGroup = cursor.next().text === "group";
      const item = this.selector();
      if (isGroup) cursor.expect("by");
      result = isGroup ? this.call(result, "GroupBy", [this.selector(), item]) : this.call(result, "Select", [item]);
      if (!cursor.accept("into")) return result;
      variable = cursor.name();
    }
  }

  private clause(rows: Expression): Expression {
    const { cursor } = this;
    if (cursor.accept("where")) return this.call(rows, "Where", [this.selector()]);
    if (cursor.accept("let")) {
      const variable = cursor.until("=", () => cursor.name());
      return this.call(rows, "Select", [this.widen(variable, this.expression())]);
    }
    if (cursor.accept("from")) {
      const [variable, source] = this.range();
      return this.call(rows, "SelectMany", [this.lambda(this.variables, source), this.widen(variable)]);
    }
    if (cursor.accept("join")) {
      const [variable, source] = this.range();
      const keys = [cursor.between("on", "equals", () => this.selector()), this.lambda([variable], this.expression())];
      const group = cursor.accept("into") ? cursor.name() : undefined;
      return this.call(rows, group ? "GroupJoin" : "Join", [source, ...keys, this.widen(group ?? variable)]);
    }
    cursor.expect("orderby");
    const keys = cursor.separated(() => ({
      key: this.selector(),
      isDescending: !cursor.accept("ascending") && cursor.accept("descending"),
    }));
    return keys.reduce(
      (sorted, { key, isDescending }, index) =>
        this.call(sorted, `${index === 0 ? "OrderBy" : "ThenBy"}${isDescending ? "Descending" : ""}`, [key]),
      rows,
    );
  }

  private range(): [variable: string, source: Expression] {
    const { cursor } = this;
    const type = cursor.is("in", 1) ? undefined : parseType(cursor);
    const variable = cursor.until("in", () => cursor.name());
    const source = this.expression();
    return [variable, type ? this.call(source, "Cast", [], [type]) : source];
  }

  private selector(): Expression {
    return this.lambda(this.variables, this.expression());
  }

  /** A lambda that makes a row with one more variable, which is `value` or else its second parameter. */
  private widen(added: string, value?: Expression): Expression {
    const before = this.variables;
    this.variables = [...before, added];
    const members = this.variables.map((name) => ({ name, value: (name === added && value) || this.name(name) }));
    return this.lambda(before, { kind: "anonymous", at: this.at, members }, value ? [] : [added]);
  }

  private lambda(variables: readonly string[], value: Expression, more: readonly string[] = []): Expression {
    const { at } = this;
    const parameters = [variables.length === 1 ? variables[0]! : "<row>", ...more].map((name) => ({
      name,
      passing: "value" as const,
    }));
    if (variables.length === 1) return { kind: "lambda", at, parameters, body: { value } };
    const unpacked = variables.map((name) => ({
      at,
      name,
      value: { kind: "member" as const, at, target: this.name("<row>"), name, typeArguments: [] },
    }));
    const statements: Statement[] = [
      { kind: "locals", at, isConstant: false, variables: unpacked },
      { kind: "return", at, value },
    ];
    return { kind: "lambda", at, parameters, body: { block: { kind: "block", at, statements } } };
  }

  private name(name: string): Expression {
    return { kind: "name", at: this.at, name, typeArguments: [] };
  }

  private call(target: Expression, name: string, values: Expression[], typeArguments: TypeSyntax[] = []): Expression {
    const { at } = this;
    return {
      kind: "call",
      at,
      target: { kind: "member", at, target, name, typeArguments },
      arguments: values.map((value) => ({ passing: "value", value })),
    };
  }
}
