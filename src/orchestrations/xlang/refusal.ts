import {
  blocks,
  didYouMean,
  Refusal,
  type Compiled,
  type Finding,
  type FindingKind,
  type Place,
} from "../../base/index.ts";

export { Refusal };

export function refusal(
  code: string,
  message: string,
  at: Place,
  symbol?: string,
  kind: FindingKind = "invalid",
): Refusal {
  return new Refusal([{ code: `xlang.${code}`, kind, message, symbol, ...at }]);
}

/** `problem` is a sentence about `name`, which may be a slip for one of `known`. */
export function undeclared(
  problem: string,
  name: string,
  known: readonly string[],
  at: Place,
  remedy = "Correct the name.",
): Refusal {
  return refusal("undeclared", `${problem} ${didYouMean(name, known) ?? remedy}`, at, name);
}

export function missing(what: string, symbol: string, at: Place): Refusal {
  const message = `There is no ${what} ${symbol}. Correct the name, or add the project that defines it.`;
  return refusal("missing-symbol", message, at, symbol, "needs-code");
}

export function inShape(shape: string, message: string): string {
  return `In "${shape}": ${message}`;
}

export function valueOf<T>({ value, findings }: Compiled<T>): T {
  if (value === undefined) throw new Refusal(findings.filter(blocks));
  return value;
}

/** That an artifact cannot run, said at the place that needs it. */
export function unusable(what: string, symbol: string, findings: readonly Finding[], at: Place): Refusal {
  const cause = findings.find(blocks);
  const message = `The ${what} ${symbol} cannot be used. ${cause?.message ?? ""}`.trim();
  return refusal("unusable", message, at, cause?.symbol ?? symbol, cause?.kind);
}
