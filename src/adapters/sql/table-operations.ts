import {
  columnOf,
  insert,
  named,
  parseName,
  remove,
  safeClause,
  select,
  update,
  type QualifiedName,
  type Table,
} from "../../databases/index.ts";
import { encodeName, type XmlElement } from "../../xml/index.ts";
import { badRequest, cellsOf, inTurn, naming, type CellList, type Reply, type Work } from "./requests.ts";
import { cell, element, sqlNamespace, typedRows } from "./shapes.ts";

export interface TableTarget extends QualifiedName {
  readonly isView: boolean;
}

type Operation = (request: XmlElement, table: Table, work: Work, target: TableTarget) => Promise<Reply>;

const arraysNamespace = "http://schemas.microsoft.com/2003/10/Serialization/Arrays";

function rowsOf(request: XmlElement): readonly XmlElement[] {
  const stranger = request.children.find(({ local }) => local !== "Rows");
  if (stranger) throw badRequest(`${request.local} holds ${stranger.local}.`, "Put each row inside <Rows>.", stranger);
  return request.children.flatMap(({ children }) => children);
}

export function withoutIdentity(cells: CellList, { columns, identity }: Table): CellList {
  return identity ? cells.filter(([name]) => named(columns, name) !== identity) : cells;
}

const total =
  (counts: readonly number[]): Reply =>
  () =>
    String(counts.reduce((sum, count) => sum + count, 0));

/** Each gives the content of its `…Result` element. */
export const tableOperations: Readonly<Record<string, Operation>> = {
  async Insert(request, table, { session, settings }) {
    const rows = rowsOf(request).map((row) => naming(cellsOf(row), row));
    const kept = settings.identityInsert ? rows : rows.map((cells) => withoutIdentity(cells, table));
    const identities = await insert(session, table, kept);
    return () => identities.map((id) => element("long", id!, arraysNamespace)).join("");
  },

  async Select(request, table, { session }, { schema, name, isView }) {
    const list = request.child("Columns")?.text.trim() || "*";
    const names = list === "*" ? undefined : list.split(",").map((each) => parseName(each).name);
    const { columns, rows } = await select(session, table, {
      columns: names?.map((each) => columnOf(table, each)),
      clause: (values) => safeClause(request.child("Query")?.text ?? "", table, values, session.driver),
    });
    // As they were asked for, since PostgreSQL has them in lower case.
    const asked = columns.map((column, at) => ({ ...column, name: names?.[at] ?? column.name }));
    const namespace = `${sqlNamespace}Types/${isView ? "Views" : "Tables"}/${schema}`;
    return () => typedRows(encodeName(name), { columns: asked, rows }, namespace);
  },

  async Update(request, table, { session }) {
    const pairs = rowsOf(request).map((pair) => ({
      after: naming(withoutIdentity(cellsOf(pair.child("After")), table), pair.child("After") ?? pair),
      before: naming(cellsOf(pair.child("Before")), pair.child("Before") ?? pair),
    }));
    return total(await inTurn(session, pairs, ({ after, before }) => update(session, table, after, before)));
  },

  async Delete(request, table, { session }) {
    const rows = rowsOf(request).map((row) => naming(cellsOf(row), row));
    return total(await inTurn(session, rows, (cells) => remove(session, table, cells)));
  },
};

export async function performOnTable(
  operation: string,
  target: TableTarget,
  request: XmlElement,
  work: Work,
): Promise<Reply> {
  const result = await tableOperations[operation]!(request, await work.session.table(target), work, target);
  const namespace = `${sqlNamespace}${target.isView ? "ViewOp" : "TableOp"}/${target.schema}/${target.name}`;
  return () => {
    const content = result();
    const name = `${operation}Result`;
    const isNull = operation === "Insert" && content === "";
    return element(`${operation}Response`, isNull ? cell(name, null) : element(name, content), namespace);
  };
}
