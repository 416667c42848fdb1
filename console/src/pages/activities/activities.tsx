import { Link } from "@tanstack/react-router";
import { ChartColumn, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { useApi } from "../../api.ts";
import { useIsAmong } from "../../session.ts";
import { Ago, Card, Empty, FilterBar, Loaded, Note, Page, Table, TextFilter, useFilters } from "../../ui/index.ts";
import { MixedInstances, titleOf, type View } from "./values.tsx";

export default function ActivitiesPage(): ReactNode {
  const [{ key }] = useFilters();
  const views = useApi("GET /bam/views", {});
  const isAdministrator = useIsAmong("administrators");
  return (
    <Page title="Activities">
      <Loaded query={views}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={ChartColumn} title="No activities to show">
              {isAdministrator
                ? "Define one under `bam` in waybill.yaml, or put a BizTalk BAM definition in an application."
                : "An administrator can grant you a view of one."}
            </Empty>
          ) : (
            <>
              <FilterBar>
                <TextFilter name="key" label="Find by business key" />
              </FilterBar>
              {key ? <Matches wanted={key} views={items} /> : <Views views={items} />}
            </>
          )
        }
      </Loaded>
      {isAdministrator && !key && <Rejections />}
    </Page>
  );
}

function Matches({ wanted, views }: { wanted: string; views: readonly View[] }): ReactNode {
  const matches = useApi("GET /bam/search", { key: wanted });
  const empty = (
    <Empty icon={SearchX} title={`No activity has the key ${wanted}`}>
      It must be a whole id, or the whole value of a key such as an order number.
    </Empty>
  );
  return (
    <Card>
      <Loaded query={matches}>
        {({ items }) => <MixedInstances label="Matches" rows={items} {...{ views, empty }} />}
      </Loaded>
    </Card>
  );
}

function Views({ views }: { views: readonly View[] }): ReactNode {
  const namesOf = (all: readonly { name: string }[]): ReactNode => (
    <Note>{all.map(({ name }) => name).join(", ")}</Note>
  );
  return (
    <Card>
      <Table
        label="Views"
        rows={views}
        keyOf={({ view, activity }) => `${view}/${activity}`}
        columns={[
          {
            title: "View",
            cell: (one) => (
              <Link
                to="/activities/$activity"
                params={{ activity: one.activity }}
                search={{ view: one.view ?? undefined }}
              >
                {titleOf(one)} {one.view === null && <span className="faint">all items</span>}
              </Link>
            ),
          },
          { title: "Activity", cell: ({ activity }) => activity },
          { title: "Columns", kind: "wide", cell: ({ columns }) => namesOf(columns) },
          { title: "Measures", kind: "wide", cell: ({ measures }) => namesOf(measures) },
          { title: "Dimensions", kind: "wide", cell: ({ dimensions }) => namesOf(dimensions) },
        ]}
      />
    </Card>
  );
}

function Rejections(): ReactNode {
  const rows = useApi("GET /bam/rejections", { limit: 20 }).data?.items ?? [];
  return (
    rows.length > 0 && (
      <Card title="Rejected reports" note="These did not fit the definitions. The work that made them went on.">
        <Table
          label="Rejected reports"
          rows={rows}
          keyOf={({ activity, id, reason }) => `${activity}/${id}/${reason}`}
          columns={[
            { title: "Activity", cell: ({ activity }) => activity },
            { title: "Id", cell: ({ id }) => <span className="mono">{id}</span> },
            { title: "Reason", kind: "wide", cell: ({ reason }) => <Note>{reason}</Note> },
            { title: "Value", kind: "wide", cell: ({ value }) => <Note>{value}</Note> },
            { title: "When", cell: ({ at }) => <Ago at={at} /> },
          ]}
        />
      </Card>
    )
  );
}
