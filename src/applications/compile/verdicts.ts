import { blocks, type Finding } from "../../base/index.ts";
import type { SettingFinding } from "../settings/setting.ts";
import type { Unit } from "./unit.ts";

export type Purpose = "run" | "sandbox" | "check";

/** Gathers an application's findings, and weighs them by what it is being loaded for. */
export class Verdicts {
  readonly findings: Finding[] = [];
  /** For `check`: the same before they are weighed, by the title of their unit. */
  readonly byUnit = new Map<string, SettingFinding[]>();
  readonly purpose: Purpose;

  constructor(purpose: Purpose) {
    this.purpose = purpose;
  }

  /** Takes what has been found in a unit so far, and says whether it can run. */
  admit(unit: Unit, inUse = true): boolean {
    const found = unit.findings.splice(0);
    if (this.purpose === "check") this.byUnit.set(unit.title, [...(this.byUnit.get(unit.title) ?? []), ...found]);
    const findings = found.map((finding) => this.#weigh(finding));
    const excused = !inUse && this.purpose === "run";
    for (const finding of findings)
      this.findings.push(excused && blocks(finding) ? this.#weigh(excuse(finding)) : finding);
    return !findings.some(blocks);
  }

  #weigh({ needsOverlay, key: _key, cause, ...finding }: SettingFinding): SettingFinding {
    // By its cause, `check` knows a finding that it also reports on the artifact.
    if (cause && this.purpose === "check") return { ...finding, cause };
    return needsOverlay && this.purpose === "run" ? { ...finding, kind: "invalid" } : finding;
  }
}

export function excuse(finding: SettingFinding): SettingFinding {
  return {
    cause: finding,
    ...finding,
    kind: "warning",
    message: `${finding.message} It is not in use, so it is left out.`,
  };
}
