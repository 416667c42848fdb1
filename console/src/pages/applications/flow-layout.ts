import { Graph, layout } from "@dagrejs/dagre";

export interface Way {
  readonly from: string;
  readonly to: string;
}

export const nodeSize = { width: 184, height: 56 };

/** The top left corner of each node, so that messages flow from left to right. */
export function placesOf(ids: readonly string[], ways: readonly Way[]): Map<string, { x: number; y: number }> {
  const graph = new Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 28, ranksep: 44 });
  for (const id of ids) graph.setNode(id, { ...nodeSize });
  // A location stays next to its port.
  for (const { from, to } of ways) graph.setEdge(from, to, { weight: from.startsWith("receiveLocation:") ? 4 : 1 });
  layout(graph);
  return new Map(
    ids.map((id) => {
      const { x, y } = graph.node(id) as { x: number; y: number };
      return [id, { x: x - nodeSize.width / 2, y: y - nodeSize.height / 2 }];
    }),
  );
}
