import { asObjects, charsOf } from "../runtime/objects.ts";
import {
  contains,
  type Expression,
  type MethodSyntax,
  type Statement,
  type StatementOf,
  type TypeSyntax,
  type Variable,
} from "../syntax/tree.ts";
import { memberOf } from "../types/source-body.ts";
import type { Type } from "../types/type.ts";
import { cast, convert } from "./conversions.ts";
import { condition, thrown } from "./expressions.ts";
import { attempt, Fault, invalid, located, missingMember, unsupported } from "./faults.ts";
import { tryStatement, usingStatement } from "./guarded-statements.ts";
import { defaultOf } from "./invoke.ts";
import { type Scope, type Surroundings, typed } from "./scope.ts";
import { gotoCase, switchStatement } from "./switches.ts";
import { type Methods, type Value, value } from "./values.ts";

export function statementOf(syntax: Statement, scope: Scope): string {
  return scope.recovering(() => located(syntax.at, () => dispatch(syntax, scope)));
}

function dispatch(syntax: Statement, scope: Scope): string {
  const { around } = scope;
  switch (syntax.kind) {
    case "block":
      return scope.block({ isChecked: syntax.isChecked ?? around.isChecked }, (inner) =>
        sequence(syntax.statements, inner),
      );
    case "expression":
      return `${effect(syntax.value, scope)};`;
    case "locals":
      return syntax.variables.map((each) => local(each, syntax.type, syntax.isConstant, scope)).join("");
    case "function":
      return localFunction(syntax.method, scope);
    case "if": {
      const test = scope.recovering(() => condition(syntax.condition, scope));
      return `if(${test})${nested(syntax.whenTrue, scope)}${syntax.whenFalse ? `else${nested(syntax.whenFalse, scope)}` : ""}`;
    }
    case "for":
      return scope.block({}, (inner) => {
        const start = sequence(syntax.start, inner);
        const test = syntax.condition ? condition(syntax.condition, inner) : "";
        const steps = syntax.steps.map((each) => inner.value(each).code).join();
        return start + loop(inner, (inside) => `for(;${test};${steps})${nested(syntax.body, inner, inside)}`);
      });
    case "do":
      return loop(
        scope,
        (inside) => `do${nested(syntax.body, scope, inside)}while(${condition(syntax.condition, scope)});`,
      );
    case "foreach":
      return forEach(syntax, scope);
    case "switch":
      return switchStatement(syntax, scope);
    case "gotoCase":
      return gotoCase(syntax, scope);
    case "try":
      return tryStatement(syntax, scope);
    case "using":
      return usingStatement(syntax, scope);
    case "return":
      return returned(syntax.value, scope);
    case "yield":
      if (!around.yields) throw invalid("Only a method that returns a sequence can yield.");
      return syntax.value ? `yield ${convert(scope.operand(syntax.value), around.yields, scope).code};` : "return;";
    case "rethrow":
      return only(around.caught, `throw ${around.caught};`, "throw; stands outside a catch.");
    case "unreadable":
      throw new Fault("invalid", "csharp.syntax", `${syntax.message} Correct the C#.`);
    case "break":
      return only(around.canBreak, "break;", "break stands outside a loop or switch.");
    case "continue":
      return only(around.loop, `continue ${around.loop};`, "continue stands outside a loop.");
    default:
      throw unsupported(syntax.what);
  }
}

function only(isAllowed: unknown, code: string, otherwise: string): string {
  if (!isAllowed) throw invalid(otherwise);
  return code;
}

function nested(body: Statement, scope: Scope, around: Surroundings = {}): string {
  return scope.block(around, (inner) => statementOf(body, inner));
}

/** A local function can be called before the place where it is written. */
function sequence(statements: readonly Statement[], scope: Scope): string {
  for (const statement of statements) {
    if (statement.kind !== "function") continue;
    const { name, modifiers } = statement.method;
    const owner = scope.names.owner!;
    const member = memberOf({ ...statement.method, modifiers: new Set([...modifiers, "local"]) }, scope.names, owner);
    scope.define(name, { kind: "methods", name, owner, candidates: [member], typeArguments: [] });
    scope.define(`${name}()`, value(member.result, scope.compiler.linker.newName("v")));
  }
  return statements.map((statement) => statementOf(statement, scope)).join("\n");
}

