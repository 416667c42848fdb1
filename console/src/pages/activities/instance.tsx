import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useApi, type Output } from "../../api.ts";
import {
  Card,
  Columns,
  Facts,
  formatDuration,
  formatTime,
  Loaded,
  Notice,
  Page,
  Status,
  Table,
  useFilters,
} from "../../ui/index.ts";
import { MessageLink } from "../message/links.tsx";
import { formatItem } from "./figures.ts";
import { blank, InstanceStatus, isSameView, MixedInstances, type View } from "./values.tsx";

type Details = Output<"GET /bam/activities/:activity/instance">;

export default function ActivityInstancePage(): ReactNode {
  const { activity } = useParams({ from: "/shell/activities/$activity/instance" });
  const [{ view, id = "" }] = useFilters();
  const instance = useApi("GET /bam/activities/:activity/instance", { activity, view, id }, { live: true });
  const views = useApi("GET /bam/views", {});
  return (
    <Page
      title={id}
      trail={[
        { title: "Activities", to: "/activities" },
        { title: view ?? activity, to: "/activities/$activity", params: { activity }, search: { view } },
      ]}
      status={instance.data && <InstanceStatus {...instance.data} />}
    >
      <Loaded query={instance}>
        {(details) => <Loaded query={views}>{({ items }) => <Instance details={details} views={items} />}</Loaded>}
      </Loaded>
    </Page>
  );
}

function Instance({ details, views }: { details: Details; views: readonly View[] }): ReactNode {
  const { values, related, messages, references, rejections } = details;
  const columns = views.find((one) => isSameView(one, details))?.columns ?? [];
  const items = columns.filter(({ type }) => type !== "milestone");
  const milestones = columns.filter(({ type }) => type === "milestone").map(({ name }) => name);
  return (
    <>
      {rejections.map(({ item, reason, value }) => (
        <Notice key={item + reason} tone="warning">
          {reason} It was given <span className="mono">{value}</span>.
        </Notice>
      ))}
      <Columns shares="3fr 2fr">
        <div className="stack">
          {milestones.length > 0 && <Milestones names={milestones} details={details} />}
          {related.length > 0 && (
            <Card title="Related activities">
              <MixedInstances label="Related activities" rows={related} views={views} />
            </Card>
          )}
          {messages.length > 0 && <Messages ids={messages} />}
        </div>
        <div className="stack">
          <Card title="Items" padded>
            <Facts
              of={[
                ...items.map((column) => {
                  const value = values[column.name] ?? null;
                  return [column.name, value === null ? blank : formatItem(value, column)] as const;
                }),
                ["Last changed", formatTime(details.modifiedAt)],
              ]}
            />
          </Card>
          {references.length > 0 && (
            <Card title="Documents" padded>
              <Facts
                of={references.map(({ type, name, data }) => [name || type, <Reference key={data} data={data} />])}
              />
            </Card>
          )}
        </div>
      </Columns>
    </>
  );
}

/** Those that it has reached, in that order, and then the rest. */
function Milestones({
  names,
  details: { values, completedAt },
}: {
  names: readonly string[];
  details: Details;
}): ReactNode {
  const all = names.map((name) => ({ name, at: values[name] ? Date.parse(String(values[name])) : Infinity }));
  const rows = all
    .toSorted((a, b) => a.at - b.at || 0)
    .map((one, index, sorted) => ({ ...one, afterMs: one.at - (sorted[index - 1]?.at ?? NaN) }));
  return (
    <Card title="Milestones">
      <Table
        label="Milestones"
        rows={rows}
        keyOf={({ name }) => name}
        columns={[
          {
            title: "Milestone",
            kind: "wide",
            cell: ({ name, at }) => <Status state={name} tone={at < Infinity ? "good" : "neutral"} />,
          },
          {
            title: "Reached",
            cell: ({ at }) =>
              at < Infinity ? formatTime(at) : <span className="faint">{completedAt ? "Never" : "Not yet"}</span>,
          },
          {
            title: "After",
            kind: "number",
            cell: ({ afterMs }) => Number.isFinite(afterMs) && formatDuration(afterMs),
          },
        ]}
      />
    </Card>
  );
}

function Messages({ ids }: { ids: readonly string[] }): ReactNode {
  return (
    <Card title="Messages and instances">
      <Table
        label="Messages"
        rows={ids.toSorted()}
        keyOf={(id) => id}
        columns={[
          { title: "Id", cell: (id) => <MessageLink id={id} /> },
          { title: "Last seen", kind: "wide", cell: (id) => <LastSeen id={id} /> },
        ]}
      />
    </Card>
  );
}

function LastSeen({ id }: { id: string }): ReactNode {
  const { data, error } = useApi("GET /messages/:id", { id });
  const last = data?.events.at(-1);
  if (error) return <span className="faint">Its tracking has been purged.</span>;
  return (
    last && <Status state={`${last.kind} at ${last.service}`} tone={last.kind === "suspended" ? "bad" : "neutral"} />
  );
}

/** Only a web address becomes a link. */
function Reference({ data }: { data: string }): ReactNode {
  return /^https?:\/\//i.test(data) ? (
    <a href={data} target="_blank" rel="noreferrer">
      {data}
    </a>
  ) : (
    data
  );
}
