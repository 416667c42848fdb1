import { didYouMean, WaybillError } from "../../../base/index.ts";

/** A flag that takes a value must have one; a switch may be given `true` or `false`. */
export type FlagKind = "value" | "required" | "values" | "switch";

export function wrongCall(message: string, hint?: string): WaybillError {
  return new WaybillError("usage.btstask", { message, hint, blame: "usage" });
}

/** The flags of one BTSTask command: `/Name:value` or `-Name:value`, in any letter case, and shortened at will. */
export class Flags {
  readonly #values = new Map<string, string[]>();

  constructor(verb: string, kinds: Readonly<Record<string, FlagKind>>, words: readonly string[]) {
    for (const word of words) {
      // A dash that was pasted from a document is a long one.
      const [, written, quoted] = /^[-/–]([a-z]+)(?::(.*))?$/is.exec(word) ?? [];
      if (written === undefined) throw wrongCall(`"${word}" is not a flag.`, "Write /Name:value, with no space.");
      const name = fullName(verb, written, Object.keys(kinds));
      const value = quoted?.replace(/^"(.*)"$/s, "$1");
      const earlier = this.#values.get(name) ?? [];
      if (earlier.length > 0 && kinds[name] !== "values") throw wrongCall(`/${name} is given twice.`);
      if (kinds[name] === "switch" && !/^(true|false)$/i.test(value ?? "true"))
        throw wrongCall(`/${name} takes true, false or no value.`);
      if (kinds[name] !== "switch" && !value) throw wrongCall(`/${name} needs a value, as in /${name}:value.`);
      this.#values.set(name, [...earlier, value ?? "true"]);
    }
    const missing = Object.keys(kinds).find((name) => kinds[name] === "required" && !this.#values.has(name));
    if (missing) throw wrongCall(`${verb} needs /${missing}.`);
  }

  text(name: string): string | undefined {
    return this.all(name)[0];
  }

  all(name: string): readonly string[] {
    return this.#values.get(name) ?? [];
  }

  isOn(name: string): boolean {
    return this.text(name)?.toLowerCase() === "true";
  }

  /** A script from Windows writes its paths with backslashes. */
  path(name: string): string {
    return this.text(name)!.replaceAll("\\", "/");
  }

  refuseTogether(...names: readonly string[]): void {
    const given = names.filter((name) => this.#values.has(name));
    if (given.length > 1) throw wrongCall(`Give only one of ${given.map((name) => `/${name}`).join(" and ")}.`);
  }
}

function fullName(verb: string, written: string, names: readonly string[]): string {
  const lower = written.toLowerCase();
  const exact = names.filter((name) => name.toLowerCase() === lower);
  const [name, ...others] = exact.length > 0 ? exact : names.filter((one) => one.toLowerCase().startsWith(lower));
  const listed = (all: readonly string[]): string => all.map((one) => `/${one}`).join(", ");
  if (name === undefined)
    throw wrongCall(
      `${verb} has no flag /${written}.`,
      didYouMean(written, names) ?? `It takes ${listed(names) || "none"}.`,
    );
  if (others.length > 0)
    throw wrongCall(`/${written} could be any of ${listed([name, ...others])}.`, "Write more of it.");
  return name;
}
