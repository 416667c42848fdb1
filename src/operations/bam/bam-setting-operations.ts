import { z } from "zod";
import { audiences } from "../../access/index.ts";
import { adjust, alertKey, checkActivity, isSameName, syncSqlObjects } from "../../bam/index.ts";
import { WaybillError } from "../../base/index.ts";
import type { Store } from "../../messagebox/index.ts";
import { bamDefinitions, findNamed } from "./bam-sights.ts";
import type { DeployedApplication } from "../manifest.ts";
import { defineOperation } from "../operation.ts";
import { label } from "../shapes.ts";

const index = z.object({ name: label, items: z.array(label).min(1).max(8) });
const subscription = z.object({ type: z.enum(["email", "file"]), account: z.string(), address: label.optional() });
const duration = z.int().min(1);
const done = z.object({});

/** Brings the SQL views and indexes into line with what is deployed, or is about to be. */
export async function syncBam(store: Store, applications?: readonly DeployedApplication[]): Promise<void> {
  await syncSqlObjects(store.database, await bamDefinitions(store, applications));
}

export const showBamDefinitions = defineOperation({
  name: "bam.definitions",
  summary: "List the deployed activities, views and alerts, with their settings.",
  route: "GET /bam/definitions",
  roles: audiences.administrators,
  input: z.object({}),
  output: z.object({
    activities: z.array(
      z.object({
        name: z.string(),
        items: z.array(z.object({ name: z.string(), type: z.string() })),
        indexes: z.array(index),
        keepMs: z.number(),
      }),
    ),
    views: z.array(
      z.object({
        name: z.string(),
        activity: z.string(),
        roles: z.array(z.string()),
        accounts: z.array(z.string()),
        aggregations: z.array(z.object({ name: z.string(), windowMs: z.number().optional() })),
      }),
    ),
    alerts: z.array(
      z.object({
        name: z.string(),
        enabled: z.boolean(),
        condition: z.object({ view: z.string() }),
        subscriptions: z.array(subscription),
      }),
    ),
  }),
  audit: false,
  run: (_, { store }) => bamDefinitions(store),
});

export const adjustBamActivity = defineOperation({
  name: "bam.adjust-activity",
  summary: "Set how long an activity's instances are kept, or its indexes.",
  route: "PATCH /bam/activities/:activity",
  roles: audiences.administrators,
  input: z.object({ activity: label, keepMs: duration.optional(), indexes: z.array(index).optional() }),
  output: done,
  audit: ["activity", "keepMs", "indexes"],
  async run({ activity: name, keepMs, indexes: given }, { store }) {
    const activity = findNamed("activity", (await bamDefinitions(store)).activities, name);
    const indexes = given?.map((one) => ({
      ...one,
      items: one.items.map((item) => findNamed("item", activity.items, item).name),
    }));
    const [fault] = checkActivity({ ...activity, indexes: indexes ?? [] });
    if (fault) throw new WaybillError(fault.code, { message: fault.message });
    await adjust(store.database, "activity", activity.name, { keepMs, indexes });
    await syncBam(store);
    return {};
  },
});

export const adjustBamView = defineOperation({
  name: "bam.adjust-view",
  summary: "Set the accounts that may read a view, or the window of one of its aggregations.",
  route: "PATCH /bam/views/:view",
  roles: audiences.administrators,
  input: z.object({
    view: label,
    accounts: z.array(label).optional(),
    window: z.object({ aggregation: label, ms: duration }).optional(),
  }),
  output: done,
  audit: ["view", "accounts", "window"],
  async run({ view, accounts, window }, { store }) {
    const { views } = await bamDefinitions(store);
    const { name } = findNamed("view", views, view);
    const aggregations = views.filter((one) => one.name === name).flatMap((one) => one.aggregations);
    const windows = window && {
      ...Object.fromEntries(aggregations.flatMap((one) => (one.windowMs ? [[one.name, one.windowMs]] : []))),
      [findNamed("aggregation", aggregations, window.aggregation).name]: window.ms,
    };
    await adjust(store.database, "view", name, { accounts, windows });
    await syncBam(store);
    return {};
  },
});

export const adjustBamAlert = defineOperation({
  name: "bam.adjust-alert",
  summary: "Enable, disable or remove an alert of a BizTalk definition, or set its subscriptions.",
  route: "PATCH /bam/views/:view/alerts/:alert",
  roles: audiences.administrators,
  input: z.object({
    view: label,
    alert: label,
    enabled: z.boolean().optional(),
    isRemoved: z.literal(true).optional(),
    subscriptions: z.array(subscription).optional(),
  }),
  output: done,
  audit: ["view", "alert", "enabled", "isRemoved", "subscriptions"],
  async run({ view, alert, ...change }, { store }) {
    const alerts = (await bamDefinitions(store)).alerts.filter(({ condition }) => isSameName(condition.view, view));
    await adjust(store.database, "alert", alertKey(findNamed("alert", alerts, alert)), change);
    return {};
  },
});

export const bamSettingOperations = [showBamDefinitions, adjustBamActivity, adjustBamView, adjustBamAlert];
