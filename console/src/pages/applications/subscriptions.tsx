import type { ReactNode } from "react";
import { useApi } from "../../api.ts";
import {
  Card,
  Empty,
  FilterBar,
  Loaded,
  matches,
  Note,
  Status,
  Table,
  TextFilter,
  useFilters,
} from "../../ui/index.ts";
import { PartName } from "./parts.tsx";

const effects = { filter: "Sends", activation: "Starts an instance", correlation: "Reaches an instance" };

export function Subscriptions({ application }: { application?: string }): ReactNode {
  const subscriptions = useApi("GET /subscriptions", {});
  const [{ q }] = useFilters();
  return (
    <>
      <FilterBar>
        <TextFilter name="q" label="Filter by name or property" />
      </FilterBar>
      <Card>
        <Loaded query={subscriptions}>
          {({ items }) => (
            <Table
              label="Subscriptions"
              rows={items
                .map((one, place) => ({ ...one, place }))
                .filter((one) => one.application === (application ?? one.application))
                .filter(({ name, filter }) => matches(q, name, filter))}
              keyOf={({ place }) => String(place)}
              empty={
                <Empty title="No subscription">
                  A send port subscribes by its filter, and an orchestration by its receives, while it is enlisted.
                </Empty>
              }
              columns={[
                { title: "Subscriber", sortBy: ({ name }) => name, cell: (one) => <PartName part={one} /> },
                !application && { title: "Application", cell: (one) => <Note>{one.application}</Note> },
                { title: "State", cell: ({ state }) => state && <Status state={state} /> },
                { title: "A match", cell: ({ type }) => <Note>{effects[type]}</Note> },
                { title: "Filter", kind: "wrap", cell: ({ filter }) => <code>{filter}</code> },
              ]}
            />
          )}
        </Loaded>
      </Card>
    </>
  );
}
