// A map as the Mapper shows it: two trees, and pages of links and functoids between them.
import type { Sources } from "../../base/index.ts";
import { loadSchemaTools, type Element, type SchemaLoader } from "../../schemas/index.ts";
import { functoidTypes } from "../functoids/catalog.ts";
import { readMapFile, type FunctoidEntry, type Page } from "./map-file.ts";
import { findNode, type SchemaNode } from "./schema-node.ts";
import { loadSide, type Side } from "./sides.ts";

export interface DrawnField {
  /** No other field or functoid of the map has it. */
  readonly id: string;
  readonly name: string;
  readonly depth: number;
  readonly isRecord: boolean;
  readonly repeats: boolean;
  /** The constant that a target field is given. */
  readonly value: string | undefined;
}

export interface DrawnFunctoid {
  readonly id: string;
  readonly name: string;
  readonly role: string;
  /** In order. Each is a constant, or comes from a field or functoid. */
  readonly inputs: readonly { readonly value?: string; readonly from?: string }[];
  /** Its script, or the method that it calls. */
  readonly code: string | undefined;
}

export interface DrawnPage {
  readonly name: string;
  readonly functoids: readonly DrawnFunctoid[];
  readonly links: readonly { readonly from: string; readonly to: string }[];
}

export interface MapDrawing {
  /** In the order of the schema. A record that holds no link is closed, as a schema may be endless. */
  readonly source: readonly DrawnField[];
  readonly target: readonly DrawnField[];
  readonly pages: readonly DrawnPage[];
  /** A made-up document for each message that it takes. */
  readonly samples: readonly string[];
}

/** Undefined if one of its schemas is missing, which compiling it reports. */
export async function drawMap(path: string, sources: Sources, loader: SchemaLoader): Promise<MapDrawing | undefined> {
  const file = readMapFile(sources.read(path), path);
  const [source, target] = [file.source, file.target].map((tree) => loadSide(tree, loader, path).value);
  if (!source || !target) return undefined;
  const [from, to] = [new Tree("source", source.root), new Tree("target", target.root)];
  const pages = file.pages.map((page) => drawPage(page, from, to));
  const values = new Map(file.constants.map(({ path: field, value }) => [to.reach(field), value]));
  return { source: from.fields(new Map()), target: to.fields(values), pages, samples: await samplesOf(source) };
}

class Tree {
  readonly #side: string;
  readonly #root: SchemaNode;
  readonly #ids = new Map<SchemaNode, string>();
  readonly #open: Set<SchemaNode>;

  constructor(side: string, root: SchemaNode) {
    this.#side = side;
    this.#root = root;
    this.#open = new Set([root]);
  }

  /** Opens the records above the field of a link's path, and gives its id. Undefined if the schema has lost it. */
  reach(path: string): string | undefined {
    const node = findNode(this.#root, path);
    for (const holder of node?.lineage ?? []) this.#open.add(holder);
    return node && this.#idOf(node);
  }

  fields(values: ReadonlyMap<string | undefined, string>, node = this.#root): DrawnField[] {
    const { name, isAttribute, isRecord, repeats, lineage } = node;
    const id = this.#idOf(node);
    return [
      {
        id,
        name: isAttribute ? `@${name}` : name,
        depth: lineage.length - 1,
        isRecord,
        repeats,
        value: values.get(id),
      },
      ...(this.#open.has(node) ? node.children.flatMap((child) => this.fields(values, child)) : []),
    ];
  }

  #idOf(node: SchemaNode): string {
    if (!this.#ids.has(node)) this.#ids.set(node, `${this.#side} ${this.#ids.size}`);
    return this.#ids.get(node)!;
  }
}

function drawPage({ name, links, functoids }: Page, source: Tree, target: Tree): DrawnPage {
  const known = new Set(functoids.map(({ id }) => id));
  const endOf = (end: string, tree: Tree): string | undefined =>
    end.startsWith("/") ? tree.reach(end) : known.has(end) ? `functoid ${end}` : undefined;
  const ends = new Map(links.map(({ id, from, to }) => [id, { from: endOf(from, source), to: endOf(to, target) }]));
  return {
    name,
    links: [...ends.values()].flatMap(({ from, to }) => (from && to ? { from, to } : [])),
    functoids: functoids.map((entry) => ({
      id: `functoid ${entry.id}`,
      name: functoidTypes.get(entry.fid)?.name ?? entry.name ?? "Custom",
      role: functoidTypes.get(entry.fid)?.role ?? "custom",
      inputs: entry.parameters.map(({ isLink, value }) => (isLink ? { from: ends.get(value)?.from } : { value })),
      code: codeOf(entry),
    })),
  };
}

function codeOf({ script }: FunctoidEntry): string | undefined {
  return script?.className ? `${script.className}.${script.method}` : script?.code.trim();
}

async function samplesOf({ schema, root, hasParts }: Side): Promise<string[]> {
  const { sampleOf } = await loadSchemaTools();
  const messages = hasParts ? root.children.map(({ children }) => children[0]) : [root];
  return messages.map((message) => (message ? sampleOf(schema, message.declaration as Element, 1) : ""));
}
