import { hash } from "node:crypto";
import { parseScalar } from "../../messages/index.ts";
import type { XmlElement } from "../../xml/index.ts";
import { valuesOf } from "../engine/ports.ts";
import { Data } from "../engine/values.ts";
import type { Env } from "../model.ts";
import type { MessageType, Property } from "./definitions.ts";
import type { Documents } from "./documents.ts";
import { compileAlias, single } from "./expressions.ts";
import { raise, type Parts } from "./faults.ts";
import { invalid, listed, named, required } from "./names.ts";
import type { Correlation, Site } from "./site.ts";
import { textOf } from "./variables.ts";

/** One `<correlation>`, for one message. */
export interface Use {
  readonly element: XmlElement;
  readonly set: Correlation;
  readonly initiate: string;
  readonly valuesIn: (documents: Documents, parts: Parts) => string[];
}

const longestShown = 200;
const sides: Readonly<Record<string, readonly string[]>> = {
  request: ["request"],
  response: ["response"],
  "request-response": ["request", "response"],
  out: ["request"],
  in: ["response"],
  "out-in": ["request", "response"],
};

export function declareCorrelation(element: XmlElement, site: Site): Correlation {
  const written = required(element, "properties").trim().split(/\s+/);
  const definitions = written.map((name) => site.build.definitions.property(name, element));
  const set = {
    name: required(element, "name"),
    variable: site.allocate(),
    properties: definitions.map(({ key }) => key),
  };
  site.build.names.push({ name: set.name, index: set.variable, correlates: set.properties });
  return { ...set, definitions };
}

/** The correlations of an activity. Those of an invoke are for its request, its response or both. */
export function usesOf(activity: XmlElement, type: MessageType, site: Site, side = "request"): Use[] {
  return listed(activity, "correlation").flatMap((element) => {
    const pattern = named(
      new Map(Object.entries(sides)),
      element.attribute("pattern") ?? "request",
      "pattern",
      element,
    );
    if (!pattern.includes(side)) return [];
    const set = named(site.around.correlations, required(element, "set"), "correlation set", element);
    const written = element.attribute("initiate") ?? "no";
    if (!/^(yes|no|join)$/.test(written)) invalid(element, `initiate is "${written}". Write "yes", "no" or "join".`);
    const aliases = set.definitions.map((property) => ({ property, ...compileAlias(property, type, element, site) }));
    const valuesIn = (documents: Documents, parts: Parts): string[] =>
      aliases.map(({ property, part, select }) => {
        const item = single(documents.tree, select(documents.tree, documents.open(parts[part]!)));
        return canonical(textOf(documents.tree, item), property);
      });
    return [{ element, set, initiate: pattern[0] === side ? written : "no", valuesIn }];
  });
}

/**
 * Routing ignores case and takes only short values. BPEL does neither, so a text with small letters, or a long one, is
 * followed by its hash.
 */
function canonical(text: string, { content: { simple } }: Property): string {
  const type =
    simple?.primitive === "boolean" ? "boolean" : /^(decimal|float|double)$/.test(simple?.primitive ?? "") && "number";
  const parsed = type ? parseScalar(text, type) : undefined;
  if (parsed !== undefined && text.length <= longestShown) return String(parsed);
  const value = text.trim();
  if (value === value.toUpperCase() && value.length <= longestShown && !value.includes("~")) return value;
  return `${value.slice(0, longestShown)} ~${hash("sha256", value).slice(0, 16)}`;
}

/** Initiates the sets, or checks the message against them. Nothing changes if one is violated. */
export function correlate(uses: readonly Use[], env: Env, parts: Parts, site: Site): void {
  const found = uses.map(({ set, initiate, valuesIn }) => {
    const [known, values] = [valuesOf(env, set), valuesIn(site.documents(env), parts)];
    const violated = (why: string): never => raise("correlationViolation", `The correlation set ${set.name} ${why}.`);
    if (known && initiate === "yes") violated("is initiated already");
    if (!known && initiate === "no") violated("is not initiated");
    if (known?.some((value, place) => value !== values[place])) violated("has other values than the message");
    return values;
  });
  uses.forEach(({ set }, place) => (env.values[set.variable] = new Data(found[place])));
}
