import type { Context } from "../../messages/index.ts";
import { BindingOptions } from "../binding-options.ts";
import type { WrittenSettings } from "../definition.ts";
import { badAddress } from "../dynamic.ts";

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

/**
 * The settings of a dynamic send, read as a binding's would be. `names` are the properties under `prefix`, each as
 * `Property` or, where the binding has another name for it, `Property=Option`.
 */
export function fromContext(
  context: Context,
  prefix: string,
  names: string,
  read: (options: BindingOptions) => WrittenSettings,
): WrittenSettings {
  const options = new BindingOptions(
    names.split(/\s+/).flatMap((each) => {
      const [property, option = property!] = each.split("=");
      const value = context.text(`${prefix}.${property}`);
      return value === undefined ? [] : [[option, value] as const];
    }),
  );
  const settings = read(options);
  const problem = options.finish().find(({ kind }) => kind !== "warning");
  if (problem) throw badAddress(problem.message);
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
}
