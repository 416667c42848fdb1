import type { z } from "zod";
import { field } from "../../adapters/index.ts";
import {
  blocks,
  describeFinding,
  findingOf,
  WaybillError,
  type Compiled,
  type FindingKind,
  type Place,
} from "../../base/index.ts";
import { isSettingsFile } from "../settings/files.ts";
import { childOf, entriesOf, placeOf, type Setting, type SettingFinding } from "../settings/setting.ts";
import { validate } from "../settings/validate.ts";

const flagSchema = field.flag("");

/** One named thing in the settings, such as a send port, and what is found wrong with it. */
export class Unit {
  readonly name: string;
  /** Such as `Send port "Billing"`. */
  readonly title: string;
  readonly setting: Setting;
  readonly findings: SettingFinding[] = [];

  constructor(name: string, title: string, setting: Setting) {
    this.name = name;
    this.title = title;
    this.setting = setting;
  }

  get failed(): boolean {
    return this.findings.some(blocks);
  }

  placeOf(...path: readonly PropertyKey[]): Place {
    return placeOf(this.setting, ...path);
  }

  /** A flag by itself, for when the other settings may be at fault. */
  flag(key: string): boolean | undefined {
    const written = childOf(this.setting, key)?.value;
    return written === undefined ? undefined : flagSchema.safeParse(written).data;
  }

  /** Its settings, or some of them, as a schema reads them. */
  read<T>(schema: z.ZodType<T>, setting = this.setting, otherKeys?: readonly string[]): T | undefined {
    const { value, findings } = validate(schema, setting, { title: this.title, otherKeys });
    this.findings.push(...findings);
    return value;
  }

  add(finding: SettingFinding): void {
    this.findings.push({ ...finding, message: `${this.title}: ${finding.message}` });
  }

  report(kind: FindingKind, code: string, message: string, ...path: readonly PropertyKey[]): void {
    this.add({ code, kind, message, ...this.placeOf(...path) });
  }

  /** Takes an artifact that the setting at `path` names. A fault in another file is reported there, with its own place. */
  take<T>({ value, findings }: Compiled<T>, ...path: readonly PropertyKey[]): T | undefined {
    const place = this.placeOf(...path);
    for (const finding of findings) {
      const { file = place.file } = finding;
      if (file !== place.file && !isSettingsFile(file ?? ""))
        this.add({ ...finding, ...place, message: describeFinding(finding), cause: finding });
      else this.add(finding.line === undefined ? { ...finding, ...place } : finding);
    }
    return value;
  }

  /** What `work` gives. One of our errors becomes a finding about the setting at `path`. */
  attempt<T>(path: readonly PropertyKey[], work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error;
      this.add({ ...findingOf(error), ...this.placeOf(...path) });
      return undefined;
    }
  }
}

export function titleOf(kind: string, name: string): string {
  return `${kind} ${JSON.stringify(name)}`;
}

/** The things under one key, such as `sendPorts`. `kind` begins their titles. */
export function unitsOf(parent: Setting, key: string, kind: string): Unit[] {
  return [...entriesOf(childOf(parent, key))].map(([name, setting]) => {
    const unit = new Unit(name, titleOf(kind, name), setting);
    if (!/^[^\p{Cc}]{1,256}$/u.test(name))
      unit.report("invalid", "settings.bad-name", "A name has 1 to 256 characters, none of them a control character.");
    return unit;
  });
}
