import type { Random } from "../simulation/random.ts";

/** By name, the ways to write each thing. `{name}` stands for another, and the first way leads to an end. */
type Grammar = Readonly<Record<string, readonly string[]>>;

export function generate(grammar: Grammar, random: Random, name = "start", depth = 6): string {
  const ways = grammar[name]!;
  return (depth > 0 ? random.pick(ways) : ways[0]!).replace(/\{(\w+)\}/g, (_, inner) =>
    generate(grammar, random, inner, depth - 1),
  );
}

export const xpathGrammar: Grammar = {
  start: ["{value}", "{path}", "{start} {operator} {start}", "-{start}", "({start})", "{call}"],
  operator: ["=", "!=", "<", ">=", "+", "-", "*", "div", "mod", "and", "or"],
  value: ["1", "0", ".5", "9".repeat(400), "''", `'a"\\'`, "'*/\u2028'", "position()", "last()", "true()"],
  path: ["{step}", "/{step}", "//{step}", "{step}/{path}", "{step}//{step}", "({path} | {path})", "({path})[{start}]"],
  step: ["*", ".", "..", "@*", "Line", "Line[{start}]", "{axis}::{test}", "{axis}::{test}[{start}][{start}]"],
  axis: ["self", "ancestor", "descendant", "following", "preceding", "preceding-sibling", "namespace", "attribute"],
  test: ["*", "node()", "text()", "comment()", "processing-instruction('a')", "Price", "xml:*"],
  call: [
    ...["count", "sum", "name", "local-name", "namespace-uri"].map((name) => `${name}({path})`),
    ...["string", "number", "not", "round", "id", "lang", "normalize-space"].map((name) => `${name}({start})`),
    ...["concat", "contains", "substring", "substring-after"].map((name) => `${name}({start}, {start})`),
    ...["translate", "substring"].map((name) => `${name}({start}, {start}, {start})`),
  ],
};

export const filterGrammar: Grammar = {
  start: ["{test}", "{start} and {start}", "{start} or {start}", "({start})"],
  test: ["Rush exists", "exists BTS.MessageType", "Total {operator} {value}"],
  operator: ["==", "!=", "<", ">=", "&"],
  value: ["1", "-2.5", '"a""b"', "''", "true", "2030-01-31T12:00:00Z"],
};
