import {
  applicationNamed,
  partKey,
  type Application,
  type Installed,
  type Part,
  type PartState,
  type Release,
} from "../applications/index.ts";
import type { Definitions } from "../bam/index.ts";
import { didYouMean, WaybillError } from "../base/index.ts";
import { followersOf, interfacesOf, type Followers, type Interfaces } from "../instances/index.ts";
import type { Deployment, Store } from "../messagebox/index.ts";
import { systemProperties } from "../messages/index.ts";
import type { Party } from "../parties/index.ts";
import { queuesOf } from "../ports/index.ts";

/** What only compiling an application can tell. */
export interface Facts extends Interfaces {
  readonly queues: readonly string[];
  readonly sensitive: readonly string[];
  readonly parties: readonly Party[];
  readonly bam?: Definitions | undefined;
}

export interface DeployedApplication extends Installed {
  readonly facts: Facts;
  /** The policies and vocabularies of its release, such as `policy Discounts 1.0`. */
  readonly brings?: readonly string[] | undefined;
  /** A full stop has undeployed its policies. */
  readonly policiesOff?: boolean | undefined;
  /** What it can be rolled back to, newest first. */
  readonly earlier: readonly Release[];
}

/** What is stored as a deployment, so that commands can know it without compiling it. */
export interface Manifest {
  /** The first is the default. */
  readonly applications: readonly DeployedApplication[];
  readonly sandbox: boolean;
  readonly followers: Followers;
  /** Keys of the properties that are never shown. Those of earlier deployments stay, as their messages may. */
  readonly sensitive: readonly string[];
  readonly queues: readonly string[];
  /** The send ports that hold their messages back on purpose. */
  readonly holds?: readonly { readonly port: string; readonly why: "stopped" | "schedule" }[];
  /** The same for orchestrations. */
  readonly orchestrationHolds?: readonly { readonly name: string; readonly why: "stopped" | "cap" }[];
}

export function factsOf(application: Application): Facts {
  return {
    ...interfacesOf(application),
    queues: [...queuesOf(application)],
    bam: application.bam?.definitions.activities.length ? application.bam.definitions : undefined,
    sensitive: [...application.sensitiveProperties],
    parties: application.parties?.map(({ storable }) => storable) ?? [],
  };
}

export function manifestFor(
  applications: readonly DeployedApplication[],
  sandbox: boolean,
  before: Manifest | undefined,
): Manifest {
  const facts = applications.map((application) => application.facts);
  const parts = applications.flatMap(partsOf);
  const sensitive = [
    ...systemProperties.filter((one) => one.sensitive).map(({ key }) => key),
    ...[...facts, before].flatMap((one) => one?.sensitive ?? []),
  ];
  return {
    applications,
    sandbox,
    followers: followersOf(facts, before?.followers),
    sensitive: [...new Set(sensitive)],
    queues: facts.flatMap(({ queues }) => queues),
    holds: parts
      .filter(({ kind, state, paced }) => kind === "sendPort" && (state !== "started" || paced))
      .map(({ name, state }) => ({ port: name, why: state === "started" ? "schedule" : "stopped" })),
    orchestrationHolds: parts
      .filter(({ kind, state, paced }) => kind === "orchestration" && (state === "stopped" || paced))
      .map(({ name, state }) => ({ name, why: state === "stopped" ? "stopped" : "cap" })),
  };
}

export interface RunningPart extends Part {
  readonly application: string;
  /** What its files say, where `state` is how it stands now. */
  readonly configured: PartState | undefined;
}

export function partsOf({ name, outline, states }: Installed): RunningPart[] {
  return outline.parts.map((part) => ({
    ...part,
    application: name,
    state: states[partKey(part)] ?? part.state,
    configured: part.state,
  }));
}

export function manifestOf({ manifest }: Pick<Deployment, "manifest">): Manifest {
  return JSON.parse(manifest) as Manifest;
}

export async function currentManifest(store: Store): Promise<Manifest | undefined> {
  const current = await store.deployments.current();
  return current && manifestOf(current);
}

export async function deployedApplications(store: Store): Promise<readonly DeployedApplication[]> {
  return (await currentManifest(store))?.applications ?? [];
}

/** With no name, the default application. */
export function findApplication(all: readonly DeployedApplication[], name: string | undefined): DeployedApplication {
  const found = name === undefined ? all[0] : applicationNamed(name, all);
  if (found) return found;
  const names = all.map((one) => one.name);
  throw new WaybillError("application.unknown", {
    message: name === undefined ? "No application is deployed." : `There is no application "${name}".`,
    hint:
      names.length === 0
        ? "Run `waybill deploy <folder>` first."
        : (didYouMean(name!, names) ?? `The store has ${names.join(", ")}.`),
  });
}
