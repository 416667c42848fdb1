// The text form of policies and vocabularies: a `.rules` file.
import { blocks, type Compiled, type Finding, type Place } from "../../base/index.ts";
import { findEncoding } from "../../xml/index.ts";
import { typeNamed } from "../brl/types.ts";
import { isScalar } from "../compile/values.ts";
import { attempt, refusal, ruleSubject } from "../faults.ts";
import {
  constant,
  defaultMaxLoopDepth,
  kindKey,
  type Action,
  type Definition,
  type FactKind,
  type PolicyDefinition,
  type Rule,
  type RulesFile,
  type Versioned,
  type Vocabulary,
} from "../model.ts";
import { readTable, type TableFile, type TableOptions } from "./decision-table.ts";
import { type DeclaredFact, ExpressionParser, type Scope } from "./expression-parser.ts";
import { fromLocalPath, withoutPrefixes } from "./paths.ts";
import { keywords, Tokens } from "./tokens.ts";

/** What a file can refer to. */
export interface Surroundings {
  findVocabulary(wanted: Versioned): Vocabulary | undefined;
  /** By its path from the file. */
  readTable(path: string): TableFile | undefined;
}

const heads = ["policy", "vocabulary"] as const;
const declarations = ["description", "loop", "retriever", "use", "namespace", "fact", "define", "rule", "table"];

export function readRulesText(text: string, file: string, surroundings: Surroundings): Compiled<RulesFile> {
  const findings: Finding[] = [];
  const policies: PolicyDefinition[] = [];
  const vocabularies: Vocabulary[] = [];
  const findVocabulary: Surroundings["findVocabulary"] = (wanted) =>
    vocabularies.find(({ name, version }) => name === wanted.name && version === wanted.version) ??
    surroundings.findVocabulary(wanted);
  attempt(findings, { at: { file } }, () => {
    const tokens = new Tokens(text, file);
    do {
      const at = tokens.place;
      const head = tokens.accept(...heads);
      if (!head) throw tokens.expected('"policy" or "vocabulary", as in: policy Discounts 1.0');
      const section = new Section(tokens, { ...surroundings, findVocabulary }, findings).read(head);
      const { name, version, definitions, description, maxLoopDepth, factRetriever, rules } = section;
      if (head === "vocabulary") vocabularies.push({ name, version, definitions });
      else policies.push({ name, version, description, maxLoopDepth, factRetriever, rules, at });
    } while (tokens.next.kind !== "end");
  });
  return { value: findings.some(blocks) ? undefined : { policies, vocabularies }, findings };
}

/** One policy or vocabulary. */
class Section {
  readonly name: string;
  readonly version: string;
  description = "";
  maxLoopDepth = defaultMaxLoopDepth;
  factRetriever: string | undefined = undefined;
  readonly rules: Rule[] = [];
  readonly definitions: Definition[] = [];
  readonly #tokens: Tokens;
  readonly #surroundings: Surroundings;
  readonly #findings: Finding[];
  readonly #scope: Scope = { facts: new Map(), namespaces: new Map(), vocabularies: new Map() };
  readonly #parser: ExpressionParser;
  readonly #ruleNames = new Set<string>();

  constructor(tokens: Tokens, surroundings: Surroundings, findings: Finding[]) {
    this.#tokens = tokens;
    this.#surroundings = surroundings;
    this.#findings = findings;
    this.#parser = new ExpressionParser(tokens, this.#scope);
    ({ name: this.name, version: this.version } = this.#versioned());
  }

  /** After a fault it goes on with the next declaration, so that one check finds them all. */
  read(head: (typeof heads)[number]): this {
    const tokens = this.#tokens;
    while (tokens.next.kind !== "end" && !heads.some((next) => tokens.is(next))) {
      const at = tokens.place;
      const isRead = attempt(this.#findings, { at }, () => this.#declaration(head, at));
      if (isRead) continue;
      if (tokens.place.line === at.line && tokens.place.column === at.column) tokens.take();
      while (!this.#isAtDeclaration() || !tokens.isAtLineStart) tokens.take();
    }
    return this;
  }

  #isAtDeclaration(): boolean {
    const tokens = this.#tokens;
    return tokens.next.kind === "end" || ([...heads, ...declarations].includes(tokens.next.text) && !tokens.is(":", 1));
  }

  #declaration(head: string, at: Place): boolean {
    const tokens = this.#tokens;
    const isPolicy = head === "policy";
    if (isPolicy && tokens.accept("rule")) return this.#rule(at);
    if (isPolicy && tokens.accept("table")) this.#table();
    else if (isPolicy && tokens.accept("retriever")) this.factRetriever = tokens.name("a class");
    else if (isPolicy && tokens.accept("loop")) this.#loopLimit();
    else if (!isPolicy && tokens.accept("define")) this.#define(at);
    else if (tokens.accept("description")) this.description = tokens.string("a description");
    else if (tokens.accept("use")) this.#use();
    else if (tokens.accept("fact")) this.#fact();
    else if (tokens.accept("namespace")) this.#namespace();
    else throw tokens.expected(isPolicy ? "fact, rule, table or use" : "define or fact");
    return true;
  }

  #versioned(): Versioned {
    const tokens = this.#tokens;
    const name = tokens.name("a name");
    if (tokens.next.kind !== "number") throw tokens.expected("a version such as 1.0");
    const [major, minor = 0] = tokens.take().split(".").map(Number);
    return { name, version: `${major}.${minor}` };
  }

