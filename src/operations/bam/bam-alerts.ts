import { pivotOf, type Alert, type Condition, type Instance } from "../../bam/index.ts";
import type { Store } from "../../messagebox/index.ts";
import { bamDefinitions, findSight, instancesIn, sightsOf } from "./bam-sights.ts";

export interface BamFinding {
  /** Of the condition's measure. Null if it has none, or nothing to measure. */
  readonly value: number | null;
  /** Without a measure: the instances that meet it and are open, or completed at or after `since`. */
  readonly rows: readonly Instance[];
}

const mostRows = 1_000;

/** The alerts of BizTalk's definition files that are enabled. */
export async function bamAlerts(store: Store): Promise<Alert[]> {
  return (await bamDefinitions(store)).alerts.filter(({ enabled }) => enabled);
}

/** `view` may also name an activity. */
export async function evaluateBamCondition(
  store: Store,
  { view, activity, where, measure, windowMs }: Condition,
  { now, since }: { readonly now: number; readonly since: number },
): Promise<BamFinding> {
  const sights = await sightsOf(store, { role: "administrator", name: "", party: null });
  const named = sights.map((one) => ({ ...one, name: one.view.name }));
  const instances = await instancesIn(store, findSight(named, activity, view));
  const selection = { where, now, since: windowMs === undefined ? undefined : now - windowMs };
  if (measure === undefined) return { value: null, rows: await instances.changed(selection, since, mostRows) };
  const { total } = await pivotOf(instances, { rows: [], columns: [], measures: [measure] }, selection);
  return { value: total[0]!, rows: [] };
}
