import type { Application, SendPort, SendPortGroup } from "./application.ts";
import { leavesOf, type Setting } from "./settings/setting.ts";

/** What routing needs of a send port. */
export type SubscribingPort = Pick<SendPort, "name" | "state" | "filter" | "ordering" | "trackBodies">;

/** What a node that cannot load an application must still know of it, so that nothing of the application's is lost. */
export interface Footprint {
  readonly sendPorts: readonly SubscribingPort[];
  readonly sendPortGroups: readonly SendPortGroup[];
  /** The paths of its web locations. */
  readonly routes: readonly string[];
  readonly keepMs: number;
}

/** Undefined if that could not be stored: it comes from the environment, or BAM watches what others send and receive. */
export function footprintOf(
  { receivePorts, sendPorts, sendPortGroups, tracking, bam }: Application,
  settings: Setting | undefined,
  hide: (text: string) => string,
): Footprint | undefined {
  const leaves = settings ? leavesOf(settings) : [];
  if (leaves.some(([path, { filled }]) => filled && decidesRouting(path))) return undefined;
  if (bam && bam.definitions.activities.length + bam.points.length > 0) return undefined;
  const routes = receivePorts.flatMap(({ locations }) => locations.flatMap(({ endpoint }) => endpoint.route ?? []));
  return {
    sendPorts: sendPorts.map(({ name, state, filter, ordering, trackBodies }) => ({
      name,
      state,
      filter,
      ordering,
      trackBodies,
    })),
    sendPortGroups,
    routes: routes.filter((route) => hide(route) === route),
    keepMs: tracking.keepMs,
  };
}

function decidesRouting([collection, , key]: readonly string[]): boolean {
  if (collection === "sendPorts") return key === "filter" || key === "ordered";
  return collection === "sendPortGroups" || collection === "parties";
}