  #loopLimit(): void {
    this.#tokens.expect("limit");
    this.maxLoopDepth = this.#tokens.wholeNumber("a whole number");
    if (this.maxLoopDepth < 1) throw refusal("syntax", "The loop limit must be at least 1.");
  }

  #namespace(): void {
    const prefix = this.#tokens.word("a prefix");
    this.#tokens.expect("=");
    const uri = this.#tokens.string("a namespace");
    if (uri.includes("'")) throw refusal("syntax", "A namespace cannot hold an apostrophe. Write it as %27.");
    this.#scope.namespaces.set(prefix, uri);
  }

  #newName(name: string): string {
    const { facts, vocabularies } = this.#scope;
    if (!keywords.has(name) && !facts.has(name) && !vocabularies.has(name)) return name;
    throw refusal("name-taken", `The name ${name} is taken. Choose another.`, { symbol: name });
  }

  #use(): void {
    const wanted = this.#versioned();
    const alias = this.#newName(this.#tokens.accept("as") ? this.#tokens.word("a name") : wanted.name);
    const missing = `The vocabulary ${wanted.name} ${wanted.version} is missing. Add its file to the application, or publish it.`;
    this.#scope.vocabularies.set(alias, this.#surroundings.findVocabulary(wanted) ?? missing);
  }

  #define(at: Place): void {
    const name = this.#tokens.name("a name");
    this.#tokens.expect("=");
    this.definitions.push({ name, meaning: this.#parser.meaning(), at });
  }

  /** Two facts of one kind are two variables, so that a rule can compare them. */
  #fact(): void {
    const tokens = this.#tokens;
    const { facts } = this.#scope;
    const name = this.#newName(tokens.word("a name for the fact"));
    tokens.expect(":");
    const kind = this.#factKind();
    const instance = [...facts.values()].filter(({ variable }) => kindKey(variable) === kindKey(kind)).length;
    const fact: DeclaredFact = { variable: { ...kind, instance, name }, fields: new Map() };
    facts.set(name, fact);
    while (tokens.is(":", 1)) {
      const field = tokens.name("the name of a field");
      if (fact.fields.has(field)) throw refusal("name-taken", `${name}.${field} is declared twice.`, tokens.place);
      tokens.expect(":");
      const type = this.#fieldType();
      const path = this.#path(kind.kind) ?? (kind.kind === "xml" ? fromLocalPath(field) : field);
      fact.fields.set(field, { kind: "field", fact: fact.variable, path, type, name: field });
    }
  }

  #fieldType(): string {
    const { place } = this.#tokens;
    const type = typeNamed(this.#tokens.name("a type"));
    if (type === "object" || isScalar(type)) return type;
    const message = `There is no type ${type}. Use string, bool, int, long, decimal, double or datetime.`;
    throw refusal("type", message, { ...place, symbol: type });
  }

  #factKind(): FactKind {
    const tokens = this.#tokens;
    switch (tokens.accept("xml", "class", "object", "row")) {
      case "xml": {
        const documentType = tokens.next.kind === "string" ? tokens.string("a document type") : undefined;
        const selector = this.#path("xml");
        if (selector === undefined) throw tokens.expected('at and a path, as in: xml at "/Order"');
        return { kind: "xml", documentType, selector };
      }
      case "class":
        return { kind: "class", className: typeNamed(tokens.name("a class")) };
      case "object":
        return { kind: "object", typeName: tokens.name("a type name") };
      case "row":
        return { kind: "row", dataSet: tokens.name("a database"), table: tokens.name("a table") };
      default:
        throw tokens.expected("xml, object, class or row");
    }
  }

  #path(kind: FactKind["kind"]): string | undefined {
    const tokens = this.#tokens;
    if (tokens.is(":", 1)) return undefined;
    if (kind === "xml" && tokens.accept("xpath"))
      return withoutPrefixes(tokens.string("an XPath"), this.#scope.namespaces);
    if (!tokens.accept("at")) return undefined;
    return kind === "xml" ? fromLocalPath(tokens.string("a path")) : tokens.string("a name");
  }

  #priority(): number {
    return this.#tokens.accept("priority") ? this.#tokens.wholeNumber("a whole number") : 0;
  }

  #rule(at: Place): boolean {
    const tokens = this.#tokens;
    const name = tokens.name("the rule's name");
    const rule = attempt(this.#findings, ruleSubject({ name, at }), (): Rule => {
      const priority = this.#priority();
      const group = tokens.accept("group") ? tokens.name("the group's name") : undefined;
      const isActive = !tokens.accept("inactive");
      const condition = tokens.accept("when") ? this.#parser.expression() : constant("bool", "true");
      tokens.expect("then");
      const actions: Action[] = [];
      while (!this.#isAtDeclaration()) actions.push(this.#parser.action());
      return { name, priority, group, isActive, condition, actions, at };
    });
    if (rule) this.#add(rule);
    return rule !== undefined;
  }

  #add(rule: Rule): void {
    if (this.#ruleNames.has(rule.name))
      this.#findings.push(
        ...refusal("name-taken", `There are two rules called "${rule.name}". Rename one.`, rule.at).findings,
      );
    this.#ruleNames.add(rule.name);
    this.rules.push(rule);
  }

  #table(): void {
    const tokens = this.#tokens;
    const path = tokens.string("the table's file");
    const options: TableOptions = {
      priority: this.#priority(),
      firesAll: tokens.accept("all") !== undefined,
      decimalMark: tokens.accept("decimal") && (tokens.accept('","', '"."') ?? this.#badMark())[1],
      encoding: tokens.accept("encoding") && findEncoding(tokens.string("an encoding")),
    };
    const table = this.#surroundings.readTable(path);
    if (!table) throw refusal("missing-table", `There is no file ${path}.`, { symbol: path });
    for (const rule of readTable(table, this.#scope.facts, options, this.#findings)) this.#add(rule);
  }

  #badMark(): never {
    throw this.#tokens.expected('"," or "."');
  }
}
