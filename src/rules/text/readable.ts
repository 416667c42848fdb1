import type { PolicyDefinition } from "../model.ts";
import { Printer } from "./printer.ts";

/** A rule with each test and action in the text form. */
export interface ReadableRule {
  readonly name: string;
  readonly priority: number;
  readonly group: string | undefined;
  readonly isActive: boolean;
  /** Whether all of its tests must hold, or one. */
  readonly needs: "all" | "any";
  readonly tests: readonly string[];
  readonly actions: readonly string[];
}

export interface ReadablePolicy {
  readonly description: string;
  /** The highest priority first. */
  readonly rules: readonly ReadableRule[];
  /** The types of the XML documents that it reads. One is undefined if any document will do. */
  readonly documentTypes: readonly (string | undefined)[];
}

export function readablePolicy({ description, rules }: PolicyDefinition): ReadablePolicy {
  const printer = new Printer();
  const readable = rules.map(({ name, priority, group, isActive, condition, actions }): ReadableRule => {
    const tests = condition.kind === "and" || condition.kind === "or" ? condition.operands : [condition];
    return {
      name,
      priority,
      group,
      isActive,
      needs: condition.kind === "or" ? "any" : "all",
      tests: tests.map((test) => printer.expression(test)).filter((text) => tests.length > 1 || text !== "true"),
      actions: actions.map((action) => printer.action(action)),
    };
  });
  const types = printer.names.variables().flatMap((fact) => (fact.kind === "xml" ? [fact.documentType] : []));
  return { description, rules: readable.sort((a, b) => b.priority - a.priority), documentTypes: [...new Set(types)] };
}
