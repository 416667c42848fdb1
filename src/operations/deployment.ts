import type { Application, Bundle } from "../applications/index.ts";
import { WaybillError } from "../base/index.ts";
import { parseQueue, type Deployment, type DeploymentState, type Store } from "../messagebox/index.ts";
import { interfacesOf } from "../instances/index.ts";
import { systemProperties } from "../messages/index.ts";
import { queuesOf } from "../ports/index.ts";
import { manifestOf, type Manifest } from "./manifest.ts";

export interface DeployOptions {
  readonly sandbox: boolean;
  /** A node is starting from its folder, which may be older than what the other nodes run. */
  readonly onStart: boolean;
}

/** Makes a bundle the store's current deployment, and gives the deployment that is current afterwards. */
export async function deploy(
  store: Store,
  application: Application,
  bundle: Bundle,
  options: DeployOptions,
): Promise<Deployment> {
  const { hash, files, ...rest } = bundle;
  const sensitive = [
    ...application.sensitiveProperties,
    ...systemProperties.filter((one) => one.sensitive).map(({ key }) => key),
  ];
  const manifest: Manifest = {
    name: application.name,
    sandbox: options.sandbox,
    bundle: rest,
    sensitive,
    queues: [...queuesOf(application)],
    holds: holdsOf(application),
    orchestrationHolds: orchestrationHoldsOf(application),
    ...interfacesOf(application),
  };

  const isNew = (history: readonly Deployment[]): boolean => {
    const current = history.at(-1);
    if (current) checkKindOfStore(store, current, options.sandbox);
    return current?.hash !== hash;
  };
  const history = await store.deployments.history();
  if (!isNew(history)) return history.at(-1)!;
  return store.deployments.deploy({ hash, files, manifest: JSON.stringify(manifest) }, (state) => {
    if (!isNew(state.history) || (options.onStart && wouldRollBack(state, hash))) return false;
    refuseToStrand(state, new Set(manifest.queues));
    return true;
  });
}

export async function storedBundle(store: Store, deployment: Deployment, sandbox: boolean): Promise<Bundle> {
  checkKindOfStore(store, deployment, sandbox);
  return {
    ...manifestOf(deployment).bundle,
    hash: deployment.hash,
    files: await store.deployments.files(deployment.hash),
  };
}

function holdsOf({ sendPorts }: Application): Manifest["holds"] {
  const holding = sendPorts.filter(({ state, primary }) => state !== "started" || primary.schedule);
  return holding.map(({ name, state }) => ({ port: name, why: state === "started" ? "schedule" : "stopped" }));
}

function orchestrationHoldsOf({ orchestrations }: Application): Manifest["orchestrationHolds"] {
  return orchestrations
    .filter(({ state, maxInstances }) => state === "stopped" || maxInstances !== undefined)
    .map(({ orchestration: { name }, state }) => ({ name, why: state === "stopped" ? "stopped" : "cap" }));
}

/** A restarted node with an old folder joins a running cluster as it is. With no node running, the folder is meant. */
function wouldRollBack({ history, sessions }: DeploymentState, hash: string): boolean {
  return history.some((earlier) => earlier.hash === hash) && sessions > 0;
}

function refuseToStrand({ unfinished }: DeploymentState, queues: ReadonlySet<string>): void {
  const stranded = unfinished
    .map(({ queue, count }) => ({ ...parseQueue(queue), queue, count }))
    .filter(({ kind, queue }) => kind !== "stray" && kind !== "reply" && !queues.has(queue));
  if (stranded.length === 0) return;
  const list = stranded.map(
    ({ count, service, group }) => `${count} for "${service}"${group ? ` through "${group}"` : ""}`,
  );
  throw new WaybillError("deployment.strands-messages", {
    message: `Messages are waiting for what this application no longer has: ${list.join(", ")}.`,
    hint:
      "Put it back until they are sent, or drop them with `waybill instances terminate --service <name> --yes`. " +
      "If they belong to another application, give this one its own --store.",
  });
}

function checkKindOfStore(store: Store, current: Deployment, sandbox: boolean): void {
  if (manifestOf(current).sandbox === sandbox) return;
  throw new WaybillError("deployment.wrong-store", {
    message: sandbox
      ? `A real run has used ${store.address}, and a sandbox would take its messages.`
      : `A sandbox has used ${store.address}, and a real run would send its test messages to partners.`,
    hint: "Name another with --store.",
  });
}
