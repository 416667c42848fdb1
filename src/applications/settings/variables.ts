import type { Finding, Place } from "../../base/index.ts";
import { mask } from "../../sso/index.ts";
import { mapText, type Setting, type SettingFinding } from "./setting.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

const reference = /\$(\$)?\{(?:(secret:(?!-)[^}]+|[A-Za-z_][\w.]*)(?::-([^}]*))?\})?/g;
// Hiding "1" or "on" would garble a message and protect nothing.
const shortestSecret = 4;

const secretPrefix = "secret:";
export const missingSecretCode = "secrets.missing";

export function secretReference(name: string): string {
  return `\${${secretPrefix}${name}}`;
}

/** The name of the secret that stands for a setting. */
export function secretNameOf(path: readonly string[]): string {
  const escaped = (character: string): string => `%${character.codePointAt(0)!.toString(16)}`;
  return path.map((key) => key.replace(/[{}%\p{Cc}]/gu, escaped)).join(".");
}

/** Fills in `${NAME}`, `${NAME:-default}` and `${secret:NAME}`, and remembers the values so that no message shows one. */
export class Variables {
  readonly secretsNamed = new Set<string>();
  readonly #secrets: Map<string, string>;
  readonly #environment: Environment;
  readonly #namesByValue = new Map<string, string>();

  constructor(environment: Environment, secrets: ReadonlyMap<string, string> = new Map()) {
    this.#secrets = new Map(secrets);
    this.#environment = environment;
  }

  supply(secrets: ReadonlyMap<string, string>): void {
    for (const [name, value] of secrets) this.#secrets.set(name, value);
  }

  fill(settings: Setting): Setting {
    return this.#fill(settings, (name, place) => [unsetFinding(name, place)]);
  }

  /** A setting with stars in it, where a password was, is the secret that has the setting's name. */
  fillBindings(settings: Setting): Setting {
    const named = mapText(settings, (text, leaf, path) =>
      text.includes(mask) ? { ...leaf, value: secretReference(secretNameOf(path)) } : leaf,
    );
    return this.#fill(named, unsetPlaceholder);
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
      const found = name === undefined ? undefined : this.#valueOf(name, onUnset);
      if (!found && fallback !== undefined) return fallback;
      if (found === undefined) onUnset?.(name);
      else if (found.length >= shortestSecret) this.#namesByValue.set(found, name!);
      return found ?? whole;
    });
  }

  #valueOf(name: string, onUnset?: (name: string | undefined) => void): string | undefined {
    if (!name.startsWith(secretPrefix))
      return Object.hasOwn(this.#environment, name) ? this.#environment[name] : undefined;
    const secret = name.slice(secretPrefix.length);
    this.secretsNamed.add(secret);
    // One that was typed in a file may have a variable in it, as the default of which it stood there.
    const text = this.#secrets.get(secret);
    return text && new Variables(this.#environment).fillText(text, onUnset);
  }

  #fill(settings: Setting, unset: (name: string | undefined, place: Place) => SettingFinding[]): Setting {
    return mapText(settings, (text, leaf) => {
      if (!text.includes("${")) return leaf;
      const names = new Set<string | undefined>();
      const value = this.fillText(text, (name) => names.add(name));
      const findings = [...(leaf.findings ?? []), ...[...names].flatMap((name) => unset(name, leaf.place))];
      return { ...leaf, value, findings, filled: true };
    });
  }
}

/** A master binding file has placeholders by design, so it is sound without their values, though it cannot run. */
export function unsetPlaceholder(name: string | undefined, place: Place): SettingFinding[] {
  return name === undefined ? [] : [{ ...unsetFinding(name, place), kind: "warning", needsOverlay: true }];
}

function unsetFinding(unset: string | undefined, place: Place): SettingFinding {
  if (unset?.startsWith(secretPrefix)) {
    const symbol = unset.slice(secretPrefix.length);
    const message = `The secret "${symbol}" has no value. Supply it with \`waybill secrets set\`.`;
    return { code: missingSecretCode, kind: "warning", needsOverlay: true, message, symbol, ...place };
  }
  const message = unset
    ? `The environment variable ${unset} is not set. Set it, or give a default as in \${${unset}:-value}.`
    : "`${` must begin ${NAME} or ${NAME:-default}. Write `$${` for those two characters themselves.";
  return { code: "settings.unset-variable", kind: "invalid", message, symbol: unset, ...place };
}
