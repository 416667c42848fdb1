import { isDeepStrictEqual } from "node:util";
import {
  applicationNamed,
  linkedRelease,
  loadBundle,
  outlineOf,
  partKey,
  referencedBy,
  runnableOf,
  type Application,
  type Bundle,
  type FindReference,
  type LinkedRelease,
  type Outline,
  type Release,
  type States,
} from "../../applications/index.ts";
import { WaybillError } from "../../base/index.ts";
import type { Store } from "../../messagebox/index.ts";
import { storeSecrets, withStoredSecrets } from "./bundle-secrets.ts";
import { change, replacing, type Changed, type ChangeOptions, type Plan, type Proposal } from "./change.ts";
import { factsOf, findApplication, type DeployedApplication } from "../manifest.ts";
import { broughtBy, publish, type Publishing } from "../artifacts/policies.ts";

export interface DeployOptions extends ChangeOptions, Publishing {
  readonly sandbox: boolean;
  /** A node is starting from its folder, which may be older than what the other nodes run. */
  readonly onStart: boolean;
  /** It comes from the folder that this node runs, so a new name in that folder is the same application. */
  readonly runsHere?: boolean | undefined;
  readonly outline?: Outline | undefined;
  /** The application whose place it takes, if that has another name. */
  readonly replace?: string | undefined;
  /** Another base folder counts as a change, even with the same content. */
  readonly moves?: boolean | undefined;
  readonly amends?: Amendment | undefined;
}

/** The bundle comes from the store: it is the current one with other files, or an earlier one. */
export interface Amendment {
  /** The release that was current when it was made. */
  readonly release: Release;
  readonly summary: string;
  readonly restores?: Pick<DeployedApplication, "release" | "earlier">;
}

export interface Deployed extends Changed {
  readonly name: string;
  /** Running nodes have moved on from this bundle, so it was not deployed. */
  readonly isBehind: boolean;
  /** As it is stored. */
  readonly bundle: Bundle;
}

/** An application that is to be installed. */
interface Candidate {
  readonly application: Application;
  readonly outline: Outline;
  readonly bundle: Bundle;
  readonly origin: string;
}

const mostEarlierReleases = 10;

/** Makes a bundle the current release of its application. */
export async function deploy(
  store: Store,
  application: Application,
  given: Bundle,
  options: DeployOptions,
): Promise<Deployed> {
  const bundle = await storeSecrets(store, given, options);
  const { outline = outlineOf(application), replace, amends } = options;
  const candidate = { application, outline, bundle, origin: bundle.hash };
  const { name } = application;
  const plan: Plan = async (all, version) => {
    const old = replace === undefined ? predecessorOf(candidate, all, options) : findApplication(all, replace);
    if (amends && !isDeepStrictEqual(old?.release, amends.release)) throw overtaken(name);
    if (old && (await staysAsItIs(store, old, candidate, options))) return undefined;
    const rules = await application.rules?.();
    if (rules) await publish(store, rules, { ...options, dryRun: true });
    const { hash, baseFolder, bindings, env } = bundle;
    const release = { hash, baseFolder, bindings, env, version, origin: amends?.release.origin ?? candidate.origin };
    const releases = amends?.restores ?? { release, earlier: old ? [old.release, ...old.earlier] : [] };
    return {
      ...(await install(store, all, old, { ...candidate, ...releases })),
      prepare: rules && (() => publish(store, rules, options)),
      action: amends?.restores ? "rollback" : amends ? "amend" : "deploy",
      summary: amends?.summary ?? (old ? `Updated ${name}.` : `Added ${name}.`),
    };
  };
  const changed = await change(store, plan, options);
  const current = predecessorOf(candidate, changed.after, options) ?? findApplication(changed.after, replace);
  return { ...changed, name: current.name, bundle, isBehind: current.release.origin !== candidate.origin };
}

function overtaken(name: string): WaybillError {
  const message = `Another deployment of ${name} came first.`;
  return new WaybillError("deployment.overtaken", { message, hint: "See what it changed, and try again." });
}

