import { randomUUID } from "node:crypto";
import { WaybillError } from "../base/index.ts";
import { secretsIn } from "./secret-names.ts";
import type { Kind, Reading, Vault, Writing } from "./vault.ts";

interface Revision {
  /** As it would stand in a file of settings, where `${` has a meaning. */
  readonly text: string;
  readonly setAt: number;
}

/** Which revision of each secret a deployment was typed with, by name. */
export type Pins = Readonly<Record<string, string>>;

const secrets: Kind<Revision> = { name: "secret" };
/** The revision that an administrator set. */
const supplied = "";

/** It replaces every revision, so that no deployment goes on with a password that has been changed. */
export async function setSecret(vault: Writing, name: string, value: string, now: number): Promise<void> {
  await vault.remove(secrets, name);
  await vault.put(secrets, name, supplied, { text: value.replaceAll("${", () => "$${"), setAt: now });
}

export async function removeSecret(vault: Writing, name: string): Promise<void> {
  if ((await vault.remove(secrets, name)) === 0)
    throw new WaybillError("secret.unknown", { message: `There is no secret "${name}".` });
}

export async function listSecrets(vault: Reading): Promise<{ name: string; setAt: number }[]> {
  const times = new Map<string, number>();
  for (const { owner, value } of await vault.list(secrets))
    times.set(owner, Math.max(value.setAt, times.get(owner) ?? 0));
  return [...times].map(([name, setAt]) => ({ name, setAt }));
}

/** Every revision of every secret, and the passwords inside them. */
export async function namedSecretTexts(vault: Reading): Promise<string[]> {
  // As code is given them, without the escapes of a file of settings.
  const texts = (await vault.list(secrets)).map(({ value: { text } }) => text.replaceAll("$${", () => "${"));
  return texts.flatMap((text) => [text, ...secretsIn("", text)]);
}

/** The revision that each typed secret has, or else a new one. */
export async function revisionsOfTyped(vault: Reading, typed: ReadonlyMap<string, string>): Promise<Pins> {
  const pins: [string, string][] = [];
  for (const [name, text] of typed) {
    const same = (await vault.list(secrets, name)).find((one) => one.name !== supplied && one.value.text === text);
    pins.push([name, same?.name ?? randomUUID()]);
  }
  return Object.fromEntries(pins);
}

/**
 * Keeps secrets that were typed in an application's files. A new value is a new revision, so a deployment that fails
 * changes nothing for the one that runs, and a rollback gets its own passwords back.
 */
export async function keepTyped(vault: Vault, typed: ReadonlyMap<string, string>, now: number): Promise<Pins> {
  if (typed.size === 0) return {};
  return vault.change(async (writing) => {
    const pins = await revisionsOfTyped(writing, typed);
    for (const [name, text] of typed)
      if (!(await writing.get(secrets, name, pins[name])))
        await writing.put(secrets, name, pins[name]!, { text, setAt: now });
    return pins;
  });
}

/** Those of the names that have a value: the pinned revision, or else the supplied one, or else the last one typed. */
export async function readSecrets(
  vault: Reading,
  names: readonly string[],
  pins: Pins,
): Promise<Map<string, { readonly text: string; readonly revision: string }>> {
  const found = new Map<string, { text: string; revision: string }>();
  for (const name of names) {
    const revisions = (await vault.list(secrets, name)).sort((a, b) => b.value.setAt - a.value.setAt);
    const [best] = [pins[name], supplied].flatMap((id) => revisions.filter((one) => one.name === id)).concat(revisions);
    if (best) found.set(name, { text: best.value.text, revision: best.name });
  }
  return found;
}