function localFunction({ name, body, typeParameters }: MethodSyntax, scope: Scope): string {
  const declared = scope.find(`${name}()`) as Value | undefined;
  if (!declared || !body || typeParameters.length > 0) throw unsupported("a local function of this form");
  const member = (scope.find(name) as Methods).candidates[0]!;
  const inner = scope.inner(member.result, scope.frame.isTrial);
  const parameters = member.parameters.map((each) => inner.parameter(each.name, each.type, each.passing !== "value"));
  return `function ${declared.code}(${parameters.join()})${inner.finish(scope.compiler.body(body, inner))}`;
}

function effect(syntax: Expression, scope: Scope): string {
  return syntax.kind === "throw" ? `throw ${thrown(syntax.value, scope)}` : scope.value(syntax).code;
}

export function returned(syntax: Expression | undefined, scope: Scope): string {
  const { result } = scope.frame;
  if (!syntax) return only(!result || result.keyword === "void", "return;", "This return needs a value.");
  if (result?.keyword === "void") return `${effect(syntax, scope)};return;`;
  const operand = scope.operand(syntax);
  if (result) return `return ${convert(operand, result, scope).code};`;
  // The lambda fills this in once it knows its result type. No other code holds a NUL, as strings are escaped.
  return `\0${scope.frame.returned.push(operand) - 1}\0`;
}

function local(
  { name, value: syntax, at }: Variable,
  typeSyntax: TypeSyntax | undefined,
  isConstant: boolean,
  scope: Scope,
): string {
  const declaredType = attempt(() => located(at, () => (typeSyntax ? scope.type(typeSyntax) : undefined)));
  const initial = attempt(() => {
    if (declaredType instanceof Fault) throw declaredType;
    // Declared first, because a lambda may call itself through its own variable.
    const early = declaredType && scope.declare(name, declaredType, defaultOf(declaredType, scope).code);
    if (!syntax) return only(early, "", "A variable declared with var needs a value.");
    const operand = scope.operand(syntax);
    const converted = convert(operand, declaredType ?? typed(operand).type, scope);
    if (isConstant && converted.constant !== undefined) scope.define(name, converted);
    const storage = early ?? scope.declare(name, converted.type, defaultOf(converted.type, scope).code);
    return `${storage.write([], converted.code)};`;
  });
  if (!(initial instanceof Fault)) return initial;
  if (!declaredType || declaredType instanceof Fault) scope.define(name, initial);
  throw initial;
}

function loop(scope: Scope, compile: (inside: Surroundings) => string): string {
  const label = scope.compiler.linker.newName("loop");
  return `${label}:${compile({ loop: label, canBreak: true })}`;
}

export function itemTypeOf(type: Type, scope: Scope, generic = "Enumerable"): Type | undefined {
  if (type.kind === "array") return type.element;
  const element = type.ancestor(`System.Collections.Generic.I${generic}`)?.element;
  return element ?? (type.ancestor(`System.Collections.I${generic}`) && scope.registry.get("object"));
}

function forEach(syntax: StatementOf<"foreach">, scope: Scope): string {
  const source = scope.value(syntax.source);
  const itemType = itemTypeOf(source.type, scope);
  if (!itemType) throw missingMember(source.type, "GetEnumerator");
  const type = syntax.type ? scope.type(syntax.type) : itemType;
  const item = scope.compiler.linker.newName("v");
  const adapt = source.type.keyword === "string" ? charsOf : itemType.keyword === "object" && asObjects;
  const items = adapt ? scope.call(adapt, source.code) : source.code;
  return loop(scope, (inside) => {
    const body = scope.block(inside, (inner) => {
      inner.declare(syntax.name, type, cast(value(itemType, item), type, inner).code);
      return statementOf(syntax.body, inner);
    });
    return `for(const ${item} of ${items})${body}`;
  });
}

export function yields(body: Statement): boolean {
  return (
    contains(body, (node) => node.kind === "yield") &&
    !contains(body, (node) => node.kind === "function" && contains(node, (inner) => inner.kind === "yield"))
  );
}
