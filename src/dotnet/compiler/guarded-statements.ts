import { instanceTest } from "../runtime/casts.ts";
import { catchable } from "../runtime/exceptions.ts";
import type { CatchClause, StatementOf } from "../syntax/tree.ts";
import { callNamed } from "./calls.ts";
import { convert } from "./conversions.ts";
import { condition } from "./expressions.ts";
import { type Scope, typed } from "./scope.ts";
import { value } from "./values.ts";

export function tryStatement({ body, catches, finally: last }: StatementOf<"try">, scope: Scope): string {
  const { compiler } = scope;
  const caught = compiler.linker.newName("v");
  const done = compiler.linker.newName("handled");
  const clause = ({ type: typeSyntax, name, when, body: handler }: CatchClause): string =>
    scope.block({ caught }, (inner) => {
      const type = typeSyntax ? inner.type(typeSyntax) : inner.registry.get("Exception");
      if (name) inner.declare(name, type, caught);
      const test = inner.call(instanceTest(type, inner.registry), caught) + (when ? `&&${condition(when, inner)}` : "");
      return `if(${test}){${compiler.statement(handler, inner)}break ${done};}`;
    });
  const attempted = compiler.statement(body, scope);
  const handlers = `catch(${caught}){${caught}=${scope.call(catchable, caught)};${done}:{${catches.map(clause).join("")}throw ${caught};}}`;
  return `try{${attempted}}${catches.length > 0 ? handlers : ""}finally{${last ? compiler.statement(last, scope) : ""}}`;
}

export function usingStatement(
  { type: typeSyntax, name, value: syntax, body }: StatementOf<"using">,
  outer: Scope,
): string {
  return outer.block({}, (scope) => {
    const declaredType = typeSyntax && scope.type(typeSyntax);
    const operand = scope.operand(syntax);
    const resource = convert(operand, declaredType ?? typed(operand).type, scope);
    const storage = scope.declare(name ?? "<resource>", resource.type);
    const held = storage.read([]);
    const disposable = convert(value(held.type, held.code, true), scope.registry.get("IDisposable"), scope);
    const dispose = callNamed(disposable, "Dispose", [], scope).code;
    const inside = scope.block({}, (inner) => scope.compiler.statement(body, inner));
    return `${storage.write([], resource.code)};try${inside}finally{if(${held.code}!==null)${dispose};}`;
  });
}
