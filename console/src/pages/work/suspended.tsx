import { Link } from "@tanstack/react-router";
import { CircleCheck, Hourglass } from "lucide-react";
import { useState, type ReactNode } from "react";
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
import { Retrying, type Retry } from "./retrying.tsx";

type Cause = Item<"GET /instances/causes">;

const totalOf = (causes: readonly Cause[]): number => causes.reduce((sum, { count }) => sum + count, 0);

export default function SuspendedPage(): ReactNode {
  const causes = useApi("GET /instances/causes", {}, { live: true });
  const [{ q }] = useFilters();
  const [retry, setRetry] = useState<Retry>();
  const items = causes.data?.items ?? [];
  const shown = items.filter(({ service, code, reason }) => matches(q, service, code, reason));
  const total = totalOf(items);
  const follow = (resumed: readonly Cause[], count: number): void =>
    setRetry({ at: Date.now(), count, services: [...new Set(resumed.map(({ service }) => service))] });
  const all = (
    <Resume
      work={{ filter: { status: "suspended" } }}
      what={counted(total, "instance")}
      suffix={`all ${formatNumber(total)}`}
      causes={items.length}
      onDone={(count) => follow(items, count)}
    />
  );
  const none = retry ? (
    <Empty icon={Hourglass} title="None has come back so far" />
  ) : (
    <Empty icon={CircleCheck} title="Nothing is suspended">
      Work that fails for good stops here with its reason, until somebody resumes or ends it.
    </Empty>
  );
  return (
    <Page title="Suspended" actions={total > 0 && !q && all}>
      {retry && <Retrying {...retry} />}
      <Loaded query={causes}>
        {() =>
          items.length === 0 ? (
            none
          ) : (
            <>
              <FilterBar>
                <TextFilter name="q" label="Filter by port or reason" />
                <span className="faint">
                  {counted(totalOf(shown), "instance")}, {counted(shown.length, "cause")}
                  {shown.length < items.length && ` (${formatNumber(total)} in all)`}
                </span>
              </FilterBar>
              <Causes causes={shown} onResumed={follow} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

interface CausesProps {
  readonly causes: readonly Cause[];
  readonly onResumed: (causes: readonly Cause[], count: number) => void;
}

function Causes({ causes, onResumed }: CausesProps): ReactNode {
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
            cell(cause) {
              const { service, code, count } = cause;
              const work = { filter: { status: "suspended", service, code } } as const;
              const what = `${counted(count, "instance")} of ${service}`;
              return (
                <>
                  <Resume work={work} what={what} onDone={(done) => onResumed([cause], done)} />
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
