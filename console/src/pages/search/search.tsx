import { Link } from "@tanstack/react-router";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { useApi, usePages, type Item } from "../../api.ts";
import {
  capitalized,
  Empty,
  FilterBar,
  formatTime,
  Note,
  Page,
  SelectFilter,
  Status,
  StoppedLater,
  Table,
  TextFilter,
  useFilters,
} from "../../ui/index.ts";
import { MessageLink, typeName } from "../message/links.tsx";
import { Keys, PeriodFilter, usePeriod } from "./criteria.tsx";
import { Results } from "./results.tsx";
import { SuspendedOrchestrations } from "./suspended-orchestrations.tsx";

type Message = Item<"GET /messages">;

const statuses = ["suspended", "waiting", "active", "processing", "completed", "failed", "terminated"] as const;

export default function SearchPage(): ReactNode {
  const [{ key, property, type, port, ...filters }] = useFilters();
  const status = statuses.find((one) => one === filters.status);
  const search = { key, property, type, port, status, ...usePeriod() };
  const messages = usePages("GET /messages", search);
  const parts = useApi("GET /parts", {}).data?.items ?? [];
  const ports = parts.filter(({ kind }) => kind !== "sendPortGroup").map(({ name }) => name);

  return (
    <Page title="Search">
      <FilterBar>
        <div className="search-criteria">
          <TextFilter name="key" label="Business key, file name or message id" />
          <TextFilter name="property" label="Property" />
          <TextFilter name="type" label="Type" />
        </div>
        <SelectFilter name="port" label="Any port" options={ports.toSorted()} />
        <SelectFilter name="status" label="Any status" options={statuses.map((one) => [one, capitalized(one)])} />
        <PeriodFilter />
      </FilterBar>
      {status === "suspended" && <SuspendedOrchestrations />}
      <Results query={messages}>
        {(rows) => <Messages rows={rows} isFiltered={Object.values(search).some(Boolean)} />}
      </Results>
    </Page>
  );
}

function Messages({ rows, isFiltered }: { rows: readonly Message[]; isFiltered: boolean }): ReactNode {
  return (
    <Table
      label="Messages"
      rows={rows}
      keyOf={({ id }) => id}
      empty={
        isFiltered ? (
          <Empty icon={SearchX} title="No tracked message matches">
            A key is the whole value of a promoted or tracked property, or a whole file name, in any letter case. A
            message is found until its tracking is purged. A malformed message has no keys but its file’s name: look
            under <Link to="/suspended">Suspended</Link>.
          </Empty>
        ) : (
          <Empty title="Nothing has been tracked yet">Each message shows here as soon as it is stored.</Empty>
        )
      }
      columns={[
        { title: "Id", cell: ({ id }) => <MessageLink id={id} /> },
        { title: "Time", cell: ({ at }) => <time dateTime={at}>{formatTime(at)}</time> },
        { title: "Status", cell: (one) => <Progress message={one} /> },
        { title: "Type", cell: ({ type }) => <span title={type ?? undefined}>{typeName(type)}</span> },
        rows.some(({ keys }) => keys.length > 0) && {
          title: "Keys",
          kind: "wide",
          cell: ({ keys }) => <Keys of={keys} />,
        },
        {
          title: "Path",
          kind: "wide",
          cell: ({ origin, destinations }) => (
            <Note>{[origin, destinations.join(", ")].filter(Boolean).join(" → ")}</Note>
          ),
        },
      ]}
    />
  );
}

/** A message is as far on as the orchestration that has read it, and has stopped if anything that came of it has. */
function Progress({ message }: { message: Message }): ReactNode {
  const { status, heldBy } = message;
  const [[stopped], [dropped]] = [message.suspendedLater, message.terminatedLater];
  if (stopped && !heldBy.some((one) => one.status === "suspended"))
    return <StoppedLater state="suspended" at={stopped.service} />;
  if (dropped && status === "completed") return <StoppedLater state="terminated" at={dropped.service} />;
  const holder =
    heldBy.find((one) => one.status === "suspended") ?? heldBy.find((one) => one.status === status) ?? heldBy[0];
  if (!holder) return <Status state={status} />;
  return (
    <>
      <Status state={holder.status} />{" "}
      <span className="faint">
        {status === "processing" ? "in" : "at"} {holder.service}
      </span>
    </>
  );
}
