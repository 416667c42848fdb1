import { describeError, WaybillError, type SqlRows } from "../../base/index.ts";
import type { SqlReceiveSettings } from "./settings.ts";
import { dataSet, element, sqlNamespace, typedSets, wrappedXml } from "./shapes.ts";

/** A message of a poll, as JSON can hold it. */
export interface Polled {
  readonly text: string;
  readonly isBase64?: boolean;
  /** Why its rows cannot be written in the location's format. They are then JSON, and are suspended. */
  readonly fault?: string;
}

export const pollingActions = { typed: "TypedPolling", dataSet: "Polling", xml: "XmlPolling" } as const;

function xmlOf(sets: readonly SqlRows[], settings: SqlReceiveSettings): string {
  const { format, inboundId } = settings;
  if (format === "typed")
    return element(
      "TypedPolling",
      typedSets("TypedPollingResultSet", sets),
      `${sqlNamespace}TypedPolling/${inboundId}`,
    );
  if (format === "dataSet")
    return element("Polling", element("PolledData", sets.map(dataSet).join("")), `${sqlNamespace}Polling/`);
  return wrappedXml(sets, settings, format === "sqlXml");
}

function messageOf(sets: readonly SqlRows[], settings: SqlReceiveSettings): Polled {
  try {
    return { text: xmlOf(sets, settings) };
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
    return { text: JSON.stringify(sets), fault: describeError(error) };
  }
}

/** None if there are no rows. */
export function polledMessages(sets: readonly SqlRows[], settings: SqlReceiveSettings): Polled[] {
  const { format, rowsPerMessage } = settings;
  if (format === "value") {
    return sets.flatMap(({ columns, rows }) =>
      rows.map(([value]) => ({ text: value ?? "", isBase64: columns[0]!.type === "binary" })),
    );
  }
  if (rowsPerMessage === undefined) return sets.some(({ rows }) => rows.length > 0) ? [messageOf(sets, settings)] : [];
  return sets.flatMap(({ columns, rows }, index) => {
    // The results before it stay, empty, so that this one keeps its number.
    const before = sets.slice(0, index).map((set) => ({ ...set, rows: [] }));
    return Array.from({ length: Math.ceil(rows.length / rowsPerMessage) }, (_, n) =>
      messageOf([...before, { columns, rows: rows.slice(n * rowsPerMessage, (n + 1) * rowsPerMessage) }], settings),
    );
  });
}
