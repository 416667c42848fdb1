import type { Bundle } from "../bundle.ts";
import { sourcePathOf } from "../modules/built-paths.ts";
import { partKey, partKinds, partTitles, type Outline, type Part } from "../outline.ts";
import { pinsFile } from "../secrets/named-secrets.ts";
import { entriesOf, keepEntries, type Setting } from "../settings/setting.ts";
import { spellingOf } from "../settings/spelling.ts";
import { comparableParts, writtenSettings } from "../written-settings.ts";

export interface Difference {
  readonly change: "added" | "changed" | "removed";
  /** Such as `send port` or `file`. */
  readonly kind: string;
  readonly name: string;
  /** The settings that change. Only those that cannot hold a secret come with their values. */
  readonly details: string[];
}

export interface Compared {
  readonly bundle: Bundle;
  readonly outline: Outline;
}

const shownFacts = ["state", "address", "filter", "host"] as const;

/** What deploying `after` in the place of `before` changes: ports and orchestrations, then other settings, then files. */
export function differences(before: Compared | undefined, after: Compared): Difference[] {
  const [old, next] = [before && writtenSettings(before.bundle), writtenSettings(after.bundle)];
  const partsOf = (compared: Compared | undefined, settings: Setting | undefined): Map<string, [Part, Setting?]> => {
    const written = comparableParts(settings);
    return new Map(compared?.outline.parts.map((part) => [partKey(part), [part, written.get(partKey(part))!]]));
  };
  const parts = compare(partsOf(before, old), partsOf(after, next), ([was, wasSet], [is, isSet]) => {
    const facts = shownFacts.filter((fact) => was[fact] !== is[fact]);
    const keys = changedKeys(wasSet, isSet).filter((key) => key !== "locations" && !facts.some((fact) => fact === key));
    return [...facts.map((fact) => `${fact}: ${was[fact] ?? "none"} → ${is[fact] ?? "none"}`), ...keys];
  });
  const general = (settings: Setting): Setting =>
    keepEntries(settings, (key) => !partKinds.some((kind) => key === `${kind}s`));
  const settings = old ? changedKeys(general(old), general(next)) : [];
  const files = compare(before?.bundle.files ?? new Map<string, Buffer>(), after.bundle.files, (was, is) =>
    was.equals(is) ? [] : [""],
  );
  return [
    ...parts.map(({ change, value: [{ kind, name }], details }) => ({ change, kind: partTitles[kind], name, details })),
    ...settings.map((name) => ({ change: "changed" as const, kind: "setting", name, details: [] })),
    ...files.map(({ change, key }) => ({
      change,
      ...(key === pinsFile
        ? { kind: "setting", name: "typed passwords" }
        : { kind: "file", name: sourcePathOf(key) ?? key }),
      details: [],
    })),
  ];
}

/** `detailsOf` gives nothing for two values that are alike. */
function compare<T>(
  before: ReadonlyMap<string, T>,
  after: ReadonlyMap<string, T>,
  detailsOf: (before: T, after: T) => string[],
): { change: Difference["change"]; key: string; value: T; details: string[] }[] {
  return [...new Map([...before, ...after])].flatMap(([key, value]) => {
    const change = !before.has(key) ? "added" : after.has(key) ? "changed" : "removed";
    const details = change === "changed" ? detailsOf(before.get(key)!, value) : [];
    return change === "changed" && details.length === 0 ? [] : [{ change, key, value, details }];
  });
}

function changedKeys(before: Setting | undefined, after: Setting | undefined): string[] {
  const [was, is] = [entriesOf(before), entriesOf(after)];
  const keys = new Set([...was.keys(), ...is.keys()]);
  return [...keys].filter((key) => spellingOf(key, was.get(key)) !== spellingOf(key, is.get(key)));
}
