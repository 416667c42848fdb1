import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { usePages } from "../../api.ts";
import {
  Card,
  Empty,
  FilterBar,
  formatTime,
  formatValue,
  Loaded,
  More,
  Page,
  Status,
  Table,
  TextFilter,
  useFilters,
} from "../../ui/index.ts";

const longestValue = 160;

export default function AuditPage(): ReactNode {
  const [{ user, operation, since }, setFilters] = useFilters();
  const from = since && Date.parse(`${since}T00:00`);
  const trail = usePages("GET /audit", { user, operation, since: from ? new Date(from).toISOString() : undefined });
  return (
    <Page title="Audit trail">
      <FilterBar>
        <TextFilter name="user" label="User or token" />
        <TextFilter name="operation" label="Action, such as instances" />
        <label className="row muted">
          Since
          <input type="date" defaultValue={since} onChange={({ target }) => setFilters({ since: target.value })} />
        </label>
      </FilterBar>
      <Card>
        <Loaded query={trail}>
          {(rows) => (
            <Table
              label="Audit trail"
              rows={rows}
              keyOf={({ id }) => id}
              empty={
                <Empty icon={ScrollText} title="No record matches">
                  Give a user's whole name, and an action such as <code>instances.resume</code> or its first word.
                </Empty>
              }
              columns={[
                { title: "When", cell: ({ at }) => <time className="muted">{formatTime(at)}</time> },
                {
                  title: "Who",
                  cell: (record) => (
                    <span title={[record.role, record.address].filter(Boolean).join(", from ")}>
                      <strong>{record.user}</strong> <span className="faint">{record.via}</span>
                    </span>
                  ),
                },
                { title: "Action", cell: (record) => <code>{record.operation}</code> },
                { title: "Outcome", cell: ({ outcome }) => <Status state={outcome} /> },
                { title: "Details", kind: "wrap", cell: ({ detail }) => <Details detail={detail} /> },
              ]}
            />
          )}
        </Loaded>
        <More query={trail} />
      </Card>
    </Page>
  );
}

function Details({ detail }: { detail: Record<string, unknown> }): ReactNode {
  return (
    <div className="chips">
      {Object.entries(detail)
        .filter(([, value]) => value !== null)
        .map(([name, value]) => {
          const text = formatValue(value);
          return (
            <span key={name} className="chip" title={text}>
              <span className="faint">{name}</span>{" "}
              {text.length > longestValue ? `${text.slice(0, longestValue)}…` : text}
            </span>
          );
        })}
    </div>
  );
}
