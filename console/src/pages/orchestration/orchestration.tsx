import "./orchestration.css";
import { Link, useParams } from "@tanstack/react-router";
import { Minus, Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { callApi, useApi, type Output } from "../../api.ts";
import { useIsAmong } from "../../session.ts";
import { ActionButton, Button, counted, Loaded, Page, useAction, useFilters } from "../../ui/index.ts";
import { shortId } from "../message/links.tsx";
import { InstancePanel, InstancesPanel, ShapePanel } from "./panels.tsx";
import { Shapes, type Drawing, type Selection } from "./shapes.tsx";

type Path = Output<"GET /instances/:id/path">;

const zoomStep = 1.25;

export default function OrchestrationPage(): ReactNode {
  const { name } = useParams({ from: "/shell/orchestrations/$name" });
  const [{ instance: id }] = useFilters();
  const path = useApi("GET /instances/:id/path", id ? { id } : undefined, { live: true });
  const deployment = path.data?.deployment ?? undefined;
  const drawing = useApi("GET /orchestrations/:name", id && path.isPending ? undefined : { name, deployment });
  const { application, breakpoints = [] } = drawing.data ?? {};
  const mayAct = useIsAmong("operators");
  const clear = (): Promise<string> =>
    callApi("PUT /orchestrations/:name/breakpoints", { name, shapes: [] }).then(() => "The breakpoints are cleared.");

  return (
    <Page
      title={id ? `Instance ${shortId(id)}` : name}
      trail={[
        { title: "Applications", to: "/applications" },
        ...(application
          ? [{ title: application, to: "/applications/$name", params: { name: application } } as const]
          : []),
        ...(id ? [{ title: name, to: "/orchestrations/$name", params: { name } } as const] : []),
      ]}
      actions={
        <>
          {mayAct && breakpoints.length > 0 && (
            <ActionButton run={clear}>Clear {counted(breakpoints.length, "breakpoint")}</ActionButton>
          )}
          {id && (
            <Link to="/messages/$id" params={{ id }} className="button">
              Show the whole path
            </Link>
          )}
        </>
      }
      fills
    >
      <Loaded query={drawing}>
        {(drawn) => (
          <Workbench key={`${name} ${deployment}`} name={name} drawing={drawn} path={path.data}>
            {id ? (
              <Loaded query={path}>{(loaded) => <InstancePanel id={id} path={loaded} />}</Loaded>
            ) : (
              <InstancesPanel name={name} />
            )}
          </Workbench>
        )}
      </Loaded>
    </Page>
  );
}

interface Shown {
  readonly name: string;
  readonly drawing: Drawing;
  readonly path: Path | undefined;
}

function Workbench({ children, ...shown }: Shown & { children: ReactNode }): ReactNode {
  const [selected, setSelected] = useState<number>();
  const figure = shown.drawing.figures.find(({ id }) => id === selected);
  return (
    <div className="workbench">
      <Canvas {...shown} selected={selected} onSelect={setSelected} />
      <aside className="inspector stack">
        {figure && <ShapePanel figure={figure} />}
        {children}
      </aside>
    </div>
  );
}

function Canvas({ name, drawing, path, ...selection }: Shown & Selection): ReactNode {
  const [zoom, setZoom] = useState(1);
  const { breakpoints } = drawing;
  const toggle = useAction(async (shape: string) => {
    const isSet = breakpoints.includes(shape);
    const shapes = isSet ? breakpoints.filter((one) => one !== shape) : [...breakpoints, shape];
    await callApi("PUT /orchestrations/:name/breakpoints", { name, shapes });
    return isSet ? undefined : `Every instance will be suspended before "${shape}".`;
  });
  const mayAct = useIsAmong("operators");
  return (
    <div className="canvas-frame">
      <div className="canvas" tabIndex={0} aria-label="Shapes" role="group">
        <div style={{ zoom }}>
          <Shapes drawing={drawing} path={path} {...selection} onBreakpoint={mayAct ? toggle.mutate : undefined} />
        </div>
      </div>
      <div className="zoom">
        <Button icon={Plus} hint="Zoom in" disabled={zoom >= 1} onClick={() => setZoom(zoom * zoomStep)} />
        <Button icon={Minus} hint="Zoom out" disabled={zoom < 0.25} onClick={() => setZoom(zoom / zoomStep)} />
      </div>
    </div>
  );
}
