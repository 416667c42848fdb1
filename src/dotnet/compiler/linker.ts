import { compileFunction } from "node:vm";
import { type Compiled, type Finding, type Place } from "../../base/index.ts";
import { attempt, Fault, located, unsupported } from "./faults.ts";

// Generic code can name ever larger types without end.
const mostUnits = 5_000;

/** One JavaScript function, or a statement that sets one up. It is compiled only once something reaches it. */
export class Unit {
  readonly name: string;
  readonly at: Place;
  readonly uses = new Set<Unit>();
  readonly findings: Finding[] = [];
  isLinked = false;
  /** The name of the member whose code it is. */
  memberName: string | undefined = undefined;
  /** Expressions compiled so far. Lambdas are tried against each overload, which can multiply without end. */
  effort = 0;
  private readonly generate: (unit: Unit) => string;
  private text: string | undefined;

  constructor(name: string, at: Place, generate: (unit: Unit) => string) {
    this.name = name;
    this.at = at;
    this.generate = generate;
  }

  compile(): string {
    if (this.text !== undefined) return this.text;
    const result = attempt(() => located(this.at, () => withinStack(() => this.generate(this))));
    if (result instanceof Fault) this.findings.push(result.finding);
    return (this.text = result instanceof Fault ? "" : result);
  }

  use(other: Unit): string {
    this.uses.add(other);
    return other.name;
  }
}

function withinStack<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof RangeError ? unsupported("nesting this deep") : error;
  }
}

/**
 * Turns units into running functions. Every JavaScript name is made here from a number, so nothing that the source
 * names reaches the generated code, except as a quoted string.
 */
export class Linker {
  private count = 0;
  private readonly symbols = new Map<string, unknown>();
  private readonly namesByValue = new Map<unknown, string>();

  newName(prefix: string): string {
    return prefix + ++this.count;
  }

  newUnit(at: Place, generate: (unit: Unit) => string): Unit {
    return new Unit(this.newName("m"), at, generate);
  }

  /** JavaScript for a value that exists already: a literal, or a name that is bound to it. */
  refer(value: unknown): string {
    if (typeof value === "string") return JSON.stringify(value);
    if (typeof value === "bigint") return `(${value}n)`;
    if (typeof value === "number") return Object.is(value, -0) ? "(-0)" : `(${value})`;
    if (value === null || typeof value === "boolean") return String(value);
    let name = this.namesByValue.get(value);
    if (!name) {
      this.namesByValue.set(value, (name = this.newName("k")));
      this.symbols.set(name, value);
    }
    return name;
  }

  /** Compiles all that `root` reaches. `implied` adds what is needed only because of what else is there. */
  link<T>(root: Unit, implied: (isPresent: (unit: Unit) => boolean) => Unit[]): Compiled<T> {
    const reached = new Set<Unit>();
    const isPresent = (unit: Unit): boolean => unit.isLinked || reached.has(unit);
    for (let next = [root]; next.length > 0; next = implied(isPresent).filter((unit) => !isPresent(unit))) {
      for (const unit of next) {
        if (isPresent(unit)) continue;
        if (reached.size === mostUnits) return refusal(`over ${mostUnits} methods`, root);
        reached.add(unit);
        unit.compile();
        next.push(...unit.uses);
      }
    }
    const units = [...reached];
    const findings = new Map(
      units.flatMap((unit) => unit.findings).map((finding) => [JSON.stringify(finding), finding]),
    );
    if (findings.size > 0) return { value: undefined, findings: [...findings.values()] };

    const functions = units.filter((unit) => unit.compile().startsWith("function")).map((unit) => unit.name);
    const code = `${units.map((unit) => unit.compile()).join("\n")}\nreturn [${functions.join()}];`;
    const values = attempt(() => withinStack(() => this.run(code) as unknown[]));
    if (values instanceof Fault) return refusal("nesting this deep", root);
    functions.forEach((name, index) => this.symbols.set(name, values[index]));
    for (const unit of units) unit.isLinked = true;
    return { value: this.symbols.get(root.name) as T, findings: [] };
  }

  run(code: string): unknown {
    const names = [...new Set(code.match(/\b[km]\d+\b/g))].filter((name) => this.symbols.has(name));
    // As constants rather than parameters, so that V8 inlines the library's functions.
    const body = `"use strict";const [${names.join()}]=symbols;\n${code}`;
    return compileFunction(body, ["symbols"])(names.map((name) => this.symbols.get(name)));
  }
}

function refusal(what: string, root: Unit): Compiled<never> {
  return { value: undefined, findings: [{ ...unsupported(what).finding, ...root.at }] };
}
