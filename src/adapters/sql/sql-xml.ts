// The messages of BizTalk's older SQL adapter, whose values are attributes.
import type { SqlRows } from "../../base/index.ts";
import { callRoutine, insert, parseName, remove, update } from "../../databases/index.ts";
import { decodeName, type XmlElement } from "../../xml/index.ts";
import { badRequest, cellsOf, inTurn, naming, type CellList, type Reply, type Work } from "./requests.ts";
import { element, wrappedXml } from "./shapes.ts";
import { withoutIdentity } from "./table-operations.ts";

const updategramNamespace = "urn:schemas-microsoft-com:xml-updategram";

function valuesOf(row: XmlElement): CellList {
  const strange = row.attributes.find(({ namespace, local }) => namespace === updategramNamespace && local !== "id");
  if (strange) throw badRequest(`The attribute ${strange.qualified} is not supported.`, "Use a procedure.", row);
  const attributes = row.attributes.filter(({ namespace }) => namespace === "");
  return [...attributes.map(({ local, value }): CellList[number] => [decodeName(local), value]), ...cellsOf(row)];
}

/** A row that is only in `before` is deleted, and one that is only in `after` inserted. */
async function synchronise(sync: XmlElement, { session }: Work): Promise<void> {
  const rowsIn = (side: string): XmlElement[] => sync.childrenNamed(side).flatMap(({ children }) => children);
  const keyOf = (row: XmlElement): string => `${row.local} ${row.attribute("id", updategramNamespace) ?? ""}`;
  const tableOf = (row: XmlElement): ReturnType<typeof session.table> =>
    session.table(parseName(decodeName(row.local)));
  const added = rowsIn("after");
  await session.atomically(async () => {
    for (const before of rowsIn("before")) {
      const at = added.findIndex((row) => keyOf(row) === keyOf(before));
      const [after] = at < 0 ? [] : added.splice(at, 1);
      const [table, where] = [await tableOf(before), naming(valuesOf(before), before)];
      if (after) await update(session, table, naming(withoutIdentity(valuesOf(after), table), after), where);
      else await remove(session, table, where);
    }
    for (const row of added) await insert(session, await tableOf(row), [naming(valuesOf(row), row)]);
  });
}

/** Each child of the root is an updategram's `sync`, or a call of the procedure that it is named for. */
export async function performSqlXml(request: XmlElement, work: Work): Promise<Reply> {
  const { session, settings } = work;
  const results = await inTurn(session, request.children, async (part): Promise<readonly SqlRows[]> => {
    if (part.local === "sync") return synchronise(part, work).then(() => []);
    const given = valuesOf(part).map(([name, value]) => ({ name, value }));
    return (await callRoutine(session, parseName(decodeName(part.local)), given)).sets;
  });
  const sets = results.flat();
  return () =>
    sets.length > 0
      ? wrappedXml(sets, settings, true)
      : element(settings.root ?? "Root", "<Success/>", settings.namespace);
}
