import { plainObjects } from "../../dotnet/index.ts";
import type { Scalar } from "../../messages/index.ts";
import type { Snapshot, VariableName } from "../orchestration.ts";
import { plainValues } from "../typescript/runtime/value-reader.ts";
import { restore } from "./snapshots.ts";
import type { State } from "./state.ts";
import { Data, HeldMessage } from "./values.ts";

/** Those of an instance's variables that have a value. */
export interface Inspection {
  readonly variables: { readonly name: string; readonly value: unknown }[];
  /** With their places among the snapshot's messages. */
  readonly messages: { readonly name: string; readonly held: number }[];
  readonly correlations: { readonly name: string; readonly values: [property: string, value: Scalar][] }[];
}

/** A secret that is not in the store can be told only by the name of its variable. */
const secretName = /passw|passphrase|pwd|secret|token|credential|conn(ection)?_?str|api_?key|private_?key/i;
const longestText = 4_000;
const valuesPerVariable = 500;
const deepest = 8;

/** Reads a snapshot without the orchestration's code, so it runs none. */
export function inspectVariables(
  snapshot: Snapshot,
  names: readonly VariableName[],
  hide = (text: string): string => text,
): Inspection {
  const { values } = restore<State>(snapshot, {
    restore: (saved, messages) => plainValues(saved, messages) ?? plainObjects(saved),
  }).variables;
  const placeOf = ({ parts }: HeldMessage): number => snapshot.messages.findIndex((one) => one.parts === parts);
  const inspection: Inspection = { variables: [], messages: [], correlations: [] };
  for (const { name, index, correlates } of names) {
    const held = values[index];
    const value: unknown = held instanceof Data ? held.content : held;
    if (value === null || value === undefined) continue;
    if (value instanceof HeldMessage) inspection.messages.push({ name, held: placeOf(value) });
    else if (correlates)
      inspection.correlations.push({ name, values: correlates.map((key, at) => [key, (value as Scalar[])[at]!]) });
    else inspection.variables.push({ name, value: shown(name, value, deepest, { left: valuesPerVariable, hide }) });
  }
  return inspection;
}

/** Bounded, as objects may be many and refer to each other. */
function shown(
  name: string,
  value: unknown,
  depth: number,
  room: { left: number; hide(text: string): string },
): unknown {
  if (secretName.test(name)) return "(hidden)";
  if (
    typeof value === "string" ||
    typeof value === "bigint" ||
    value instanceof Error ||
    value instanceof RegExp ||
    value instanceof URL
  ) {
    const text = room.hide(String(value));
    return text.length > longestText ? `${text.slice(0, longestText)}…` : text;
  }
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Date) return value.toJSON();
  if (value instanceof Set) return shown(name, [...value], depth, room);
  if (value instanceof Map) return shown(name, Object.fromEntries(value), depth, room);
  if (value instanceof HeldMessage) return "(a message)";
  if (depth === 0) return "…";
  const cut: [string, unknown][] = [];
  for (const [key, inner] of Object.entries(value)) {
    const isFull = room.left-- <= 0;
    cut.push(isFull ? ["…", "…"] : [room.hide(key), shown(key, inner, depth - 1, room)]);
    if (isFull) break;
  }
  return Array.isArray(value) ? cut.map(([, item]) => item) : Object.fromEntries(cut);
}
