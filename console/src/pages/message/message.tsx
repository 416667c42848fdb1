import "./message.css";
import { Link, useParams } from "@tanstack/react-router";
import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { useApi, type Output } from "../../api.ts";
import { useIsAmong } from "../../session.ts";
import {
  Badge,
  Card,
  Columns,
  CopyButton,
  Empty,
  Facts,
  formatValue,
  Loaded,
  Page,
  Status,
  StoppedLater,
  useFilters,
} from "../../ui/index.ts";
import { Body } from "./body.tsx";
import { shortId, typeName } from "./links.tsx";
import { Routing } from "./routing.tsx";
import { Successor } from "./successor.tsx";
import { Timeline } from "./timeline.tsx";
import { Unfinished, UnfinishedOnPath } from "./unfinished.tsx";

type Message = Output<"GET /messages/:id">;

export default function MessagePage(): ReactNode {
  const { id } = useParams({ from: "/shell/messages/$id" });
  const [filters] = useFilters();
  const held = filters.held === undefined ? undefined : Number(filters.held);
  const message = useApi("GET /messages/:id", { id, held }, { live: true });
  const { data } = message;
  return (
    <Page
      title={`${(data && kindOf(data)) ?? "Message"} ${shortId(data?.messageId ?? id)}`}
      status={data && <Progress message={data} />}
      actions={
        data && (
          <>
            <code className="faint">{data.messageId}</code>
            <CopyButton text={data.messageId} hint="Copy the id" />
          </>
        )
      }
    >
      <Loaded query={message}>{(loaded) => <Details key={`${id} ${held}`} message={loaded} held={held} />}</Loaded>
    </Page>
  );
}

/** A message that is done itself has still stopped, if anything that came of it has. */
function Progress({ message }: { message: Message }): ReactNode {
  const state = stateOf(message);
  const [[stopped], [dropped]] = [message.suspendedLater, message.terminatedLater];
  if (stopped && state !== "suspended") return <StoppedLater state="suspended" at={stopped.service} />;
  const isDone = state === "completed" || state === "passed on";
  return dropped && isDone ? <StoppedLater state="terminated" at={dropped.service} /> : <Status state={state} />;
}

function Details({ message, held }: { message: Message; held: number | undefined }): ReactNode {
  const { messageId: id, instances, parts } = message;
  const seesContent = useIsAmong("administrators");
  const isUnrouted = instances.some(({ code }) => code?.startsWith("routing."));
  // What is stored of an orchestration is its state, which says nothing to a person.
  const hasContent = held !== undefined || !orchestrationOf(message);
  return (
    <>
      {instances.map((instance) => (
        <Unfinished key={instance.id} instance={instance} body={parts[0]} />
      ))}
      <Successor events={message.events} />
      <UnfinishedOnPath id={id} />
      <Columns shares={hasContent ? "1fr 1fr" : "1fr"}>
        <div className="stack">
          {isUnrouted && <Routing id={id} />}
          <Timeline id={id} />
        </div>
        {hasContent && !seesContent && (
          <Card>
            <Empty icon={Lock} title="The content is not for your role">
              Only administrators see bodies and properties.
            </Empty>
          </Card>
        )}
        {hasContent && seesContent && <Content message={message} held={held} />}
      </Columns>
    </>
  );
}

/** A repair ends a message, and leaves its content in a copy. */
function Content({ message, held }: { message: Message; held: number | undefined }): ReactNode {
  const copyId = message.events.find(({ detail }) => detail?.original)?.detail?.original as string | undefined;
  const isCopied = message.parts.length === 0 && copyId !== undefined;
  const copy = useApi("GET /messages/:id", isCopied ? { id: copyId } : undefined, { once: true });
  const seen = message.instances.find((one) => one.routingFailureReport)?.routingFailureReport?.promoted;
  const note = seen ? "As it is stored, which may be before its pipeline" : "Filters see only what is promoted";
  const cards = ({ messageId, parts, context, heldBy }: Message): ReactNode => (
    <>
      <Body id={messageId} held={held} parts={parts} />
      {heldBy && (
        <p className="faint">
          This content is read from a variable of{" "}
          <Link to="/orchestrations/$name" params={{ name: heldBy.service }} search={{ instance: heldBy.id }}>
            {heldBy.service} {shortId(heldBy.id)}
          </Link>
          .
        </p>
      )}
      {seen && <Properties title="What the filters saw" note="After the pipeline" promoted={seen} written={{}} />}
      {context && <Properties title="Context" note={note} {...context} />}
    </>
  );
  return <div className="stack">{isCopied ? <Loaded query={copy}>{cards}</Loaded> : cards(message)}</div>;
}

function Properties(props: NonNullable<Message["context"]> & { title: string; note: string }): ReactNode {
  const { title, note, promoted, written } = props;
  const rows = (properties: typeof promoted, badge: ReactNode): [ReactNode, ReactNode][] =>
    Object.entries(properties)
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([key, value]) => [
        <span title={key}>{typeName(key)}</span>,
        <span className="mono">
          {formatValue(value)} {badge}
        </span>,
      ]);
  return (
    <Card title={title} note={note} padded>
      <Facts of={[...rows(promoted, <Badge tone="info">promoted</Badge>), ...rows(written, undefined)]} />
    </Card>
  );
}

function orchestrationOf({ instances, events }: Message): string | undefined {
  return (instances.find((one) => one.isOrchestration) ?? events.find(({ detail }) => detail?.shapes))?.service;
}

function kindOf(message: Message): string | undefined {
  const type = message.events.find(({ detail }) => detail?.type)?.detail?.type as string | undefined;
  return orchestrationOf(message) ?? typeName(type ?? message.instances[0]?.messageType);
}

function stateOf({ instances, events }: Message): string {
  const unfinished = ["suspended", "active", "waiting"].find((one) => instances.some(({ status }) => status === one));
  const endings = ["terminated", "repaired", "failure-routed", "split", "taken"];
  const ending = events.findLast(({ kind }) => endings.includes(kind))?.kind;
  return unfinished ?? (ending === "terminated" || ending === "repaired" ? ending : ending ? "passed on" : "completed");
}
