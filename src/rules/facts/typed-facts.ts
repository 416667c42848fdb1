// What callers assert. Anything else that is asserted is an object of .NET.
import { bytesOfXml, XmlDocument, type XmlNode } from "../../dotnet/index.ts";
import { plainOf } from "../compile/values.ts";

/** A document, or one node of it. Rules change it in place. */
export class TypedXmlDocument {
  /** Undefined stands for any type: the selectors alone decide. */
  readonly documentType: string | undefined;
  readonly node: XmlNode;
  readonly selector: string;
  /** The document that a selector found it in. */
  readonly parent: TypedXmlDocument | undefined;

  constructor(documentType: string | undefined, node: XmlNode, selector = "/", parent?: TypedXmlDocument) {
    this.documentType = documentType;
    this.node = node;
    this.selector = selector;
    this.parent = parent;
  }

  get isSavedByFields(): boolean {
    return true;
  }

  /** The very bytes that it was made from, if no rule has changed it. */
  get bytes(): Buffer {
    return bytesOfXml(this.node);
  }

  toString(): string {
    return this.node.outerXml;
  }
}

/** An XML document as a fact. With no type, it is taken for any document type that a policy names. */
export function xmlFact(xml: Buffer | string, documentType?: string): TypedXmlDocument {
  const document = Object.assign(new XmlDocument(typeof xml === "string" ? undefined : xml), {
    preservesWhitespace: true,
  });
  if (typeof xml === "string") document.load(xml);
  return new TypedXmlDocument(documentType, document);
}

export class TypedObject<Value extends object = object> {
  readonly typeName: string;
  readonly value: Value;

  constructor(typeName: string, value: Value) {
    this.typeName = typeName;
    this.value = value;
  }
}

/** An object as a fact, for a policy's `fact x: object <typeName>`. Rules change it in place. */
export function objectFact<Value extends object>(typeName: string, value: Value): TypedObject<Value> {
  return new TypedObject(typeName, value);
}

/** A row of a table, wherever that is kept. */
export interface Cells {
  /** Undefined if there is no such column. */
  get(column: string): unknown;
  set(column: string, value: unknown): void;
}

export interface TableName {
  readonly dataSet: string;
  readonly table: string;
}

export class TypedDataRow implements TableName {
  readonly dataSet: string;
  readonly table: string;
  readonly cells: Cells;
  readonly parent: TypedDataTable | undefined;

  constructor(name: TableName, cells: Cells) {
    this.dataSet = name.dataSet;
    this.table = name.table;
    this.cells = cells;
    this.parent = name instanceof TypedDataTable ? name : undefined;
  }
}

/** Each of its rows is a fact. They are asked for whenever it is asserted. */
export class TypedDataTable implements TableName {
  readonly dataSet: string;
  readonly table: string;
  readonly rows: () => Iterable<Cells>;

  constructor({ dataSet, table }: TableName, rows: () => Iterable<Cells>) {
    this.dataSet = dataSet;
    this.table = table;
    this.rows = rows;
  }
}

/** A table that may be too large to read, and can be asked for the rows that rules look for. */
export abstract class SearchableTable extends TypedDataTable {
  /** For one assertion of it. A row that is found twice is the same object both times. */
  abstract searcher(): (column: string, value: unknown) => Iterable<Cells>;
}

/** Plain objects as the rows of a table, for a policy's `fact x: row "<dataSet>" "<table>"`. */
export function tableFact(dataSet: string, table: string, rows: readonly object[]): TypedDataTable {
  const cellsOf = (row: object): Cells => ({
    get: (column) => Reflect.get(row, column),
    set: (column, value) => void Reflect.set(row, column, plainOf(value)),
  });
  return new TypedDataTable({ dataSet, table }, () => rows.map(cellsOf));
}

/** As in SQL Server, letter case does not matter. */
export function isSameTable(a: TableName, b: TableName): boolean {
  return `${a.dataSet}.${a.table}`.toLowerCase() === `${b.dataSet}.${b.table}`.toLowerCase();
}
