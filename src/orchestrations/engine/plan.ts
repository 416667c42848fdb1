import { hash } from "node:crypto";
import { childrenOf, shapesIn, type CorrelationSet, type Process, type Receive, type Shape } from "../model.ts";
import type { Activation, Contract, Slot } from "../orchestration.ts";
import type { Progress } from "./state.ts";

/** How messages reach one receive. */
interface Route {
  readonly activation: string | undefined;
  readonly slot: Slot | undefined;
  /** The sets that give the slot its values. */
  readonly sets: readonly CorrelationSet[];
}

function idOf(...content: unknown[]): string {
  return hash("sha256", JSON.stringify(content), "base64url").slice(0, 12);
}

function distinct<T extends { readonly id: string }>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [item.id, item])).values()];
}

/** What is worked out once about a process: its contract, and which receives lie ahead of where. */
export class Plan {
  readonly process: Process;
  readonly contract: Contract;
  readonly shapes: ReadonlyMap<number, Shape>;
  readonly #routes = new Map<Receive, Route>();
  readonly #receives = new Map<Shape, readonly Receive[]>();
  readonly #inCompensation: readonly Receive[];

  constructor(process: Process) {
    const { name, ports, root, variables } = process;
    const all = shapesIn(root);
    this.process = process;
    this.shapes = new Map(all.map((shape) => [shape.id, shape]));
    const inParallel = new Set(all.flatMap((shape) => (shape.kind === "parallel" ? this.#within(shape) : [])));
    const blocks = all.flatMap((shape) => (shape.kind === "scope" ? (shape.transaction?.compensation ?? []) : []));
    this.#inCompensation = blocks.flatMap((block) => this.#within(block));
    for (const receive of this.#within(root))
      this.#routes.set(receive, routeOf(name, receive, inParallel.has(receive)));

    const routes = [...this.#routes.values()];
    const activations = [...this.#routes].flatMap(([receive, { activation: id }]): Activation[] => {
      if (id === undefined) return [];
      const followers = routes.filter(({ sets }) => sets.every((set) => receive.initializes.includes(set)));
      const convoy = [...new Set(followers.flatMap(({ slot }) => slot?.id ?? []))];
      return [{ id, port: receive.boundPort, filter: receive.filter, convoy }];
    });
    const slots = distinct(routes.flatMap(({ slot }) => slot ?? []));
    this.contract = { name, ports, activations: distinct(activations), slots, variables };
  }

  route(receive: Receive): Route {
    return this.#routes.get(receive)!;
  }

  /** The receives that are running or may yet run. Some come twice. */
  ahead(root: Progress): Receive[] {
    const found = [...this.#inCompensation];
    this.#collect(this.process.root, root, found);
    return found;
  }

  #collect(shape: Shape, progress: Progress | undefined, found: Receive[]): void {
    const whole = (inner: Shape): unknown => found.push(...this.#within(inner));
    if (progress === undefined) return void whole(shape);
    const { at, inner, branches } = progress;
    if (shape.kind === "sequence") {
      shape.shapes.slice(at).forEach((each, index) => this.#collect(each, index === 0 ? inner : undefined, found));
    } else if (shape.kind === "parallel" && branches) {
      shape.shapes.forEach((each, index) => branches[index] && this.#collect(each, branches[index], found));
      // Until a convoy is complete, a repeat of one of its messages must not start a rival to this instance.
      const joining = this.#within(shape).filter((receive) => receive.activates);
      if (joining.some((receive) => found.includes(receive))) found.push(...joining);
    } else if ((shape.kind === "decide" || shape.kind === "listen") && at !== undefined) {
      this.#collect(shape.branches[at]!.body, inner, found);
    } else if (shape.kind === "finally" && shape.onlyIfStopped && at === undefined) {
      whole(shape.cleanup);
      this.#collect(shape.body, inner, found);
    } else if (shape.kind === "scope" && !shape.transaction?.atomic && !progress.fault) {
      if (at === undefined) for (const { body } of shape.handlers) whole(body);
      if (!progress.isEnding) this.#collect(at === undefined ? shape.body : shape.handlers[at]!.body, inner, found);
    } else whole(shape);
  }

  #within(shape: Shape): readonly Receive[] {
    let found = this.#receives.get(shape);
    if (!found) {
      found = shape.kind === "receive" ? [shape] : childrenOf(shape).flatMap((child) => this.#within(child));
      this.#receives.set(shape, found);
    }
    return found;
  }
}

function routeOf(orchestration: string, receive: Receive, isInParallel: boolean): Route {
  const { activates, boundPort: port, filter, role } = receive;
  const activation = activates ? idOf(port, filter) : undefined;
  const isByToken = role === "response" || receive.port.isSelfCorrelating;
  // In a parallel convoy, each activating receive follows what the first of them initialized.
  const sets = isByToken ? [] : activates && isInParallel ? receive.initializes : receive.follows;
  const correlates = sets.flatMap(({ properties }) => properties);
  const slot =
    sets.length > 0 ? { id: idOf(orchestration, port, filter, correlates), port, filter, correlates } : undefined;
  return { activation, slot, sets };
}
