import { blocks, type Finding } from "../../base/index.ts";
import type { SettingFinding } from "../settings/setting.ts";
import type { Unit } from "./unit.ts";

export type Purpose = "run" | "sandbox" | "check";

/** Gathers an application's findings, and weighs them by what it is being loaded for. */
export class Verdicts {
  readonly findings: Finding[] = [];
  readonly purpose: Purpose;

  constructor(purpose: Purpose) {
    this.purpose = purpose;
  }

  /** Takes what has been found in a unit so far, and says whether it can run. */
  admit(unit: Unit, inUse = true): boolean {
    const findings = unit.findings.splice(0).map((finding) => this.#weigh(finding));
    const excused = !inUse && this.purpose === "run";
    for (const finding of findings) this.findings.push(excused && blocks(finding) ? excuse(finding) : finding);
    return !findings.some(blocks);
  }

  #weigh({ needsOverlay, ...finding }: SettingFinding): Finding {
    return needsOverlay && this.purpose === "run" ? { ...finding, kind: "invalid" } : finding;
  }
}

export function excuse(finding: Finding): Finding {
  return { ...finding, kind: "warning", message: `${finding.message} It is not in use, so it is left out.` };
}
