import { useParams } from "@tanstack/react-router";
import { Play, Square } from "lucide-react";
import type { ReactNode } from "react";
import { callApi, useApi } from "../../api.ts";
import { useIsAmong } from "../../session.ts";
import { Choice, counted, DialogButton, fetched, Loaded, Page, Status, Tabs, useFilters } from "../../ui/index.ts";
import { Artifacts } from "./artifacts.tsx";
import { Deployments, Releases } from "./deployments.tsx";
import { Parts, type Application } from "./parts.tsx";
import { Subscriptions } from "./subscriptions.tsx";

const Flow = fetched("flow", () => import("./flow.tsx"));

const tabs = [
  { title: "Flow" },
  { id: "parts", title: "Ports" },
  { id: "artifacts", title: "Artifacts" },
  { id: "subscriptions", title: "Subscriptions" },
  { id: "deployments", title: "Deployments" },
];

export default function ApplicationPage(): ReactNode {
  const { name } = useParams({ from: "/shell/applications/$name" });
  const [{ tab }] = useFilters();
  const application = useApi("GET /applications/:name", { name }, { live: true });
  const mayAct = useIsAmong("operators");
  const { data } = application;
  return (
    <Page
      title={data?.name ?? name}
      trail={[{ title: "Applications", to: "/applications" }]}
      status={data && <Status state={data.status} />}
      actions={mayAct && data && data.parts.length > 0 && <Switches {...data} />}
      tabs={<Tabs tabs={tabs} />}
      fills={!tabs.some(({ id }) => id && id === tab)}
    >
      <Loaded query={application}>{(loaded) => <View key={name} tab={tab} application={loaded} />}</Loaded>
    </Page>
  );
}

function View({ tab, application }: { tab: string | undefined; application: Application }): ReactNode {
  if (tab === "parts") return <Parts parts={application.parts} />;
  if (tab === "artifacts") return <Artifacts application={application} />;
  if (tab === "subscriptions") return <Subscriptions application={application.name} />;
  if (tab === "deployments")
    return (
      <>
        <Releases application={application} />
        <Deployments application={application.name} />
      </>
    );
  return <Flow application={application} />;
}

const ways = [
  ["locations", "Stop taking messages in", "The work in hand finishes."],
  ["all", "Stop everything", "Messages wait at their ports until it is started again."],
  ["full", "Stop everything, and terminate all its work", "Its subscriptions go too. This cannot be undone."],
] as const;

function Switches({ name, status, references }: Application): ReactNode {
  return (
    <>
      <DialogButton
        icon={Play}
        label="Start"
        tone={status === "started" ? undefined : "primary"}
        disabled={status === "started"}
        title={`Start ${name}`}
        confirm="Start"
        run={async (ticked) => {
          const { instances } = await callApi("POST /applications/:name/start", {
            name,
            locations: "locations" in ticked,
            references: "references" in ticked,
            resume: "resume" in ticked,
          });
          return `Started ${name}${instances > 0 ? `, and resumed ${counted(instances, "instance")}` : ""}.`;
        }}
      >
        <p className="muted">Its send ports and orchestrations are enlisted and started.</p>
        <Choice name="locations" label="Enable its receive locations" checked />
        <Choice name="resume" label="Resume its suspended work" />
        {references.length > 0 && <Choice name="references" label={`Start ${references.join(", ")} too`} checked />}
      </DialogButton>
      <DialogButton
        icon={Square}
        label="Stop"
        title={`Stop ${name}`}
        confirm="Stop"
        danger
        run={async (fields) => {
          const [how] = ways.find(([value]) => value === fields.how)!;
          const { instances, left } = await callApi("POST /applications/:name/stop", { name, how });
          const text = `Stopped ${name}${how === "full" ? `, and terminated ${counted(instances, "instance")}` : ""}.`;
          return left > 0 ? { tone: "warning", text: `${text} ${left} could not be.` } : text;
        }}
      >
        {ways.map(([value, label, hint], place) => (
          <Choice key={value} name="how" {...{ value, label, hint }} checked={place === 0} />
        ))}
      </DialogButton>
    </>
  );
}
