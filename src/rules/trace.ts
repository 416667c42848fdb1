import type { XmlNode } from "../dotnet/index.ts";
import { shown } from "./compile/values.ts";
import { TypedXmlDocument } from "./facts/typed-facts.ts";
import { locationOf, shortPath } from "./facts/xml-paths.ts";
import type { FactKind, Rule } from "./model.ts";
import type { Activation } from "./network/agenda.ts";
import type { Fact } from "./network/facts.ts";

/** One firing of a rule. */
export interface Firing {
  readonly rule: string;
  /** Such as `/Order/Line[2]`. */
  readonly facts: readonly string[];
  /** The rule's condition, in the text form. */
  readonly when: string;
  /** The rule whose assert or update led to it. */
  readonly after?: string | undefined;
  /** What its condition read, and the fields that it set. They hold the facts' data, so only a test has them. */
  readonly because?: readonly string[];
  readonly changes?: readonly string[];
}

/** What one run of a policy did. */
export interface PolicyTrace {
  readonly policy: string;
  readonly version: string;
  /** All its firings, of which `fired` may hold only the first. */
  readonly count: number;
  readonly fired: readonly Firing[];
}

/** Describes the firings of one run. */
export function firingDescriber(conditionOf: (rule: Rule) => string): (activation: Activation) => Firing {
  const locations = new Map<XmlNode, string>();
  const labelOf = ({ value, factClass, id }: Fact): string =>
    value instanceof TypedXmlDocument
      ? locationOf(value.node, locations)
      : `${describeKind(factClass.kind)} #${id + 1}`;
  return ({ production, match, cause }) => ({
    rule: production.rule.name,
    facts: production.places.map((place) => labelOf(match.facts[place]!)),
    when: conditionOf(production.rule),
    ...(cause && { after: cause.production.rule.name }),
  });
}

/** The values that satisfied a rule's condition. */
export function reasonsOf({ production, match }: Activation): string[] {
  const reasons = production.reads.flatMap(([place, slot]) => {
    const { values, factClass } = match.facts[place]!;
    return values[slot] === undefined ? [] : `${factClass.slots[slot]} is ${shown(values[slot])}`;
  });
  return [...new Set(reasons)];
}

export function describeKind(kind: FactKind): string {
  switch (kind.kind) {
    case "xml":
      return [kind.documentType, shortPath(kind.selector)].filter(Boolean).join(" ");
    case "class":
      return kind.className;
    case "object":
      return kind.typeName;
    case "row":
      return `${kind.dataSet}.${kind.table}`;
  }
}

/** For a terminal. */
export function describeTrace({ policy, version, count, fired }: PolicyTrace): string[] {
  const lines = fired.flatMap(({ rule, facts, when, after, because = [], changes = [] }, index) => [
    `${index + 1}. ${rule}${facts.length > 0 ? `, on ${facts.join(" and ")}` : ""}${after ? `, after ${after}` : ""}`,
    `     when     ${when}`,
    ...(because.length > 0 ? [`     because  ${because.join(", ")}`] : []),
    ...changes.map((change) => `     set      ${change}`),
  ]);
  const rest = count > fired.length ? [`and ${count - fired.length} more`] : [];
  return [`${policy} ${version}: ${count === 1 ? "1 rule" : `${count} rules`} fired.`, ...lines, ...rest];
}
