import { Braces, Repeat } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import { Button, Card, counted, Facts, useFilters } from "../../ui/index.ts";
import {
  functoidWidth,
  gridOf,
  linksThrough,
  pruned,
  rowHeight,
  spotsOf,
  type Drawing,
  type MapField,
  type MapPage,
} from "./map-layout.ts";

/** A wide grid is squeezed this far before it scrolls. */
const tightest = 0.55;
const manyFields = 60;

export function Mapper({ drawing }: { drawing: Drawing }): ReactNode {
  const { pages } = drawing;
  const [{ page: wanted, fields, chosen }, setFilters] = useFilters();
  const page = pages[Number(wanted)] ?? pages.find(({ links }) => links.length > 0)!;
  const showsAll = fields ? fields === "all" : drawing.source.length + drawing.target.length < manyFields;
  const [source, target] = useMemo(() => {
    const linked = new Set(page.links.flatMap(({ from, to }) => [from, to]));
    const isWanted = ({ id, value }: MapField): boolean => showsAll || linked.has(id) || value !== undefined;
    return [pruned(drawing.source, isWanted), pruned(drawing.target, isWanted)];
  }, [drawing, page, showsAll]);
  const functoid = page.functoids.find(({ id }) => id === chosen);
  const names = new Map([...source, ...target, ...page.functoids].map(({ id, name }) => [id, name]));

  const actions = (
    <>
      {pages.length > 1 && (
        <select
          aria-label="Page"
          value={pages.indexOf(page)}
          onChange={({ target: list }) => setFilters({ page: list.value, chosen: "" })}
        >
          {pages.map(({ name }, place) => (
            <option key={place} value={place}>
              {name}
            </option>
          ))}
        </select>
      )}
      <Button tone="quiet" onClick={() => setFilters({ fields: showsAll ? "linked" : "all" })}>
        {showsAll ? "Hide unlinked fields" : "Show unlinked fields"}
      </Button>
    </>
  );
  return (
    <Card
      title="Links"
      note={`${counted(page.links.length, "link")}, ${counted(page.functoids.length, "functoid")}`}
      actions={actions}
    >
      <Grid {...{ source, target, page }} />
      {functoid && (
        <div className="functoid-facts stack">
          <h3>{functoid.name}</h3>
          <Facts
            of={[
              ...functoid.inputs.map(
                ({ value, from }, place) =>
                  [
                    `Input ${place + 1}`,
                    value === undefined ? (
                      (names.get(from ?? "") ?? "A broken link")
                    ) : (
                      <code>{JSON.stringify(value)}</code>
                    ),
                  ] as const,
              ),
              ["Code", functoid.code && <pre>{functoid.code}</pre>],
            ]}
          />
        </div>
      )}
    </Card>
  );
}

function Grid({ source, target, page }: { source: MapField[]; target: MapField[]; page: MapPage }): ReactNode {
  const [{ chosen }, setFilters] = useFilters();
  const [hovered, setHovered] = useState<string>();
  const grid = useMemo(() => gridOf(spotsOf(source, target, page)), [source, target, page]);
  const focus = hovered ?? chosen;
  const lit = useMemo(() => linksThrough(focus ?? "", page.links), [focus, page]);
  const litEnds = new Set([...lit].flatMap(({ from, to }) => [from, to]));
  const linked = new Set(page.links.flatMap(({ from, to }) => [from, to]));

  const { width, height } = grid;
  const share = (length: number): string => `${(100 * length) / width}%`;

  const pointable = (id: string): object => ({
    "aria-pressed": id === chosen,
    "data-lit": litEnds.has(id),
    onClick: () => setFilters({ chosen: id === chosen ? "" : id }),
    onPointerEnter: () => setHovered(id),
    onPointerLeave: () => setHovered(undefined),
  });
  const tree = (label: string, fields: MapField[]): ReactNode => (
    <div className="tree" role="group" aria-label={label}>
      {fields.map(({ id, name, depth, isRecord, repeats, value }) => (
        <button
          key={id}
          {...pointable(id)}
          disabled={!linked.has(id)}
          data-record={isRecord}
          style={{ height: rowHeight, paddingLeft: 10 + depth * 14 }}
        >
          {isRecord && <Braces />}
          <span className="clipped">{name}</span>
          {repeats && <Repeat aria-label="Repeats" />}
          {value !== undefined && <code className="clipped">= {JSON.stringify(value)}</code>}
        </button>
      ))}
    </div>
  );

  return (
    <div className="mapper" data-focused={lit.size > 0}>
      {tree("Source", source)}
      <div className="grid" style={{ minWidth: width * tightest, height }}>
        <svg viewBox={`0 0 ${width} ${height}`} preserveAspectRatio="none" aria-hidden>
          {page.links.map((link, place) => (
            <path key={place} data-lit={lit.has(link)} d={grid.pathOf(link)} />
          ))}
        </svg>
        {page.functoids.map(({ id, name, role }) => {
          const { left, y } = grid.placeOf(id);
          return (
            <button
              key={id}
              {...pointable(id)}
              className="functoid clipped"
              data-role={role}
              title={name}
              style={{ top: y, left: share(left), width: share(functoidWidth) }}
            >
              {name}
            </button>
          );
        })}
      </div>
      {tree("Target", target)}
    </div>
  );
}
