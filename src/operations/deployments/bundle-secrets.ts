import {
  pinsOf,
  secretsNamedIn,
  withoutSecrets,
  withPins,
  type Bundle,
  type FindSecrets,
} from "../../applications/index.ts";
import type { Store } from "../../messagebox/index.ts";
import { keepTyped, readSecrets, revisionsOfTyped, Vault, type Pins } from "../../sso/index.ts";

export function secretsOf(store: Store, pins: Pins = {}): FindSecrets {
  return async (names) => {
    const found = await readSecrets(new Vault(store), names, pins);
    return new Map([...found].map(([name, { text }]) => [name, text]));
  };
}

/** A bundle from the store or from a file, with the values that it needs to be loaded. */
export async function withStoredSecrets(store: Store, bundle: Bundle): Promise<Bundle> {
  const stored = await secretsOf(store, pinsOf(bundle))(secretsNamedIn(bundle));
  return { ...bundle, secrets: new Map([...stored, ...(bundle.typed ?? [])]) };
}

/** Moves a bundle's passwords into the secret store, and gives the bundle that may be stored. */
export async function storeSecrets(
  store: Store,
  given: Bundle,
  { dryRun }: { dryRun?: boolean | undefined },
): Promise<Bundle> {
  const bundle = withoutSecrets(given);
  if (!bundle.secrets?.size) return bundle;
  const vault = new Vault(store);
  const { typed = new Map<string, string>() } = bundle;
  const named = await readSecrets(vault, [...bundle.secrets.keys()], pinsOf(bundle));
  const kept = dryRun ? await revisionsOfTyped(vault, typed) : await keepTyped(vault, typed, Date.now());
  const earlier = [...named].flatMap(([name, { revision }]) => (revision ? [[name, revision] as const] : []));
  return withPins(bundle, { ...pinsOf(bundle), ...Object.fromEntries(earlier), ...kept });
}
