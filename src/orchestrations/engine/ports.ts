import type { Scalar } from "../../messages/index.ts";
import type { CorrelationSet, Env, Port, PortSettings, Receive, Send } from "../model.ts";
import type { Line } from "./state.ts";
import type { Around } from "./turn.ts";
import { Data } from "./values.ts";

export const addressProperty = "BTS.OutboundTransportLocation";
export const transportProperty = "BTS.OutboundTransportType";
/** The token for a reply, on a request whose own token addresses it to a self-correlating port. */
export const returnTokenProperty = "Waybill.ReturnToken";

export function settingsOf({ values, instanceId }: Env, port: Port): PortSettings {
  const held = values[port.variable] as Data<PortSettings> | null | undefined;
  if (held) return held.content;
  return port.isSelfCorrelating ? { ...port.settings, token: `${instanceId}/port${port.variable}` } : port.settings;
}

export function valuesOf({ values }: Env, set: CorrelationSet): readonly Scalar[] | undefined {
  return (values[set.variable] as Data<Scalar[]> | null | undefined)?.content;
}

/** Checks a message against the sets that its shape follows. Gives the step that initializes the others. */
export function correlate(
  shape: Send | Receive,
  read: (property: string) => Scalar | undefined,
  { turn, branch }: Around,
): () => void {
  const violation = (message: string): unknown => turn.raise({ kind: "correlation", message }, shape);
  const fresh: [CorrelationSet, Scalar[]][] = [];
  for (const set of shape.kind === "send" ? [...shape.follows, ...shape.initializes] : shape.initializes) {
    const known = valuesOf(turn.env, set);
    if (!known && shape.follows.includes(set)) throw violation(`The correlation set ${set.name} is not initialized.`);
    const values = set.properties.map((property, index) => {
      const value = read(property) ?? known?.[index];
      if (value === undefined) throw violation(`The message has no ${property} to initialize ${set.name} with.`);
      if (known && String(known[index]).toLowerCase() !== String(value).toLowerCase())
        throw violation(`The message's ${property} is not the one that the correlation set ${set.name} has.`);
      return value;
    });
    if (!known) fresh.push([set, values]);
  }
  return () => {
    for (const [set, values] of fresh) turn.env.values[set.variable] = new Data(values);
    if (fresh.length > 0 && branch !== "") turn.isUnsettled = true;
  };
}

export function lineOf({ port, operation }: Send | Receive, branch: string): Line {
  return { port: port.variable, operation, branch };
}

export function isSameOperation(one: Line, other: Line): boolean {
  return one.port === other.port && one.operation === other.operation;
}

/** The latest of this branch or of one that it came from, or else of any. */
export function onLine<T extends { readonly line: Line }>(list: readonly T[] | undefined, line: Line): T | undefined {
  const candidates = list?.filter((each) => isSameOperation(each.line, line)) ?? [];
  return candidates.findLast((each) => line.branch.startsWith(each.line.branch)) ?? candidates.at(-1);
}

/** The list with a newer entry in the place of any on the same line. */
export function replacing<T extends { readonly line: Line }>(list: readonly T[] | undefined, entry: T): T[] {
  const isOther = ({ line }: T): boolean => !isSameOperation(line, entry.line) || line.branch !== entry.line.branch;
  return [...(list?.filter(isOther) ?? []), entry];
}
