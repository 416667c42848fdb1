import { createWriteStream } from "node:fs";
import { basename } from "node:path";
import { pipeline } from "node:stream/promises";
import { isWorkbook, workbookRefusal } from "../../../applications/index.ts";
import { byName, durationUnits, isSameName } from "../../../bam/index.ts";
import { WaybillError } from "../../../base/index.ts";
import {
  adjustBamActivity,
  adjustBamAlert,
  adjustBamView,
  applyBamDefinition,
  exportBamDefinitions,
  exportBamInstances,
  findNamed,
  listBamChanges,
  listBamRejections,
  removeBamDefinition,
  showBamDefinitions,
  type Download,
  type OutputOf,
} from "../../../operations/index.ts";
import { wrongCall, type FlagKind, type Flags } from "../../applications/btstask/flags.ts";
import { call, withCalls } from "../../call.ts";
import { readInput, report } from "../../applications/deployment-actions.ts";
import { printList, type ListFormat } from "../../print-list.ts";
import type { TargetOptions } from "../../store-option.ts";

export type Options = TargetOptions & ListFormat;

type Deployed = OutputOf<typeof showBamDefinitions>;
type Kinds = Readonly<Record<string, FlagKind>>;
type Row = Readonly<Record<string, string | number | boolean | null | undefined>>;

interface Verb {
  readonly flags: Kinds;
  run(flags: Flags, options: Options): Promise<unknown>;
}

const timeUnits = {
  Month: 30 * durationUnits.day,
  Day: durationUnits.day,
  Hour: durationUnits.hour,
  Minute: durationUnits.minute,
};
const windowFlags = { TimeLength: "required", TimeUnit: "required" } as const;
const ofActivity = { Activity: "required" } as const;
const ofView = { View: "required" } as const;
const ofAggregation = { ...ofView, Activity: "value", Rta: "required" } as const;
const ofAlert = { ...ofView, Alert: "required" } as const;

export async function upload(
  path: string,
  flags: Flags,
): Promise<{ file: string; content: string; application?: string }> {
  if (isWorkbook(path)) throw workbookRefusal(path);
  const content = (await readInput(path)).toString("base64");
  return { file: basename(path), content, application: flags.text("ApplicationName") };
}

const fileVerb = (action: "deploy" | "update" | "remove"): Verb => ({
  flags: { DefinitionFile: "required", ApplicationName: "value" },
  async run(flags, options) {
    const input = { ...(await upload(flags.path("DefinitionFile"), flags)), action };
    await report(await call(options, applyBamDefinition, input), options);
  },
});

const removeVerb = (kind: "activity" | "view"): Verb => ({
  flags: { Name: "required" },
  run: async (flags, options) =>
    report(await call(options, removeBamDefinition, { kind, name: flags.text("Name")! }), options),
});

/** A verb that works from what is deployed. */
const verb = (kinds: Kinds, act: (flags: Flags, deployed: Deployed, options: Options) => Promise<unknown>): Verb => ({
  flags: kinds,
  run: async (flags, options) => act(flags, await call(options, showBamDefinitions, {}), options),
});

const listVerb = (kinds: Kinds, rowsOf: (flags: Flags, deployed: Deployed) => readonly Row[]): Verb =>
  verb(kinds, (flags, deployed, options) => list(rowsOf(flags, deployed), options));

function list(rows: readonly Row[], options: Options): Promise<void> {
  const keys = Object.keys(rows[0] ?? {});
  const cells = (row: Row): string[] => keys.map((key) => String(row[key] ?? ""));
  return printList([rows], options, {
    headings: keys.map((key) => key.toUpperCase()),
    cells,
    ifEmpty: "There are none.",
  });
}

const activityIn = (flags: Flags, { activities }: Deployed): Deployed["activities"][number] =>
  findNamed("activity", activities, flags.text("Activity")!);

/** All if none is named. */
function viewsIn(flags: Flags, { views }: Deployed): Deployed["views"] {
  const wanted = flags.text("View");
  return wanted === undefined ? views : views.filter(({ name }) => name === findNamed("view", views, wanted).name);
}

function alertsIn(flags: Flags, deployed: Deployed): Deployed["alerts"] {
  const views = viewsIn(flags, deployed);
  return deployed.alerts.filter(({ condition }) => byName(views, condition.view));
}

