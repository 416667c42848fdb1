import type { Output } from "../../api.ts";

export type Drawing = NonNullable<Output<"GET /applications/:application/maps/:path">["drawing"]>;
export type MapField = Drawing["source"][number];
export type MapPage = Drawing["pages"][number];
export type Link = MapPage["links"][number];

export const rowHeight = 26;

/** The middle of a field or functoid. `column` is 0 for the source, and the highest for the target. */
export interface Spot {
  readonly column: number;
  readonly y: number;
}

/** Puts each functoid to the right of all that feed it, and as nearly level with what it feeds as there is room for. */
export function spotsOf(source: readonly MapField[], target: readonly MapField[], page: MapPage): Map<string, Spot> {
  const inputs = neighbours(page.links, "to", "from");
  const outputs = neighbours(page.links, "from", "to");
  const columns = new Map(source.map(({ id }) => [id, 0]));
  function columnOf(id: string): number {
    // Set first, so that a map whose functoids feed each other in a circle is drawn too.
    if (!columns.has(id)) columns.set(id, 1).set(id, 1 + Math.max(0, ...(inputs.get(id) ?? []).map(columnOf)));
    return columns.get(id)!;
  }
  const last = 1 + Math.max(0, ...page.functoids.map(({ id }) => columnOf(id)));
  const rows = (fields: readonly MapField[], column: number): [string, Spot][] =>
    fields.map(({ id }, place) => [id, { column, y: (place + 0.5) * rowHeight }]);
  const spots = new Map([...rows(source, 0), ...rows(target, last)]);

  for (let column = last - 1; column > 0; column--) {
    const wishes = page.functoids
      .filter(({ id }) => columnOf(id) === column)
      .map(({ id }) => ({ id, y: Math.min(...(outputs.get(id) ?? []).map((to) => spots.get(to)?.y ?? Infinity)) }))
      .sort((a, b) => a.y - b.y);
    let free = rowHeight / 2;
    for (const wish of wishes) {
      const y = Math.max(free, Number.isFinite(wish.y) ? wish.y : 0);
      spots.set(wish.id, { column, y });
      free = y + rowHeight;
    }
  }
  return spots;
}

/** Lengths across the grid stretch with it. */
export const functoidWidth = 124;
const gap = 36;
const margin = 96;

export interface MapGrid {
  readonly width: number;
  readonly height: number;
  placeOf(id: string): { left: number; y: number };
  /** For an SVG path. */
  pathOf(link: Link): string;
}

export function gridOf(spots: ReadonlyMap<string, Spot>): MapGrid {
  const all = [...spots.values()];
  const last = Math.max(1, ...all.map(({ column }) => column));
  const width = 2 * margin + (last - 1) * (functoidWidth + gap) - gap;
  const taken = new Set(all.map(({ column, y }) => `${column} ${y}`));
  const leftOf = (column: number): number => (column === last ? width : margin + (column - 1) * (functoidWidth + gap));
  const rightOf = (column: number): number => (column === 0 ? 0 : leftOf(column) + functoidWidth);
  const curve = (column: number, from: number, to: number): string => {
    const [start, end] = [rightOf(column), leftOf(column + 1)];
    return `H${start}C${(start + end) / 2} ${from} ${(start + end) / 2} ${to} ${end} ${to}`;
  };
  return {
    width,
    height: Math.max(...all.map(({ y }) => y)) + rowHeight / 2 + 1,
    placeOf: (id) => ({ left: leftOf(spots.get(id)!.column), y: spots.get(id)!.y }),
    pathOf(link) {
      const [from, to] = [spots.get(link.from)!, spots.get(link.to)!];
      let path = `M${rightOf(from.column)} ${from.y}`;
      for (let { column, y } = from; column < to.column; column++) {
        // It passes under a functoid that is in its way, as it would seem to end there if it went behind it.
        const next = column + 1 < to.column && taken.has(`${column + 1} ${to.y}`) ? to.y + rowHeight / 2 : to.y;
        path += curve(column, y, next);
        y = next;
      }
      return path;
    },
  };
}

/** All the links that lead to a field or functoid, and all that lead on from it. */
export function linksThrough(id: string, links: readonly Link[]): Set<Link> {
  const follow = (near: keyof Link, far: keyof Link): Link[] => {
    const next = neighbours(links, near, far);
    const reached = new Set([id]);
    for (const one of reached) for (const other of next.get(one) ?? []) reached.add(other);
    return links.filter((link) => reached.has(link[near]));
  };
  return new Set([...follow("from", "to"), ...follow("to", "from")]);
}

/** The fields that `isWanted`, with the records that hold them. */
export function pruned(fields: readonly MapField[], isWanted: (field: MapField) => boolean): MapField[] {
  let keptDepth = 0;
  const kept = fields.toReversed().filter((field) => {
    const isKept = isWanted(field) || field.depth < keptDepth;
    if (isKept) keptDepth = field.depth;
    return isKept;
  });
  return kept.reverse();
}

function neighbours(links: readonly Link[], near: keyof Link, far: keyof Link): Map<string, string[]> {
  const found = new Map<string, string[]>();
  for (const link of links) {
    if (!found.has(link[near])) found.set(link[near], []);
    found.get(link[near])!.push(link[far]);
  }
  return found;
}
