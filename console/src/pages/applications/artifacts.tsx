import { Link } from "@tanstack/react-router";
import { Shuffle, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { useApi } from "../../api.ts";
import {
  capitalized,
  Card,
  Columns,
  Empty,
  FilterBar,
  Loaded,
  matches,
  Note,
  Table,
  TextFilter,
  useFilters,
} from "../../ui/index.ts";
import { PartStatus, type Application } from "./parts.tsx";

export function Artifacts({ application: { name, parts, artifacts } }: { application: Application }): ReactNode {
  const maps = useApi("GET /applications/:application/maps", { application: name });
  const [{ q }] = useFilters();
  return (
    <>
      <FilterBar>
        <TextFilter name="q" label="Filter by name" />
      </FilterBar>
      <Columns>
        <Card title="Orchestrations">
          <Table
            label="Orchestrations"
            rows={parts.filter((part) => part.kind === "orchestration" && matches(q, part.name))}
            keyOf={(part) => part.name}
            empty={<Empty icon={Workflow} title="No orchestration" />}
            columns={[
              {
                title: "Name",
                kind: "wide",
                cell: (part) => (
                  <Link to="/orchestrations/$name" params={{ name: part.name }}>
                    {part.name}
                  </Link>
                ),
              },
              { title: "State", cell: (part) => <PartStatus {...part} /> },
            ]}
          />
        </Card>
        <Card title="Maps">
          <Loaded query={maps}>
            {({ items }) => (
              <Table
                label="Maps"
                rows={items.filter((map) => matches(q, map.name, map.path))}
                keyOf={({ path }) => path}
                empty={<Empty icon={Shuffle} title="No map" />}
                columns={[
                  {
                    title: "Name",
                    kind: "wide",
                    cell: (map) => (
                      <Link to="/applications/$name/map" params={{ name }} search={{ path: map.path }}>
                        {map.name}
                      </Link>
                    ),
                  },
                  { title: "File", kind: "wide", cell: ({ path }) => <Note>{path}</Note> },
                ]}
              />
            )}
          </Loaded>
        </Card>
      </Columns>
      <Card title="Files">
        <Table
          label="Files"
          rows={artifacts.filter((one) => matches(q, one.path, one.name, one.kind))}
          keyOf={({ path }) => path}
          empty={<Empty title="No schema, map, pipeline or policy" />}
          columns={[
            { title: "File", kind: "wide", sortBy: ({ path }) => path, cell: ({ path }) => path },
            { title: "Kind", sortBy: ({ kind }) => kind, cell: ({ kind }) => <Note>{capitalized(kind)}</Note> },
            { title: ".NET name", kind: "wide", cell: (one) => <Note>{one.name}</Note> },
          ]}
        />
      </Card>
    </>
  );
}
