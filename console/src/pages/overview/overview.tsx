import type { ReactNode } from "react";
import { useApi, type Output } from "../../api.ts";
import {
  Ago,
  Card,
  Chart,
  Columns,
  counted,
  formatClock,
  formatNumber,
  Loaded,
  Notice,
  Page,
  Stat,
  Stats,
  Status,
  type Series,
} from "../../ui/index.ts";
import { RaisedAlerts } from "../alerts/raised.tsx";
import { Locations, Nodes, Services } from "./tables.tsx";

type Overview = Output<"GET /overview">;

const throughput: readonly Series[] = [
  { key: "received", title: "Received" },
  { key: "sent", title: "Sent" },
  { key: "failed", title: "Failed", color: "var(--bad)" },
];

export default function OverviewPage(): ReactNode {
  const overview = useApi("GET /overview", {}, { live: true });
  const status = overview.error ? <Status state="offline" tone="bad" /> : <Status state="live" tone="good" />;
  return (
    <Page title="Overview" status={status}>
      <Loaded query={overview}>
        {(data) => (
          <>
            <RaisedAlerts />
            <Troubles {...data} />
            <Figures {...data} />
            <Card title="Throughput" note="Messages a second, over the last five minutes" padded>
              <Chart
                label="Throughput"
                kind="area"
                points={data.history}
                x="at"
                formatX={formatClock}
                series={throughput}
                height={200}
              />
            </Card>
            <Columns shares="3fr 2fr">
              <Services services={data.services} />
              <Locations locations={data.locations} />
            </Columns>
            <Nodes nodes={data.nodes} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Figures({ rates, work }: Overview): ReactNode {
  const { waiting, active, suspended, dehydrated, oldestWaitingAt } = work;
  const oldest = oldestWaitingAt && (
    <>
      Oldest came <Ago at={oldestWaitingAt} />
    </>
  );
  return (
    <Stats>
      <Stat label="Received" value={formatNumber(rates.received)} unit="/s" note="On all locations" />
      <Stat label="Sent" value={formatNumber(rates.sent)} unit="/s" note={`${formatNumber(active)} in progress`} />
      <Stat
        label="Failed"
        value={formatNumber(rates.failed)}
        unit="/s"
        tone={rates.failed > 0 ? "bad" : undefined}
        note="Tries, suspensions"
      />
      <Stat
        label="Backlog"
        value={formatNumber(waiting)}
        note={oldest ?? "Nothing waits"}
        link={{ to: "/instances", search: { status: "waiting" } }}
      />
      <Stat
        label="Suspended"
        value={formatNumber(suspended)}
        tone={suspended > 0 ? "bad" : undefined}
        note={suspended > 0 ? "See the causes" : "Nothing to mend"}
        link={{ to: "/suspended" }}
      />
      <Stat
        label="Orchestrations waiting"
        value={formatNumber(dehydrated)}
        note={`${formatNumber(rates.completed)} completed a second`}
      />
    </Stats>
  );
}

/** What stops messages from coming in, which no figure would show. */
function Troubles({ nodes, locations }: Overview): ReactNode {
  const failing = locations.filter(({ state }) => state === "failing");
  const [first] = failing;
  return (
    <>
      {nodes
        .filter(({ state }) => state !== "ready")
        .map(({ name, state, reason }) => (
          <Notice key={name} tone={state === "silent" ? "bad" : "warning"}>
            <strong>
              The node {name} is {state}.
            </strong>{" "}
            {reason}
          </Notice>
        ))}
      {first && (
        <Notice tone="bad">
          <strong>{counted(failing.length, "receive location is", "receive locations are")} failing.</strong>{" "}
          {first.name}: {first.reason}
        </Notice>
      )}
    </>
  );
}
