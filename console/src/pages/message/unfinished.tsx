import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useApi, type Output } from "../../api.ts";
import { Notice } from "../../ui/index.ts";
import { Resume, Suspend, Terminate } from "../work/interventions.tsx";
import type { Part } from "./body.tsx";
import { Repair } from "./repair.tsx";

type Instance = Output<"GET /messages/:id">["instances"][number];

const words = { suspended: "Suspended", waiting: "Waiting", active: "In progress" };
const relativesShown = 5;

/** Where a message stands, and what can be done about it. A relative's notice leads to that one instead. */
export function Unfinished(props: { instance: Instance; body?: Part | undefined; isRelative?: boolean }): ReactNode {
  const { instance, body, isRelative } = props;
  const { id, messageId, status, service, reason, isOrchestration } = instance;
  const work = { work: { ids: [id] }, what: `this instance of ${service}` };
  const actions = (
    <>
      {status === "suspended" && <Resume {...work} primary />}
      {isOrchestration ? (
        <Link to="/orchestrations/$name" params={{ name: service }} search={{ instance: messageId }} className="button">
          Show where
        </Link>
      ) : isRelative ? (
        <Link to="/messages/$id" params={{ id: messageId }} className="button">
          Open
        </Link>
      ) : (
        status === "suspended" && body && <Repair {...{ id, reason }} part={body} />
      )}
      {!isRelative && status === "waiting" && <Suspend {...work} />}
      {!isRelative && status !== "active" && <Terminate {...work} />}
    </>
  );
  return (
    <Notice tone={status === "suspended" ? "bad" : "info"} actions={actions}>
      <strong>
        {isRelative && "On its path: "}
        {words[status]} at {service}.
      </strong>{" "}
      {reason}
    </Notice>
  );
}

/** An order may be done itself, while the orchestration that took it waits, or its invoice is suspended. */
export function UnfinishedOnPath({ id }: { id: string }): ReactNode {
  const events = useApi("GET /messages/:id/timeline", { id }).data?.events ?? [];
  const lastKinds = new Map(events.map(({ messageId, kind }) => [messageId, kind]));
  const failed = events.filter(({ kind }) => kind === "suspended" || kind === "send-failed");
  const onTheirWay = [...lastKinds].filter(([, kind]) => kind === "published" || kind === "stepped");
  const ids = new Set([...failed.map(({ messageId }) => messageId), ...onTheirWay.map(([messageId]) => messageId)]);
  ids.delete(id);
  return [...ids].slice(0, relativesShown).map((one) => <Relative key={one} id={one} />);
}

function Relative({ id }: { id: string }): ReactNode {
  const instances = useApi("GET /messages/:id", { id }, { live: true }).data?.instances ?? [];
  return instances.map((instance) => <Unfinished key={instance.id} instance={instance} isRelative />);
}
