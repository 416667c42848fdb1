import { Link, type LinkProps } from "@tanstack/react-router";
import { Bell, CircleCheck, X } from "lucide-react";
import type { ReactNode } from "react";
import { useApi, usePages, type Item } from "../../api.ts";
import {
  Ago,
  Button,
  Card,
  Count,
  Empty,
  formatDuration,
  formatTime,
  Loaded,
  More,
  Note,
  Page,
  SelectFilter,
  Status,
  Table,
  useFilters,
} from "../../ui/index.ts";

type Alert = Item<"GET /alerts">;
type Incident = Item<"GET /incidents">;

const tones = { quiet: "good", raised: "bad", failing: "warning" } as const;

export default function AlertsPage(): ReactNode {
  const alerts = useApi("GET /alerts", {}, { live: true });
  return (
    <Page title="Alerts">
      <Card>
        <Loaded query={alerts}>{({ items }) => <Alerts rows={items} />}</Loaded>
      </Card>
      <Incidents />
    </Page>
  );
}

function Alerts({ rows }: { rows: readonly Alert[] }): ReactNode {
  return (
    <Table
      label="Alerts"
      rows={rows}
      keyOf={({ name }) => name}
      empty={
        <Empty icon={Bell} title="No alerts are defined">
          Add them under <code>alerts</code> in waybill.yaml, to hear by mail or webhook of suspensions, a backlog,
          silence, stopped polls or a BAM condition.
        </Empty>
      }
      columns={[
        {
          title: "Alert",
          cell: ({ name, description }) => (
            <Link to="/alerts" search={{ alert: name }} title={description}>
              {name}
            </Link>
          ),
        },
        { title: "Status", cell: ({ status }) => <Status state={status} tone={tones[status]} /> },
        { title: "Open", kind: "number", cell: ({ open }) => <Count of={open} /> },
        { title: "When", kind: "wide", cell: ({ condition, problem }) => <Note>{problem ?? condition}</Note> },
        { title: "Notifies", cell: ({ notify }) => notify.join(", ") || <span className="faint">Nobody</span> },
        { title: "Checked", cell: ({ checkedAt }) => <Ago at={checkedAt} /> },
      ]}
    />
  );
}

const statuses = [
  ["open", "Open"],
  ["cleared", "Cleared"],
] as const;

function Incidents(): ReactNode {
  const [{ alert, ...filters }, setFilters] = useFilters();
  const [status] = statuses.find(([one]) => one === filters.status) ?? [];
  const incidents = usePages("GET /incidents", { alert, status }, { live: true });
  const actions = (
    <>
      {alert && (
        <Button icon={X} hint="Show those of every alert" onClick={() => setFilters({ alert: "" })}>
          {alert}
        </Button>
      )}
      <SelectFilter name="status" label="Open and cleared" options={statuses} />
    </>
  );
  return (
    <Card title="Incidents" note="Kept for 30 days after they clear" actions={actions}>
      <Loaded query={incidents}>
        {(rows) => (
          <Table
            label="Incidents"
            rows={rows}
            keyOf={({ id }) => id}
            empty={<Empty icon={CircleCheck} title="No incidents" />}
            columns={[
              { title: "Raised", cell: ({ raisedAt }) => <time dateTime={raisedAt}>{formatTime(raisedAt)}</time> },
              { title: "Alert", cell: (one) => one.alert },
              { title: "Status", cell: (one) => <Course incident={one} /> },
              {
                title: "What was found",
                kind: "wide",
                cell: (one) => (
                  <Link {...placeOf(one)} title={one.summary}>
                    {one.summary}
                  </Link>
                ),
              },
              {
                title: "Notices",
                cell: ({ id }) => (
                  <Link to="/search" search={{ key: id }}>
                    Show
                  </Link>
                ),
              },
            ]}
          />
        )}
      </Loaded>
      <More query={incidents} />
    </Card>
  );
}

function Course({ incident: { raisedAt, clearedAt, isOnce } }: { incident: Incident }): ReactNode {
  if (isOnce) return <Status state="reported" tone="info" />;
  if (clearedAt === null) return <Status state="open" tone="bad" />;
  return (
    <>
      <Status state="cleared" tone="good" />{" "}
      <span className="faint">after {formatDuration(Date.parse(clearedAt) - Date.parse(raisedAt))}</span>
    </>
  );
}

/** Where an operator goes on from it. */
function placeOf({ kind, subject }: Incident): LinkProps {
  if (kind === "suspended") return { to: "/suspended" };
  if (kind === "bam") return { to: "/activities" };
  if (kind === "backlog") return { to: "/search", search: { port: subject, status: "waiting" } };
  return kind === "silence" ? { to: "/search", search: { port: subject } } : { to: "/" };
}
