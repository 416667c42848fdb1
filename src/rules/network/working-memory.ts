import type { XmlNode } from "../../dotnet/index.ts";
import {
  type Cells,
  isSameTable,
  SearchableTable,
  TypedDataRow,
  TypedDataTable,
  TypedXmlDocument,
} from "../facts/typed-facts.ts";
import { Fact, type FactClass, tupleOf } from "./facts.ts";
import type { Matcher } from "./matcher.ts";

/** A class of XML facts, whose nodes are found in each document that is asserted. */
export interface Selection {
  readonly factClass: FactClass;
  readonly documentType: string | undefined;
  readonly selector: string;
  readonly select: (document: XmlNode) => readonly XmlNode[];
}

export interface Classes {
  readonly all: readonly FactClass[];
  readonly selections: readonly Selection[];
}

/** Something that has been asserted. */
interface Held {
  /** One for each class that it belongs to. */
  readonly facts: readonly Fact[];
  /** A document's nodes by their selection, or a table's rows. */
  parts: Map<Selection | undefined, Map<unknown, unknown>> | undefined;
}

/** The facts of one run. It turns documents into their nodes and tables into their rows. */
export class WorkingMemory {
  readonly #classes: Classes;
  readonly #matcher: Matcher;
  readonly #held = new Map<unknown, Held>();
  #count = 0;
  /** For each table that is searched: finds the rows that a fact may join with. */
  #searchers: Map<unknown, (fact: Fact) => void> | undefined = undefined;

  constructor(classes: Classes, matcher: Matcher) {
    this.#classes = classes;
    this.#matcher = matcher;
  }

  /** How many facts it has ever held. */
  get count(): number {
    return this.#count;
  }

  /** The classes of which it holds no fact. */
  get absent(): FactClass[] {
    const present = new Set([...this.#held.values()].flatMap(({ facts }) => facts.map((fact) => fact.factClass)));
    return this.#classes.all.filter((factClass) => !present.has(factClass));
  }

  assert(value: unknown): void {
    if (value === null || value === undefined) return;
    if (value instanceof TypedDataTable) return this.#assertTable(value);
    const held = this.#held.get(value) ?? this.#hold(value, this.#classes.all);
    for (const fact of held.facts) this.#matcher.assert(fact);
    if (isDocument(value)) this.#refresh(value, held, (node) => this.assert(node));
  }

  update(value: unknown): void {
    const held = this.#held.get(value);
    if (!held) return this.assert(value);
    for (const fact of held.facts) this.#matcher.test(fact);
    if (isDocument(value)) this.#refresh(value, held, (node) => this.update(node));
    else for (const row of partsOf(held)) this.update(row);
  }

  retract(value: unknown): void {
    const held = this.#held.get(value);
    if (!held) return;
    this.#held.delete(value);
    this.#searchers?.delete(value);
    for (const fact of held.facts) this.#matcher.retract(fact);
    for (const part of partsOf(held)) this.retract(part);
  }

  retractAll(isMeant: (value: unknown) => boolean): void {
    for (const value of this.#held.keys()) if (isMeant(value)) this.retract(value);
  }

  /** Fetches the rows for the facts that have come or changed since it was last called. */
  search(): void {
    const { tested } = this.#matcher;
    if (!tested) return;
    for (const fact of tested) if (fact.tested.isLive) for (const search of this.#searchers!.values()) search(fact);
    tested.length = 0;
  }

  #hold(value: unknown, candidates: readonly FactClass[]): Held {
    const facts: Fact[] = [];
    for (const factClass of candidates)
      if (factClass.holds(value)) facts.push(new Fact(this.#count++, value, factClass));
    const held = { facts, parts: undefined };
    this.#held.set(value, held);
    return held;
  }

  /** Asserts a document's new nodes, retracts those that are gone, and renews those that rules have changed. */
  #refresh(document: TypedXmlDocument, held: Held, renew: (node: unknown) => void): void {
    const parts = (held.parts ??= new Map());
    for (const selection of this.#classes.selections) {
      const { documentType, selector, factClass } = selection;
      if (!isOfType(document, documentType)) continue;
      const before = parts.get(selection) as Map<unknown, unknown> | undefined;
      const now = new Map<unknown, unknown>();
      for (const node of selection.select(document.node)) {
        const known = before?.get(node);
        const part = known ?? new TypedXmlDocument(document.documentType ?? documentType, node, selector, document);
        now.set(node, part);
        if (!known) for (const fact of this.#hold(part, [factClass]).facts) this.#matcher.assert(fact);
        else if (this.#held.get(part)?.facts.some((fact) => fact.isChanged)) renew(part);
      }
      for (const [node, part] of before ?? []) if (!now.has(node)) this.retract(part);
      parts.set(selection, now);
    }
  }

  /** It takes the place of any table of its name. One that no rule uses is never read. */
  #assertTable(table: TypedDataTable): void {
    this.retractAll((other) => other instanceof TypedDataTable && isSameTable(other, table));
    const classes = this.#classes.all.filter(({ kind }) => kind.kind === "row" && isSameTable(kind, table));
    const rows = new Map<unknown, unknown>();
    this.#held.set(table, { facts: [], parts: new Map([[undefined, rows]]) });
    const add = (found: Iterable<Cells>): void => {
      for (const cells of found) {
        if (rows.has(cells)) continue;
        rows.set(cells, new TypedDataRow(table, cells));
        for (const fact of this.#hold(rows.get(cells), classes).facts) this.#matcher.assert(fact);
      }
    };
    if (classes.length === 0) return;
    if (!(table instanceof SearchableTable) || classes.some(({ searches }) => !searches)) return add(table.rows());

    const rowsWith = table.searcher();
    const searches = classes.flatMap((factClass) => [...factClass.searches!.values()]);
    for (const { column, inlet, value } of searches) if (!inlet) add(rowsWith(column, value([])));
    this.#matcher.tested = [...this.#held.values()].flatMap(({ facts }) => facts);
    (this.#searchers ??= new Map()).set(table, (fact: Fact) => {
      for (const { column, inlet, value } of searches)
        if (inlet?.factClass === fact.factClass) add(rowsWith(column, value(tupleOf(fact, inlet))));
    });
  }
}

function isDocument(value: unknown): value is TypedXmlDocument {
  return value instanceof TypedXmlDocument && value.selector === "/";
}

export function isOfType({ documentType: own }: TypedXmlDocument, documentType: string | undefined): boolean {
  return own === documentType || own === undefined || documentType === undefined;
}

function partsOf({ parts }: Held): unknown[] {
  return [...(parts?.values() ?? [])].flatMap((byNode) => [...byNode.values()]);
}
