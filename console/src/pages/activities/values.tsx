import { Link } from "@tanstack/react-router";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import type { Item } from "../../api.ts";
import { Ago, formatDuration, formatTime, Note, Status, Table } from "../../ui/index.ts";

export type View = Item<"GET /bam/views">;
export type Instance = Item<"GET /bam/search">;
export type Value = Instance["values"][string];

const figure = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const money = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const unitMs: Readonly<Record<string, number>> = { second: 1_000, minute: 60_000, hour: 3_600_000, day: 86_400_000 };

export const blank = <span className="faint">–</span>;

export const titleOf = ({ view, activity }: Pick<View, "view" | "activity">): string => view ?? activity;

export const isSameView = (a: Pick<View, "view" | "activity">, b: Pick<View, "view" | "activity">): boolean =>
  a.activity === b.activity && a.view === b.view;

/** A whole number has no separators, as it is often a key. */
export function formatItem(value: NonNullable<Value>, column: View["columns"][number] | undefined): string {
  if (column?.type === "milestone") return formatTime(value);
  if (typeof value === "string" || column?.type === "integer") return String(value);
  return formatFigure(value, column);
}

export function formatFigure(value: number, column: View["columns"][number] | undefined): string {
  if (column?.unit) return `${value < 0 ? "-" : ""}${formatDuration(Math.abs(value) * unitMs[column.unit]!)}`;
  const hasCents = column?.type === "decimal" && Math.abs(value) >= 1;
  return hasCents
    ? money.format(value)
    : Math.abs(value) < 1
      ? String(Number(value.toPrecision(4)))
      : figure.format(value);
}

export function InstanceLink({ activity, view, id }: Pick<Instance, "activity" | "view" | "id">): ReactNode {
  return (
    <Link
      to="/activities/$activity/instance"
      params={{ activity }}
      search={{ view: view ?? undefined, id }}
      className="mono"
      title={id}
    >
      {id.length > 24 ? `${id.slice(0, 23)}…` : id}
    </Link>
  );
}

export function InstanceStatus({ completedAt }: Pick<Instance, "completedAt">): ReactNode {
  return <Status state={completedAt ? "completed" : "active"} />;
}

/** Instances of several activities, whose items differ. */
export function MixedInstances(props: {
  label: string;
  rows: readonly Instance[];
  views: readonly View[];
  empty?: ReactNode;
}): ReactNode {
  const summaryOf = (one: Instance): string =>
    (props.views.find((view) => isSameView(view, one))?.columns ?? [])
      .filter(({ name, type }) => type !== "milestone" && one.values[name] !== null)
      .map((column) => `${column.name} ${formatItem(one.values[column.name]!, column)}`)
      .join(" · ");
  return (
    <Table
      {...props}
      keyOf={({ activity, id }) => `${activity}/${id}`}
      columns={[
        { title: "Id", cell: (one) => <InstanceLink {...one} /> },
        { title: "Activity", cell: ({ activity }) => activity },
        { title: "Status", cell: (one) => <InstanceStatus {...one} /> },
        { title: "Items", kind: "wide", cell: (one) => <Note>{summaryOf(one)}</Note> },
        { title: "Began", cell: ({ begunAt }) => <Ago at={begunAt} /> },
      ]}
    />
  );
}

export function ExportLink({ href }: { href: string }): ReactNode {
  return (
    <a className="button" href={href} download>
      <Download />
      Export CSV
    </a>
  );
}
