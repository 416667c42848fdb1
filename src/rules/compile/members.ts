// Members of .NET classes, which the C# compiler compiles.
import type { Place } from "../../base/index.ts";
import { DotNetException, type Embedding, type Expression as CSharp, type Type } from "../../dotnet/index.ts";
import { Refusal, refusal } from "../faults.ts";
import type { ValueType } from "../model.ts";
import { converted, isConstant, mapped, type Term, unstable, valueOf } from "./term.ts";
import { conversion, isNumeric, isScalar } from "./values.ts";

type Member = ReturnType<Type["lookup"]>[number];

/** One way to use a member. */
interface Overload {
  readonly member: Member;
  readonly parameters: readonly Type[];
  readonly result: Type;
  readonly syntax: (target: CSharp, values: CSharp[]) => CSharp;
}

function valueTypeOf({ withoutNullable: type }: Type): ValueType {
  return type.keyword ?? (type.name === "System.DateTime" ? "DateTime" : type.toString());
}

export class Members {
  readonly #open: () => Embedding | undefined;
  readonly #at: Place;
  readonly #types = new Map<ValueType, Type>();
  readonly #compiled = new Map<string, (values: unknown[]) => unknown>();

  constructor(embedding: () => Embedding | undefined, at: Place) {
    this.#open = embedding;
    this.#at = { file: at.file };
  }

  /** `member` is for the finding, if there is no such type. */
  type(name: ValueType, member?: string): Type {
    const known = this.#types.get(name);
    if (known) return known;
    const embedding = this.#open();
    const syntax = embedding?.namedType(name.replaceAll("+", "."), this.#at);
    const type =
      isScalar(name) || name === "object" ? embedding?.get(name) : syntax && embedding?.findType(syntax, "").value;
    if (type) return this.#known(name, type);
    const symbol = member === undefined ? name : `${name}.${member}`;
    const message = `The application has no source for ${symbol}. Add its C# project, or supply the class in TypeScript under "standIns" in waybill.yaml.`;
    throw refusal("missing-code", message, { kind: "needs-code", symbol });
  }

  instanceTest(className: string): (value: unknown) => boolean {
    const type = this.type(className);
    return this.#open()!.instanceTest(type);
  }

  /** A value as it is held by `object`. */
  boxed(term: Term): Term {
    if (term.type === "string" || !(this.#types.has(term.type) || isScalar(term.type)) || !this.#open()) return term;
    const [type, embedding] = [this.type(term.type), this.#open()!];
    return unstable("object", "box", [term], (facts) => embedding.box(term.evaluate(facts), type), term.isStable);
  }

  /** `instance` is asked for unless the member is static. The name `.ctor` makes an object. */
  call(owner: ValueType, name: string, values: readonly Term[], instance?: () => Term): Term {
    const type = this.type(owner, name === ".ctor" ? undefined : name);
    const overload = this.#choose(type, name, values);
    const { member, parameters, result } = overload;
    const given = values.map((value, index) => this.#passed(value, parameters[index]!));
    const parts = member.isStatic || !instance ? given : [...given, instance()];
    const run = this.#compile(type, name, overload);
    const resultType = valueTypeOf(this.#known(valueTypeOf(result), result.withoutNullable));
    return unstable(resultType, `${owner}.${name}`, parts, (facts) => run(parts.map((part) => part.evaluate(facts))));
  }

  /** A member for callers other than rules. It takes its arguments, and then the instance. */
  callable(owner: ValueType, name: string, parameters: readonly ValueType[]): (...values: unknown[]) => unknown {
    const given = (type: ValueType, index: number): Term => unstable(type, `${index}`, [], (values) => values[index]);
    const instance = name === ".ctor" ? undefined : () => given(owner, parameters.length);
    const { evaluate } = this.call(owner, name, parameters.map(given), instance);
    return (...values) => evaluate(values as never);
  }

  #known(name: ValueType, type: Type): Type {
    this.#types.set(name, type);
    return type;
  }

  #choose(type: Type, name: string, values: readonly Term[]): Overload {
    const overloads = this.#overloads(type, name, values.length).map((overload) => ({
      overload,
      cost: values.reduce((sum, value, index) => sum + this.#cost(value, overload.parameters[index]!), 0),
    }));
    const [best] = overloads.filter(({ cost }) => cost < Infinity).sort((a, b) => a.cost - b.cost);
    if (best) return best.overload;
    const absent = [type, ...overloads.flatMap(({ overload }) => overload.parameters)]
      .flatMap(({ ancestors }) => ancestors)
      .find(({ kind }) => kind === "missing");
    const symbol = name === ".ctor" ? type.name : `${type.name}.${name}`;
    const why = absent
      ? `needs ${absent.name}, for which the application has no source`
      : "is not in the application's C# or Waybill's .NET library";
    const message = `${symbol}(${values.map((value) => value.type).join(", ")}) ${why}. Add it, or supply it in TypeScript.`;
    throw refusal("missing-member", message, { kind: "needs-code", symbol });
  }

  #overloads(type: Type, name: string, count: number): Overload[] {
    const at = this.#at;
    const passed = (values: CSharp[]): { passing: "value"; value: CSharp }[] =>
      values.map((value) => ({ passing: "value", value }));
    const [, accessor = "", property = name] = /^([gs]et)_(.+)$/.exec(name) ?? [];
    const access = (target: CSharp, indexes: CSharp[]): CSharp =>
      indexes.length > 0
        ? { kind: "index", at, target, arguments: passed(indexes) }
        : { kind: "member", at, target, name: property, typeArguments: [] };
    const assign = (target: CSharp, values: CSharp[]): CSharp => ({
      kind: "assign",
      at,
      operator: "",
      target: access(target, values.slice(0, -1)),
      value: values.at(-1)!,
    });
    const invoke = (target: CSharp, values: CSharp[]): CSharp =>
      name === ".ctor"
        ? { kind: "new", at, type: this.#open()!.namedType(type.name, at), arguments: passed(values) }
        : { kind: "call", at, target: access(target, []), arguments: passed(values) };

    const accessors = accessor ? [] : type.lookup(`${count === 0 ? "get" : "set"}_${name}`);
    const members = name === ".ctor" ? type.members(name) : [...type.lookup(name), ...accessors];
    return members.flatMap((member): Overload[] => {
      const isProperty = member.kind === "field" || /^[gs]et_/.test(member.name);
      const sets = member.kind === "field" ? count === 1 : member.name.startsWith("set_");
      const syntax = isProperty ? (sets ? assign : access) : invoke;
      const lists = member.kind === "field" && sets ? [[member.result]] : parameterLists(member, count);
      return lists.map((parameters) => ({
        member,
        parameters,
        result: name === ".ctor" ? type : member.result,
        syntax,
      }));
    });
  }

  /** The engine converts more freely than C#: between numbers of any size, and to and from text. */
  #cost(value: Term, parameter: Type): number {
    const to = valueTypeOf(parameter);
    if (value.type === to) return 0;
    if (isConstant(value) && valueOf(value) === null) return parameter.acceptsNull ? 1 : Infinity;
    if (isNumeric(value.type) && isNumeric(to)) return /^(long|decimal|double)$/.test(to) ? 1 : 2;
    if (to === "object") return 3;
    if (conversion(value.type, to) || value.type === "object") return 4;
    if (parameter.kind === "enum" && (value.type === "int" || value.type === "string")) return 4;
    return !isScalar(value.type) && this.type(value.type).ancestors.includes(parameter) ? 1 : Infinity;
  }

  #passed(value: Term, parameter: Type): Term {
    const to = valueTypeOf(parameter);
    if (to === "object") return this.boxed(value);
    if (isScalar(to)) return converted(value, to);
    const embedding = this.#open()!;
    if (parameter.kind === "enum" && value.type === "string")
      return mapped(value, to, (name) => parameter.enumValues.get(name as string) ?? wrong(to));
    if (value.type !== "object") return value;
    const isInstance = embedding.instanceTest(parameter);
    return mapped(value, to, (given) => (given === null || isInstance(given) ? embedding.unbox(given) : wrong(to)));
  }

