// Writes any policy or vocabulary in the text form, from which it loads again with the same meaning.
import {
  defaultMaxLoopDepth,
  type Action,
  type Constant,
  type Expression,
  type Meaning,
  type PolicyDefinition,
  type Rule,
  type RulesFile,
  type Vocabulary,
} from "../model.ts";
import { numberOf } from "./expression-parser.ts";
import { Names, nameText, quoted } from "./names.ts";
import { wordForm } from "./tokens.ts";

/** From the loosest to the tightest. */
const levels = { or: 1, and: 2, not: 3, compare: 4, sum: 5, product: 6, operand: 7 };
const lineLength = 100;

export function rulesText({ policies, vocabularies }: RulesFile): string {
  return [...vocabularies.map(vocabularyText), ...policies.map(policyText)].join("\n");
}

export function policyText(policy: PolicyDefinition): string {
  const { name, version, description, maxLoopDepth, factRetriever } = policy;
  const printer = new Printer();
  const rules = policy.rules.map((rule) => printer.rule(rule));
  const head = [
    `policy ${nameText(name)} ${version}`,
    description && `description ${quoted(description)}`,
    maxLoopDepth !== defaultMaxLoopDepth && `loop limit ${maxLoopDepth}`,
    factRetriever && `retriever ${nameText(factRetriever)}`,
  ];
  return `${[head.filter(Boolean).join("\n"), ...printer.names.declarations(), ...rules].join("\n\n")}\n`;
}

export function vocabularyText({ name, version, definitions }: Vocabulary): string {
  const printer = new Printer();
  const lines = definitions.map((one) => `define ${nameText(one.name)} = ${printer.meaning(one.meaning)}`);
  return `${[`vocabulary ${nameText(name)} ${version}`, ...printer.names.declarations(), lines.join("\n")].join("\n\n")}\n`;
}

export class Printer {
  readonly names = new Names();

  rule({ name, priority, group, isActive, condition, actions }: Rule): string {
    const head = [
      `rule ${quoted(name)}`,
      priority !== 0 && `priority ${priority}`,
      group !== undefined && `group ${quoted(group)}`,
      !isActive && "inactive",
    ];
    let when = this.expression(condition);
    if (when.length > lineLength && (condition.kind === "and" || condition.kind === "or") && !this.#choice(condition))
      when = condition.operands.map((one) => this.expression(one, levels.not)).join(`\n    ${condition.kind} `);
    const then = actions.map((action) => this.action(action));
    return [
      head.filter(Boolean).join(" "),
      ...(when === "true" ? [] : [`  when ${when}`]),
      then.length === 1 ? `  then ${then[0]}` : ["  then", ...then].join("\n    "),
    ].join("\n");
  }

  meaning(meaning: Meaning): string {
    if (meaning.kind === "set") return this.#list(meaning.values);
    if (meaning.kind === "value") return this.expression(meaning.value, levels.sum);
    return `${this.expression(meaning.low, levels.sum)} to ${this.expression(meaning.high, levels.sum)}`;
  }

  /** In brackets, if it binds more loosely than `level`. */
  expression(expression: Expression, level = 0): string {
    const [text, own] = this.#written(expression);
    return own < level ? `(${text})` : text;
  }

  action(action: Action): string {
    switch (action.kind) {
      case "set":
        return `${this.names.field(action.field)} = ${this.expression(action.value)}`;
      case "evaluate":
        return this.expression(action.value, levels.operand);
      case "clear":
        return "clear";
      case "halt":
        return `halt(${this.expression(action.clearsAgenda)})`.replace(/^halt\(true\)$/, "halt");
      default:
        return `${action.kind === "retractByType" ? "retract all" : action.kind} ${this.expression(action.target, levels.operand)}`;
    }
  }

  #written(expression: Expression): [string, number] {
    switch (expression.kind) {
      case "and":
      case "or": {
        const choice = this.#choice(expression);
        if (choice) return [choice, levels.compare];
        const operands = expression.operands.map((operand) => this.expression(operand, levels.not));
        return [operands.join(` ${expression.kind} `), levels[expression.kind]];
      }
      case "not":
        return [`not ${this.expression(expression.operand, levels.sum)}`, levels.not];
      case "compare":
        return this.#binary(expression, levels.compare, levels.sum);
      case "arithmetic": {
        const level = "+-".includes(expression.operator) ? levels.sum : levels.product;
        return this.#binary(expression, level, level);
      }
      case "function": {
        const [left, right] = expression.arguments;
        if (expression.name !== "match" || !left || !right) break;
        return this.#binary({ operator: "matches", left, right }, levels.compare, levels.sum);
      }
      default:
    }
    return [this.#operand(expression), levels.operand];
  }

  #binary(
    parts: { operator: string; left: Expression; right: Expression },
    level: number,
    leftLevel: number,
  ): [string, number] {
    return [
      `${this.expression(parts.left, leftLevel)} ${parts.operator} ${this.expression(parts.right, level + 1)}`,
      level,
    ];
  }

  /** `x in (1, 2)`, if that is what it is. */
  #choice({ kind, operands }: Extract<Expression, { kind: "and" | "or" }>): string | undefined {
    const tests = operands.flatMap((one) =>
      kind === "or" && one.kind === "compare" && one.operator === "==" ? one : [],
    );
    if (tests.length !== operands.length || new Set(tests.map(({ left }) => JSON.stringify(left))).size !== 1)
      return undefined;
    return `${this.expression(tests[0]!.left, levels.sum)} in ${this.#list(tests.map(({ right }) => right))}`;
  }

  #operand(expression: Expression): string {
    switch (expression.kind) {
      case "constant":
        return constantText(expression);
      case "fact":
        return this.names.fact(expression.fact);
      case "field":
        return this.names.field(expression);
      case "call": {
        const { target, member, arguments: values, hasSideEffects } = expression;
        const name = wordForm.test(member) ? member : quoted(member);
        return `${this.expression(target, levels.operand)}.${name}${this.#list(values)}${hasSideEffects ? "" : " cached"}`;
      }
      case "new":
        return `new ${nameText(expression.className)}${this.#list(expression.arguments)}`;
      case "function":
        return expression.name + this.#list(expression.arguments);
      case "exists": {
        const { fact, path } = expression;
        const isXPath = fact.kind === "xml" && path.kind === "constant" && path.text !== null;
        return `exists(${this.names.fact(fact)}, ${isXPath ? quoted(this.names.xpath(path.text)) : this.expression(path)})`;
      }
      default:
        return `(${this.expression(expression)})`;
    }
  }

  #list(items: readonly Expression[]): string {
    return `(${items.map((item) => this.expression(item)).join(", ")})`;
  }
}

function constantText({ type, text }: Constant): string {
  const isNumber = text !== null && type !== "string" && /^-?\d+(\.\d+)?$/.test(text);
  const isTruth = type === "bool" && (text === "true" || text === "false");
  const literal = text === null ? "null" : isNumber || isTruth ? text : quoted(text);
  const natural = text === null ? "object" : isNumber ? numberOf(text).type : isTruth ? "bool" : "string";
  return type === natural ? literal : `${literal} as ${type === "DateTime" ? "datetime" : nameText(type)}`;
}
