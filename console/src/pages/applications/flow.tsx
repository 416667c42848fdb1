import "@xyflow/react/dist/base.css";
import "./flow.css";
import { Link } from "@tanstack/react-router";
import {
  Background,
  Controls,
  Handle,
  MarkerType,
  Position,
  ReactFlow,
  type Node,
  type NodeProps,
} from "@xyflow/react";
import { Bell, Inbox, Waypoints, X } from "lucide-react";
import { createContext, use, useMemo, type ReactNode } from "react";
import { useApi, type Output } from "../../api.ts";
import {
  Ago,
  Badge,
  Breakable,
  Button,
  Empty,
  Facts,
  formatNumber,
  Loaded,
  toneOf,
  useFilters,
} from "../../ui/index.ts";
import { boxesOf, type Way } from "./flow-layout.ts";
import { keyOfPart, partKinds, type Part } from "./part-kinds.ts";
import { PartStatus, PartSwitches, type Application } from "./parts.tsx";

type Overview = Output<"GET /overview">;

/** What changes every few seconds reaches the nodes this way, and leaves the diagram itself alone. */
const Live = createContext<{ parts: ReadonlyMap<string, Part>; overview?: Overview }>({ parts: new Map() });

const nodeTypes = { part: PartNode };
const arrow = { type: MarkerType.ArrowClosed, width: 14, height: 14, color: "var(--line-strong)" };

export default function Flow({ application }: { application: Application }): ReactNode {
  const flow = useApi("GET /applications/:name/flow", { name: application.name });
  const { data: overview } = useApi("GET /overview", {}, { live: true });
  const [{ part: chosen = "" }] = useFilters();
  const parts = new Map(application.parts.map((part) => [keyOfPart(part), part]));
  const part = parts.get(chosen);
  if (parts.size === 0)
    return (
      <Empty icon={Waypoints} title="Nothing flows here">
        This application has no ports. It may hold schemas and maps for others.
      </Empty>
    );
  return (
    <Live value={{ parts, overview }}>
      <Loaded query={flow}>
        {({ items }) => (
          <div className="workbench">
            <Diagram ways={items} />
            {part ? <Inspector part={part} /> : <Summary {...application} />}
          </div>
        )}
      </Loaded>
    </Live>
  );
}

function Diagram({ ways }: { ways: readonly Way[] }): ReactNode {
  const { parts, overview } = use(Live);
  const [{ part: chosen }, setFilters] = useFilters();
  const ids = JSON.stringify([...new Set([...parts.keys(), ...ways.flatMap(({ from, to }) => [from, to])])]);
  const nodes = useMemo<Node[]>(
    () => boxesOf(JSON.parse(ids) as string[], ways).map((box) => ({ ...box, type: "part", data: {} })),
    [ids, ways],
  );
  const isBusy = (id: string): boolean =>
    parts.get(id)?.kind === "receivePort" || !parts.has(id)
      ? ways.some(({ from, to }) => to === id && from.startsWith("receive") && isBusy(from))
      : rateOf(parts.get(id)!, overview) > 0;
  const edges = ways.map(({ from, to }) => ({
    id: JSON.stringify([from, to]),
    source: from,
    target: to,
    markerEnd: arrow,
    className: chosen === from || chosen === to ? "chosen" : isBusy(from) && isBusy(to) ? "busy" : undefined,
  }));
  return (
    <ReactFlow
      aria-label="Flow"
      {...{ nodes, edges, nodeTypes }}
      fitView
      fitViewOptions={{ maxZoom: 1.1, padding: "24px" }}
      minZoom={0.1}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      onPaneClick={() => setFilters({ part: "" })}
    >
      <Background gap={20} />
      <Controls showInteractive={false} />
    </ReactFlow>
  );
}

function workOf({ kind, name }: Part, overview: Overview | undefined): Overview["services"][number] | undefined {
  return kind === "receivePort" ? undefined : overview?.services.find((one) => one.name === name);
}

function rateOf(part: Part, overview: Overview | undefined): number {
  const { received = 0, sent = 0, completed = 0 } = workOf(part, overview)?.rates ?? {};
  return received + sent + completed;
}

function PartNode({ id }: NodeProps): ReactNode {
  const part = use(Live).parts.get(id);
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      {part ? <OwnNode part={part} /> : <OuterNode id={id} />}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  );
}

