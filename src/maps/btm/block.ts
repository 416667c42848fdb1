import type { Functoid, Input } from "./grid.ts";
import { tag, type Attributes, type Markup } from "./markup.ts";
import type { SchemaNode } from "./schema-node.ts";

/** Where the walk of the target stands in the source. */
export interface Stance {
  /** The XSLT's current node. */
  readonly context: SchemaNode;
  /** The place just before each open loop, outermost first. */
  readonly beforeLoops: readonly Block[];
  /** The current row of each Table Looping functoid that is open. */
  readonly rows: ReadonlyMap<Input, readonly Input[]>;
  /** For each Looping functoid that is open, the input being looped over and all of its inputs. */
  readonly branches: readonly { readonly current: SchemaNode; readonly all: readonly SchemaNode[] }[];
}

/** A list of XSLT instructions that is being written, with the variables that can be seen from it. */
export class Block {
  readonly stance: Stance;
  readonly #markup: Markup[];
  readonly #outer: Block | undefined;
  readonly #variables = new Map<Functoid, string>();

  constructor(markup: Markup[], stance: Stance, outer?: Block) {
    this.#markup = markup;
    this.stance = stance;
    this.#outer = outer;
  }

  static atRoot(markup: Markup[], context: SchemaNode): Block {
    return new Block(markup, { context, beforeLoops: [], rows: new Map(), branches: [] });
  }

  add(...markup: readonly Markup[]): void {
    this.#markup.push(...markup);
  }

  /** Adds an element, and gives the block inside it. */
  open(name: string, attributes?: Attributes): Block {
    const opened = tag(name, attributes);
    this.add(opened);
    return new Block(opened.children, this.stance, this);
  }

  when(test: string): Block {
    return this.open("xsl:if", { test });
  }

  loop(select: string, context: SchemaNode): Block {
    const before: Markup[] = [];
    this.add(before);
    const beforeLoops = [...this.stance.beforeLoops, new Block(before, this.stance, this)];
    return this.open("xsl:for-each", { select }).moved({ context, beforeLoops });
  }

  /** The same list, seen from elsewhere. Values that were worked out before no longer hold. */
  moved(change: Partial<Stance>): Block {
    return new Block(this.#markup, { ...this.stance, ...change });
  }

  remember(functoid: Functoid, variable: string): void {
    this.#variables.set(functoid, variable);
  }

  recall(functoid: Functoid): string | undefined {
    return this.#variables.get(functoid) ?? this.#outer?.recall(functoid);
  }
}
