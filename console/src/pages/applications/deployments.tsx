import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { hrefOf, usePages } from "../../api.ts";
import { useIsAmong } from "../../session.ts";
import { Ago, Badge, Card, Count, Empty, Loaded, More, Note, Table } from "../../ui/index.ts";
import { RollBack } from "./deploying.tsx";
import type { Application } from "./parts.tsx";

export function Releases({ application: { name, release, earlier } }: { application: Application }): ReactNode {
  const mayDeploy = useIsAmong("administrators");
  const download = mayDeploy && (
    <a className="button" data-tone="quiet" href={hrefOf("GET /applications/:name/bundle", { name })} download>
      <Download /> Export
    </a>
  );
  return (
    <Card title="Releases" note="An instance finishes on the release that it began with" actions={download}>
      <Table
        label="Releases"
        rows={[release, ...earlier]}
        keyOf={({ version }) => String(version)}
        columns={[
          {
            title: "Release",
            cell: (one) => (
              <>
                {one.version} {one === release && <Badge tone="good">current</Badge>}
              </>
            ),
          },
          { title: "Content", cell: ({ hash }) => <code className="muted">{hash.slice(0, 12)}</code> },
          { title: "Environment", kind: "wide", cell: ({ env }) => <Note>{env ?? "–"}</Note> },
          mayDeploy && {
            title: "",
            kind: "actions",
            cell: (one) => one !== release && <RollBack name={name} to={one.version} />,
          },
        ]}
      />
    </Card>
  );
}

export function Deployments({ application }: { application?: string }): ReactNode {
  const deployments = usePages("GET /deployments", { application });
  return (
    <Card title="History" note="Every change is a deployment, and reaches all nodes at once">
      <Loaded query={deployments}>
        {(rows) => (
          <Table
            label="History"
            rows={rows}
            keyOf={({ version }) => String(version)}
            empty={<Empty title="No change is on record" />}
            columns={[
              { title: "No.", kind: "number", cell: ({ version }) => <span className="faint">{version}</span> },
              { title: "Change", kind: "wide", cell: ({ summary }) => summary },
              !application && { title: "Application", cell: (one) => <Note>{one.application}</Note> },
              { title: "Instances on it", kind: "number", cell: ({ instances }) => <Count of={instances} /> },
              { title: "By", cell: ({ by }) => <Note>{by}</Note> },
              { title: "When", cell: ({ at }) => <Ago at={at} /> },
            ]}
          />
        )}
      </Loaded>
      <More query={deployments} />
    </Card>
  );
}
