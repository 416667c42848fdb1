import type { Finding, FindingKind, Place } from "../../base/index.ts";
import { functoidTypes, type FunctoidType } from "../functoids/catalog.ts";
import type { FunctoidEntry, LevelMatching, LinkCopy, LinkEntry, MapFile, Page } from "./map-file.ts";
import { findNode, plainPath, type SchemaNode } from "./schema-node.ts";

export interface SourceInput {
  readonly kind: "node";
  readonly node: SchemaNode;
  readonly copy: LinkCopy;
  readonly matching: LevelMatching;
}

export interface ConstantInput {
  readonly kind: "constant";
  readonly value: string;
}

export interface Functoid {
  readonly kind: "functoid";
  readonly entry: FunctoidEntry;
  readonly type: FunctoidType;
  /** Such as `Scripting functoid 4 on page "Header"`. */
  readonly title: string;
  readonly inputs: readonly Input[];
  /** The cells of a Table Looping functoid. */
  readonly rows: readonly (readonly Input[])[];
  /** How many links leave it. */
  uses: number;
}

/** What feeds a target node or a functoid. */
export type Input = SourceInput | ConstantInput | Functoid;

const longestChain = 200;
const nothing: ConstantInput = { kind: "constant", value: "" };

/** The links and functoids of all of a map's pages, joined to each other and to the nodes of its schemas. */
export class Grid {
  readonly file: string;
  readonly findings: Finding[] = [];
  readonly functoids: Functoid[] = [];
  readonly #source: SchemaNode;
  readonly #inputs = new Map<SchemaNode, Input[]>();
  /** The target nodes that have an input, or hold one that has. */
  readonly #reached = new Set<SchemaNode>();

  constructor(file: MapFile, source: SchemaNode, target: SchemaNode) {
    this.file = file.path;
    this.#source = source;
    for (const page of file.pages) {
      const resolve = this.#resolverFor(page, file.pages);
      for (const link of page.links.filter(({ to }) => to.startsWith("/"))) {
        const node = this.#find(target, link.to, link.place);
        const input = node && resolve(link);
        if (input) this.#feed(node, input);
      }
    }
    for (const { path, value, place } of file.constants) {
      const node = this.#find(target, path, place);
      if (node && this.inputsOf(node).every(steers)) this.#feed(node, { kind: "constant", value });
    }
  }

  inputsOf(target: SchemaNode): readonly Input[] {
    return this.#inputs.get(target) ?? [];
  }

  reaches(target: SchemaNode): boolean {
    return this.#reached.has(target);
  }

  get targets(): Iterable<SchemaNode> {
    return this.#inputs.keys();
  }

  report(code: string, kind: FindingKind, message: string, place: Place, symbol?: string): void {
    if (this.findings.some((other) => other.message === message)) return;
    this.findings.push({ code, kind, message, symbol, ...place });
  }

  #feed(node: SchemaNode, input: Input): void {
    this.#inputs.set(node, [...this.inputsOf(node), input]);
    for (const holder of node.lineage) this.#reached.add(holder);
  }

  /** The Mapper drops a link to a node that has left the schema, and the rest of the map still builds. */
  #find(root: SchemaNode, path: string, place: Place): SchemaNode | undefined {
    const node = findNode(root, path);
    if (node) return node;
    const [side, name] = [root === this.#source ? "source" : "target", plainPath(path)];
    const message = `The ${side} schema has no node ${name}, so its link or value is left out, as in BizTalk. Remove or redraw it.`;
    this.report("map.broken-link", "warning", message, place, name);
    return undefined;
  }

  /** Ids are looked for on the link's own page first, because older Mappers number each page afresh. */
  #resolverFor(page: Page, pages: readonly Page[]): (link: LinkEntry) => Input | undefined {
    const nearestLast = [...pages, page];
    const links = new Map(nearestLast.flatMap((each) => each.links.map((link) => [link.id, link])));
    const entries = new Map(nearestLast.flatMap((each) => each.functoids.map((entry) => [entry.id, entry])));
    const made = new Map<FunctoidEntry, Functoid>();
    const open = new Set<FunctoidEntry>();

    const resolve = (link: LinkEntry | undefined): Input | undefined => {
      if (link?.from.startsWith("/")) {
        const node = this.#find(this.#source, link.from, link.place);
        return node && { kind: "node", node, copy: link.copy, matching: link.matching };
      }
      const entry = link && entries.get(link.from);
      const functoid = entry && (made.get(entry) ?? make(entry));
      if (functoid) functoid.uses++;
      else if (link && !entry) {
        const message = `Link ${link.id} comes from functoid "${link.from}", which the map lacks. Remove or redraw it.`;
        this.report("map.broken-link", "invalid", message, link.place);
      }
      return functoid;
    };

    const make = (entry: FunctoidEntry): Functoid | undefined => {
      const type = functoidTypes.get(entry.fid) ?? customType(entry);
      const title = `${type.name} functoid ${entry.id} on page "${page.name}"`;
      if (open.has(entry) || open.size >= longestChain) {
        const fault = open.has(entry) ? "feeds itself" : `is in a chain of over ${longestChain} functoids`;
        this.report("map.functoid-cycle", "invalid", `${title} ${fault}. Remove one of its links.`, entry.place);
        return undefined;
      }
      open.add(entry);
      const resolved = entry.parameters.map(({ isLink, value }): Input | undefined =>
        isLink ? resolve(links.get(value)) : { kind: "constant", value },
      );
      open.delete(entry);
      const cell = (guid: string): Input =>
        resolved[entry.parameters.findIndex((each) => each.guid === guid)] ?? nothing;
      const rows = entry.table?.rows.map((row) => row.map(cell)) ?? [];
      const inputs = resolved.filter((input) => input !== undefined);
      const functoid: Functoid = { kind: "functoid", entry, type, title, inputs, rows, uses: 0 };
      made.set(entry, functoid);
      this.functoids.push(functoid);
      return functoid;
    };
    return resolve;
  }
}

function customType({ name }: FunctoidEntry): FunctoidType {
  return { name: name ?? "Custom", role: "custom", inputs: [0, Infinity] };
}

export function plays(input: Input | undefined, ...roles: readonly FunctoidType["role"][]): boolean {
  return input?.kind === "functoid" && roles.includes(input.type.role);
}

export function isCondition(input: Input): boolean {
  return input.kind === "functoid" && input.type.isLogical === true;
}

/** Linked to a target node, it says whether or how often the node is made, and gives it no value. */
export function steers(input: Input): boolean {
  return isCondition(input) || plays(input, "looping", "table");
}

export function writesXslt(input: Input): boolean {
  return (
    input.kind === "functoid" &&
    input.type.role === "script" &&
    input.entry.script?.language.startsWith("Xslt") === true
  );
}