function windowIn(flags: Flags): number {
  const [, unit] = Object.entries(timeUnits).find(([name]) => isSameName(name, flags.text("TimeUnit")!)) ?? [];
  if (unit === undefined) throw wrongCall(`-TimeUnit takes ${Object.keys(timeUnits).join(", ")}.`);
  if (!/^[1-9]\d{0,5}$/.test(flags.text("TimeLength")!)) throw wrongCall("-TimeLength takes a whole number above 0.");
  return Number(flags.text("TimeLength")) * unit;
}

function windowOf(ms: number | undefined): Row {
  if (ms === undefined) return { length: null, unit: "Unlimited" };
  const [unit, size] = Object.entries(timeUnits).find(([, one]) => ms % one === 0) ?? ["Minute", timeUnits.Minute];
  return { length: ms / size, unit };
}

const alertsVerb = (change: { enabled: boolean } | { isRemoved: true }): Verb =>
  verb(ofView, async (flags, deployed, options) => {
    for (const { name, condition } of alertsIn(flags, deployed))
      await call(options, adjustBamAlert, { view: condition.view, alert: name, ...change });
  });

const accountsVerb = (change: (others: string[], account: string, was: boolean) => string[]): Verb =>
  verb({ ...ofView, AccountName: "required" }, (flags, deployed, options) => {
    const { name: view, accounts } = viewsIn(flags, deployed)[0]!;
    const account = flags.text("AccountName")!;
    const others = accounts.filter((one) => !isSameName(one, account));
    return call(options, adjustBamView, { view, accounts: change(others, account, others.length < accounts.length) });
  });

type Subscriptions = Deployed["alerts"][number]["subscriptions"];

const subscriptionsVerb = (
  kinds: Kinds,
  change: (flags: Flags, old: Subscriptions, account: string) => Subscriptions,
): Verb =>
  verb({ ...ofAlert, AccountName: "required", ...kinds }, (flags, deployed, options) => {
    const {
      name: alert,
      condition,
      subscriptions: old,
    } = findNamed("alert", alertsIn(flags, deployed), flags.text("Alert")!);
    const subscriptions = change(flags, old, flags.text("AccountName")!);
    return call(options, adjustBamAlert, { view: condition.view, alert, subscriptions });
  });

function absent(account: string, what: string): never {
  throw new WaybillError("bam.account.unknown", { message: `${account} has no ${what}.` });
}

async function save({ chunks }: Download, flags: Flags): Promise<void> {
  if (flags.text("FileName") === undefined) await pipeline(chunks, process.stdout, { end: false });
  else await pipeline(chunks, createWriteStream(flags.path("FileName")));
}

