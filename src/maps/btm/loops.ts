import { isCondition, plays, steers, type Functoid, type Grid, type Input, type SourceInput } from "./grid.ts";
import type { LevelMatching, MapOptions } from "./map-file.ts";
import type { SchemaNode } from "./schema-node.ts";

/** Source nodes to loop over, outermost first. */
export type LoopPath = readonly SchemaNode[];

/** The loops that lead to a node. An optional record is a loop of at most one pass. */
export function loopPath(node: SchemaNode): LoopPath {
  return node.lineage.filter((step) => step.parent && (step.repeats || (step.optional && step.isRecord)));
}

/** The source nodes that a Looping or a Table Looping functoid goes through. */
export function loopedBy(functoid: Functoid): SchemaNode[] {
  const nodes = functoid.inputs.filter((input) => input.kind === "node").map(({ node }) => node);
  return functoid.type.role === "table" ? nodes.slice(0, 1) : nodes;
}

/** The nodes that an Index functoid's positions apply to, innermost first. */
export function indexedBy({ inputs: [field, ...positions] }: Functoid): SchemaNode[] {
  if (field?.kind !== "node") return [];
  return recordOf(field.node).lineage.slice(1).toReversed().slice(0, positions.length);
}

/** A field that does not repeat is counted with its record. */
function recordOf(node: SchemaNode): SchemaNode {
  return node.repeats || node.isRecord ? node : (node.parent ?? node);
}

/** One link's wish that a target node should stand in some loops. */
interface Demand {
  readonly input: Input;
  readonly path: LoopPath;
}

/** Works out which source loops each target node stands in, where no Looping functoid says so. */
export class Loops {
  readonly #grid: Grid;
  readonly #options: MapOptions;
  readonly #demands = new Map<SchemaNode, Demand[]>();
  readonly #drivers = new Map<Functoid, readonly SourceInput[]>();
  readonly #tables = new Map<Functoid, readonly Input[]>();
  readonly #matchings = new Map<SchemaNode, LevelMatching>();

  constructor(grid: Grid, options: MapOptions) {
    this.#grid = grid;
    this.#options = options;
    for (const target of grid.targets) {
      for (const input of grid.inputsOf(target)) if (!plays(input, "looping", "table")) this.#addLink(input, target);
    }
  }

