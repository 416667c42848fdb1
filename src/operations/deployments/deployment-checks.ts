import { rivalry } from "../../adapters/index.ts";
import { describePart, partKey, referencedBy, type PartKind, type PortBinding } from "../../applications/index.ts";
import { groupBy, WaybillError } from "../../base/index.ts";
import { bindingOf } from "../../instances/index.ts";
import { parseQueue, type DeploymentState, type Store } from "../../messagebox/index.ts";
import { manifestOf, partsOf, type DeployedApplication, type Manifest, type RunningPart } from "../manifest.ts";

/** Throws unless the applications can share one store. */
export function checkTogether(applications: readonly DeployedApplication[]): void {
  const parts = applications.flatMap(partsOf);
  const problems = [
    ...takenNames(parts),
    ...rivalLocations(parts),
    ...unlikeHosts(applications),
    ...applications
      .filter((one) => referencedBy(one.outline.references, applications).includes(one))
      .map(({ name }) => `Application ${name} refers to itself, directly or through others.`),
  ];
  if (problems.length === 0) return;
  const more = problems.length > mostProblems ? [`And ${problems.length - mostProblems} more.`] : [];
  throw new WaybillError("deployment.conflict", {
    message: [...problems.slice(0, mostProblems), ...more].join("\n"),
    hint:
      applications.length > 1
        ? "If one application is to take the place of another, deploy it with --replace <name>. " +
          "If they have nothing to do with each other, give each its own --store."
        : undefined,
  });
}

const mostProblems = 10;

function* takenNames(parts: readonly RunningPart[]): Iterable<string> {
  const owners = new Map<string, RunningPart>();
  for (const part of parts) {
    // An orchestration binds to a send port or a group by name alone.
    const key = partKey({ ...part, kind: part.kind === "sendPortGroup" ? "sendPort" : part.kind });
    const owner = owners.get(key) ?? part;
    owners.set(key, owner);
    if (owner.application !== part.application)
      yield `The ${describePart(part)} of ${part.application} has a name that ${owner.application} uses too.`;
  }
}

function* rivalLocations(parts: readonly RunningPart[]): Iterable<string> {
  const byPlace = new Map<string, RunningPart[]>();
  for (const part of parts) {
    const { source, state } = part;
    if (source === undefined || state !== "enabled") continue;
    const others = byPlace.get(source.place) ?? [];
    byPlace.set(source.place, [...others, part]);
    for (const other of others) {
      const problem = rivalry(source, other.source!, other.name);
      if (problem?.kind === "invalid") yield `The ${describePart(part)} of ${part.application}: ${problem.message}`;
    }
  }
}

function* unlikeHosts(applications: readonly DeployedApplication[]): Iterable<string> {
  const first = new Map<string, { application: string; trusted: boolean }>();
  for (const { name: application, outline } of applications) {
    for (const { name, trusted } of outline.hosts) {
      const other = first.get(name) ?? { application, trusted };
      first.set(name, other);
      if (other.trusted !== trusted)
        yield `Host "${name}" is trusted in only one of ${other.application} and ${application}.`;
    }
  }
}

/** Gives the check that no work would be left with nothing to do it. It is quick, as no batch commits while it runs. */
export async function strandingCheck(
  store: Store,
  before: Manifest | undefined,
  after: Manifest,
): Promise<(state: DeploymentState) => Promise<void>> {
  const queues = new Set(after.queues);
  const lostQueues = new Set(before?.queues.filter((queue) => !queues.has(queue)));
  const losses = before ? await lossesOfInstances(store, before, after) : new Map<string, string>();
  return async ({ unfinished, instances }) => {
    const waiting = (lostQueues.size > 0 ? await unfinished() : []).filter(({ queue }) => lostQueues.has(queue));
    const stranded = [...groupBy(waiting, ({ queue }) => queue)].map(([queue, counts]) => {
      const { service, group } = parseQueue(queue);
      return `${counts.reduce((sum, { count }) => sum + count, 0)} for "${service}"${group ? ` through "${group}"` : ""}`;
    });
    if (stranded.length > 0)
      throw stranding(`Messages are waiting for what would no longer be there: ${stranded.join(", ")}.`);
    for (const { queue, version, count } of losses.size > 0 ? await instances() : []) {
      const { service } = parseQueue(queue);
      const loss = losses.get(`${version} ${service}`);
      if (loss === undefined) continue;
      throw stranding(
        `${loss} would no longer be there, and "${service}" of deployment ${version} has instances (${count}) that need it.`,
      );
    }
  };
}

const boundKinds: Readonly<Record<PortBinding["kind"], PartKind>> = {
  "receive port": "receivePort",
  "send port": "sendPort",
  group: "sendPortGroup",
};

/** By deployment and orchestration, something that its instances need and that is going. */
async function lossesOfInstances(store: Store, before: Manifest, after: Manifest): Promise<Map<string, string>> {
  const keysOf = ({ applications }: Manifest): string[] =>
    applications.flatMap(({ outline }) => outline.parts.filter(({ cannotRun }) => !cannotRun).map(partKey));
  const remaining = new Set(keysOf(after));
  const losses = new Map<string, string>();
  if (keysOf(before).every((key) => remaining.has(key))) return losses;
  const bindingsOf = ({ applications }: Manifest): PortBinding[] =>
    applications.flatMap(({ facts }) => facts.portBindings);
  for (const deployment of await store.deployments.history()) {
    const manifest = manifestOf(deployment);
    const bindings = [...bindingsOf(after), ...bindingsOf(manifest)];
    for (const { name, ports } of manifest.applications.flatMap(({ facts }) => facts.contracts)) {
      const bound = ports.flatMap((port) => bindingOf(bindings, port) ?? []);
      const lost = [
        { kind: "orchestration" as const, name },
        ...bound.map(({ kind, boundTo }) => ({ kind: boundKinds[kind], name: boundTo })),
      ].find((part) => !remaining.has(partKey(part)));
      if (lost) losses.set(`${deployment.version} ${name}`, `The ${describePart(lost)}`);
    }
  }
  return losses;
}

function stranding(message: string): WaybillError {
  return new WaybillError("deployment.strands-messages", {
    message,
    hint: "Keep it until they are done, or drop them with `waybill instances terminate --service <name> --yes`.",
  });
}

export function checkKindOfStore(store: Store, current: Manifest | undefined, sandbox: boolean): void {
  if (current === undefined || current.sandbox === sandbox) return;
  throw new WaybillError("deployment.wrong-store", {
    message: sandbox
      ? `A real run has used ${store.address}, and a sandbox would take its messages.`
      : `A sandbox has used ${store.address}, and a real run would send its test messages to partners.`,
    hint: "Name another with --store.",
  });
}
