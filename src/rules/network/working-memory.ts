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

/** A document's nodes by their selection, or a table's rows. */
type Parts = Map<Selection | undefined, Map<unknown, unknown>>;

/** The facts of one run. It turns documents into their nodes and tables into their rows. */
export class WorkingMemory {
  readonly #classes: Classes;
  readonly #matcher: Matcher;
  /** All that has been asserted, and its fact if some rule can use it. */
  readonly #held = new Map<unknown, Fact | null>();
  #parts: Map<unknown, Parts> | undefined = undefined;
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
    const present = new Set(this.#facts.map(({ factClass }) => factClass));
    return this.#classes.all.filter((factClass) => !present.has(factClass));
  }

  assert(value: unknown): void {
    if (value instanceof TypedDataTable) this.#assertTable(value);
    else if (value !== null && value !== undefined) this.#renew(value, true);
  }

  update(value: unknown): void {
    if (this.#held.has(value)) this.#renew(value, false);
    else this.assert(value);
  }

  retract(value: unknown): void {
    for (const fact of withTwins(this.#held.get(value))) this.#matcher.retract(fact);
    for (const part of this.#partsOf(value)) this.retract(part);
    for (const index of [this.#held, this.#parts, this.#searchers]) index?.delete(value);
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

  get #facts(): Fact[] {
    return [...this.#held.values()].flatMap(withTwins);
  }

  #partsOf(value: unknown): unknown[] {
    return [...(this.#parts?.get(value)?.values() ?? [])].flatMap((byNode) => [...byNode.values()]);
  }

  #renew(value: unknown, wholly: boolean): void {
    const known = this.#held.get(value);
    if (known === undefined) this.#hold(value, this.#classes.all);
    for (let fact = known; fact; fact = fact.twin) fact.renew(wholly);
    for (let fact = known; fact; fact = fact.twin) this.#matcher.admit(fact, wholly);
    if (isDocument(value)) this.#refresh(value, wholly);
    else if (known === null) for (const row of this.#partsOf(value)) this.#renew(row, wholly);
  }

  /** Asserts something new, as a fact of each of these classes that it belongs to. */
  #hold(value: unknown, candidates: readonly FactClass[]): void {
    let fact: Fact | null = null;
    for (const factClass of candidates) {
      if (!factClass.holds(value)) continue;
      fact = new Fact(this.#count++, value, factClass, fact);
      this.#matcher.admit(fact, true);
    }
    this.#held.set(value, fact);
  }

  /** Asserts a document's new nodes, retracts those that are gone, and renews those that rules have changed. */
  #refresh(document: TypedXmlDocument, wholly: boolean): void {
    const parts: Parts = this.#parts?.get(document) ?? new Map();
    (this.#parts ??= new Map()).set(document, parts);
    for (const selection of this.#classes.selections) {
      const { documentType, selector, factClass } = selection;
      if (!isOfType(document, documentType)) continue;
      const before = parts.get(selection);
      const now = new Map<unknown, unknown>();
      for (const node of selection.select(document.node)) {
        const known = before?.get(node);
        const part = known ?? new TypedXmlDocument(document.documentType ?? documentType, node, selector, document);
        now.set(node, part);
        if (!known) this.#hold(part, [factClass]);
        else if (this.#held.get(part)?.isChanged) this.#renew(part, wholly);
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
    this.#held.set(table, null);
    (this.#parts ??= new Map()).set(table, new Map([[undefined, rows]]));
    const add = (found: Iterable<Cells>): void => {
      for (const cells of found) {
        if (rows.has(cells)) continue;
        rows.set(cells, new TypedDataRow(table, cells));
        this.#hold(rows.get(cells), classes);
      }
    };
    if (classes.length === 0) return;
    if (!(table instanceof SearchableTable) || classes.some(({ searches }) => !searches)) return add(table.rows());

    const rowsWith = table.searcher();
    const searches = classes.flatMap((factClass) => [...factClass.searches!.values()]);
    for (const { column, inlet, value } of searches) if (!inlet) add(rowsWith(column, value([])));
    this.#matcher.tested = this.#facts;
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

function withTwins(fact: Fact | null | undefined): Fact[] {
  return fact ? [fact, ...withTwins(fact.twin)] : [];
}