function OwnNode({ part }: { part: Part }): ReactNode {
  const { overview } = use(Live);
  const [{ part: chosen }, setFilters] = useFilters();
  const { kind, name, adapter, state } = part;
  const { icon: Icon, title } = partKinds[kind];
  const { suspended = 0, waiting = 0 } = workOf(part, overview) ?? {};
  const rate = rateOf(part, overview);
  const isFailing =
    kind === "receiveLocation" && overview?.locations.some((one) => one.name === name && one.state === "failing");
  const shownState = isFailing ? "failing" : state;
  return (
    <button
      className="flow-node"
      data-kind={kind}
      aria-pressed={chosen === keyOfPart(part)}
      title={name}
      onClick={() => setFilters({ part: keyOfPart(part) })}
    >
      <span className="tile">
        <Icon />
      </span>
      <span className="grow">
        <strong>
          <Breakable text={name} />
        </strong>
        <small className="faint clipped">
          {adapter ?? title}
          {rate > 0 && ` · ${formatNumber(rate)}/s`}
        </small>
      </span>
      <span className="flags">
        {shownState && toneOf(shownState) !== "good" && <Badge tone={toneOf(shownState)}>{shownState}</Badge>}
        {waiting > 0 && <Badge tone="info">{formatNumber(waiting)} waiting</Badge>}
        {suspended > 0 && <Badge tone="bad">{formatNumber(suspended)} suspended</Badge>}
      </span>
    </button>
  );
}

const sources = new Map([
  ["box", { icon: Inbox, name: "Message box", note: "Routed by filter" }],
  ["alerts", { icon: Bell, name: "Alerts", note: "Notices of incidents" }],
]);

/** The message box, the alerts, or a port of another application. */
function OuterNode({ id }: { id: string }): ReactNode {
  const foreign = { icon: Inbox, name: id.slice(id.indexOf(":") + 1), note: "Not in this application" };
  const { icon: Icon, name, note } = sources.get(id) ?? foreign;
  return (
    <div className="flow-node outer">
      <span className="tile">
        <Icon />
      </span>
      <span className="grow">
        <strong className="clipped">{name}</strong>
        <small className="faint clipped">{note}</small>
      </span>
    </div>
  );
}

function Summary({ name, description, release, references, parts }: Application): ReactNode {
  const kinds = Object.entries(partKinds).map(([kind, { title }]) => {
    const count = parts.filter((part) => part.kind === kind).length;
    return [`${title}s`, count > 0 && count] as const;
  });
  return (
    <aside className="inspector stack" aria-label={name}>
      <h2>{name}</h2>
      {description && <p className="muted">{description}</p>}
      <Facts
        of={[
          ...kinds,
          ["Release", release.version],
          ["Environment", release.env],
          ["Refers to", references.join(", ") || undefined],
        ]}
      />
      <p className="faint">
        Choose a part to see its settings, or to start or stop it. Dashed lines carry messages now.
      </p>
    </aside>
  );
}

function Inspector({ part }: { part: Part }): ReactNode {
  const { overview } = use(Live);
  const [, setFilters] = useFilters();
  const { kind, name, filter } = part;
  const work = workOf(part, overview);
  const location = kind === "receiveLocation" ? overview?.locations.find((one) => one.name === name) : undefined;
  const count = (status: string, amount = 0): ReactNode =>
    amount > 0 && (
      <Link to="/instances" search={{ service: name, status }}>
        {formatNumber(amount)}
      </Link>
    );
  return (
    <aside className="inspector stack" aria-label={name}>
      <header className="row">
        <h2 className="grow">{name}</h2>
        <Button icon={X} hint="Close" onClick={() => setFilters({ part: "" })} />
      </header>
      <Facts
        of={[
          ["Kind", `${partKinds[kind].title}${part.twoWay ? ", two-way" : ""}`],
          ["State", part.state && <PartStatus {...part} />],
          ["Trouble", location?.reason],
          ["Last good poll", location?.lastPollAt && <Ago at={location.lastPollAt} />],
          ["Adapter", part.adapter],
          ["Address", part.address],
          ["Pipeline", part.pipeline],
          ["Maps", part.maps?.join(", ")],
          ["Members", part.members?.join(", ")],
          ["Filter", filter ? <code>{filter}</code> : undefined],
          ["Host", part.host],
          ["Waiting", count("waiting", work && work.waiting + work.dehydrated)],
          ["Suspended", count("suspended", work?.suspended)],
        ]}
      />
      <div className="row">
        {kind === "orchestration" && (
          <Link to="/orchestrations/$name" params={{ name }} className="button" data-tone="primary">
            Show its shapes
          </Link>
        )}
        <PartSwitches {...part} />
      </div>
    </aside>
  );
}
