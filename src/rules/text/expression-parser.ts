import { didYouMean, type Place } from "../../base/index.ts";
import { typeNamed } from "../brl/types.ts";
import { refusal } from "../faults.ts";
import {
  among,
  between,
  compare,
  comparisons,
  constant,
  joined,
  titleOf,
  type Action,
  type Constant,
  type Expression,
  type Field,
  type Meaning,
  type Operator,
  type Variable,
  type Vocabulary,
} from "../model.ts";
import { withoutPrefixes } from "./paths.ts";
import { keywords, type Tokens } from "./tokens.ts";

export interface DeclaredFact {
  readonly variable: Variable;
  readonly fields: Map<string, Field>;
}

/** What a policy has declared so far. */
export interface Scope {
  readonly facts: Map<string, DeclaredFact>;
  readonly namespaces: Map<string, string>;
  /** One that is missing is kept as what to say of it, so that the rule which needs it can be named. */
  readonly vocabularies: Map<string, Vocabulary | string>;
}

export class ExpressionParser {
  readonly #tokens: Tokens;
  readonly #scope: Scope;

  constructor(tokens: Tokens, scope: Scope) {
    this.#tokens = tokens;
    this.#scope = scope;
  }

  expression(): Expression {
    return this.#joined("or", () => this.#joined("and", () => this.#negation()));
  }

