import { type Compiled, type Place, WaybillError } from "../base/index.ts";
import { construct } from "./compiler/creation.ts";
import { unsupported } from "./compiler/faults.ts";
import { invokeOn, visibleMembers } from "./compiler/members.ts";
import type { Program } from "./compiler/program.ts";
import { remembered } from "./remembered.ts";
import { value } from "./compiler/values.ts";
import { fromPlain, type PlainType, plainTypeOf, toPlain } from "./plain-values.ts";
import { describeFailure } from "./runtime/exceptions.ts";
import type { Implementation } from "./types/definition.ts";
import type { Member, Type } from "./types/type.ts";

/** A class for callers outside C#, such as a map. */
export interface DotNetClass {
  readonly name: string;
  /** The full names of the class, its base classes and its interfaces. */
  readonly ancestors: readonly string[];
  /** The overloads that can be called from outside: the public ones, or any in a script. */
  methods(name: string): readonly DotNetMethod[];
  compileConstructor(): Compiled<() => unknown>;
}

export interface DotNetMethod {
  readonly name: string;
  readonly isStatic: boolean;
  readonly parameters: readonly PlainType[];
  readonly result: PlainType;
  /** Compiles the method and what it reaches. A static method ignores `instance`. */
  compile(): Compiled<(instance: unknown, ...values: unknown[]) => unknown>;
}

export function callableClass(type: Type, program: Program, from: Place, isScript: boolean): DotNetClass {
  const isCallable = (member: Member): boolean =>
    member.kind === "method" &&
    member.typeParameters.length === 0 &&
    (isScript ? member.owner === type : member.modifiers.has("public"));
  const prefix = isScript ? "" : `${type.name}.`;
  const methodOf = (member: Member): DotNetMethod => {
    let compiled: Compiled<Implementation> | undefined;
    return {
      name: member.name,
      isStatic: member.isStatic,
      parameters: member.parameters.map((parameter) => plainTypeOf(parameter.type)),
      result: plainTypeOf(member.result),
      compile: () =>
        (compiled ??= compileMethod(type, member, program, member.source?.syntax.at ?? from, prefix + member.name)),
    };
  };
  return {
    name: type.name,
    ancestors: type.ancestors.map(({ name }) => name),
    methods: remembered((name: string) => visibleMembers(type, name).filter(isCallable).map(methodOf)),
    compileConstructor() {
      const what = isScript ? "A script's field initializer" : `The constructor of ${type.name}`;
      return reporting(
        program.entry(from, [], (_, scope) => construct(type, [], scope)),
        what,
        from,
      );
    },
  };
}

function compileMethod(
  type: Type,
  member: Member,
  program: Program,
  at: Place,
  name: string,
): Compiled<Implementation> {
  const types = member.parameters.map((parameter) => parameter.type);
  const compiled = program.entry(at, [type, ...types], ([instance, ...given], scope) => {
    if (member.parameters.some(({ passing }) => passing !== "value"))
      throw unsupported("out or ref in a method that a map calls");
    const values = given.map((each) => {
      const translate = fromPlain(each.type, program.registry);
      return translate ? value(each.type, scope.call(translate, each.code)) : each;
    });
    const result = invokeOn(member, instance, values, scope);
    const translate = toPlain(result.type);
    return translate ? value(result.type, scope.call(translate, result.code)) : result;
  });
  return reporting(compiled, `The function ${name}`, at, name);
}

function reporting(
  { value: run, findings }: Compiled<Implementation>,
  what: string,
  at: Place,
  symbol?: string,
): Compiled<Implementation> {
  const guarded = (...values: unknown[]): unknown => {
    try {
      return run!(...values);
    } catch (error) {
      if (error instanceof WaybillError) throw error;
      const message = `${what} threw ${describeFailure(error)}`;
      throw new WaybillError("csharp.exception", { file: at.file, line: at.line, message, symbol, cause: error });
    }
  };
  return { value: run && guarded, findings };
}
