import type { SqlParameter, SqlResult, SqlText } from "../base/index.ts";
import { named, noSuch, type Routine } from "./catalogue.ts";
import type { Session } from "./database.ts";
import type { Argument } from "./driver.ts";
import type { QualifiedName } from "./sql-text.ts";
import type { Cells } from "./tables.ts";

export interface GivenValue {
  readonly name: string;
  readonly value: SqlText;
  /** In place of a value, for a parameter that takes a table. */
  readonly rows?: readonly Cells[] | undefined;
}

export interface Called extends SqlResult {
  readonly routine: Routine;
}

/** Calls a procedure or a function. An input that is not given takes its default, and every output comes back. */
export async function callRoutine(
  session: Session,
  name: QualifiedName,
  given: readonly GivenValue[],
): Promise<Called> {
  const overloads = (await session.routines(name)).toSorted((a, b) => a.parameters.length - b.parameters.length);
  const strangerTo = ({ parameters }: Routine): GivenValue | undefined =>
    given.find((each) => !named(parameters, each.name));
  const routine = overloads.find((each) => !strangerTo(each));
  if (!routine) {
    const widest = overloads.at(-1)!;
    throw noSuch("parameter", strangerTo(widest)!.name, `The procedure ${widest.name}`, widest.parameters);
  }
  const list: Argument[] = [];
  const values: SqlParameter[] = [];
  for (const parameter of routine.parameters) {
    const own = named(given, parameter.name);
    if (!own && !parameter.isOutput) continue;
    const variable = `p${values.length}`;
    const { type, isOutput, rowType } = parameter;
    // A row type's columns are matched in lower case, which is how PostgreSQL keeps them.
    const rows =
      rowType === undefined
        ? undefined
        : (own?.rows ?? []).map((row) =>
            Object.fromEntries(Array.from(row, ([key, cell]) => [key.toLowerCase(), cell])),
          );
    list.push({ parameter, variable, ...(rows && { columns: [...new Set(rows.flatMap(Object.keys))] }) });
    values.push({ name: variable, type, isOutput, value: rows ? JSON.stringify(rows) : (own?.value ?? null) });
  }
  const result = await session.driver.call(session, routine, list, values);
  const outputs = list
    .filter(({ parameter }) => parameter.isOutput)
    .map(({ parameter, variable }) => [parameter.name.toLowerCase(), result.outputs[variable] ?? null] as const);
  return { ...result, routine, outputs: Object.fromEntries(outputs) };
}
