import type { Finding } from "../base/index.ts";
import type { Embedding } from "../dotnet/index.ts";
import { Expressions } from "./compile/expressions.ts";
import { Members } from "./compile/members.ts";
import { Variables } from "./compile/variables.ts";
import { attempt, refusal } from "./faults.ts";
import type { Expression, RulesFile, Vocabulary } from "./model.ts";
import { Policy } from "./policy.ts";

/** What keeps the policies and vocabularies of a file from running. */
export function checkRules({ policies, vocabularies }: RulesFile, embedding: () => Embedding | undefined): Finding[] {
  return [
    ...vocabularies.flatMap((vocabulary) => checkVocabulary(vocabulary, embedding)),
    ...policies.flatMap((policy) => Policy.compile(policy, embedding).findings),
  ];
}

/** Whether any of it might need the application's C#, which takes time to load. */
export function mayUseDotNet(rules: object): boolean {
  return /"(className|factRetriever)":|"kind":"call"|"type":"\w+\./.test(JSON.stringify(rules));
}

function checkVocabulary({ definitions }: Vocabulary, embedding: () => Embedding | undefined): Finding[] {
  const findings: Finding[] = [];
  const members = new Members(embedding, definitions[0]?.at ?? {});
  const expressions = new Expressions(new Variables(members), members);
  const check = (value: Expression): unknown => {
    const fact = value.kind === "call" && value.target.kind === "fact" ? value.target.fact : undefined;
    if (value.kind !== "call" || fact?.kind !== "class") return expressions.inAction(value);
    // Its arguments come with each use.
    const type = members.type(fact.className, value.member);
    if (["", "get_"].some((prefix) => type.lookup(prefix + value.member).length > 0)) return undefined;
    const symbol = `${fact.className}.${value.member}`;
    throw refusal("missing-member", `There is no ${symbol}. Add it, or supply it in TypeScript.`, {
      kind: "needs-code",
      symbol,
    });
  };
  for (const { name, meaning, at } of definitions) {
    const values =
      meaning.kind === "set"
        ? meaning.values
        : meaning.kind === "range"
          ? [meaning.low, meaning.high]
          : [meaning.value];
    attempt(findings, { title: `Definition "${name}"`, at }, () => values.map(check));
  }
  return findings;
}
