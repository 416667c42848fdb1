import {
  ArrowDownToLine,
  ArrowUpRight,
  Ban,
  Braces,
  Columns2,
  CornerDownLeft,
  Ear,
  GitFork,
  Layers,
  Minus,
  Pause,
  Plus,
  Plug,
  Repeat,
  Rocket,
  Shuffle,
  SquareDashed,
  Timer,
  Undo2,
  type LucideIcon,
} from "lucide-react";
import { createContext, use, useState, type ReactNode } from "react";
import type { Output } from "../../api.ts";
import { Badge, Breakable } from "../../ui/index.ts";

export type Drawing = Output<"GET /orchestrations/:name">;
export type Figure = Drawing["figures"][number];
type Path = Output<"GET /instances/:id/path">;

const kinds: Record<string, readonly [title: string, icon: LucideIcon]> = {
  receive: ["Receive", ArrowDownToLine],
  send: ["Send", ArrowUpRight],
  action: ["Expression", Braces],
  transform: ["Transform", Shuffle],
  task: ["Task", Plug],
  delay: ["Delay", Timer],
  decide: ["Decide", GitFork],
  listen: ["Listen", Ear],
  parallel: ["Parallel", Columns2],
  each: ["For each", Columns2],
  loop: ["Loop", Repeat],
  scope: ["Scope", SquareDashed],
  finally: ["Scope", SquareDashed],
  sequence: ["Group", Layers],
  exit: ["Leave", CornerDownLeft],
  compensate: ["Compensate", Undo2],
  start: ["Start", Rocket],
  suspend: ["Suspend", Pause],
  terminate: ["Terminate", Ban],
};

/** Their lanes part and join again. Those of the others stand in a frame. */
const branching = new Set(["decide", "listen", "parallel"]);

export interface Selection {
  readonly selected: number | undefined;
  readonly onSelect: (id: number | undefined) => void;
}

interface Props extends Selection {
  readonly drawing: Drawing;
  readonly path: Path | undefined;
  readonly onBreakpoint: ((shape: string) => void) | undefined;
}

interface Scene extends Props {
  readonly figures: ReadonlyMap<number, Figure>;
  /** How often each shape has run. */
  readonly runs: ReadonlyMap<string, number>;
}

const SceneContext = createContext<Scene | undefined>(undefined);

export function kindTitle({ kind }: Figure): string {
  return kinds[kind]?.[0] ?? kind;
}

export function Shapes(props: Props): ReactNode {
  const { drawing, path } = props;
  const runs = new Map<string, number>();
  for (const name of path?.steps.flatMap(({ shapes }) => shapes) ?? []) runs.set(name, (runs.get(name) ?? 0) + 1);
  const figures = new Map(drawing.figures.map((figure) => [figure.id, figure]));
  return (
    <SceneContext value={{ ...props, figures, runs }}>
      <div className="lane process" data-following={path !== undefined}>
        <span className="terminal" ref={path?.instance ? undefined : reveal} />
        <Figures ids={drawing.top} />
        <span className="terminal" />
      </div>
    </SceneContext>
  );
}

function Figures({ ids }: { ids: readonly number[] }): ReactNode {
  const { figures } = use(SceneContext)!;
  return ids.map((id) => <Drawn key={id} figure={figures.get(id)!} />);
}

function Drawn({ figure }: { figure: Figure }): ReactNode {
  const { kind, lanes } = figure;
  const [isOpen, setOpen] = useState(true);
  if (lanes.length === 0) return <Shape figure={figure} />;
  const fold = (
    <button className="fold" aria-label="Show what it holds" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
      {isOpen ? <Minus /> : <Plus />}
    </button>
  );
  return (
    <div className={branching.has(kind) ? "fork" : "frame"}>
      <Shape figure={figure}>{fold}</Shape>
      <div className="lanes" hidden={!isOpen}>
        {lanes.map(({ title, figures }, place) => (
          <div key={place} className="lane">
            {title && <span className="lane-title">{title}</span>}
            <Figures ids={figures} />
          </div>
        ))}
      </div>
    </div>
  );
}

function Shape({
  figure: { id, kind, name, note, file, line },
  children,
}: {
  figure: Figure;
  children?: ReactNode;
}): ReactNode {
  const { drawing, path, runs, selected, onSelect, onBreakpoint } = use(SceneContext)!;
  const [title, Icon] = kinds[kind] ?? [kind, Braces];
  const times = runs.get(name ?? "") ?? 0;
  const { status, reason } = path?.instance ?? { status: "terminated", reason: path?.termination?.suspension };
  // An instance's reason names the shapes at which it stands.
  const isHere = name !== undefined && reason?.includes(`"${name}"`);
  const progress = isHere ? status : times > 0 ? "ran" : name === undefined ? undefined : "ahead";
  const hasBreakpoint = name !== undefined && drawing.breakpoints.includes(name);
  return (
    <div
      className="shape"
      data-kind={kind}
      data-progress={path && progress}
      title={file && [note, `${file}:${line}`].filter(Boolean).join("\n")}
      ref={isHere ? reveal : undefined}
    >
      <button
        className="select-shape"
        aria-label={`Show ${name ?? title}`}
        aria-pressed={selected === id}
        onClick={() => onSelect(selected === id ? undefined : id)}
      />
      <span className="tile">
        <Icon />
      </span>
      <span className="grow">
        <strong>
          <Breakable text={name ?? title} />
        </strong>
        {name !== undefined && <small className="faint clipped">{[title, note].filter(Boolean).join(" · ")}</small>}
      </span>
      {isHere && <Badge tone={status === "suspended" || status === "terminated" ? "bad" : "info"}>{status}</Badge>}
      {!isHere && times > 1 && <Badge tone="good">{times}×</Badge>}
      {name !== undefined && (hasBreakpoint || onBreakpoint) && (
        <button
          className="breakpoint"
          aria-label={`Breakpoint before ${name}`}
          aria-pressed={hasBreakpoint}
          title={hasBreakpoint ? "Instances are suspended here" : "Suspend every instance before this shape"}
          disabled={!onBreakpoint}
          onClick={() => onBreakpoint?.(name)}
        />
      )}
      {children}
    </div>
  );
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "center", inline: "center" });
}
