// The order in which an archive's inputs are fed to an application.
import { statSync } from "node:fs";
import { join } from "node:path";
import { didYouMean, WaybillError } from "../base/index.ts";
import { groupedBy } from "./pairing.ts";

export interface Archive {
  readonly folder: string;
  /** Each is in the folder of its receive location. */
  readonly files: readonly string[];
}

export interface Entrances {
  readonly locations: readonly string[];
  /** Instances wait for messages, so one that comes too early finds nobody. */
  readonly correlates: boolean;
  /** The locations, as the user has put them in order. */
  readonly order: readonly string[] | undefined;
}

interface Span {
  readonly location: string;
  readonly oldest: number;
  readonly newest: number;
}

/** Times this close may be those of copying. A zip archive or a FAT disk keeps none finer. */
const sameMomentMs = 2_000;

/** The files of each location, oldest first. */
export function inOrderOfArrival(
  { folder, files }: Archive,
  { locations, correlates, order }: Entrances,
): Map<string, string[]> {
  const times = new Map(files.map((file) => [file, statSync(join(folder, file)).mtimeMs]));
  const locationOf = (file: string): string => {
    const [first = "", inner] = file.split("/");
    const named = inner === undefined ? undefined : locationNamed(first, locations);
    if (named !== undefined || locations.length === 1) return named ?? locations[0]!;
    throw new WaybillError("compare.unknown-location", {
      message: "Each input must be in a folder that is named after its receive location.",
      hint: hintFor(first, locations),
      file: join(folder, file),
    });
  };
  const byTime = groupedBy(
    files.toSorted((a, b) => times.get(a)! - times.get(b)!),
    locationOf,
  );
  if (order !== undefined) return inGivenOrder(byTime, order, locations);
  if (correlates) {
    const spans = [...byTime].map(([location, own]): Span => {
      return { location, oldest: times.get(own[0]!)!, newest: times.get(own.at(-1)!)! };
    });
    refuseLostTimes(spans, folder);
  }
  return byTime;
}

function inGivenOrder(
  inputs: ReadonlyMap<string, string[]>,
  order: readonly string[],
  locations: readonly string[],
): Map<string, string[]> {
  const refuse = (message: string, hint: string): never => {
    throw new WaybillError("compare.order", { message, hint, blame: "usage" });
  };
  const named = order.map(
    (name) =>
      locationNamed(name, locations) ??
      refuse(`--order names ${name}, which is no receive location.`, hintFor(name, locations)),
  );
  const left = [...inputs.keys()].filter((location) => !named.includes(location));
  if (left.length > 0) refuse(`--order leaves out ${left.join(", ")}.`, "Name every location that has inputs.");
  return new Map(named.map((location) => [location, inputs.get(location) ?? []]));
}

/** A copy writes its folders side by side, or each as soon as the last is done. */
function refuseLostTimes(spans: readonly Span[], folder: string): void {
  for (const [place, later] of spans.entries()) {
    const isClose = (time: number): boolean => Math.abs(later.oldest - time) <= sameMomentMs;
    const earlier = spans.slice(0, place).find(({ oldest, newest }) => isClose(oldest) || isClose(newest));
    if (earlier === undefined) continue;
    const all = spans.map(({ location }) => location).join(",");
    throw new WaybillError("compare.times-lost", {
      message: `The files' times do not tell whether ${earlier.location} or ${later.location} comes first, and an orchestration waits for messages that follow.`,
      hint: `Copy the archive with its times, or give --order ${all} with requests before their answers.`,
      file: folder,
    });
  }
}

function locationNamed(name: string, locations: readonly string[]): string | undefined {
  return locations.find((location) => location.toLowerCase() === name.toLowerCase());
}

function hintFor(name: string, locations: readonly string[]): string {
  return didYouMean(name, locations) ?? `The application has ${locations.join(", ") || "none"}.`;
}
