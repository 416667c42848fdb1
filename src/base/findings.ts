import { describePlace, WaybillError, type Place } from "./errors.ts";

/**
 * Why an artifact cannot run: it is `invalid`, uses something `unsupported`, or `needs-code` that the user can
 * supply. A warning stops nothing.
 */
export type FindingKind = "invalid" | "unsupported" | "needs-code" | "warning";

/** Something that `check` reports. */
export interface Finding extends Place {
  readonly code: string;
  readonly kind: FindingKind;
  /** What is wrong, then the remedy. */
  readonly message: string;
  readonly symbol?: string;
  /** How many inputs a map gives to the missing function that `symbol` names. */
  readonly inputCount?: number;
}

/** What a compiler returns. `value` is present exactly when every finding is a warning. */
export interface Compiled<T> {
  readonly value: T | undefined;
  readonly findings: readonly Finding[];
}

export function blocks(finding: Finding): boolean {
  return finding.kind !== "warning";
}

export function findingOf(error: WaybillError, kind: FindingKind = "invalid"): Finding {
  const { code, file, line, column, symbol } = error;
  return {
    code,
    kind,
    message: error.hint ? `${error.message} ${error.hint}` : error.message,
    file,
    line,
    column,
    symbol,
  };
}

/** One line for a person: the place, what is wrong and the remedy. */
export function describeFinding(finding: Finding): string {
  return [describePlace(finding), finding.message].filter(Boolean).join(": ");
}

/** Turns one of our errors, if `compile` throws it, into the only finding. */
export function compiledOrRefused<T>(compile: () => Compiled<T>): Compiled<T> {
  try {
    return compile();
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
    return { value: undefined, findings: [findingOf(error)] };
  }
}

/** Stops the compiling of one part of an artifact. With no findings, its cause has been reported already. */
export class Refusal extends Error {
  readonly findings: readonly Finding[];

  constructor(findings: readonly Finding[]) {
    super(findings[0]?.message);
    this.findings = findings;
  }
}
