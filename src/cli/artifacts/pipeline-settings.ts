import { InvalidArgumentError } from "commander";

export function addPair(text: string, earlier: Record<string, string>): Record<string, string> {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError("Write it as name=value.");
  return { ...earlier, [name]: value };
}

/** `rows.separator` is a setting of the component `rows`, whose own name may have dots. */
export function byComponent(given: Readonly<Record<string, string>>): Record<string, unknown> {
  const settings: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(given)) {
    const [, component, name = ""] = /^(.+)\.([^.]+)$/.exec(key) ?? [];
    if (component === undefined) settings[key] = value;
    else settings[component] = { ...(settings[component] as object), [name]: value };
  }
  return settings;
}