  /** The loops that the links into a target node and its fields ask for, beyond those that are open at `context`. */
  inferred(target: SchemaNode, context: SchemaNode, counts: (input: Input) => boolean): LoopPath {
    const demands = (this.#demands.get(target) ?? []).filter(({ input }) => counts(input));
    const own = this.#grid.inputsOf(target);
    // A link from record to record says outright which loop is meant.
    const outright = demands.filter(
      ({ input }) => target.isRecord && input.kind === "node" && input.node.isRecord && own.includes(input),
    );
    // A record that gathers values is tested once, not for each of them.
    const gathers = target.isRecord && demands.some(({ input }) => plays(input, "flattening"));
    const chosen = outright.length > 0 ? outright : demands.filter(({ input }) => !(gathers && isCondition(input)));
    const { path, rival } = merge(chosen.map((demand) => demand.path.filter((loop) => !loop.contains(context))));
    if (rival?.repeats && path.some((loop) => loop.repeats && !loop.contains(rival))) {
      const message = `${target.path} is fed by the unrelated loops ${path.at(-1)!.path} and ${rival.path}, and follows the first. Add a Looping functoid if it should follow both.`;
      this.#grid.report("map.several-loops", "warning", message, { file: this.#grid.file }, target.path);
    }
    return path;
  }

  /** The source nodes whose repetition an input passes on. A functoid that gathers or picks values stops it. */
  driversOf(input: Input): readonly SourceInput[] {
    if (input.kind !== "functoid") return input.kind === "node" ? [input] : [];
    let drivers = this.#drivers.get(input);
    if (!drivers) this.#drivers.set(input, (drivers = [...new Set(this.#driversThrough(input))]));
    return drivers;
  }

  /** The node whose occurrences a cumulative functoid gathers, and the ancestor that they share unless that is the whole message. */
  gathering({ inputs: [value, levels] }: Functoid): { loop?: SchemaNode; scope?: SchemaNode } {
    const records = (value ? this.driversOf(value) : []).map(({ node }) => recordOf(node));
    const loop = records.reduce((deepest, record) => (deepest?.contains(record) ? record : deepest), records[0]);
    const up = levels?.kind === "constant" ? Math.trunc(Number(levels.value)) : 0;
    return { loop, scope: up > 0 ? loop?.lineage.at(-1 - up) : undefined };
  }

  /** A Looping functoid over the very loop that a field of its record flattens hands that loop down to the first such field. */
  handedDown(record: SchemaNode): { loop: SchemaNode; field: SchemaNode } | undefined {
    const looping = this.#grid.inputsOf(record).find((input) => plays(input, "looping"));
    const [loop, ...others] = looping ? loopedBy(looping as Functoid) : [];
    if (!loop || others.length > 0) return undefined;
    const flattensLoop = (input: Input): boolean =>
      plays(input, "flattening") && this.#sharedPath(input).at(-1) === loop;
    const field = record.children.find((child) => !child.isRecord && this.#grid.inputsOf(child).some(flattensLoop));
    return field && { loop, field };
  }

  /** The Table Looping functoids whose columns an input reads. */
  tablesOf(input: Input): readonly Input[] {
    if (input.kind !== "functoid" || plays(input, "table")) return [];
    if (plays(input, "column")) return input.inputs.slice(0, 1);
    let tables = this.#tables.get(input);
    if (!tables) this.#tables.set(input, (tables = [...new Set(input.inputs.flatMap((each) => this.tablesOf(each)))]));
    return tables;
  }

  #driversThrough(functoid: Functoid): readonly SourceInput[] {
    const at = (node: SchemaNode | undefined): SourceInput[] =>
      node ? [{ kind: "node", node, copy: "text", matching: "flatten" }] : [];
    const through = (inputs: readonly Input[]): SourceInput[] => inputs.flatMap((input) => this.driversOf(input));
    switch (functoid.type.role) {
      case "count":
      case "table":
        return [];
      case "cumulative":
        return at(this.gathering(functoid).scope);
      case "index":
        return [...at(indexedBy(functoid).at(-1)?.parent), ...through(functoid.inputs.slice(1))];
      default:
        return through(functoid.inputs);
    }
  }

  #addLink(input: Input, target: SchemaNode): void {
    const demand = (node: SchemaNode, path: LoopPath): void => {
      if (!this.#demands.has(node)) this.#demands.set(node, []);
      this.#demands.get(node)!.push({ input, path });
    };
    const record = target.parent ?? target;
    const sources = this.driversOf(input).map(({ node }) => node);
    const hasLooping = (node: SchemaNode): boolean => this.#grid.inputsOf(node).some((each) => plays(each, "looping"));
    // Beneath a Looping functoid BizTalk infers no loops, but for a field's own gathering.
    const isFree = !record.lineage.some(hasLooping);
    if (plays(input, "flattening") && !target.isRecord) {
      if (isFree) demand(record, this.#sharedPath(input).slice(0, -1));
      if (isFree || (hasLooping(record) && !this.handedDown(record)))
        for (const source of sources) demand(target, loopPath(source));
      else if (this.handedDown(record)?.field === target) demand(target, this.#sharedPath(input));
      return;
    }
    const owner = this.#loopsAlone(target) ? target : record;
    for (const source of sources) {
      const levels = isFree ? pairLevels(owner, source, this.#matchingIn(record)) : [];
      for (const [level, followed] of levels) demand(level, loopPath(followed));
      if (plays(input, "cumulative")) demand(target, loopPath(source));
    }
  }

  /** The loops that all of an input's sources are in. Flattening leaves the innermost to the field, and the rest to its record. */
  #sharedPath(input: Input): LoopPath {
    const sources = this.driversOf(input).map(({ node }) => node);
    return sources
      .slice(0, 1)
      .flatMap(loopPath)
      .filter((loop) => sources.every((source) => loop.contains(source)));
  }

  /** Whether a node's loops stand around the node itself, rather than around its record. */
  #loopsAlone(target: SchemaNode): boolean {
    if (target.isRecord || !target.parent) return true;
    if (this.#options.treatElementsAsRecords && !target.isAttribute) return true;
    return target.repeats || this.#grid.inputsOf(target).some(steers);
  }

  /** Top down or bottom up overrides flattening among the links into one record, and the two cancel out. */
  #matchingIn(record: SchemaNode): LevelMatching {
    let matching = this.#matchings.get(record);
    if (matching) return matching;
    const links = record.children
      .flatMap((child) => this.#grid.inputsOf(child))
      .flatMap((input) => this.driversOf(input));
    const chosen = new Set(links.map((link) => link.matching).filter((each) => each !== "flatten"));
    this.#matchings.set(record, (matching = chosen.size === 1 ? [...chosen][0]! : "flatten"));
    return matching;
  }
}

/** Pairs target levels with the source nodes that they follow. Source levels that are left over join the nearest pair. */
function pairLevels(owner: SchemaNode, source: SchemaNode, matching: LevelMatching): [SchemaNode, SchemaNode][] {
  if (matching === "flatten") return [[owner, source]];
  const sources = recordOf(source).lineage.slice(1);
  const targets = owner.lineage.slice(1);
  const shift = matching === "top-down" ? 0 : targets.length - sources.length;
  return sources.map((step, level) => [targets[Math.max(level + shift, 0)] ?? owner, step]);
}

/**
 * Settles on one loop path, and gives the start of one that parts from it. Of two where one carries on from the other,
 * the longer wins if it repeats further, and the shorter if it only goes on into optional records.
 */
function merge(paths: readonly LoopPath[]): { path: LoopPath; rival?: SchemaNode } {
  let [path = []] = paths;
  let rival: SchemaNode | undefined;
  for (const other of paths) {
    const [shorter, longer] = other.length < path.length ? [other, path] : [path, other];
    const parting = other.find((loop, level) => level < path.length && path[level] !== loop);
    if (parting) rival ??= parting;
    else path = longer.slice(shorter.length).some((loop) => loop.repeats) ? longer : shorter;
  }
  return { path, rival };
}
