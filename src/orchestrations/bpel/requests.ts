// The requests that an instance has yet to answer.
import type { Scalar } from "../../messages/index.ts";
import type { XmlElement } from "../../xml/index.ts";
import { Data } from "../engine/values.ts";
import type { Env, Expression, Shape } from "../model.ts";
import { ownFault, raise, type Fault } from "./faults.ts";
import { named } from "./names.ts";
import { faultXml, messageOf } from "./payloads.ts";
import type { Site } from "./site.ts";

export interface OpenRequest {
  /** The number that its message exchange was given when the scope of that began. */
  readonly exchange: number;
  readonly link: string;
  readonly operation: string;
  readonly caller: Readonly<Record<string, Scalar>>;
}

/** The first variables of every process. */
const [openVariable, exchangeCount] = [0, 1];
export const reservedVariables = 2;

export function openRequests({ values }: Env): readonly OpenRequest[] {
  return (values[openVariable] as Data<OpenRequest[]> | null | undefined)?.content ?? [];
}

export function addRequest(env: Env, request: OpenRequest): void {
  env.values[openVariable] = new Data([...openRequests(env), request]);
}

export function removeRequest(env: Env, request: OpenRequest | undefined): void {
  env.values[openVariable] = new Data(openRequests(env).filter((other) => other !== request));
}

export function beginExchange({ values }: Env, variable: number): void {
  values[variable] = values[exchangeCount] = Number(values[exchangeCount] ?? 0) + 1;
}

/** What pairs the receives and replies of an activity's operation. */
export function lineOf(
  element: XmlElement,
  link: string,
  operation: string,
  site: Site,
): { of: Expression<Omit<OpenRequest, "caller">>; find: Expression<OpenRequest | undefined> } {
  const variable = named(
    site.around.exchanges,
    element.attribute("messageExchange") ?? "",
    "message exchange",
    element,
  );
  return {
    of: ({ values }) => ({ exchange: values[variable] as number, link, operation }),
    find: (env) =>
      openRequests(env).find(
        (open) => open.exchange === env.values[variable] && open.link === link && open.operation === operation,
      ),
  };
}

/** With no `exchanges`, every request must have been answered. */
export function checkAnswered(env: Env, exchanges?: readonly number[]): void {
  const left = openRequests(env).find((open) => exchanges?.some((each) => env.values[each] === open.exchange) ?? true);
  if (left) raise("missingReply", `The request for ${left.operation} has had no reply.`);
}

/** Ends the instance. Each caller that still waits is given the fault. */
export function abandon(at: XmlElement, cause: Expression<Fault> | undefined, site: Site): Shape {
  const { ports, process } = site.build;
  const fault = cause ?? (() => ownFault("exited", "The process was terminated by an exit."));
  const tell: Shape = {
    ...site.label(at),
    kind: "send",
    role: "response",
    port: ports.portOf(process.attribute("name") ?? "", site.allocate()),
    operation: "fault",
    initializes: [],
    follows: [],
    // A reason may tell of addresses and data that are not the caller's to know.
    message: (env) => messageOf(faultXml(fault(env), cause === undefined)),
    caller: (env) => openRequests(env)[0]!.caller,
  };
  const forget = site.action(at, (env) => removeRequest(env, openRequests(env)[0]));
  const reason = (env: Env): string =>
    cause ? `The fault ${fault(env).name.local} ended it. ${fault(env).reason}` : "";
  return site.sequence(at, [
    site.loop(at, (env) => openRequests(env).length > 0, site.sequence(at, [tell, forget])),
    { ...site.traced(at), kind: "terminate", reason },
  ]);
}
