// Which output of a replay stands for which file of the archive. Paths are relative, with `/`.
import { posix } from "node:path";
import { hashOf, type Item } from "./outline.ts";

export type Pair = readonly [expected: string, actual: string];

export interface Paired {
  readonly pairs: Pair[];
  /** Those that found no partner. */
  readonly expected: string[];
  readonly actual: string[];
}

/** What pairing by content keeps of a file. */
export interface Sketch {
  readonly hash: number;
  /** Hashes of some of its values, with their paths. */
  readonly features: Float64Array;
}

const mostFeatures = 48;
/** A value that more files have says nothing of which is which. */
const mostSharers = 40;

export function sketchOf(root: Item): Sketch {
  const features = new Set<number>();
  const visit = ({ name, value, children }: Item, outer: string): void => {
    if (value !== "") features.add(hashOf(`${outer}/${name}=${value}`));
    for (const child of children) visit(child, `${outer}/${name}`);
  };
  visit(root, "");
  // The lowest hashes are the same sample of both files, wherever those agree.
  return { hash: root.hash, features: Float64Array.from(features).sort().slice(0, mostFeatures) };
}

export function groupedBy<Key>(paths: readonly string[], keyOf: (path: string) => Key): Map<Key, string[]> {
  const groups = new Map<Key, string[]>();
  for (const path of paths) {
    const key = keyOf(path);
    if (!groups.get(key)?.push(path)) groups.set(key, [path]);
  }
  return groups;
}

/** Pairs files whose paths are the same but for letter case and extensions, unless several are. */
export function pairByName(expected: readonly string[], actual: readonly string[]): Paired {
  const paired: Paired = { pairs: [], expected: [...expected], actual: [...actual] };
  const keys = [(path: string) => path.toLowerCase(), stemOf];
  return keys.reduce((rest, keyOf) => {
    const others = groupedBy(rest.actual, keyOf);
    const pairs = [...groupedBy(rest.expected, keyOf)].flatMap(([key, [one, more]]): Pair[] =>
      more === undefined && others.get(key)?.length === 1 ? [[one!, others.get(key)![0]!]] : [],
    );
    return withPairs(rest, pairs);
  }, paired);
}

function stemOf(path: string): string {
  return path.toLowerCase().replace(/(?<=[^/])(\.[a-z][a-z\d]{0,4})+$/, "");
}

/**
 * The files that may stand for one another: those of a folder that both sides have, or of a folder that is named after
 * one input. All others are one group.
 */
export function groupsOf({ expected, actual }: Paired): { expected: string[]; actual: string[] }[] {
  const folderOf = (path: string): string => stemOf(posix.dirname(path));
  const folders = new Set(expected.map(folderOf));
  const homeOf = (path: string): string => (folders.has(stemOf(path)) ? stemOf(path) : folderOf(path));
  const homes = new Set(actual.map(homeOf));
  const others = groupedBy(actual, (path) => (folders.has(homeOf(path)) ? homeOf(path) : undefined));
  const own = groupedBy(expected, (path) => (homes.has(folderOf(path)) ? folderOf(path) : undefined));
  return [...new Set([...own.keys(), ...others.keys()])].map((key) => ({
    expected: own.get(key) ?? [],
    actual: others.get(key) ?? [],
  }));
}

/** Equal files first, and then those that share the rarest values. */
export function pairByContent(expected: ReadonlyMap<string, Sketch>, actual: ReadonlyMap<string, Sketch>): Paired {
  const byHash = groupedBy([...actual.keys()], (path) => actual.get(path)!.hash);
  const equal = [...expected].flatMap(([path, { hash }]): Pair[] => {
    const partner = byHash.get(hash)?.pop();
    return partner === undefined ? [] : [[path, partner]];
  });
  const rest = withPairs({ pairs: [], expected: [...expected.keys()], actual: [...actual.keys()] }, equal);

  const holders = new Map<number, string[]>();
  for (const path of rest.actual)
    for (const feature of actual.get(path)!.features)
      if (!holders.get(feature)?.push(path)) holders.set(feature, [path]);
  const candidates = rest.expected.flatMap((path) => {
    const scores = new Map<string, number>();
    for (const feature of expected.get(path)!.features) {
      const sharers = holders.get(feature) ?? [];
      if (sharers.length > mostSharers) continue;
      for (const other of sharers) scores.set(other, (scores.get(other) ?? 0) + 1 / sharers.length);
    }
    const best = [...scores].sort((a, b) => b[1] - a[1]).slice(0, 4);
    return best.map(([other, score]) => ({ pair: [path, other] as const, score }));
  });
  const [left, right] = [new Set(rest.expected), new Set(rest.actual)];
  const alike = candidates
    .sort((a, b) => b.score - a.score)
    .flatMap(({ pair }) => (left.has(pair[0]) && right.delete(pair[1]) && left.delete(pair[0]) ? [pair] : []));
  const isOnlyChoice = expected.size === 1 && actual.size === 1 && left.size === 1;
  return withPairs(rest, isOnlyChoice ? [[rest.expected[0]!, rest.actual[0]!]] : alike);
}

function withPairs({ pairs, expected, actual }: Paired, more: readonly Pair[]): Paired {
  const [left, right] = [new Set(more.map(([one]) => one)), new Set(more.map(([, other]) => other))];
  return {
    pairs: [...pairs, ...more],
    expected: expected.filter((path) => !left.has(path)),
    actual: actual.filter((path) => !right.has(path)),
  };
}
