import type { SettingProblem, WrittenSettings } from "./definition.ts";

/** A child of `CustomProps`, by its `vt` type. */
export type BindingValue = string | number | boolean | null;

/** A binding's `CustomProps`. Names match in any letter case, and a null or empty value counts as unset. */
export class BindingOptions {
  /** As the binding names it, for an adapter that answers to several. */
  readonly transportType: string;
  readonly #values = new Map<string, { name: string; value: string | number | boolean }>();
  readonly #read = new Set<string>();
  readonly #problems: SettingProblem[] = [];

  constructor(values: Iterable<readonly [string, BindingValue]>, transportType = "") {
    this.transportType = transportType;
    for (const [name, value] of values) {
      if (value !== null && value !== "") this.#values.set(name.toLowerCase(), { name, value });
    }
  }

  text(name: string): string | undefined {
    this.#read.add(name.toLowerCase());
    return this.#values.get(name.toLowerCase())?.value.toString();
  }

  number(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (/^\s*-?\d+\s*$/.test(text)) return Number(text);
    this.invalid(name, "a whole number");
    return undefined;
  }

  flag(name: string): boolean | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (/^\s*(true|-?1|false|0)\s*$/i.test(text)) return /true|1/i.test(text);
    this.invalid(name, "-1 (true) or 0 (false)");
    return undefined;
  }

  /** Accepts options that have no bearing on what Waybill does, whatever their values. */
  ignore(...names: readonly string[]): void {
    for (const name of names) this.#read.add(name.toLowerCase());
  }

  unsupported(name: string, remedy: string): void {
    const message = `The option ${name} is not supported. ${remedy}`;
    this.report({ code: "adapter.unsupported-option", kind: "unsupported", message, symbol: name });
  }

  invalid(name: string, expected: string): void {
    const message = `The option ${name} must be ${expected}.`;
    this.report({ code: "adapter.invalid-option", kind: "invalid", message, symbol: name });
  }

  report(problem: SettingProblem): void {
    this.#problems.push(problem);
  }

  /** Ends the reading: what was reported, and every option that is set but was never read. */
  finish(): readonly SettingProblem[] {
    for (const [key, { name }] of this.#values) {
      if (!this.#read.has(key)) this.unsupported(name, "Remove it from the binding.");
    }
    return this.#problems;
  }
}

export interface TranslatedBinding {
  /** Lay an overlay over these, then parse them with the direction's `settings`. */
  readonly settings: WrittenSettings;
  readonly problems: readonly SettingProblem[];
}

/** Turns a binding's address and `CustomProps` into the settings that waybill.yaml would hold. */
export function translateBinding(
  direction: { fromBinding?(address: string, options: BindingOptions): WrittenSettings },
  address: string,
  customProps: Iterable<readonly [string, BindingValue]>,
  transportType?: string,
): TranslatedBinding {
  const options = new BindingOptions(customProps, transportType);
  const settings = Object.entries(direction.fromBinding?.(address.trim(), options) ?? {});
  return {
    settings: Object.fromEntries(settings.filter(([, value]) => value !== undefined)),
    problems: options.finish(),
  };
}
