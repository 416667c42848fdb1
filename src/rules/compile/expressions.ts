import { didYouMean, WaybillError } from "../../base/index.ts";
import type { TypedObject } from "../facts/typed-facts.ts";
import { shortPath } from "../facts/xml-paths.ts";
import { refusal } from "../faults.ts";
import {
  type Call,
  type Constant,
  type Expression,
  type Field,
  type ValueType,
  type Variable,
  variableKey,
} from "../model.ts";
import { type Accessor, accessorOf } from "./fields.ts";
import { builtIns } from "./functions.ts";
import type { Members } from "./members.ts";
import { composed, constantTerm, converted, isConstant, kept, type Term, unstable, valueOf } from "./term.ts";
import { calculator, commonType, comparer, conversion, isScalar, plainOf } from "./values.ts";
import type { Variables } from "./variables.ts";

type Of<Kind> = Extract<Expression, { kind: Kind }>;

const factTypes = {
  xml: "Microsoft.RuleEngine.TypedXmlDocument",
  row: "Microsoft.RuleEngine.TypedDataRow",
  object: "object",
};

/** Turns expressions into functions of a tuple of facts. */
export class Expressions {
  readonly #variables: Variables;
  readonly #members: Members;
  readonly #slots = new Map<string, number>();
  /** Rules repeat the same few fields and constants, and sharing them keeps a large network small. */
  readonly #leaves = new Map<string, Term>();
  readonly #accessors = new Map<string, Accessor>();
  /** A condition sees a field as it was when its fact was last asserted or updated. An action sees it as it is. */
  #isCondition = false;

  constructor(variables: Variables, members: Members) {
    this.#variables = variables;
    this.#members = members;
  }

  condition(expression: Expression): Term {
    this.#isCondition = true;
    return this.#truth(expression);
  }

  inAction(expression: Expression): Term {
    this.#isCondition = false;
    return this.#term(expression);
  }

  accessor(fact: Variable, path: string, type: ValueType): Accessor {
    const key = `${fact.kind} ${type} ${path}`;
    if (!this.#accessors.has(key)) this.#accessors.set(key, accessorOf(fact.kind, path, type));
    return this.#accessors.get(key)!;
  }

  #term(expression: Expression): Term {
    switch (expression.kind) {
      case "constant":
        return this.#leaf(`${expression.type} ${JSON.stringify(expression.text)}`, () => this.#constant(expression));
      case "fact":
        return this.#fact(expression.fact);
      case "field": {
        const { fact, type, path } = expression;
        return this.#leaf(`${this.#isCondition} ${variableKey(fact)} ${type} ${path}`, () => this.#field(expression));
      }
      case "exists":
        return this.#exists(expression);
      case "call":
        return this.#call(expression);
      case "new":
        return this.#members.call(expression.className, ".ctor", this.#terms(expression.arguments));
      case "function":
        return this.#function(expression);
      case "arithmetic":
        return this.#arithmetic(expression);
      case "compare":
        return this.#comparison(expression);
      case "not": {
        const operand = this.#truth(expression.operand);
        return composed("bool", "not", [operand], (facts) => !operand.evaluate(facts));
      }
      default:
        return this.#logic(expression);
    }
  }

  #leaf(key: string, make: () => Term): Term {
    if (!this.#leaves.has(key)) this.#leaves.set(key, make());
    return this.#leaves.get(key)!;
  }

  #terms(expressions: readonly Expression[]): Term[] {
    return expressions.map((expression) => this.#term(expression));
  }

  #truth(expression: Expression): Term {
    return converted(this.#term(expression), "bool");
  }

