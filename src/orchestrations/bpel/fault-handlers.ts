import type { XmlElement } from "../../xml/index.ts";
import type { Env, Handler, Shape } from "../model.ts";
import { soleElementOf, valueType, type MessageType } from "./definitions.ts";
import { faultIn, faultName, Raised, type Fault } from "./faults.ts";
import { invalid, keyOf, nameIn, namespaces, qualified, required, type QName } from "./names.ts";
import { faultDataOf } from "./payloads.ts";
import { abandon } from "./requests.ts";
import type { Site } from "./site.ts";
import { readWhole, store } from "./variables.ts";

export function compileThrow(element: XmlElement, site: Site): Shape {
  const name = faultName(qualified(required(element, "faultName"), element));
  const written = element.attribute("faultVariable");
  const variable = written === undefined ? undefined : site.variable(written, element);
  const reason = `It was thrown at line ${element.line}.`;
  const run = (env: Env): never => {
    throw new Raised({ name, reason, data: variable && faultDataOf(variable.type, readWhole(env, variable)) });
  };
  return { ...site.traced(element), kind: "action", run };
}

export function compileRethrow(element: XmlElement, site: Site): Shape {
  const fault = site.around.fault ?? invalid(element, "<rethrow> can stand only in a fault handler.");
  const run = ({ values }: Env): never => {
    throw new Raised(faultIn(values[fault]));
  };
  return { ...site.traced(element), kind: "action", run };
}

/** In the order in which the standard tries them. `prepare` gives what comes before each one's activity. */
export function compileCatches(
  catches: readonly XmlElement[],
  prepare: () => Shape | undefined,
  site: Site,
): Handler[] {
  const takenBy = (each: XmlElement): string =>
    JSON.stringify(["faultName", "faultMessageType", "faultElement"].map((name) => nameIn(each, name)));
  const taken = catches.map(
    (each) => `${each.local} ${takenBy(each)} ${site.build.version === "1.1" && each.attribute("faultVariable")}`,
  );
  const repeat = catches.find((_, place) => taken.indexOf(taken[place]!) < place);
  if (repeat) invalid(repeat, "An earlier handler catches the same faults, so this one would never run.");
  const ranked = catches.map((element) => compileCatch(element, prepare(), site));
  return ranked.sort((a, b) => a.rank - b.rank);
}

function compileCatch(element: XmlElement, before: Shape | undefined, outer: Site): Handler & { rank: number } {
  const held = outer.allocate();
  const [written, variableName] = [nameIn(element, "faultName"), element.attribute("faultVariable")];
  const name = written && keyOf(faultName(written));
  if (element.is("catch") && name === undefined && variableName === undefined)
    invalid(element, "<catch> needs faultName, faultVariable or both.");
  if (variableName === undefined && (element.attribute("faultMessageType") ?? element.attribute("faultElement")))
    invalid(element, "The type of a fault's data needs a faultVariable.");
  if (outer.around.exitsOnStandardFault && written && exits(written))
    invalid(element, `With exitOnStandardFault, ${written.local} is never caught.`);
  const isOwn = variableName !== undefined && outer.build.version === "2.0";
  const site = (isOwn ? outer.declare(variableName, caughtType(element, outer)) : outer).with({ fault: held });
  const variable = variableName === undefined ? undefined : site.variable(variableName, element);
  const sole = variable && soleElementOf(variable.type);

  const fits = ({ data }: Fault): boolean =>
    !variable ||
    (variable.type.key ? data?.messageType === variable.type.key : !!sole && data?.element === keyOf(sole));
  const keep = (env: Env): void => {
    const { parts } = faultIn(env.values[held]).data!;
    store(env, variable!, variable!.type.key ? parts : { value: Object.values(parts)[0]! });
  };
  return {
    rank: (name === undefined ? 3 : 0) + (!variable ? 2 : variable.type.key ? 0 : 1),
    variable: held,
    catches: (exception) => {
      const fault = faultIn(exception);
      return (name === undefined || name === keyOf(faultName(fault.name))) && fits(fault);
    },
    body: site.sequence(element, [before, variable && site.action(element, keep), site.body(element)]),
  };
}

function caughtType(element: XmlElement, { build: { definitions } }: Site): MessageType {
  if (element.attribute("faultMessageType") !== undefined) return definitions.message(element, "faultMessageType");
  if (element.attribute("faultElement") === undefined)
    invalid(element, "A faultVariable needs faultMessageType or faultElement.");
  return valueType(definitions.schemas.contentOf(element, "", "faultElement"));
}

function exits({ namespace, local }: QName): boolean {
  return namespace === namespaces["2.0"] && local !== "joinFailure";
}

/** For `exitOnStandardFault`. */
export function exitHandler(at: XmlElement, site: Site): Handler {
  const catches = (exception: unknown): boolean => exits(faultIn(exception).name);
  return { variable: site.allocate(), catches, body: abandon(at, undefined, site) };
}
