// Finds the shapes that follow a correlation set which no path to them can have initialized.
import { childrenOf, shapesIn, type CorrelationSet, type Receive, type Send, type Shape } from "./model.ts";

export interface UninitializedUse {
  readonly shape: Send | Receive;
  readonly set: CorrelationSet;
}

/** Correlation sets, by the numbers of their variables. */
type Sets = ReadonlySet<number>;

/** The sets that a shape, or anything inside it, initializes. */
export function initializedIn(shape: Shape): Sets {
  const sets = shapesIn(shape).flatMap((each) => ("initializes" in each ? each.initializes : []));
  return new Set(sets.map(({ variable }) => variable));
}

/** One path that initializes a set is enough, so all that this finds would fail whenever it was reached. */
export function uninitializedUses(root: Shape): UninitializedUse[] {
  const found: UninitializedUse[] = [];
  const anywhere = initializedIn(root);

  const inTurn = (shapes: readonly Shape[], before: Sets): Sets =>
    shapes.reduce((known, shape) => after(shape, known), before);

  function after(shape: Shape, before: Sets): Sets {
    switch (shape.kind) {
      case "send":
      case "receive":
        for (const set of shape.follows) if (!before.has(set.variable)) found.push({ shape, set });
        return union([before, initializedIn(shape)]);
      case "decide":
        return union([before, ...shape.branches.map(({ body }) => after(body, before))]);
      case "listen":
        return union([before, ...shape.branches.map(({ trigger, body }) => inTurn([trigger, body], before))]);
      case "parallel": {
        const others = initializedBeside(shape.shapes);
        return union([before, ...shape.shapes.map((branch, place) => after(branch, union([before, others[place]!])))]);
      }
      case "loop":
      case "each":
        // Another round may have done it.
        return after(shape.body, union([before, initializedIn(shape.body)]));
      case "scope": {
        const done = after(shape.body, before);
        const handled = shape.handlers.map(({ body }) => after(body, done));
        const compensation = shape.transaction?.compensation;
        if (!compensation) return union([done, ...handled]);
        // It may run at any later time.
        after(compensation, anywhere);
        return union([done, ...handled, initializedIn(compensation)]);
      }
      default:
        return inTurn(childrenOf(shape), before);
    }
  }

  after(root, new Set());
  return found;
}

/** For each branch, what the others initialize. */
function initializedBeside(branches: readonly Shape[]): Sets[] {
  const own = branches.map(initializedIn);
  const all = [...union(own)];
  const shared = all.filter((set) => own.filter((sets) => sets.has(set)).length > 1);
  return own.map((sets) => new Set([...shared, ...all.filter((set) => !sets.has(set))]));
}

function union(all: readonly Sets[]): Sets {
  return new Set(all.flatMap((sets) => [...sets]));
}