  action(): Action {
    const tokens = this.#tokens;
    if (tokens.accept("clear")) return { kind: "clear" };
    if (tokens.accept("halt"))
      return { kind: "halt", clearsAgenda: tokens.is("(") ? this.#primary() : constant("bool", "true") };
    const verb = tokens.accept("assert", "update", "retract");
    if (verb)
      return { kind: verb === "retract" && tokens.accept("all") ? "retractByType" : verb, target: this.#postfix() };
    const value = this.#postfix();
    if (value.kind === "field" && tokens.accept("=")) return { kind: "set", field: value, value: this.expression() };
    if (value.kind === "field" || value.kind === "fact") throw tokens.expected('"=" or "."');
    return { kind: "evaluate", value };
  }

  /** What follows `in` or `define x =`: a set, a range or a value. */
  meaning(): Meaning {
    const tokens = this.#tokens;
    if (tokens.is("(")) return { kind: "set", values: this.#list() };
    const vocabulary = this.#scope.vocabularies.has(tokens.next.text);
    const named = vocabulary ? this.#definition() : ({ kind: "value", value: this.#sum() } as const);
    if (named.kind !== "value" || !tokens.accept("to")) return named;
    return { kind: "range", low: named.value, high: this.#sum() };
  }

  #joined(kind: "and" | "or", operand: () => Expression): Expression {
    const operands = [operand()];
    while (this.#tokens.accept(kind)) operands.push(operand());
    return joined(kind, operands);
  }

  #negation(): Expression {
    return this.#tokens.accept("not") ? { kind: "not", operand: this.#negation() } : this.#comparison();
  }

  #comparison(): Expression {
    const tokens = this.#tokens;
    const left = this.#sum();
    if (tokens.is("=")) throw refusal("syntax", "Write == to compare.", tokens.place);
    const operator = tokens.accept(...comparisons);
    if (operator) return compare(operator, left, this.#sum());
    if (tokens.accept("matches")) return { kind: "function", name: "match", arguments: [left, this.#sum()] };
    if (tokens.accept("between")) {
      const low = this.#sum();
      tokens.expect("and");
      return between(left, low, this.#sum());
    }
    const isNegated = tokens.is("in", 1) && tokens.accept("not");
    if (!tokens.accept("in")) return left;
    const { place } = tokens;
    const meaning = this.meaning();
    if (meaning.kind === "value")
      throw refusal("syntax", "After in comes a list in brackets, a set or a range.", place);
    const test = meaning.kind === "set" ? among(left, meaning.values) : between(left, meaning.low, meaning.high);
    return isNegated ? { kind: "not", operand: test } : test;
  }

  #sum(): Expression {
    return this.#chain(["+", "-"], () => this.#chain(["*", "/", "%"], () => this.#postfix()));
  }

  #chain(operators: readonly Operator[], operand: () => Expression): Expression {
    let left = operand();
    for (let operator; (operator = this.#tokens.habit ? undefined : this.#tokens.accept(...operators));)
      left = { kind: "arithmetic", operator, left, right: operand() };
    return left;
  }

  #postfix(): Expression {
    const tokens = this.#tokens;
    let target = this.#primary();
    while (tokens.accept(".")) {
      const { place } = tokens;
      const member = tokens.next.kind === "string" ? tokens.string("a name") : tokens.word("the name of a field");
      if (target.kind === "fact" && !tokens.is("(")) target = fieldOf(this.#declared(target.fact), member, place);
      else {
        const values = tokens.is("(") ? this.#list() : [];
        target = { kind: "call", target, member, arguments: values, hasSideEffects: !tokens.accept("cached") };
      }
    }
    return target;
  }

  #declared(variable: Variable): DeclaredFact {
    return this.#scope.facts.get(variable.name ?? "") ?? { variable, fields: new Map() };
  }

  #primary(): Expression {
    const tokens = this.#tokens;
    if (tokens.accept("(")) {
      const inner = this.expression();
      tokens.expect(")");
      return inner;
    }
    const literal = this.#literal();
    if (literal) return tokens.accept("as") ? constant(typeNamed(tokens.name("a type")), literal.text) : literal;
    if (tokens.accept("-"))
      return { kind: "arithmetic", operator: "-", left: constant("int", "0"), right: this.#postfix() };
    if (tokens.accept("new")) return { kind: "new", className: tokens.name("a class"), arguments: this.#list() };
    if (tokens.accept("exists")) return this.#exists();
    if (tokens.next.kind !== "word" || keywords.has(tokens.next.text)) throw tokens.expected("a value");
    return this.#named();
  }

  #literal(): Constant | undefined {
    const tokens = this.#tokens;
    if (tokens.next.kind === "string") return constant("string", tokens.string("a text"));
    const word = tokens.accept("true", "false", "null");
    if (word) return word === "null" ? constant("object", null) : constant("bool", word);
    const sign = tokens.is("-") && tokens.kindAhead(1) === "number" ? tokens.take() : "";
    return tokens.next.kind === "number" ? numberOf(sign + tokens.take()) : undefined;
  }

  #named(): Expression {
    const tokens = this.#tokens;
    const { facts, vocabularies } = this.#scope;
    const { place, next, habit } = tokens;
    if (vocabularies.has(next.text)) {
      const meaning = this.#definition();
      if (meaning.kind !== "value") throw refusal("type", `A ${meaning.kind} can only stand after in.`, place);
      return meaning.value.kind === "call" && tokens.is("(")
        ? { ...meaning.value, arguments: this.#list() }
        : meaning.value;
    }
    const name = tokens.take();
    if (tokens.is("(")) return { kind: "function", name, arguments: this.#list() };
    if (facts.has(name)) return { kind: "fact", fact: facts.get(name)!.variable };
    const remedy = tokens.is(".")
      ? "Declare it above, with fact or use."
      : "Declare it above, or put a text in double quotes.";
    const hint = habit ?? didYouMean(name, [...facts.keys(), ...vocabularies.keys()]) ?? remedy;
    throw refusal("unknown-name", `There is no fact or vocabulary called ${name}. ${hint}`, { ...place, symbol: name });
  }

  #definition(): Meaning {
    const tokens = this.#tokens;
    const { place } = tokens;
    const alias = tokens.take();
    const vocabulary = this.#scope.vocabularies.get(alias)!;
    if (typeof vocabulary === "string") throw refusal("missing-vocabulary", vocabulary, { ...place, symbol: alias });
    tokens.expect(".");
    const name = tokens.next.kind === "string" ? tokens.string("a name") : tokens.word("the name of a definition");
    const found = vocabulary.definitions.find((definition) => definition.name === name);
    if (found) return found.meaning;
    const hint =
      didYouMean(
        name,
        vocabulary.definitions.map((definition) => definition.name),
      ) ?? "Add it in a new version.";
    const message = `The vocabulary ${titleOf(vocabulary)} does not define ${name}. ${hint}`;
    throw refusal("missing-definition", message, { ...place, symbol: `${alias}.${name}` });
  }

  /** `exists order.Total`, or `exists(order, "path")`. */
  #exists(): Expression {
    const { place } = this.#tokens;
    const [first, second] = this.#tokens.is("(") ? this.#list() : [this.#postfix()];
    if (first?.kind === "field" && !second)
      return { kind: "exists", fact: first.fact, path: constant("string", first.path) };
    if (first?.kind !== "fact" || !second)
      throw refusal("syntax", "exists takes a field, or a fact and a path.", place);
    const isXPath = first.fact.kind === "xml" && second.kind === "constant" && second.text !== null;
    const path = isXPath ? constant("string", withoutPrefixes(second.text, this.#scope.namespaces)) : second;
    return { kind: "exists", fact: first.fact, path };
  }

  #list(): Expression[] {
    const tokens = this.#tokens;
    const items: Expression[] = [];
    tokens.expect("(");
    while (!tokens.accept(")")) {
      if (items.length > 0 && !tokens.accept(",")) throw tokens.expected('"," or ")"');
      items.push(this.expression());
    }
    return items;
  }
}

/** A whole number is an `int` or a `long`, and any other is an exact `decimal`. */
export function numberOf(text: string): Constant {
  const size = Math.abs(Number(text));
  return constant(text.includes(".") || size >= 2 ** 63 ? "decimal" : size < 2 ** 31 ? "int" : "long", text);
}

/** The members of a .NET class need no declaring. */
export function fieldOf({ variable, fields }: DeclaredFact, name: string, place: Place): Field {
  const declared = fields.get(name);
  if (declared) return declared;
  if (variable.kind === "class") return { kind: "field", fact: variable, path: name, type: "object" };
  const hint = didYouMean(name, fields.keys()) ?? `Declare it under the fact, as in "${name}: string".`;
  const symbol = `${variable.name ?? "The fact"}.${name}`;
  throw refusal("missing-field", `There is no field ${symbol}. ${hint}`, { ...place, symbol });
}
