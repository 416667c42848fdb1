import { store } from "../compiler/assignments.ts";
import { convert } from "../compiler/conversions.ts";
import { meaningOf } from "../compiler/expressions.ts";
import { attempt, Fault, mismatch } from "../compiler/faults.ts";
import type { Compiler, Scope } from "../compiler/scope.ts";
import { type Meaning, type Operand, type Storage, type Value, value } from "../compiler/values.ts";
import type { Expression, ExpressionOf } from "../syntax/tree.ts";
import type { Implementation } from "../types/definition.ts";
import { Type } from "../types/type.ts";

/** It gets the host object, then any value to write, then the operands. */
export type Operation = Implementation;

/** An expression that the embedding language gives its meaning. */
export interface Hosted {
  readonly type: Type;
  readonly operands?: readonly { readonly syntax: Expression; readonly type: Type }[];
  readonly read: Operation;
  /** How to read it as another type, where its use asks for one. */
  readonly readAs?: (type: Type) => Operation | undefined;
  /** Takes a value of its own type. */
  readonly write?: Operation | undefined;
  /** How to assign a value of any type to it, in the place of `write`. */
  readonly writeFrom?: (type: Type) => Operation | undefined;
  /** The types to read an assigned value as, if it can be. */
  readonly prefers?: readonly Type[];
}

export interface Dialect {
  /** The namespace that names are relative to. */
  readonly namespace: string;
  declares(name: string): boolean;
  /** All that it declares, to offer for a name that is misspelt. */
  names?(): string[];
  /** Undefined leaves the expression to C#. It may be asked more than once, and what it throws is passed on. */
  resolve(syntax: Expression, isAssigned: boolean): Hosted | undefined;
  /** Is told of each type that the expression handles. */
  meets(type: Type): void;
}

/** A compiler that asks the dialect first. `host` is the JavaScript name of the host object. */
export function dialectCompiler(program: Compiler, dialect: Dialect, host: string): Compiler {
  const untyped = new Set<Expression>();

  const operandsOf = ({ operands = [] }: Hosted, scope: Scope): string[] =>
    operands.map(({ syntax, type }) => convert(fitted(syntax, [type], scope), type, scope).code);

  const readAs = (hosted: Hosted, type: Type, scope: Scope): Value | undefined => {
    const read = type === hosted.type ? hosted.read : hosted.readAs?.(type);
    return read && value(type, scope.call(read, host, ...operandsOf(hosted, scope)));
  };

  const fitted = (syntax: Expression, types: readonly Type[], scope: Scope): Operand => {
    const hosted = dialect.resolve(syntax, false);
    for (const type of types) {
      const fit = hosted && readAs(hosted, type, scope);
      if (fit) return fit;
    }
    return scope.operand(syntax);
  };

  const storageOf = (hosted: Hosted, write: Operation, scope: Scope): Storage => ({
    kind: "storage",
    type: hosted.type,
    operands: operandsOf(hosted, scope),
    read: (operands) => value(hosted.type, scope.call(hosted.read, host, ...operands)),
    write: (operands, code) => scope.call(write, host, code, ...operands),
  });

  const assignment = ({ target, value: source }: ExpressionOf<"assign">, scope: Scope): Value => {
    const hosted = dialect.resolve(target, true);
    if (hosted?.writeFrom) {
      const given = fitted(source, hosted.prefers ?? [], scope);
      const { type, code } = given.kind === "value" ? given : given.as(hosted.type);
      const write = hosted.writeFrom(type);
      if (!write) throw mismatch(`${type.display} cannot be assigned to this.`, type);
      return value(scope.registry.get("void"), scope.call(write, host, code, ...operandsOf(hosted, scope)));
    }
    const storage = hosted?.write ? storageOf(hosted, hosted.write, scope) : meaning(target, scope);
    if (storage.kind !== "storage") throw mismatch("This cannot be given a value.");
    return store(storage, fitted(source, [storage.type], scope), scope);
  };

  /** Arguments have their own types if some overload takes those, and otherwise any that they can be read as. */
  const invocation = (syntax: ExpressionOf<"call" | "new">, scope: Scope): Meaning => {
    const result = attempt(() => meaningOf(syntax, scope));
    if (!(result instanceof Fault)) return result;
    const flexible = syntax.arguments.map((each) => each.value).filter((each) => dialect.resolve(each, false)?.readAs);
    for (const each of flexible) untyped.add(each);
    const retried = flexible.length > 0 ? attempt(() => meaningOf(syntax, scope)) : result;
    if (retried instanceof Fault) throw result;
    return retried;
  };

  const hostedMeaning = (syntax: Expression, hosted: Hosted, scope: Scope): Meaning => {
    if (!untyped.has(syntax))
      return hosted.write ? storageOf(hosted, hosted.write, scope) : readAs(hosted, hosted.type, scope)!;
    const fit = (type: Type): Value | undefined =>
      readAs(hosted, type.keyword === "object" ? hosted.type : type, scope);
    return { kind: "untyped", fits: (type) => fit(type) !== undefined, as: (type) => convert(fit(type)!, type, scope) };
  };

  const dispatch = (syntax: Expression, scope: Scope, isCalled: boolean | undefined): Meaning => {
    const hosted = dialect.resolve(syntax, false);
    if (hosted) return hostedMeaning(syntax, hosted, scope);
    if (syntax.kind === "assign" && syntax.operator === "") return assignment(syntax, scope);
    if (syntax.kind === "call" || syntax.kind === "new") return invocation(syntax, scope);
    const operand = syntax.kind === "cast" ? dialect.resolve(syntax.operand, false) : undefined;
    const cast = operand?.readAs && readAs(operand, scope.type((syntax as ExpressionOf<"cast">).type), scope);
    return cast ?? meaningOf(syntax, scope, isCalled);
  };

  function meaning(syntax: Expression, scope: Scope, isCalled?: boolean): Meaning {
    const found = dispatch(syntax, scope, isCalled);
    const type = "type" in found ? found.type : found.kind === "container" ? found.container : undefined;
    if (type instanceof Type) dialect.meets(type);
    // A class that is known only by its well-known name is not met as a container.
    if (found.kind === "methods" && found.owner) dialect.meets(found.owner);
    return found;
  }

  return Object.assign(Object.create(program) as Compiler, { meaning, hostNames: () => dialect.names?.() ?? [] });
}
