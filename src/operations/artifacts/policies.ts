// Published versions of policies and vocabularies.
import { handlerOf, type ServiceHandler, WaybillError } from "../../base/index.ts";
import type { Sql, Store } from "../../messagebox/index.ts";
import {
  byVersion,
  findDeployedPolicy,
  titleOf,
  type PolicyDefinition,
  type RulesFile,
  type Versioned,
  type Vocabulary,
} from "../../rules/index.ts";
import { type DeployedApplication, deployedApplications } from "../manifest.ts";

export type PolicyKind = "policy" | "vocabulary";

export interface Published extends Versioned {
  readonly kind: PolicyKind;
  readonly digest: string;
  /** 1 or 0 if an operator has said so. Until then, it is deployed for as long as an application brings it. */
  readonly deployed: number | null;
  readonly publishedAt: number;
  readonly publishedBy: string | null;
}

export interface Publishing {
  readonly by?: string | undefined;
  readonly dryRun?: boolean | undefined;
  /** Under development, a version may be edited. */
  readonly editsPolicies?: boolean | undefined;
}

const columnsSql = `kind, name, version, digest, deployed, published_at AS "publishedAt", published_by AS "publishedBy"`;
const oneSql = "kind = $1 AND name = $2 AND version = $3";

/** All or none. Publishing the same rules again does nothing. */
export async function publish(
  { database }: Store,
  { policies, vocabularies }: RulesFile,
  how: Publishing,
): Promise<void> {
  if (policies.length + vocabularies.length === 0) return;
  const { digestOf } = await import("../../rules/index.ts");
  const all = [...vocabularies, ...policies].map((definition) => ({
    key: ["rules" in definition ? "policy" : "vocabulary", definition.name, definition.version],
    digest: digestOf(definition),
    definition,
  }));
  await database.atomically(async (sql) => {
    for (const { key, digest, definition } of all) {
      if (!how.dryRun) {
        const replace =
          "UPDATE SET digest = excluded.digest, definition = excluded.definition WHERE policies.digest <> excluded.digest";
        await sql.query(
          `INSERT INTO policies (kind, name, version, digest, definition, published_at, published_by)
           VALUES ($1, $2, $3, $4, $5, ${database.nowSql}, $6)
           ON CONFLICT (kind, name, version) DO ${how.editsPolicies ? replace : "NOTHING"}`,
          [...key, digest, JSON.stringify(definition), how.by ?? null],
        );
      }
      const [stored] = await sql.query<{ digest: string }>(`SELECT digest FROM policies WHERE ${oneSql}`, key);
      if (!stored || stored.digest === digest || how.editsPolicies) continue;
      throw new WaybillError("policy.published", {
        message: `The ${key[0]} ${titleOf(definition)} is published, and cannot be edited.`,
        hint: "Give the changed one a new version. One that is not deployed can also go, with `waybill rules remove`.",
        symbol: definition.name,
        ...("at" in definition && definition.at),
      });
    }
  });
}

/** By name, newest first. */
export async function publishedIn({ database }: Store): Promise<Published[]> {
  const rows = await database.query<Published>(`SELECT ${columnsSql} FROM policies`);
  return rows.sort((a, b) => a.kind.localeCompare(b.kind) || a.name.localeCompare(b.name) || byVersion(b, a));
}

export async function definitionOf<Definition extends PolicyDefinition | Vocabulary>(
  sql: Sql,
  { kind, name, version }: Pick<Published, "kind" | "name" | "version">,
): Promise<Definition> {
  const [row] = await sql.query<{ definition: string }>(`SELECT definition FROM policies WHERE ${oneSql}`, [
    kind,
    name,
    version,
  ]);
  if (row) return JSON.parse(row.definition) as Definition;
  throw new WaybillError("policy.unknown", {
    message: `The ${kind} ${name} ${version} is not published.`,
    hint: "`waybill rules list` shows what is.",
    symbol: name,
  });
}

export async function setDeployed({ database }: Store, policy: Versioned, isDeployed: boolean): Promise<void> {
  await definitionOf(database, { ...policy, kind: "policy" });
  await database.query(`UPDATE policies SET deployed = $4 WHERE ${oneSql}`, [
    "policy",
    policy.name,
    policy.version,
    Number(isDeployed),
  ]);
}

export async function removePublished(store: Store, one: Pick<Published, "kind" | "name" | "version">): Promise<void> {
  await definitionOf(store.database, one);
  const bringer = bringerOf(one, await deployedApplications(store));
  const key = [one.kind, one.name, one.version];
  const removed = bringer
    ? []
    : await store.database.query(
        `DELETE FROM policies WHERE ${oneSql} AND coalesce(deployed, 0) = 0 RETURNING name`,
        key,
      );
  if (removed.length > 0) return;
  throw new WaybillError("policy.in-use", {
    message: `${titleOf(one)} is ${bringer ? `part of the application ${bringer}` : "deployed"}, so it cannot be removed.`,
    hint: bringer ? "Deploy the application without it first." : "Undeploy it first.",
  });
}

/** The application whose current release holds it. */
export function bringerOf(
  one: Pick<Published, "kind" | "name" | "version">,
  applications: readonly DeployedApplication[],
): string | undefined {
  return applications.find(({ brings }) => brings?.includes(`${one.kind} ${titleOf(one)}`))?.name;
}

/** For `DeployedApplication.brings`. */
export function broughtBy({ policies, vocabularies }: RulesFile): string[] {
  return [
    ...policies.map((one) => `policy ${titleOf(one)}`),
    ...vocabularies.map((one) => `vocabulary ${titleOf(one)}`),
  ];
}

export function isDeployed(one: Published, applications: readonly DeployedApplication[]): boolean {
  const running = applications.filter(({ policiesOff }) => !policiesOff);
  return one.kind === "policy" && (one.deployed === null ? bringerOf(one, running) !== undefined : one.deployed === 1);
}

/** It asks the store, so a version that has just been deployed counts at once, on every node. */
export function policyHandlers(store: Store): ServiceHandler[] {
  let known = { deployment: -1, applications: [] as readonly DeployedApplication[] };
  return [
    handlerOf(findDeployedPolicy, async ({ name, version, known: digest }) => {
      const rows = await store.database.query<Published & { deployment: number }>(
        `SELECT ${columnsSql}, (SELECT max(version) FROM deployments) AS deployment FROM policies WHERE kind = 'policy' AND name = $1`,
        [name],
      );
      const { deployment = known.deployment } = rows[0] ?? {};
      if (deployment !== known.deployment) known = { deployment, applications: await deployedApplications(store) };
      const [found] = rows
        .filter((row) => (version ?? row.version) === row.version && isDeployed(row, known.applications))
        .sort((a, b) => byVersion(b, a));
      if (!found || found.digest === digest) return found && { digest: found.digest };
      return { digest: found.digest, definition: await definitionOf<PolicyDefinition>(store.database, found) };
    }),
  ];
}
