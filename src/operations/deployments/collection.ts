import { linkedRelease } from "../../applications/index.ts";
import { hourMs } from "../../base/index.ts";
import { parseQueue, type Store } from "../../messagebox/index.ts";
import { manifestOf } from "../manifest.ts";

export interface Collected {
  readonly deployments: number;
  readonly bundles: number;
}

/** A step that began under a deployment may commit a while after that has been replaced, and so make an instance of it. */
const graceMs = hourMs;

/**
 * Drops the deployments that no instance runs on, but for their line in the history, and the bundles that nothing runs
 * and no rollback can reach.
 */
export async function collect({ deployments, database }: Store): Promise<Collected> {
  const [clock] = await database.query<{ now: number }>(`SELECT ${database.nowSql} AS now`);
  const cutoff = clock!.now - graceMs;
  const log = await deployments.log();
  const old = new Set(
    log.filter(({ kept }, index) => kept && (log[index + 1]?.at ?? Infinity) < cutoff).map(({ version }) => version),
  );
  if (old.size === 0) return { deployments: 0, bundles: 0 };

  const running = new Set(
    (await deployments.instances()).map((one) => `${one.version} ${parseQueue(one.queue).service}`),
  );
  const unused: number[] = [];
  const inUse = new Set<string>();
  for (const deployment of await deployments.history()) {
    const { version } = deployment;
    const { applications } = manifestOf(deployment);
    const needed = applications.filter(
      ({ facts }) => !old.has(version) || facts.contracts.some(({ name }) => running.has(`${version} ${name}`)),
    );
    if (needed.length === 0) unused.push(version);
    for (const application of needed) {
      const release = linkedRelease(application, applications);
      const reachable = old.has(version) ? [] : application.earlier;
      for (const { hash } of [release, ...release.references, ...reachable]) inUse.add(hash);
    }
  }
  return { deployments: unused.length, bundles: await deployments.collect(unused, [...inUse], cutoff) };
}
