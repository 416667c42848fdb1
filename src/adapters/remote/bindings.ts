import type { Context } from "../../messages/index.ts";
import type { BindingOptions } from "../binding-options.ts";
import type { WrittenSettings } from "../definition.ts";
import { settingsFromContext } from "../dynamic.ts";

/** Stands for a password that an export has left out. It is listed as a secret to supply. */
export const maskedPassword = "******";

const units = { seconds: "s", minutes: "m", hours: "h", days: "d" };

/** The value that an option's text stands for, in any letter case. */
export function choice<T>(options: BindingOptions, name: string, meanings: Record<string, T>): T | undefined {
  const text = options.text(name)?.trim().toLowerCase();
  if (text === undefined) return undefined;
  const meaning = Object.entries(meanings).find(([written]) => written.toLowerCase() === text);
  if (!meaning) options.invalid(name, `one of ${Object.keys(meanings).join(", ")}`);
  return meaning?.[1];
}

/** `PollingInterval` with its unit. At 0, BizTalk polls without a pause. */
export function pollingInterval(options: BindingOptions, unitName: string, usual: number, usualUnit: string): string {
  const amount = options.number("PollingInterval") ?? usual;
  const unit = choice(options, unitName, units) ?? usualUnit;
  return amount === 0 ? "1s" : `${amount}${unit}`;
}

/** Warns of an option that is set, and that Waybill does without. */
export function notUsed(options: BindingOptions, name: string, why: string): void {
  const message = `The option ${name} is not used. ${why}`;
  options.report({ code: "adapter.unused-option", kind: "warning", symbol: name, message });
}

/** `settingsFromContext` for the properties under one prefix. */
export function fromContext(
  context: Context,
  prefix: string,
  names: string,
  read: (options: BindingOptions) => WrittenSettings,
): WrittenSettings {
  const keys = names.split(/\s+/).map((name) => `${prefix}.${name}`);
  return settingsFromContext(context, keys, read);
}
