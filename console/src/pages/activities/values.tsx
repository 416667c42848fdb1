import { Link } from "@tanstack/react-router";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import type { Item } from "../../api.ts";
import { Ago, Note, Status, Table } from "../../ui/index.ts";
import { formatItem } from "./figures.ts";

export type View = Item<"GET /bam/views">;
export type Instance = Item<"GET /bam/search">;
export type Value = Instance["values"][string];

export const blank = <span className="faint">–</span>;

export const titleOf = ({ view, activity }: Pick<View, "view" | "activity">): string => view ?? activity;

export const isSameView = (a: Pick<View, "view" | "activity">, b: Pick<View, "view" | "activity">): boolean =>
  a.activity === b.activity && a.view === b.view;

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
