import type { Finding, Place } from "../../base/index.ts";

export type Scalar = string | number | boolean | null;

export interface SettingFinding extends Finding {
  /** On a warning: the application is sound, but a real run needs a path or a secret for this environment. */
  readonly needsOverlay?: boolean;
  /** The adapter's setting that it is about. */
  readonly key?: string | undefined;
  /** The finding as it was first made, if this one passes it on or excuses it. */
  readonly cause?: Finding;
}

/** A value from a YAML or binding file that knows where it was written. Files become these, and are then merged. */
export interface Setting {
  readonly value: Scalar | readonly Setting[] | ReadonlyMap<string, Setting>;
  readonly place: Place;
  /** Where its key stands, if that is not `place`. */
  readonly keyPlace?: Place;
  /** Some of it came from the environment, so no message may quote a part of it. */
  readonly filled?: boolean;
  /** What was found wrong while reading it. They are reported unless an overlay replaces or removes the setting. */
  readonly findings?: readonly SettingFinding[];
}

const noEntries: ReadonlyMap<string, Setting> = new Map();

function isMapping(value: Setting["value"] | undefined): value is ReadonlyMap<string, Setting> {
  return value instanceof Map;
}

function isList(value: Setting["value"] | undefined): value is readonly Setting[] {
  return Array.isArray(value);
}

export function entriesOf(setting: Setting | undefined): ReadonlyMap<string, Setting> {
  return isMapping(setting?.value) ? setting.value : noEntries;
}

export function findingsIn(setting: Setting): SettingFinding[] {
  const children = isList(setting.value) ? setting.value : [...entriesOf(setting).values()];
  return [...(setting.findings ?? []), ...children.flatMap(findingsIn)];
}

export function childOf(setting: Setting | undefined, key: PropertyKey): Setting | undefined {
  return isList(setting?.value) ? setting.value[Number(key)] : entriesOf(setting).get(String(key));
}

export function textOf(setting: Setting | undefined, key: string): string | undefined {
  const value = childOf(setting, key)?.value;
  return typeof value === "string" ? value : undefined;
}

/** Where the value at `path` was written or, if it was not, the key of the nearest thing around it. */
export function placeOf(setting: Setting, ...path: readonly PropertyKey[]): Place {
  const [key, ...rest] = path;
  const child = key === undefined ? undefined : childOf(setting, key);
  if (child !== undefined) return placeOf(child, ...rest);
  return isMapping(setting.value) ? (setting.keyPlace ?? setting.place) : setting.place;
}

export function keepEntries(setting: Setting, keep: (key: string, child: Setting) => boolean): Setting {
  if (!isMapping(setting.value)) return setting;
  return { ...setting, value: new Map([...setting.value].filter(([key, child]) => keep(key, child))) };
}

export function mapEntries(setting: Setting, change: (key: string, child: Setting) => Setting): Setting {
  if (!isMapping(setting.value)) return setting;
  return { ...setting, value: new Map([...setting.value].map(([key, child]) => [key, change(key, child)])) };
}

/** With the mappings under `keys` emptied, for checking the rest without them. */
export function withoutEntriesOf(setting: Setting, keys: readonly string[]): Setting {
  return mapEntries(setting, (key, child) => (keys.includes(key) ? keepEntries(child, () => false) : child));
}

/** As plain data. A key with no value counts as absent. */
export function plainOf(setting: Setting): unknown {
  if (isList(setting.value)) return setting.value.map(plainOf);
  if (!isMapping(setting.value)) return setting.value;
  const entries = [...setting.value].filter(([, child]) => child.value !== null);
  return Object.fromEntries(entries.map(([key, child]) => [key, plainOf(child)]));
}

/** Plain data as a setting. Whatever is undefined is left out. */
export function settingOf(data: unknown, place: Place): Setting {
  if (data instanceof Placed) return { ...settingOf(data.data, data.place), findings: data.findings };
  if (Array.isArray(data)) return { value: data.map((item) => settingOf(item, place)), place };
  if (typeof data !== "object" || data === null) return { value: (data ?? null) as Scalar, place };
  const entries = data instanceof Map ? [...(data as Map<string, unknown>)] : Object.entries(data);
  const children = entries.map(([key, child]): [string, Setting] => [key, settingOf(child, place)]);
  return { value: new Map(children.filter(([, child]) => child.value !== null || child.findings?.length)), place };
}

/** Marks a part of the data given to `settingOf` as coming from a place of its own. */
export class Placed {
  readonly data: unknown;
  readonly place: Place;
  readonly findings: readonly SettingFinding[] | undefined;

  constructor(data: unknown, place: Place, findings?: readonly SettingFinding[]) {
    this.data = data;
    this.place = place;
    this.findings = findings;
  }
}

/** Every scalar, with the keys that lead to it. */
export function leavesOf(setting: Setting, path: readonly string[] = []): [readonly string[], Setting][] {
  const { value } = setting;
  if (!isList(value) && !isMapping(value)) return [[path, setting]];
  return [...value.entries()].flatMap(([key, child]) => leavesOf(child, [...path, String(key)]));
}

export function mapText(
  setting: Setting,
  change: (text: string, leaf: Setting, path: readonly string[]) => Setting,
  path: readonly string[] = [],
): Setting {
  const { value } = setting;
  if (typeof value === "string") return change(value, setting, path);
  if (isList(value))
    return { ...setting, value: value.map((item, at) => mapText(item, change, [...path, String(at)])) };
  return mapEntries(setting, (key, child) => mapText(child, change, [...path, key]));
}

/**
 * Lays `over` on `base`. Mappings merge key by key, `null` removes a key, and anything else replaces. `inherits` can
 * drop keys of a mapping that no longer apply.
 */
export function overlay(
  base: Setting | undefined,
  over: Setting,
  inherits: (key: string, base: Setting, over: Setting) => boolean,
): Setting {
  if (base !== undefined && base.value === over.value && over.value !== null) return base;
  if (!isMapping(base?.value) || !isMapping(over.value)) return over;
  const merged = new Map([...base.value].filter(([key]) => inherits(key, base, over)));
  for (const [key, child] of over.value) {
    if (child.value === null && base.value.has(key)) merged.delete(key);
    else merged.set(key, overlay(merged.get(key), child, inherits));
  }
  return { ...base, value: merged };
}
