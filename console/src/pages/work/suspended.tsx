import { Link } from "@tanstack/react-router";
import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useApi, type Item } from "../../api.ts";
import {
  Ago,
  Badge,
  Card,
  counted,
  Empty,
  FilterBar,
  formatNumber,
  Loaded,
  matches,
  Page,
  Table,
  TextFilter,
  useFilters,
} from "../../ui/index.ts";
import { Resume, Terminate } from "./interventions.tsx";

type Cause = Item<"GET /instances/causes">;

export default function SuspendedPage(): ReactNode {
  const causes = useApi("GET /instances/causes", {}, { live: true });
  const [{ q }] = useFilters();
  const total = causes.data?.items.reduce((sum, { count }) => sum + count, 0) ?? 0;
  const all = <Resume work={{ filter: { status: "suspended" } }} what="all" suffix={`all ${formatNumber(total)}`} />;
  return (
    <Page title="Suspended" actions={total > 0 && !q && all}>
      <Loaded query={causes}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={CircleCheck} title="Nothing is suspended">
              Work that fails for good stops here with its reason, until somebody resumes or ends it.
            </Empty>
          ) : (
            <>
              <FilterBar>
                <TextFilter name="q" label="Filter by port or reason" />
                <span className="faint">
                  {counted(total, "instance")}, {counted(items.length, "cause")}
                </span>
              </FilterBar>
              <Causes causes={items.filter(({ service, code, reason }) => matches(q, service, code, reason))} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function Causes({ causes }: { causes: readonly Cause[] }): ReactNode {
  return (
    <Card>
      <Table
        label="Causes"
        rows={causes}
        keyOf={({ code, service }) => `${code} ${service}`}
        empty={<Empty title="No cause matches the filter" />}
        columns={[
          {
            title: "Count",
            kind: "number",
            sortBy: ({ count }) => count,
            cell: ({ count }) => <strong>{formatNumber(count)}</strong>,
          },
          {
            title: "Cause",
            kind: "wrap",
            sortBy: ({ service }) => service,
            cell: ({ service, code, reason }) => (
              <>
                <div className="row">
                  <Link to="/instances" search={{ status: "suspended", service, code }}>
                    {service}
                  </Link>
                  <Badge tone="bad">{code}</Badge>
                </div>
                <div className="muted">{reason}</div>
              </>
            ),
          },
          { title: "Oldest", sortBy: ({ oldestAt }) => oldestAt, cell: ({ oldestAt }) => <Ago at={oldestAt} /> },
          { title: "Newest", sortBy: ({ newestAt }) => newestAt, cell: ({ newestAt }) => <Ago at={newestAt} /> },
          {
            title: "",
            kind: "actions",
            cell({ service, code, count }) {
              const work = { filter: { status: "suspended", service, code } } as const;
              const what = `${counted(count, "instance")} of ${service}`;
              return (
                <>
                  <Resume work={work} what={what} />
                  <Terminate work={work} what={what} quiet />
                </>
              );
            },
          },
        ]}
      />
    </Card>
  );
}