  /** A function of the arguments, followed by the instance. */
  #compile(owner: Type, memberName: string, { member, parameters, syntax }: Overload): (values: unknown[]) => unknown {
    const key = `${owner.name}.${memberName}(${parameters.join()})`;
    const known = this.#compiled.get(key);
    if (known) return known;
    const [embedding, at] = [this.#open()!, this.#at];
    const types = [...parameters, owner];
    const names = types.map((_, index): CSharp => ({ kind: "name", at, name: `value${index}`, typeArguments: [] }));
    const target: CSharp = member.isStatic
      ? { kind: "type", at, type: embedding.namedType(owner.name, at) }
      : names.at(-1)!;
    const { value, findings } = embedding.compile(syntax(target, names.slice(0, -1)), {
      namespace: "",
      declares: (name) => /^value\d+$/.test(name),
      resolve(used) {
        const index = names.indexOf(used);
        return index < 0 ? undefined : { type: types[index]!, read: (values: unknown[]) => values[index] };
      },
      meets: () => {},
    });
    if (!value) throw new Refusal(findings);
    this.#compiled.set(key, value.evaluate);
    return value.evaluate;
  }
}

/** The types that so many arguments can have, with defaults left out or `params` spread. */
function parameterLists({ parameters, typeParameters }: Member, count: number): Type[][] {
  if (typeParameters.length > 0 || parameters.some(({ passing }) => passing !== "value")) return [];
  const types = parameters.map(({ type }) => type);
  const fits = count <= types.length && parameters.slice(count).every((one) => one.default !== undefined);
  const spreads = parameters.at(-1)?.isParams && count >= types.length - 1;
  const spread = (): Type[] =>
    Array.from({ length: count }, (_, index) => (index < types.length - 1 ? types[index]! : types.at(-1)!.element));
  return [...(fits ? [types.slice(0, count)] : []), ...(spreads ? [spread()] : [])];
}

function wrong(type: ValueType): never {
  throw new DotNetException("System.InvalidCastException", `The value is not a ${type}.`);
}
