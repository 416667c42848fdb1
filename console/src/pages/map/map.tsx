import "./map.css";
import { useMutation } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { FileCode, Play } from "lucide-react";
import { useState, type ReactNode } from "react";
import { callApi, useApi, type Output } from "../../api.ts";
import { indented } from "../../indent.ts";
import { useIsAmong } from "../../session.ts";
import { Button, Card, Code, Columns, Empty, Loaded, Notice, Page, Problem, Tabs, useFilters } from "../../ui/index.ts";
import { typeName } from "../message/links.tsx";
import { Mapper } from "./mapper.tsx";

type ShownMap = Output<"GET /applications/:application/maps/:path">;

export default function MapPage(): ReactNode {
  const { name: application } = useParams({ from: "/shell/applications/$name/map" });
  const [{ path = "", tab }] = useFilters();
  const map = useApi("GET /applications/:application/maps/:path", { application, path });
  const mayTest = useIsAmong("administrators");
  return (
    <Page
      title={map.data?.name ?? path}
      trail={[
        { title: "Applications", to: "/applications" },
        { title: application, to: "/applications/$name", params: { name: application }, search: { tab: "artifacts" } },
      ]}
      tabs={map.data?.xslt && <Tabs keep={{ path }} tabs={[{ title: "Map" }, { id: "xslt", title: "XSLT" }]} />}
    >
      <Loaded query={map}>
        {(loaded) => (
          <>
            {loaded.problems.length > 0 && (
              <Notice tone="bad">This map cannot run. {loaded.problems.join("\n")}</Notice>
            )}
            {tab === "xslt" ? (
              <Card>
                <Code label="XSLT" text={loaded.xslt ?? ""} />
              </Card>
            ) : (
              <>
                <Links key={path} {...loaded} />
                {mayTest && loaded.problems.length === 0 && (
                  <Trial key={`trial ${path}`} {...{ application, path, ...loaded }} />
                )}
              </>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Links({ drawing, xslt, problems }: ShownMap): ReactNode {
  if (drawing?.pages.some(({ links }) => links.length > 0)) return <Mapper drawing={drawing} />;
  return (
    problems.length === 0 && (
      <Notice>This map is written in {xslt ? "XSLT" : "TypeScript"}, so it has no links to draw.</Notice>
    )
  );
}

function Trial({
  application,
  path,
  samples,
  sourceTypes,
}: ShownMap & { application: string; path: string }): ReactNode {
  const [inputs, setInputs] = useState(samples.length > 0 ? samples : [""]);
  const test = useMutation({
    mutationFn: () => callApi("POST /applications/:application/maps/:path/test", { application, path, inputs }),
  });
  const run = (
    <Button icon={Play} tone="primary" busy={test.isPending} onClick={() => test.mutate()}>
      Run
    </Button>
  );
  return (
    <Columns>
      <div className="stack">
        {inputs.map((text, place) => (
          <Card key={place} title="Sample" note={typeName(sourceTypes[place])} actions={place === 0 && run}>
            <Code
              label={`Sample ${place + 1}`}
              text={text}
              onChange={(next) => setInputs(inputs.with(place, next))}
              height="320px"
            />
          </Card>
        ))}
      </div>
      <Card title="Result">
        {test.error && <Problem error={test.error} />}
        {test.data?.results.map((text, place) => (
          <Code key={place} label={`Result ${place + 1}`} text={indented(text)} height="320px" />
        ))}
        {!test.data && !test.error && (
          <Empty icon={FileCode} title="Run the map to see its result">
            Change the sample, or paste a document of your own. Nothing is sent, and lookups in databases and the SSO
            store fail.
          </Empty>
        )}
      </Card>
    </Columns>
  );
}
