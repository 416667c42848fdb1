import { contains, type Expression, type StatementOf, type SwitchSection } from "../syntax/tree.ts";
import { convert } from "./conversions.ts";
import { condition } from "./expressions.ts";
import { invalid, unsupported } from "./faults.ts";
import { matches } from "./patterns.ts";
import type { Scope } from "./scope.ts";
import { value } from "./values.ts";

type Label = SwitchSection["labels"][number];

export function switchStatement({ value: syntax, sections }: StatementOf<"switch">, outer: Scope): string {
  const source = outer.value(syntax);
  const subject = value(source.type, outer.temporary());
  const labels = sections.flatMap((section) => section.labels);
  if (labels.filter((label) => !label.pattern).length > 1) throw invalid("This switch has two defaults.");
  const { kind, keyword = "object" } = subject.type.withoutNullable;
  // Where `===` decides, it is a JavaScript switch on the value. Otherwise that switch is on the first label that matches.
  const isPlain =
    (kind === "enum" || (keyword !== "object" && keyword !== "decimal")) &&
    labels.every(({ pattern, when }) => !when && (!pattern || pattern.kind === "constant"));
  const label = outer.compiler.linker.newName("loop");

  return outer.block({ canBreak: true, switch: isPlain ? { label, subject } : undefined }, (scope) => {
    const caseOf = ({ pattern, when }: Label): string => {
      if (!pattern) return "default:";
      if (isPlain && pattern.kind === "constant") return `case ${caseValue(pattern.value, scope)}:`;
      return `case ${matches(subject, pattern, scope)}${when ? `&&${condition(when, scope)}` : ""}:`;
    };
    const cases = sections.map(
      (section) =>
        section.labels.map(caseOf).join("") +
        section.statements.map((each) => scope.compiler.statement(each, scope)).join("\n"),
    );
    const code = `switch(${isPlain ? subject.code : "true"}){${cases.join("\n")}}`;
    const jumps = contains(sections, (node) => node.kind === "gotoCase");
    return `${subject.code}=${source.code};${jumps ? `${label}:for(;;){${code}break;}` : code}`;
  });
}

function caseValue(syntax: Expression, scope: Scope): string {
  return convert(scope.operand(syntax), scope.around.switch!.subject.type, scope).code;
}

export function gotoCase({ value: syntax }: StatementOf<"gotoCase">, scope: Scope): string {
  const target = scope.around.switch;
  if (!target) throw unsupported("goto case outside a switch on constants");
  return `${target.subject.code}=${syntax ? caseValue(syntax, scope) : "undefined"};continue ${target.label};`;
}
