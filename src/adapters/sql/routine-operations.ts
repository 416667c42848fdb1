import { callRoutine, type Called, type GivenValue, type QualifiedName } from "../../databases/index.ts";
import { decodeName, encodeName, type XmlElement } from "../../xml/index.ts";
import { cellsOf, valueOf, type Reply, type Work } from "./requests.ts";
import { cell, dataSet, element, sqlNamespace, typedRows, typedSets, wrappedXml } from "./shapes.ts";

interface Kind {
  /** The part of its messages' namespace that tells it. */
  readonly folder: string;
  /** What its reply holds. `name` is the routine's, as an element has it. */
  content(called: Called, name: string, path: string): string;
}

/** A function's columns are no output parameters. */
function ending({ routine, outputs, returnValue = 0 }: Called): string {
  const given = routine.parameters.filter(({ isOutput }) => isOutput && routine.isProcedure);
  const cells = given.map(({ name, type }) => cell(encodeName(name), outputs[name.toLowerCase()] ?? null, type));
  return cell("ReturnValue", String(returnValue)) + cells.join("");
}

/** By the first part of their actions. */
export const routineKinds: Readonly<Record<string, Kind>> = {
  Procedure: {
    folder: "Procedures",
    content: (called, name) => element(`${name}Result`, called.sets.map(dataSet).join("")) + ending(called),
  },
  TypedProcedure: {
    folder: "TypedProcedures",
    content: (called, _, path) =>
      typedSets("StoredProcedureResultSet", called.sets, `${sqlNamespace}ProceduresResultSets/${path}`) +
      ending(called),
  },
  ScalarFunction: {
    folder: "ScalarFunctions",
    content: ({ sets: [set] }, name) => cell(`${name}Result`, set?.rows[0]?.[0] ?? null, set?.columns[0]?.type),
  },
  TableFunction: {
    folder: "TableValuedFunctions",
    content: ({ sets }, name, path) => {
      const namespace = `${sqlNamespace}Types/TableFunctionReturnTables/${path.split("/")[0]}`;
      return element(`${name}Result`, sets.map((set) => typedRows(name, set, namespace)).join(""));
    },
  },
};

export const xmlProcedure = "XmlProcedure";

function givenIn(request: XmlElement): GivenValue[] {
  return request.children.map((child) => ({
    name: decodeName(child.local),
    value: valueOf(child),
    rows: child.children.length > 0 ? child.children.map(cellsOf) : undefined,
  }));
}

export async function performCall(
  kind: string,
  target: QualifiedName,
  request: XmlElement,
  work: Work,
): Promise<Reply> {
  const called = await callRoutine(work.session, target, givenIn(request));
  if (kind === xmlProcedure) return () => wrappedXml(called.sets, work.settings, false);
  const shape = routineKinds[kind]!;
  const name = encodeName(target.name);
  const namespace = `${sqlNamespace}${shape.folder}/${target.schema}`;
  return () => element(`${name}Response`, shape.content(called, name, `${target.schema}/${target.name}`), namespace);
}
