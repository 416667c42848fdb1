import type { Database } from "../messagebox/index.ts";
import { alertKey, byName, type Activity, type Alert, type Definitions, type View } from "./model.ts";

/** What administrators may change of a deployed definition, as `bm` does. It outlasts deployments. */
export interface Adjustments {
  readonly activity: Pick<Activity, "keepMs" | "indexes">;
  readonly view: Pick<View, "accounts"> & { readonly windows: Readonly<Record<string, number>> };
  readonly alert: Pick<Alert, "enabled" | "subscriptions"> & { readonly isRemoved: boolean };
}

type Kind = keyof Adjustments;

const keyOf = (kind: Kind, name: string): string => `${kind} ${name.toLowerCase()}`;

export async function adjust<K extends Kind>(
  database: Database,
  kind: K,
  name: string,
  change: Partial<Adjustments[K]>,
): Promise<void> {
  for (const [field, value] of Object.entries(change)) {
    if (value === undefined) continue;
    await database.query(
      "INSERT INTO bam_settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
      [`${keyOf(kind, name)}\n${field}`, JSON.stringify(value)],
    );
  }
}

export async function forgetAdjustments(database: Database, kind: Kind, name: string): Promise<void> {
  const prefix = `${keyOf(kind, name)}\n`;
  await database.query("DELETE FROM bam_settings WHERE substr(name, 1, length($1)) = $1", [prefix]);
}

/** The definitions as administrators have adjusted them. */
export async function adjusted(database: Database, { activities, views, alerts }: Definitions): Promise<Definitions> {
  const rows = await database.query<{ name: string; value: string }>("SELECT name, value FROM bam_settings");
  const of = <K extends Kind>(kind: K, name: string): Partial<Adjustments[K]> => {
    const prefix = `${keyOf(kind, name)}\n`;
    const own = rows.filter((row) => row.name.startsWith(prefix));
    return Object.fromEntries(own.map((row) => [row.name.slice(prefix.length), JSON.parse(row.value)])) as never;
  };
  return {
    activities: activities.map((activity) => {
      const { keepMs = activity.keepMs, indexes = activity.indexes } = of("activity", activity.name);
      // A later deployment may have dropped an item.
      const possible = indexes.filter(({ items }) => items.every((item) => byName(activity.items, item)));
      return { ...activity, keepMs, indexes: possible };
    }),
    views: views.map((view) => {
      const { accounts = view.accounts, windows = {} } = of("view", view.name);
      const aggregations = view.aggregations.map((one) => ({ ...one, windowMs: windows[one.name] ?? one.windowMs }));
      return { ...view, accounts, aggregations };
    }),
    alerts: alerts.flatMap((alert) => {
      const { isRemoved, ...changed } = of("alert", alertKey(alert));
      return isRemoved ? [] : { ...alert, ...changed };
    }),
  };
}
