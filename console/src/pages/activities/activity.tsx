import { useParams } from "@tanstack/react-router";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { hrefOf, useApi, usePages, type Input } from "../../api.ts";
import {
  Card,
  Empty,
  FilterBar,
  Loaded,
  More,
  Page,
  SelectFilter,
  Table,
  Tabs,
  TextFilter,
  useFilters,
} from "../../ui/index.ts";
import { Totals } from "./totals.tsx";
import { formatItem } from "./figures.ts";
import { blank, ExportLink, InstanceLink, InstanceStatus, titleOf, type View } from "./values.tsx";

export type Selection = Input<"GET /bam/activities/:activity/instances.csv">;

const hourMs = 3_600_000;
const periods = [
  ["1", "Last hour"],
  ["24", "Last 24 hours"],
  ["168", "Last 7 days"],
  ["720", "Last 30 days"],
] as const;
const statuses = [
  ["active", "Active"],
  ["completed", "Completed"],
] as const;

export default function ActivityPage(): ReactNode {
  const { activity } = useParams({ from: "/shell/activities/$activity" });
  const [{ view: name, tab, key, where, hours, status }] = useFilters();
  const views = useApi("GET /bam/views", {});
  const own = views.data?.items.filter((one) => one.activity === activity) ?? [];
  const view = own.find((one) => one.view === (name ?? null)) ?? (name ? undefined : own[0]);
  const selection: Selection = {
    activity,
    view: name,
    where,
    status: statuses.find(([one]) => one === status)?.[0],
    withinMs: Number(hours) > 0 ? Math.ceil(Number(hours) * hourMs) : undefined,
  };
  // A duration is shown as "2 h", but compared as a bare number.
  const compared = view?.columns.filter(
    (one) => one.unit && where?.replaceAll("_", " ").toLowerCase().includes(one.name.toLowerCase()),
  );
  const filters = (
    <>
      <SelectFilter name="hours" label="Any time" options={periods} />
      <SelectFilter name="status" label="Any status" options={statuses} />
      <TextFilter name="where" label="Filter, such as Total > 100" />
      {compared?.map((one) => (
        <span key={one.name} className="faint">
          {one.name} is in {one.unit}s
        </span>
      ))}
    </>
  );
  const tabs = [{ title: "Instances" }, { id: "totals", title: "Totals" }];
  return (
    <Page
      title={view ? titleOf(view) : activity}
      trail={[{ title: "Activities", to: "/activities" }]}
      tabs={<Tabs tabs={tabs} keep={{ view: name, where, hours, status }} />}
    >
      <Loaded query={views}>
        {() =>
          !view ? (
            <Empty icon={SearchX} title="Not found">
              There is no such view, or it has not been granted to you.
            </Empty>
          ) : tab === "totals" ? (
            <Totals {...{ view, selection, filters }} />
          ) : (
            <Instances {...{ view, filters }} selection={{ ...selection, key }} />
          )
        }
      </Loaded>
    </Page>
  );
}

function Instances({ view, selection, filters }: { view: View; selection: Selection; filters: ReactNode }): ReactNode {
  // A search may have to read every instance, so only the plain list keeps itself fresh.
  const live = !selection.key && !selection.where && !selection.status;
  const instances = usePages("GET /bam/activities/:activity/instances", selection, { live });
  const empty = (
    <Empty title="No instances here">
      {live
        ? "An instance shows as soon as a port, an orchestration or another program begins it."
        : "None fits the filters."}
    </Empty>
  );
  return (
    <>
      <FilterBar>
        <TextFilter
          name="key"
          label={view.keys.length > 0 ? `Find by ${view.keys.join(" or ")}` : "Find by id or value"}
        />
        {filters}
        <div className="actions">
          <ExportLink href={hrefOf("GET /bam/activities/:activity/instances.csv", selection)} />
        </div>
      </FilterBar>
      <Card>
        <Loaded query={instances}>
          {(rows) => (
            <Table
              label="Instances"
              {...{ rows, empty }}
              keyOf={({ id }) => id}
              columns={[
                { title: "Id", cell: ({ id }) => <InstanceLink {...view} id={id} /> },
                { title: "Status", cell: (one) => <InstanceStatus {...one} /> },
                ...view.columns.map((column) => ({
                  title: column.name,
                  kind: column.type === "text" || column.type === "milestone" ? undefined : ("number" as const),
                  cell: ({ values: { [column.name]: value = null } }: (typeof rows)[number]) =>
                    value === null ? blank : formatItem(value, column),
                })),
              ]}
            />
          )}
        </Loaded>
        <More query={instances} />
      </Card>
    </>
  );
}
