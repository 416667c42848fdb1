import { groupBy, type ActivityEvent } from "../base/index.ts";
import type { ActivityChange } from "../messagebox/index.ts";
import type { Definitions } from "./model.ts";
import type { Direction, Point } from "./profiles/point.ts";
import { PortTracker } from "./profiles/port-tracker.ts";
import { changesOf } from "./recording/changes.ts";

/** What a running node needs of BAM: the definitions, and the profiles that watch its ports. */
export class Monitoring {
  readonly definitions: Definitions;
  readonly points: readonly Point[];
  readonly #byPort: Map<string, Point[]>;

  constructor(definitions: Definitions, points: readonly Point[]) {
    this.definitions = definitions;
    this.points = points;
    this.#byPort = groupBy(points, ({ site }) => ("port" in site ? keyOf(site.port, site.direction) : ""));
  }

  /** Undefined for a port that no profile watches. */
  trackerOf(port: string, direction: Direction): PortTracker | undefined {
    const points = this.#byPort.get(keyOf(port, direction));
    return points && new PortTracker(port, points);
  }

  /** For a tracking event to carry into its commit. `causes` are the ids of messages and instances. */
  changes(events: readonly ActivityEvent[] | undefined, causes: string[]): ActivityChange[] | undefined {
    return events?.length ? changesOf(this.definitions, events, causes) : undefined;
  }
}

function keyOf(port: string, direction: Direction): string {
  return `${direction} ${port.toLowerCase()}`;
}
