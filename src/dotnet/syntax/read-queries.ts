import type { Concrete } from "./concrete.ts";
import { readType } from "./read-types.ts";
import type { Expression, Statement, TypeSyntax } from "./tree.ts";

/** Rewrites `from … select …` as the LINQ calls that it stands for. Several range variables travel as one row. */
export function readQuery(query: Concrete, read: (node: Concrete) => Expression): Expression {
  const { at } = query;
  const name = (text: string): Expression => ({ kind: "name", at, name: text, typeArguments: [] });
  const call = (
    target: Expression,
    method: string,
    values: Expression[],
    typeArguments: TypeSyntax[] = [],
  ): Expression => ({
    kind: "call",
    at,
    target: { kind: "member", at, target, name: method, typeArguments },
    arguments: values.map((value) => ({ passing: "value", value })),
  });
  const rangeOf = (clause: Concrete): { variable: string; source: Expression } => {
    const variable = clause.children[clause.children.findIndex((child) => child.type === "in") - 1]!.name;
    const source = read(clause.after("in")!);
    const type = clause.optional("type");
    return { variable, source: type ? call(source, "Cast", [], [readType(type)]) : source };
  };
  const lambda = (variables: string[], value: Expression, second?: string): Expression => {
    const names = [variables.length === 1 ? variables[0]! : "<row>", ...(second ? [second] : [])];
    const parameters = names.map((each) => ({ name: each, passing: "value" as const }));
    if (variables.length === 1) return { kind: "lambda", at, parameters, body: { value } };
    const unpacked = variables.map((each) => ({
      at,
      name: each,
      value: { kind: "member" as const, at, target: name("<row>"), name: each, typeArguments: [] },
    }));
    const statements: Statement[] = [
      { kind: "locals", at, isConstant: false, variables: unpacked },
      { kind: "return", at, value },
    ];
    return { kind: "lambda", at, parameters, body: { block: { kind: "block", at, statements } } };
  };

  const [first, ...clauses] = query.named;
  const range = rangeOf(first!);
  let result = range.source;
  let variables = [range.variable];
  const over = (node: Concrete): Expression => lambda(variables, read(node));
  const widen = (added: string, value?: Expression): Expression => {
    const members = [...variables, added].map((each) => ({
      name: each,
      value: (each === added && value) || name(each),
    }));
    const selector = lambda(variables, { kind: "anonymous", at, members }, value ? undefined : added);
    variables = [...variables, added];
    return selector;
  };
  for (const clause of clauses) {
    const [one, two] = clause.operands as [Concrete, Concrete];
    if (clause.type === "identifier") variables = [clause.name];
    else if (clause.type === "where_clause") result = call(result, "Where", [over(one)]);
    else if (clause.type === "select_clause") result = call(result, "Select", [over(one)]);
    else if (clause.type === "group_clause") result = call(result, "GroupBy", [over(two), over(one)]);
    else if (clause.type === "let_clause") result = call(result, "Select", [widen(one.name, read(two))]);
    else if (clause.type === "from_clause") {
      const { variable, source } = rangeOf(clause);
      result = call(result, "SelectMany", [lambda(variables, source), widen(variable)]);
    } else if (clause.type === "join_clause") {
      const { variable, source } = rangeOf(clause);
      const group = clause.child("join_into_clause")?.named[0]!.name;
      const keys = [over(clause.after("on")!), lambda([variable], read(clause.after("equals")!))];
      result = call(result, group ? "GroupJoin" : "Join", [source, ...keys, widen(group ?? variable)]);
    } else if (clause.type === "order_by_clause") {
      for (const key of clause.operands) {
        const direction = clause.children[clause.children.indexOf(key) + 1]?.type === "descending" ? "Descending" : "";
        result = call(result, `${key === one ? "OrderBy" : "ThenBy"}${direction}`, [over(key)]);
      }
    } else return clause.unsupported();
  }
  return result;
}
