import { Graph, layout } from "@dagrejs/dagre";

export interface Way {
  readonly from: string;
  readonly to: string;
}

export interface Box {
  readonly id: string;
  /** Of its top left corner. */
  readonly position: { readonly x: number; readonly y: number };
  readonly width: number;
  readonly height: number;
}

const height = 62;
const [narrowest, widest] = [176, 250];

/** Places each part so that messages flow from left to right. The ids are `kind:name`. */
export function boxesOf(ids: readonly string[], ways: readonly Way[]): Box[] {
  const widths = widthsByKind(ids);
  const graph = new Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 22, ranksep: 48 });
  for (const id of ids) graph.setNode(id, { width: widths.get(kindOf(id)), height });
  // A location stays next to its port.
  for (const { from, to } of ways) graph.setEdge(from, to, { weight: kindOf(from) === "receiveLocation" ? 4 : 1 });
  layout(graph);
  return ids.map((id) => {
    const { x, y, width } = graph.node(id) as { x: number; y: number; width: number };
    return { id, position: { x: x - width / 2, y: y - height / 2 }, width, height };
  });
}

function kindOf(id: string): string {
  return id.split(":")[0]!;
}

/** The parts of one kind are all as wide as their longest name needs on two lines. */
function widthsByKind(ids: readonly string[]): Map<string, number> {
  const widths = new Map<string, number>();
  for (const id of ids) {
    const kind = kindOf(id);
    const needed = 70 + 4.5 * (id.length - kind.length);
    widths.set(kind, Math.min(widest, Math.max(needed, widths.get(kind) ?? narrowest)));
  }
  return widths;
}
