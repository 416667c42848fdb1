import { Link } from "@tanstack/react-router";
import { Boxes } from "lucide-react";
import type { ReactNode } from "react";
import { useApi } from "../../api.ts";
import { Badge, Card, Count, Empty, Loaded, Note, Page, Status, Table, Tabs, useFilters } from "../../ui/index.ts";
import { DeployBundle } from "./deploying.tsx";
import { Deployments } from "./deployments.tsx";
import { Subscriptions } from "./subscriptions.tsx";

const tabs = [
  { title: "Applications" },
  { id: "subscriptions", title: "Subscriptions" },
  { id: "deployments", title: "History" },
];

export default function ApplicationsPage(): ReactNode {
  const [{ tab }] = useFilters();
  return (
    <Page title="Applications" tabs={<Tabs tabs={tabs} />} actions={<DeployBundle />}>
      {tab === "subscriptions" ? <Subscriptions /> : tab === "deployments" ? <Deployments /> : <Applications />}
    </Page>
  );
}

function Applications(): ReactNode {
  const applications = useApi("GET /applications", {}, { live: true });
  return (
    <Card>
      <Loaded query={applications}>
        {({ items }) => (
          <Table
            label="Applications"
            rows={items}
            keyOf={({ name }) => name}
            empty={
              <Empty icon={Boxes} title="Nothing is deployed">
                Deploy a folder with <code>waybill deploy</code>.
              </Empty>
            }
            columns={[
              {
                title: "Name",
                sortBy: ({ name }) => name,
                cell: ({ name, isDefault }) => (
                  <>
                    <Link to="/applications/$name" params={{ name }}>
                      {name}
                    </Link>{" "}
                    {isDefault && items.length > 1 && <Badge>default</Badge>}
                  </>
                ),
              },
              { title: "Status", sortBy: ({ status }) => status, cell: ({ status }) => <Status state={status} /> },
              { title: "Description", kind: "wide", cell: ({ description }) => <Note>{description}</Note> },
              { title: "Parts", kind: "number", cell: ({ counts }) => <Count of={counts.parts} /> },
              { title: "Artifacts", kind: "number", cell: ({ counts }) => <Count of={counts.artifacts} /> },
              { title: "Release", kind: "number", cell: ({ release }) => release.version },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
