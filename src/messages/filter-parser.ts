import { errorAt, WaybillError } from "../base/index.ts";
import type { Filter, Operator, Test } from "./filter.ts";
import type { PropertyDefinition, PropertyType } from "./property-keys.ts";
import { parseScalar } from "./scalars.ts";

/** Finds a property by the name that a filter gives it. One that nothing declares has no type. */
export type FindProperty = (name: string) => Pick<PropertyDefinition, "key"> & Partial<PropertyDefinition>;

/** A constant as it was written, with the type that its spelling suggests. */
export interface Constant {
  readonly text: string;
  readonly type: PropertyType;
}

const mostGroups = 1_000;
const deepestNesting = 50;

const typeNames: Readonly<Record<PropertyType, string>> = {
  text: "text",
  number: "a number",
  boolean: "true or false",
  dateTime: "a date and time such as 2025-01-31T12:00:00Z",
};

/** One test, whose constant takes the property's declared type. */
function filterTest(property: ReturnType<FindProperty>, operator: Operator, constant: Constant): Test {
  const { key, type = constant.type } = property;
  const refuse = (message: string): never => {
    throw new WaybillError("filter.wrong-type", { message, symbol: key });
  };
  if (property.sensitive) refuse(`${key} is sensitive, so it is never promoted and no filter can test it.`);
  if (operator === "exists") return { property: key, operator, type, value: "" };
  const value = parseScalar(constant.text, type) ?? refuse(`${key} must be compared with ${typeNames[type]}.`);
  if (operator === "&" && !Number.isSafeInteger(value))
    refuse(`& tests the bits of a whole number; ${key} is not given one.`);
  return { property: key, operator, type, value };
}

/**
 * Reads a filter such as `Region == "EU" and (Total > 100 or Rush exists)`, and multiplies it out into an OR of ANDs.
 * An error's `column` counts from the start of `text`.
 */
export function parseFilter(text: string, findProperty: FindProperty): Filter {
  return new FilterParser(text, findProperty).parse();
}

type TokenKind = "quoted" | "symbol" | "word" | "end";

interface Token {
  readonly kind: TokenKind;
  readonly text: string;
  readonly offset: number;
}

const tokenForm = /\s*(?:((?:"[^"]*")+|(?:'[^']*')+)|([()]|[=!<>&|]+)|([^\s()=!<>&|"']+)|(\S))/gy;
const comparisons: ReadonlySet<string> = new Set(["==", "!=", "<", "<=", ">", ">=", "&"]);
const keywords = /^(and|or|not|exists)$/i;
const spellings: ReadonlyMap<string, string> = new Map([
  ["=", "=="],
  ["===", "=="],
  ["<>", "!="],
  ["!==", "!="],
  ["=<", "<="],
  ["=>", ">="],
  ["&&", "and"],
  ["||", "or"],
]);

function syntaxError(message: string, offset: number, hint?: string): WaybillError {
  return new WaybillError("filter.syntax", { message, hint, column: offset + 1 });
}

function tokenize(text: string): Token[] {
  const tokens = [...text.matchAll(tokenForm)].map((match): Token => {
    const [whole, quoted, symbol, word] = match;
    const offset = match.index + whole.length - whole.trimStart().length;
    if (symbol !== undefined) return { kind: "symbol", text: symbol, offset };
    if (word !== undefined) return { kind: "word", text: word, offset };
    if (quoted === undefined) throw syntaxError("This quote is never closed.", offset);
    const quote = quoted[0]!;
    return { kind: "quoted", text: quoted.slice(1, -1).replaceAll(quote + quote, quote), offset };
  });
  return [...tokens, { kind: "end", text: "", offset: text.trimEnd().length }];
}

class FilterParser {
  readonly #tokens: Token[];
  readonly #findProperty: FindProperty;
  #at = 0;

  constructor(text: string, findProperty: FindProperty) {
    this.#tokens = tokenize(text);
    this.#findProperty = findProperty;
  }

  parse(): Filter {
    const filter = this.#alternatives(0);
    if (this.#token.kind !== "end") throw this.#expected("`and`, `or` or the end of the filter");
    return filter;
  }

  get #token(): Token {
    return this.#tokens[this.#at]!;
  }

  #take(text: string): boolean {
    const found = this.#token.kind !== "quoted" && this.#token.text.toLowerCase() === text;
    if (found) this.#at++;
    return found;
  }

  #alternatives(depth: number): Test[][] {
    const groups = this.#conjunction(depth);
    while (this.#take("or")) {
      groups.push(...this.#conjunction(depth));
      this.#checkSize(groups.length);
    }
    return groups;
  }

  #conjunction(depth: number): Test[][] {
    let groups = this.#operand(depth);
    while (this.#take("and")) {
      const others = this.#operand(depth);
      this.#checkSize(groups.length * others.length);
      // Copying the groups at every `and` would take quadratic time.
      if (others.length === 1) for (const group of groups) for (const test of others[0]!) group.push(test);
      else groups = groups.flatMap((group) => others.map((other) => [...group, ...other]));
    }
    return groups;
  }

  #operand(depth: number): Test[][] {
    if (!this.#take("(")) return [[this.#test()]];
    if (depth === deepestNesting)
      throw syntaxError(`Parentheses are nested more than ${deepestNesting} deep.`, this.#token.offset);
    const groups = this.#alternatives(depth + 1);
    if (!this.#take(")")) throw this.#expected("`and`, `or` or `)`");
    return groups;
  }

  #test(): Test {
    const existsFirst = this.#take("exists");
    const name = this.#token;
    if (/^(not|!)$/i.test(name.text) && name.kind !== "quoted")
      throw syntaxError("A filter has no `not`.", name.offset, "Use the opposite comparison, such as != for ==.");
    if (name.kind !== "word" || keywords.test(name.text)) throw this.#expected("the name of a property");
    this.#at++;
    const operator = existsFirst || this.#take("exists") ? "exists" : this.#comparison();
    const constant: Constant = operator === "exists" ? { text: "", type: "text" } : this.#constant();
    try {
      return filterTest(this.#findProperty(name.text), operator, constant);
    } catch (error) {
      throw errorAt(error, { column: name.offset + 1 });
    }
  }

  #comparison(): Operator {
    const { kind, text } = this.#token;
    if (kind !== "symbol" || !comparisons.has(text)) throw this.#expected("one of == != < <= > >= & exists");
    this.#at++;
    return text as Operator;
  }

  #constant(): Constant {
    const { kind, text } = this.#token;
    const type = kind === "quoted" ? "text" : kind === "word" ? typeOfWord(text) : undefined;
    if (type === undefined) throw this.#expected("a value", kind === "word" ? "Put text in quotes." : undefined);
    this.#at++;
    return { text, type };
  }

  #checkSize(groups: number): void {
    if (groups <= mostGroups) return;
    throw new WaybillError("filter.too-large", {
      message: `The filter has more than ${mostGroups} alternatives once its parentheses are multiplied out.`,
      hint: "Promote a property that sums up the choice, or divide the filter among several ports.",
    });
  }

  #expected(what: string, hint?: string): WaybillError {
    const { kind, text, offset } = this.#token;
    const spelling = kind === "symbol" ? spellings.get(text) : undefined;
    const found = kind === "end" ? "the filter ends" : kind === "quoted" ? "found quoted text" : `found \`${text}\``;
    return syntaxError(`Expected ${what}, but ${found}.`, offset, spelling ? `Write \`${spelling}\`.` : hint);
  }
}

function typeOfWord(word: string): PropertyType | undefined {
  return (["number", "boolean", "dateTime"] as const).find((type) => parseScalar(word, type) !== undefined);
}
