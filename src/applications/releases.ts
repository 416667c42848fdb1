import type { Bundle } from "./bundle.ts";
import type { Outline, States } from "./outline.ts";

/** A bundle as it was deployed. Its files are in the store. */
export interface Release extends Omit<Bundle, "files" | "references" | "secrets" | "typed"> {
  /** The deployment at which a secret that it names was last changed, if one has been. */
  readonly secretsVersion?: number;
  /** The deployment that brought it. */
  readonly version: number;
  /** The hash of the bundle that was handed in, before its passwords were taken out or bindings imported. */
  readonly origin: string;
}

/** An application in a store. */
export interface Installed {
  readonly name: string;
  readonly release: Release;
  readonly outline: Outline;
  /** Where operators have departed from its configuration. */
  readonly states: States;
  /** By orchestration: those that operators have set, in place of the configured ones. A new release has none. */
  readonly breakpoints?: Readonly<Record<string, readonly string[]>>;
}

/** All that it takes to load an application from the store. */
export interface LinkedRelease extends Release {
  readonly name: string;
  /** Those that it refers to, directly or not. */
  readonly references: readonly (Release & { readonly name: string })[];
}

export function linkedRelease({ name, release, outline }: Installed, all: readonly Installed[]): LinkedRelease {
  const references = referencedBy(outline.references, all).map((one) => ({ ...one.release, name: one.name }));
  return { ...release, name, references };
}

/** The applications of these names, and those that they refer to in turn. */
export function referencedBy<T extends Installed>(names: readonly string[], all: readonly T[]): T[] {
  const found = new Set(names.flatMap((name) => applicationNamed(name, all) ?? []));
  for (const { outline } of found)
    for (const other of outline.references.flatMap((name) => applicationNamed(name, all) ?? [])) found.add(other);
  return [...found];
}

/** Letter case makes no other name. */
export function applicationNamed<T extends { readonly name: string }>(name: string, all: readonly T[]): T | undefined {
  return all.find((one) => one.name.toLowerCase() === name.toLowerCase());
}