  #constant({ type, text }: Constant): Term {
    if (text === null) return constantTerm(type, null);
    const written = constantTerm("string", text);
    if (type === "string") return { ...written, isWords: Number.isNaN(parseFloat(text) + Number(text)) };
    if (isScalar(type)) return converted(written, type);
    if (type === "object") return written;
    const declared = this.#members.type(type);
    if (declared.kind !== "enum") return this.#members.call(type, "Parse", [written]);
    return constantTerm(type, declared.enumValues.get(text) ?? valueOf(converted(written, "int")));
  }

  #fact(variable: Variable): Term {
    const inlet = this.#variables.inletOf(variable);
    const { place } = inlet;
    const type = variable.kind === "class" ? variable.className : factTypes[variable.kind];
    return {
      type,
      key: `#${place}`,
      evaluate: (facts) => facts[place]!.value,
      inlets: [inlet],
      reads: [],
      isStable: true,
    };
  }

  #field({ fact, path, type }: Field): Term {
    if (fact.kind === "class") {
      const member = this.#members.call(fact.className, path, [], () => this.#fact(fact));
      return this.#seen(type === "object" ? member : converted(member, type), path);
    }
    const accessor = this.accessor(fact, path, type);
    const { place } = this.#variables.inletOf(fact);
    const name = `${type} ${JSON.stringify(path)}`;
    // Untyped, a node gives its text.
    const read = unstable(
      fact.kind === "xml" && type === "object" ? "string" : type,
      name,
      [this.#fact(fact)],
      (facts) => accessor.read(facts[place]!.value),
    );
    return this.#seen(fact.kind === "row" ? { ...read, column: path } : read, shortPath(path));
  }

  #seen(term: Term, label: string): Term {
    return this.#isCondition ? this.#kept(term, label) : term;
  }

  #kept(term: Term, label: string): Term {
    return term.inlets.length === 1 ? kept(term, term.inlets[0]!, this.#slots, label) : term;
  }

  #exists({ fact, path: written }: Of<"exists">): Term {
    const path = converted(this.#term(written), "string");
    if (fact.kind === "class") return this.#hasMember(fact.className, path, this.#fact(fact));
    const subject = this.#fact(fact);
    const accessorFor = (text: unknown): Accessor => accessorOf(fact.kind, text as string, "string");
    const fixed = isConstant(path) ? accessorFor(valueOf(path)) : undefined;
    const term = unstable("bool", "exists", [subject, path], (facts) =>
      (fixed ?? accessorFor(path.evaluate(facts))).exists(subject.evaluate(facts)),
    );
    return fixed ? this.#seen(term, `exists ${shortPath(valueOf(path) as string)}`) : term;
  }

  #hasMember(className: string, name: Term, subject: Term): Term {
    const type = this.#members.type(className);
    return composed("bool", "exists", [subject, name], (facts) =>
      ["", "get_"].some((prefix) => type.lookup(prefix + (name.evaluate(facts) as string)).length > 0),
    );
  }

  #call({ target, member, arguments: given, hasSideEffects }: Call): Term {
    const values = this.#terms(given);
    const fact = target.kind === "fact" ? target.fact : undefined;
    let call: Term;
    if (fact?.kind === "object") call = methodCall(this.#fact(fact), member, values);
    // A static member needs no fact of its class.
    else if (fact?.kind === "class") call = this.#members.call(fact.className, member, values, () => this.#fact(fact));
    else {
      const instance = this.#term(target);
      call = this.#members.call(instance.type, member, values, () => instance);
    }
    const isKept = !hasSideEffects && call.type !== "void" && values.every(isConstant);
    return isKept ? this.#kept(call, member.replace(/^get_/, "")) : call;
  }

  #function({ name, arguments: given }: Of<"function">): Term {
    const builtIn = builtIns.get(name);
    if (!builtIn)
      throw refusal(
        "unknown-function",
        `There is no function ${name}. ${didYouMean(name, builtIns.keys()) ?? ""}`.trim(),
      );
    const { parameters, result, make } = builtIn;
    if (given.length !== parameters.length) throw refusal("type", `${name} takes (${parameters.join(", ")}).`);
    const values = this.#terms(given).map((value, index) => converted(value, parameters[index]!));
    const run = make() as (...values: unknown[]) => unknown;
    // So that a bad pattern is found now.
    if (parameters[1] === "string" && isConstant(values[1]!))
      composed(result, name, [values[1]!], () => run("", valueOf(values[1]!)));
    return composed(result, name, values, (facts) => run(...values.map((value) => value.evaluate(facts))));
  }

  #arithmetic({ operator, ...operands }: Of<"arithmetic">): Term {
    const [left, right] = this.#alike(operands, operator);
    const calculate = calculator(operator, left.type) as ((a: unknown, b: unknown) => unknown) | undefined;
    if (!calculate) throw refusal("type", `${operator} cannot be used on values of type ${left.type}.`);
    const [a, b] = [left.evaluate, right.evaluate];
    if (left.type === "string")
      return {
        ...composed("string", operator, [left, right], (facts) => calculate(a(facts), b(facts))),
        isWords: true,
      };
    return composed(left.type, operator, [left, right], (facts) => {
      const [x, y] = [a(facts), b(facts)];
      return x === null || y === null ? null : calculate(x, y);
    });
  }

  #comparison({ operator, ...operands }: Of<"compare">): Term {
    const [left, right] = this.#alike(operands, operator);
    const [holds, a, b] = [comparer(operator, left.type), left.evaluate, right.evaluate];
    const term = composed("bool", `${left.type}${operator}`, [left, right], (facts) => holds(a(facts), b(facts)));
    return { ...term, shape: { kind: "compare", operator, left, right } };
  }

  /** Two operands in the type that they have in common. */
  #alike(operands: { left: Expression; right: Expression }, operator: string): [Term, Term] {
    const [left, right] = [this.#term(operands.left), this.#term(operands.right)];
    const isNull = (term: Term): boolean => isConstant(term) && valueOf(term) === null;
    // Text takes the type of what it meets, except that words are joined to it.
    const isWords = (term: Term): boolean => term.type === "string" && term.isWords === true;
    const common = operator === "+" && [left, right].some(isWords) ? "string" : commonType(left.type, right.type);
    const type = isNull(left) ? right.type : isNull(right) ? left.type : common;
    if (type === undefined || type === "void")
      throw refusal(
        "type",
        `${operator} cannot be used on a value of type ${left.type} and one of type ${right.type}.`,
      );
    const as = (term: Term): Term =>
      conversion(term.type, type) || isNull(term) ? converted(term, type) : { ...this.#members.boxed(term), type };
    return [as(left), as(right)];
  }

  #logic({ kind, operands: given }: Of<"and" | "or">): Term {
    const operands = given.map((operand) => this.#truth(operand));
    const term = composed("bool", kind, operands, (facts) => {
      for (const { evaluate } of operands) if (Boolean(evaluate(facts)) === (kind === "or")) return kind === "or";
      return kind === "and";
    });
    return { ...term, shape: { kind, operands } };
  }
}

/** A method of an object of TypeScript, which takes and gives plain values. */
function methodCall(target: Term, name: string, values: readonly Term[]): Term {
  return unstable("object", `.${name}`, [target, ...values], (facts) => {
    const { typeName, value } = target.evaluate(facts) as TypedObject;
    const method: unknown = name in Object.prototype ? undefined : Reflect.get(value, name);
    if (typeof method === "function")
      return (
        method.apply(
          value,
          values.map((each) => plainOf(each.evaluate(facts))),
        ) ?? null
      );
    throw new WaybillError("rules.missing-member", {
      message: `This ${typeName} has no method ${name}.`,
      symbol: name,
    });
  });
}
