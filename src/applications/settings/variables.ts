import type { Finding, Place } from "../../base/index.ts";
import { mapText, type Setting, type SettingFinding } from "./setting.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

const reference = /\$(\$)?\{(?:([A-Za-z_][\w.]*)(?::-([^}]*))?\})?/g;
// Hiding "1" or "on" would garble a message and protect nothing.
const shortestSecret = 4;

/** Fills in `${NAME}` and `${NAME:-default}`, and remembers what it filled in so that no message shows it. */
export class Variables {
  readonly #environment: Environment;
  readonly #namesByValue = new Map<string, string>();

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  fill(settings: Setting): Setting {
    return this.#fill(settings, (name, place) => [unsetFinding(name, place)]);
  }

  fillBindings(settings: Setting): Setting {
    return this.#fill(settings, unsetPlaceholder);
  }

  redact(finding: Finding): Finding {
    const values = [...this.#namesByValue].sort(([a], [b]) => b.length - a.length);
    const hide = (text: string): string =>
      values.reduce((rest, [value, name]) => rest.replaceAll(value, () => `\${${name}}`), text);
    return { ...finding, message: hide(finding.message), symbol: finding.symbol && hide(finding.symbol) };
  }

  /** A name that is not set stays as it is written. */
  fillText(text: string, onUnset?: (name: string | undefined) => void): string {
    return text.replace(reference, (whole, escaped?: string, name?: string, fallback?: string) => {
      if (escaped) return whole.slice(1);
      const found = name && Object.hasOwn(this.#environment, name) ? this.#environment[name] : undefined;
      if (!found && fallback !== undefined) return fallback;
      if (found === undefined) onUnset?.(name);
      else if (found.length >= shortestSecret) this.#namesByValue.set(found, name!);
      return found ?? whole;
    });
  }

  #fill(settings: Setting, unset: (name: string | undefined, place: Place) => SettingFinding[]): Setting {
    return mapText(settings, (text, leaf) => {
      if (!text.includes("${")) return leaf;
      const findings = [...(leaf.findings ?? [])];
      const value = this.fillText(text, (name) => findings.push(...unset(name, leaf.place)));
      return { ...leaf, value, findings, filled: true };
    });
  }
}

/** A master binding file has placeholders by design, so it is sound without their values, though it cannot run. */
export function unsetPlaceholder(name: string | undefined, place: Place): SettingFinding[] {
  return name === undefined ? [] : [{ ...unsetFinding(name, place), kind: "warning", needsOverlay: true }];
}

function unsetFinding(unset: string | undefined, place: Place): Finding {
  const message = unset
    ? `The environment variable ${unset} is not set. Set it, or give a default as in \${${unset}:-value}.`
    : "`${` must begin ${NAME} or ${NAME:-default}. Write `$${` for those two characters themselves.";
  return { code: "settings.unset-variable", kind: "invalid", message, symbol: unset, ...place };
}
