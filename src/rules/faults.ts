import { type Finding, type FindingKind, findingOf, type Place, Refusal, WaybillError } from "../base/index.ts";

export { Refusal };

export function refusal(
  code: string,
  message: string,
  { kind = "invalid", symbol, file, line, column }: Place & { kind?: FindingKind; symbol?: string } = {},
): Refusal {
  return new Refusal([{ code: `rules.${code}`, kind, message, symbol, file, line, column }]);
}

/** Whom a finding is about: `Rule "Approve"`, at its place. */
export interface Subject {
  readonly title?: string;
  readonly at: Place;
}

export function ruleSubject({ name, at }: { name: string; at: Place }): Subject {
  return { title: `Rule "${name}"`, at };
}

/** Gives undefined if `work` is refused, and adds why to `findings`. */
export function attempt<T>(findings: Finding[], { title, at }: Subject, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    for (const finding of findingsIn(error)) {
      const message = title === undefined ? finding.message : `${title}: ${finding.message}`;
      const place =
        finding.line === undefined ? { ...at, file: finding.file ?? at.file } : { file: finding.file ?? at.file };
      findings.push({ ...finding, ...place, message });
    }
    return undefined;
  }
}

function findingsIn(error: unknown): readonly Finding[] {
  if (error instanceof Refusal) return error.findings;
  if (error instanceof WaybillError) return [findingOf(error)];
  if (error instanceof RangeError) return refusal("too-deep", "It is nested too deeply. Split it up.").findings;
  throw error;
}

/** For where a finding cannot be returned. */
export function errorOf(findings: readonly Finding[]): WaybillError {
  const [first, ...others] = findings.filter(({ kind }) => kind !== "warning");
  const hint = others.length > 0 ? `\`waybill check\` lists ${others.length} more.` : undefined;
  return new WaybillError(first!.code, { ...first!, hint });
}
