import { randomUUID } from "node:crypto";
import type { Bundle } from "../../applications/index.ts";
import { WaybillError, type Clock } from "../../base/index.ts";
import {
  holdTrial,
  type Deployment,
  type DeploymentState,
  type LoggedDeployment,
  type Store,
} from "../../messagebox/index.ts";
import { syncBam } from "../bam/bam-setting-operations.ts";
import { collect } from "./collection.ts";
import { checkKindOfStore, checkTogether, strandingCheck } from "./deployment-checks.ts";
import { manifestFor, manifestOf, type DeployedApplication } from "../manifest.ts";

/** The line of a deployment in the history. */
export interface Note {
  readonly action: "deploy" | "rollback" | "amend" | "state" | "remove" | "default";
  readonly application: string;
  readonly summary: string;
  readonly by?: string | undefined;
}

/** The applications as they are to be, and why. */
export interface Proposal extends Omit<Note, "by"> {
  readonly applications: readonly DeployedApplication[];
  /** The bundle that it brings, and the hash of that as it was handed in. */
  readonly brings?: { readonly bundle: Bundle; readonly origin: string };
  /** Writes what belongs to it in other tables, once nothing but a race can refuse it. */
  readonly prepare?: (() => Promise<void>) | undefined;
}

/** Gives undefined if there is nothing to change. `version` is the number that the deployment will have. */
export type Plan = (
  applications: readonly DeployedApplication[],
  version: number,
) => Promise<Proposal | undefined> | Proposal | undefined;

export interface ChangeOptions {
  readonly by?: string | undefined;
  /** Whether the store must be a sandbox's. Without it, either kind will do. */
  readonly sandbox?: boolean | undefined;
  /** Make every check that needs no node, and store nothing. */
  readonly dryRun?: boolean | undefined;
  /** With it, every running node must load a new bundle before that becomes current. */
  readonly clock?: Clock | undefined;
}

export interface Changed {
  /** The deployment that is current afterwards, or 0. */
  readonly version: number;
  readonly changed: boolean;
  readonly before: readonly DeployedApplication[];
  readonly after: readonly DeployedApplication[];
}

/**
 * Every change to applications, down to stopping one port, is a new deployment: that makes it take effect on all nodes
 * at one moment. If another change comes first, this one is planned afresh.
 */
export async function change(store: Store, plan: Plan, options: ChangeOptions): Promise<Changed> {
  for (;;) {
    const current = await store.deployments.current();
    const manifest = current && manifestOf(current);
    const { sandbox = manifest?.sandbox ?? false } = options;
    checkKindOfStore(store, manifest, sandbox);
    const before = manifest?.applications ?? [];
    const version = current?.version ?? 0;
    const proposal = await plan(before, version + 1);
    if (proposal === undefined) return { version, changed: false, before, after: before };

    const { applications: after, brings, prepare, ...note } = proposal;
    checkTogether(after);
    const next = manifestFor(after, sandbox, manifest);
    const refuseToStrand = await strandingCheck(store, manifest, next);
    if (options.dryRun || brings) await refuseToStrand(workIn(store));
    if (options.dryRun) return { version, changed: true, before, after };

    const deployment = { version: version + 1, hash: brings?.origin ?? "", manifest: JSON.stringify(next) };
    if (brings) await store.deployments.storeBundle(brings.bundle.hash, brings.bundle.files);
    if (brings && options.clock) await tryOnNodes(store, deployment, options.clock);
    await prepare?.();
    // Before the deployment, which is thus refused if the database will not let an SQL view change.
    if (note.action !== "state" && [...before, ...after].some(({ facts }) => facts.bam)) await syncBam(store, after);
    const stored = { ...deployment, note: JSON.stringify({ ...note, by: options.by }) };
    if (!(await store.deployments.deploy(stored, refuseToStrand))) continue;
    if (note.action !== "state") await collect(store);
    return { version: deployment.version, changed: true, before, after };
  }
}

export function noteOf({ note }: LoggedDeployment): Note {
  return JSON.parse(note) as Note;
}

/** `applications` with `next` in the place of the one called `name`, or at their end. */
export function replacing(
  applications: readonly DeployedApplication[],
  name: string | undefined,
  next: DeployedApplication,
): DeployedApplication[] {
  return name === undefined ? [...applications, next] : applications.map((one) => (one.name === name ? next : one));
}

function workIn({ reports, deployments: { instances } }: Store): DeploymentState {
  return {
    instances,
    unfinished: async () => (await reports.backlog()).filter(({ status }) => status !== "suspended"),
  };
}

async function tryOnNodes({ database }: Store, { manifest }: Deployment, clock: Clock): Promise<void> {
  const objections = await holdTrial(database, { id: randomUUID(), manifest }, clock);
  if (objections.length === 0) return;
  throw new WaybillError("deployment.node-objects", {
    message: objections.map(({ node, problem }) => `Node ${node} cannot run it. ${problem}`).join("\n"),
    hint: "Nothing has changed. Mend the application, or restart the node with what it lacks.",
  });
}
