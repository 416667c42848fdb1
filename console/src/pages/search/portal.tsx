import { ArrowDownLeft, ArrowUpRight, Handshake } from "lucide-react";
import type { ReactNode } from "react";
import { useApi, usePages, type Item } from "../../api.ts";
import { useSession } from "../../session.ts";
import {
  Card,
  Empty,
  FilterBar,
  formatDuration,
  formatTime,
  Page,
  SelectFilter,
  Status,
  Table,
  TextFilter,
  useFilters,
  type Tone,
} from "../../ui/index.ts";
import { typeName } from "../message/links.tsx";
import { Keys, PeriodFilter, usePeriod } from "./criteria.tsx";
import { Results } from "./results.tsx";

type Exchange = Item<"GET /portal/messages">;

const directions = [
  ["sent", "From you"],
  ["received", "To you"],
] as const;

const statuses: Record<Exchange["status"], readonly [tone: Tone, meaning: string]> = {
  accepted: ["good", "We have taken it in."],
  delivered: ["good", "It has reached you."],
  pending: ["info", "It is on its way."],
  held: ["warning", "It is safe with us, and waits for an operator."],
  failed: ["bad", "It has been given up. Ask us, and quote its reference."],
};

/** A partner's own messages. An administrator can take any party's view. */
export default function PortalPage(): ReactNode {
  const { party: own } = useSession();
  const [filters] = useFilters();
  const party = own ?? filters.party;
  const parties = useApi("GET /parties", own ? undefined : {}).data?.items ?? [];
  return (
    <Page title={party ? `Messages of ${party}` : "Partner portal"}>
      <FilterBar>
        <div className="search-criteria">
          <TextFilter name="key" label="Document number, file name or reference" />
          <TextFilter name="type" label="Type" />
        </div>
        <SelectFilter name="direction" label="Both ways" options={directions} />
        <PeriodFilter />
        {!own && <SelectFilter name="party" label="Choose a party" options={parties.map(({ name }) => name)} />}
      </FilterBar>
      {party ? (
        <Exchanges party={party} />
      ) : (
        <Card>
          <Empty icon={Handshake} title="Choose a party">
            This shows what that party's users see when they log in.
          </Empty>
        </Card>
      )}
    </Page>
  );
}

function Exchanges({ party }: { party: string }): ReactNode {
  const [{ key, type, ...filters }] = useFilters();
  const [direction] = directions.find(([one]) => one === filters.direction) ?? [];
  const exchanges = usePages("GET /portal/messages", { party, key, type, direction, ...usePeriod() });
  return (
    <Results query={exchanges}>
      {(rows) => (
        <Table
          label="Messages"
          rows={rows}
          keyOf={({ id }) => id}
          empty={
            <Empty title="No messages here">
              What you send us and what we send you is listed at once. Search by a whole number or name.
            </Empty>
          }
          columns={[
            { title: "Time", cell: ({ at }) => <time dateTime={at}>{formatTime(at)}</time> },
            { title: "Direction", cell: (one) => <Way direction={one.direction} /> },
            { title: "Type", cell: (one) => typeName(one.type) },
            { title: "Keys", kind: "wide", cell: ({ keys }) => <Keys of={keys} /> },
            { title: "Status", cell: (one) => <Outcome exchange={one} /> },
            { title: "Reference", cell: ({ id }) => <span className="mono faint">{id}</span> },
          ]}
        />
      )}
    </Results>
  );
}

function Outcome({ exchange: { status, at, deliveredAt } }: { exchange: Exchange }): ReactNode {
  const [tone, meaning] = statuses[status];
  return (
    <span title={meaning}>
      <Status state={status} tone={tone} />{" "}
      {deliveredAt && <span className="faint">after {formatDuration(Date.parse(deliveredAt) - Date.parse(at))}</span>}
    </span>
  );
}

function Way({ direction }: Pick<Exchange, "direction">): ReactNode {
  const Icon = direction === "sent" ? ArrowUpRight : ArrowDownLeft;
  return (
    <span className="side-by-side">
      <Icon /> {new Map(directions).get(direction)}
    </span>
  );
}
