import { Link } from "@tanstack/react-router";
import { Coffee } from "lucide-react";
import type { ReactNode } from "react";
import type { Output } from "../../api.ts";
import { Ago, Card, Count, Empty, formatBytes, Note, Status, Table, type Column } from "../../ui/index.ts";

type Overview = Output<"GET /overview">;

function figure<Row>(title: string, valueOf: (row: Row) => number): Column<Row> {
  return { title, kind: "number", sortBy: valueOf, cell: (row) => <Count of={valueOf(row)} /> };
}

export function Services({ services }: Pick<Overview, "services">): ReactNode {
  return (
    <Card title="Ports and orchestrations" note="Those that are busy or hold work">
      <Table<Overview["services"][number]>
        label="Ports and orchestrations"
        rows={services.toSorted((a, b) => b.suspended - a.suspended)}
        keyOf={({ name }) => name}
        empty={
          <Empty icon={Coffee} title="All is quiet">
            Nothing is moving, and nothing waits.
          </Empty>
        }
        columns={[
          {
            title: "Name",
            kind: "wide",
            cell: ({ name }) => (
              <Link to="/instances" search={{ service: name }}>
                {name}
              </Link>
            ),
          },
          figure("Done/s", ({ rates }) => rates.received + rates.sent + rates.completed),
          figure("Failed/s", ({ rates }) => rates.failed),
          figure("Waiting", ({ waiting, dehydrated }) => waiting + dehydrated),
          services.some(({ waiting }) => waiting > 0) && {
            title: "Oldest",
            cell: ({ oldestWaitingAt: at }) => at && <Ago at={at} />,
          },
          {
            title: "Suspended",
            kind: "number",
            sortBy: ({ suspended }) => suspended,
            cell: ({ suspended }) => (
              <span className="toned" data-tone="bad">
                <Count of={suspended} />
              </span>
            ),
          },
        ]}
      />
    </Card>
  );
}

export function Locations({ locations }: Pick<Overview, "locations">): ReactNode {
  return (
    <Card title="Receive locations">
      <Table
        label="Receive locations"
        rows={locations.toSorted((a, b) => Number(b.state === "failing") - Number(a.state === "failing"))}
        keyOf={({ name }) => name}
        empty={<Empty title="No location is enabled">Nothing can come in. Enable one in its application.</Empty>}
        columns={[
          {
            title: "Name",
            kind: "wrap",
            cell: ({ name, reason }) => (
              <>
                {name}
                {reason && <div className="faint">{reason}</div>}
              </>
            ),
          },
          { title: "State", cell: ({ state }) => <Status state={state} /> },
          { title: "Last good poll", cell: ({ lastPollAt: at }) => (at ? <Ago at={at} /> : <Note>–</Note>) },
        ]}
      />
    </Card>
  );
}

export function Nodes({ nodes }: Pick<Overview, "nodes">): ReactNode {
  return (
    <Card title="Nodes">
      <Table<Overview["nodes"][number]>
        label="Nodes"
        rows={nodes}
        keyOf={({ name }) => name}
        columns={[
          { title: "Name", cell: ({ name }) => name },
          { title: "State", cell: ({ state }) => <Status state={state} /> },
          { title: "Hosts", kind: "wide", cell: ({ hosts }) => <Note>{hosts.join(", ") || "All"}</Note> },
          figure("Received/s", ({ rates }) => rates.received),
          figure("Sent/s", ({ rates }) => rates.sent),
          { title: "Memory", kind: "number", cell: ({ memoryBytes }) => formatBytes(memoryBytes) },
          { title: "Deployment", kind: "number", cell: ({ deployment }) => deployment },
          { title: "Started", cell: ({ startedAt }) => <Ago at={startedAt} /> },
        ]}
      />
    </Card>
  );
}