export const verbs: Readonly<Record<string, Verb>> = {
  "deploy-all": fileVerb("deploy"),
  "update-all": fileVerb("update"),
  "remove-all": fileVerb("remove"),
  "get-defxml": {
    flags: { FileName: "value" },
    run: (flags, options) => withCalls(options, async (one) => save(await one(exportBamDefinitions, {}), flags)),
  },
  "get-changes": {
    flags: {},
    run: async (_, options) => list((await call(options, listBamChanges, {})).items, options),
  },
  "get-activities": listVerb({ View: "value" }, (flags, deployed) =>
    deployed.activities
      .filter(({ name }) => !flags.text("View") || viewsIn(flags, deployed).some(({ activity }) => activity === name))
      .map(({ name, items }) => ({ name, items: items.map((item) => item.name).join(", ") })),
  ),
  "remove-activity": removeVerb("activity"),
  "get-views": listVerb({ Activity: "value" }, (flags, deployed) =>
    deployed.views
      .filter(({ activity }) => !flags.text("Activity") || activity === activityIn(flags, deployed).name)
      .map(({ name, activity, roles }) => ({ name, activity, roles: roles.join(", ") })),
  ),
  "remove-view": removeVerb("view"),
  "get-activitywindow": listVerb(ofActivity, (flags, deployed) => [windowOf(activityIn(flags, deployed).keepMs)]),
  "set-activitywindow": {
    flags: { ...ofActivity, ...windowFlags },
    run: (flags, options) =>
      call(options, adjustBamActivity, { activity: flags.text("Activity")!, keepMs: windowIn(flags) }),
  },
  "get-rtawindow": listVerb(ofAggregation, (flags, deployed) => {
    const aggregations = viewsIn(flags, deployed).flatMap((view) => view.aggregations);
    return [windowOf(findNamed("aggregation", aggregations, flags.text("Rta")!).windowMs)];
  }),
  "set-rtawindow": {
    flags: { ...ofAggregation, ...windowFlags },
    run: (flags, options) =>
      call(options, adjustBamView, {
        view: flags.text("View")!,
        window: { aggregation: flags.text("Rta")!, ms: windowIn(flags) },
      }),
  },
  "get-index": listVerb(ofActivity, (flags, deployed) =>
    activityIn(flags, deployed).indexes.map(({ name, items }) => ({ name, items: items.join(", ") })),
  ),
  "create-index": verb({ ...ofActivity, IndexName: "required", Checkpoint: "required" }, (flags, deployed, options) => {
    const { name: activity, indexes } = activityIn(flags, deployed);
    const index = {
      name: flags.text("IndexName")!,
      items: flags
        .text("Checkpoint")!
        .trim()
        .split(/\s*,\s*/),
    };
    return call(options, adjustBamActivity, { activity, indexes: [...indexes, index] });
  }),
  "delete-index": verb({ ...ofActivity, IndexName: "required" }, (flags, deployed, options) => {
    const { name: activity, indexes } = activityIn(flags, deployed);
    const unwanted = findNamed("index", indexes, flags.text("IndexName")!);
    return call(options, adjustBamActivity, { activity, indexes: indexes.filter((one) => one !== unwanted) });
  }),
  "get-accounts": listVerb(ofView, (flags, deployed) =>
    viewsIn(flags, deployed)[0]!.accounts.map((account) => ({ account })),
  ),
  "add-account": accountsVerb((others, account) => [...others, account]),
  "remove-account": accountsVerb((others, account, was) => (was ? others : absent(account, "access to the view"))),
  "get-alerts": listVerb({ View: "value" }, (flags, deployed) =>
    alertsIn(flags, deployed).map(({ name, condition, enabled }) => ({ name, view: condition.view, enabled })),
  ),
  "enable-alerts": alertsVerb({ enabled: true }),
  "disable-alerts": alertsVerb({ enabled: false }),
  "remove-alerts": alertsVerb({ isRemoved: true }),
  "get-subscriptions": listVerb(ofAlert, (flags, deployed) =>
    findNamed("alert", alertsIn(flags, deployed), flags.text("Alert")!).subscriptions.map((one) => ({
      account: one.account,
      type: one.type,
      address: one.address,
    })),
  ),
  "add-subscription": subscriptionsVerb({ Type: "required", Email: "value" }, (flags, old, account) => {
    const [type, address] = [flags.text("Type")!.toLowerCase(), flags.text("Email")];
    if (type !== "file" && (type !== "email" || !address))
      throw wrongCall("Give -Type:File, or -Type:Email with -Email.");
    return [...old.filter((one) => one.type !== type || !isSameName(one.account, account)), { type, account, address }];
  }),
  "remove-subscription": subscriptionsVerb({}, (_, old, account) => {
    const others = old.filter((one) => !isSameName(one.account, account));
    return others.length < old.length ? others : absent(account, "subscription to the alert");
  }),
  "get-instances": {
    flags: { ...ofActivity, View: "value", Key: "value", Where: "value", FileName: "value" },
    run(flags, options) {
      const [view, key, where] = ["View", "Key", "Where"].map((name) => flags.text(name));
      const input = { activity: flags.text("Activity")!, view, key, where };
      return withCalls(options, async (one) => save(await one(exportBamInstances, input), flags));
    },
  },
  "get-rejections": {
    flags: {},
    run: async (_, options) => list((await call(options, listBamRejections, {})).items, options),
  },
};

/** Why, for each group of BizTalk's other verbs. */
export const withoutMeaning: Readonly<Record<string, string>> = {
  "setup-databases get-config update-config migrate-sql": "BAM's tables are part of the store, and need no setting up.",
  "enable-reference disable-reference get-references": "All activities are in the one store.",
  "regenerate-livedataworkbook update-livedataworkbook":
    "There are no live workbooks. Use the console's pivot tables, or point Excel at the SQL views.",
  "deploy-interceptor get-interceptorlist get-interceptor remove-interceptor":
    "There are no WCF or WF interceptors. Other programs report with POST /api/bam/events.",
  "get-archive set-archive": "There is no archive database. Use set-activitywindow, and get-instances for a copy.",
};
