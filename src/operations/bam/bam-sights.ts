import type { Caller } from "../../access/index.ts";
import {
  adjusted,
  byName,
  Instances,
  isSameName,
  mergeDefinitions,
  settleContinuations,
  wholeView,
  type Definitions,
  type Sight,
} from "../../bam/index.ts";
import { didYouMean, WaybillError } from "../../base/index.ts";
import type { Store } from "../../messagebox/index.ts";
import { Tenures } from "../../parties/index.ts";
import { deployedApplications, type DeployedApplication } from "../manifest.ts";

/** A sight, and the name by which a caller asks for it. That is null for a whole activity, which has no view. */
export interface NamedSight extends Sight {
  readonly name: string | null;
}

// More than this is left to the node that keeps house.
const mostSettlingRounds = 20;

export function definitionsIn(applications: readonly DeployedApplication[]): Definitions {
  return mergeDefinitions(applications.flatMap(({ facts }) => facts.bam ?? []));
}

/** Those of all applications, as administrators have adjusted them. */
export async function bamDefinitions(
  store: Store,
  applications?: readonly DeployedApplication[],
): Promise<Definitions> {
  return adjusted(store.database, definitionsIn(applications ?? (await deployedApplications(store))));
}

/** All that a caller may read. */
export async function sightsOf(store: Store, caller: Pick<Caller, "role" | "name" | "party">): Promise<NamedSight[]> {
  const { role, name } = caller;
  const { activities, views } = await bamDefinitions(store);
  const party = caller.party && { name: caller.party, since: (await Tenures.of(store.database, caller.party)).since };
  const throughViews = views.flatMap((view): NamedSight[] => {
    const sight = { name: view.name, view, activity: byName(activities, view.activity)! };
    if (role === "partner") return view.party === undefined || !party ? [] : [{ ...sight, party }];
    const isGranted = view.roles.includes(role) || view.accounts.some((account) => isSameName(account, name));
    return role === "administrator" || isGranted ? [sight] : [];
  });
  const whole = activities.map((activity) => ({ name: null, activity, view: wholeView(activity) }));
  return role === "administrator" ? [...throughViews, ...whole] : throughViews;
}

/** Without a view, the whole activity or else the first view of it. What may not be read is as if it were not there. */
export function findSight(
  sights: readonly NamedSight[],
  activity: string | undefined,
  view: string | undefined,
): NamedSight {
  const fitting = sights.filter((one) => activity === undefined || isSameName(one.activity.name, activity));
  const found =
    view === undefined
      ? (fitting.find(({ name }) => name === null) ?? fitting[0])
      : fitting.find(({ name }) => name !== null && isSameName(name, view));
  if (found) return found;
  if (view === undefined || fitting.length === 0)
    throw unknown(
      "activity",
      activity ?? view ?? "",
      sights.map((one) => one.activity.name),
    );
  throw unknown(
    "view",
    view,
    fitting.flatMap(({ name }) => name ?? []),
  );
}

export function findNamed<T extends { readonly name: string }>(kind: string, all: readonly T[], name: string): T {
  const found = byName(all, name);
  if (found) return found;
  throw unknown(
    kind,
    name,
    all.map((one) => one.name),
  );
}

function unknown(kind: string, name: string, known: readonly string[]): WaybillError {
  return new WaybillError(`bam.${kind}.unknown`, {
    message: `There is no BAM ${kind} "${name}".`,
    hint: didYouMean(name, known) ?? (known.length > 0 ? `There is ${[...new Set(known)].join(", ")}.` : undefined),
  });
}

/** What has been reported under continuation tokens is carried over first, so that the answer has all that is committed. */
export async function instancesIn({ database }: Store, sight: Sight): Promise<Instances> {
  for (let round = 0; round < mostSettlingRounds && (await settleContinuations(database)); round++);
  return new Instances(database, sight);
}