/** An application goes by its name. One that is named after its folder may be in another by now, with the same ports. */
function predecessorOf(
  { application, outline }: Candidate,
  all: readonly DeployedApplication[],
  { runsHere }: DeployOptions,
): DeployedApplication | undefined {
  const keys = new Set(outline.parts.map(partKey));
  const isRenamed = (other: DeployedApplication): boolean =>
    other.outline.parts.some((part) => keys.has(partKey(part))) &&
    ((runsHere && other.release.baseFolder === application.baseFolder) || (!outline.isNamed && !other.outline.isNamed));
  return applicationNamed(application.name, all) ?? all.find(isRenamed);
}

/**
 * A node that restarts from its folder undoes nothing: neither an import of bindings nor, while other nodes run, a
 * later deployment or a rollback. With no node running, the folder is meant.
 */
async function staysAsItIs(
  { deployments, database }: Store,
  { release }: DeployedApplication,
  { bundle, origin }: Candidate,
  { onStart, moves }: DeployOptions,
): Promise<boolean> {
  if (!onStart) return release.hash === bundle.hash && (!moves || release.baseFolder === bundle.baseFolder);
  if (release.origin === origin) return true;
  // Silent nodes count too: after an outage of the store, all are silent.
  const sessions = await database.query("SELECT id FROM sessions LIMIT 1");
  return sessions.length > 0 && (await deployments.log()).some(({ hash }) => hash === origin);
}

/** The applications with a new release of one. Those that refer to it are compiled against that. */
async function install(
  store: Store,
  all: readonly DeployedApplication[],
  old: DeployedApplication | undefined,
  { application, outline, bundle, release, earlier }: Candidate & Pick<DeployedApplication, "release" | "earlier">,
): Promise<Pick<Proposal, "applications" | "application" | "brings">> {
  const { name } = application;
  const installed: DeployedApplication = {
    name,
    release,
    earlier: earlier.slice(0, mostEarlierReleases),
    outline,
    facts: factsOf(application),
    brings: application.rules && broughtBy(await application.rules()),
    policiesOff: old?.policiesOff,
    states: old ? statesCarried(old, outline) : {},
  };
  const applications = replacing(all, old?.name, installed);
  const dependents = all.filter((one) => one !== old && referencedBy(one.outline.references, all).includes(old!));
  for (const dependent of dependents) {
    const linked = await storedBundle(store, linkedRelease(dependent, applications), bundle);
    const loaded = await loadBundle(linked, { environment: process.env });
    const again = runnableOf(loaded, `${dependent.name} refers to ${old!.name}, and would have`);
    const facts = factsOf(again.application);
    applications[applications.indexOf(dependent)] = { ...dependent, outline: again.outline(), facts };
  }
  return { applications, application: name, brings: { bundle, origin: release.origin } };
}

/** What an operator has set stays, unless the new release says something else of that part than the old one did. */
function statesCarried({ outline: before, states }: DeployedApplication, after: Outline): States {
  const configured = new Map(before.parts.map((part) => [partKey(part), part.state]));
  const kept = after.parts.filter((part) => !part.cannotRun && configured.get(partKey(part)) === part.state);
  return Object.fromEntries(kept.map(partKey).flatMap((key) => (states[key] ? [[key, states[key]]] : [])));
}

/** A release with its files, and those of its references. `atHand` need not be in the store yet. */
export async function storedBundle(store: Store, release: LinkedRelease, atHand?: Bundle): Promise<Bundle> {
  const references = release.references.map(async (one) => ({
    name: one.name,
    bundle: await read(store, one, atHand),
  }));
  const bundle = await withStoredSecrets(store, await read(store, release, atHand));
  return { ...bundle, references: await Promise.all(references) };
}

async function read(store: Store, { hash, baseFolder, bindings, env }: Release, atHand?: Bundle): Promise<Bundle> {
  if (atHand?.hash === hash) return atHand;
  const files = await store.deployments.files(hash);
  if (files.size > 0) return { hash, baseFolder, bindings, env, files };
  throw new WaybillError("deployment.collected", {
    message: `The store no longer has bundle ${hash.slice(0, 12)}.`,
    hint: "Deploy it again from its folder or file.",
  });
}

/** Finds references among the applications of a store. */
export function referencesAmong(store: Store, all: readonly DeployedApplication[]): FindReference {
  return ({ name }) =>
    Promise.all(
      referencedBy([name], all).map(async (one) => ({ name: one.name, bundle: await read(store, one.release) })),
    );
}
