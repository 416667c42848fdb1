import { groupBy, type Finding, type FindingKind } from "../../base/index.ts";
import { namespaceOf } from "../sources/project-index.ts";
import type { Interface } from "./interfaces.ts";

/** One piece of work that stands between some interfaces and running. */
export interface Blocker {
  readonly title: string;
  readonly status: FindingKind;
  /** These four are of its first finding. */
  readonly code: string;
  readonly message: string;
  readonly path: string | undefined;
  readonly line: number | undefined;
  /** The interfaces that it stops. */
  readonly blocks: number;
  /** Those of them that nothing else stops. */
  readonly frees: number;
  /** The interfaces that are free once it and all that rank above it are gone. */
  readonly freesWithThoseAbove: number;
  /** The files that it stops, other than binding files. */
  readonly artifacts: number;
}

const subjects: Readonly<Record<string, (symbol: string) => string>> = {
  "adapter.unsupported": (symbol) => `Adapter ${symbol}`,
  "adapter.unsupported-option": (symbol) => `Adapter option ${symbol}`,
  "pipeline.needs-component": (symbol) => `Pipeline component ${symbol}`,
  "pipeline.unsupported": (symbol) => `Pipeline ${symbol}`,
  "pipeline.not-found": (symbol) => `Missing pipeline ${symbol}`,
  "pipeline.schema-not-found": (symbol) => `Missing schema ${symbol}`,
  "filter.unknown-property": (symbol) => `Missing property schema ${namespaceOf(symbol)}`,
  "map.not-found": (symbol) => `Missing map ${symbol}`,
  "map.custom-functoid": (symbol) => `Custom functoid ${symbol}`,
  "map.missing-code": (symbol) => `.NET class ${namespaceOf(symbol)}`,
  "rules.missing-code": (symbol) => `.NET class ${namespaceOf(symbol)}`,
  "csharp.missing-type": (symbol) => `.NET class ${symbol}`,
  "csharp.missing-member": (symbol) => `.NET member ${symbol}`,
  "xlang.missing-symbol": (symbol) => `Missing type ${symbol}`,
  "orchestration.not-found": (symbol) => `Missing orchestration ${symbol}`,
};

const partTitle =
  /^((?:Receive (?:port|location)|Send port(?: group)?|Orchestration) "(?:[^"\\]|\\.)*")(?:, backup)?:? /;

/** A finding's message without the port that it was met on. */
export function reasonOf({ message }: Finding): string {
  return message.replace(partTitle, "");
}

/** Gives one title to all the faults that the same work would mend. `settingsFiles` hold many parts, each with faults of its own. */
export function blockerNaming(
  faults: readonly Finding[],
  settingsFiles: ReadonlySet<string>,
): (fault: Finding) => string {
  const bySymbol = new Map<string, string>();
  for (const { code, symbol } of faults) {
    if (symbol && Object.hasOwn(subjects, code) && !bySymbol.has(symbol.toLowerCase()))
      bySymbol.set(symbol.toLowerCase(), subjects[code]!(symbol));
  }
  return (fault) => {
    const { code, symbol = "", file } = fault;
    // An orchestration that uses a map passes on the map's symbol.
    const known =
      Object.hasOwn(subjects, code) || code === "xlang.unusable" ? bySymbol.get(symbol.toLowerCase()) : undefined;
    if (known !== undefined) return known;
    if (file && !settingsFiles.has(file)) return `Faults in ${file}`;
    const part = partTitle.exec(fault.message)?.[1];
    return `Settings of ${part ? part[0]!.toLowerCase() + part.slice(1) : (file ?? "the application")}`;
  };
}

/** First comes the one that would free most by itself, and so on among the interfaces that are then left. */
export function rankBlockers(
  faults: ReadonlyMap<string, readonly Finding[]>,
  interfaces: readonly Interface[],
  artifactCounts: ReadonlyMap<string, number>,
): Blocker[] {
  const blocked = interfaces.map(({ blockers }) => new Set(blockers));
  const stopped = groupBy(
    blocked.flatMap((left) => [...left].map((title) => ({ title, left }))),
    ({ title }) => title,
  );
  const waiting = new Map(
    [...faults.keys()].sort().flatMap((title) => {
      const all = stopped.get(title) ?? [];
      const frees = all.filter(({ left }) => left.size === 1).length;
      const artifacts = artifactCounts.get(title) ?? 0;
      return all.length + artifacts > 0
        ? [[title, { title, blocks: all.length, frees, freesNow: frees, artifacts }]]
        : [];
    }),
  );
  const ranked: Blocker[] = [];
  let freed = 0;
  const take = ({ freesNow, ...counts }: NonNullable<ReturnType<typeof waiting.get>>): void => {
    const own = faults.get(counts.title)!;
    const first = own.find(({ code }) => code !== "xlang.unusable") ?? own[0]!;
    const { kind: status, code, file: path, line } = first;
    ranked.push({
      ...counts,
      status,
      code,
      message: reasonOf(first),
      path,
      line,
      freesWithThoseAbove: (freed += freesNow),
    });
  };
  const idle = [...waiting.values()].filter(({ blocks }) => blocks === 0);
  for (const { title } of idle) waiting.delete(title);
  while (waiting.size > 0) {
    const best = [...waiting.values()].reduce((a, b) => ((b.freesNow - a.freesNow || b.blocks - a.blocks) > 0 ? b : a));
    waiting.delete(best.title);
    take(best);
    for (const { left } of stopped.get(best.title)!)
      if (left.delete(best.title) && left.size === 1) waiting.get([...left][0]!)!.freesNow++;
  }
  for (const each of idle.sort((a, b) => b.artifacts - a.artifacts)) take(each);
  return ranked;
}
