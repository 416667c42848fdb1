import { interned } from "../names.ts";
import type { NodeKind, XmlNode, XmlTree } from "../tree.ts";

/** What a step asks of a node. A part that is undefined matches anything. */
export class NodeTest {
  readonly kind: NodeKind | undefined;
  readonly local: string | undefined;
  readonly namespace: string | undefined;
  /** Equal for equal tests. */
  readonly key: string;

  constructor(kind?: NodeKind, local?: string, namespace?: string) {
    this.kind = kind;
    this.local = local && interned(local);
    this.namespace = namespace && interned(namespace);
    this.key = interned(JSON.stringify([kind, local, namespace]));
  }

  matches(tree: XmlTree, node: XmlNode): boolean {
    const name = tree.name(node);
    return (
      (this.local === undefined || this.local === name.local) &&
      (this.kind === undefined || this.kind === tree.kind(node)) &&
      (this.namespace === undefined || this.namespace === name.namespace)
    );
  }
}

export const anyNode = new NodeTest();
