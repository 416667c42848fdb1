// The links of a flow. Each is a variable, which has no value until its source has ended or been passed over.
import type { XmlElement } from "../../xml/index.ts";
import type { Env, Shape } from "../model.ts";
import { compileCondition, writtenIn } from "./expressions.ts";
import { raise } from "./faults.ts";
import { activitiesIn } from "./grammar.ts";
import { invalid, listed, named, required, type Version } from "./names.ts";
import type { Site } from "./site.ts";

type End = "source" | "target";

const linkOf = (end: XmlElement): string => required(end, "linkName");
const isKnown = ({ values }: Env, link: number): boolean => typeof values[link] === "boolean";
const repeatable = /^(while|repeatUntil|forEach|eventHandlers|compensationHandler)$/;

function endsOf(activity: XmlElement, end: End): XmlElement[] {
  return [...activity.childrenNamed(end, activity.namespace), ...listed(activity, end)];
}

/** The ends at or inside an element, of links that are declared outside it. */
function endsWithin(element: XmlElement, end: End): XmlElement[] {
  const own = listed(element, "link").map((link) => link.attribute("name"));
  const inner = element.children.flatMap((child) =>
    child.is("literal") || child.is("from") ? [] : endsWithin(child, end),
  );
  const direct = element.is(`${end}s`) ? [] : endsOf(element, end);
  return [...direct, ...inner.filter((each) => !own.includes(linkOf(each)))];
}

export function compileFlow(flow: XmlElement, outer: Site): Shape {
  const from = outer.build.variableCount;
  const declared = listed(flow, "link");
  const links = new Map(declared.map((link) => [required(link, "name"), outer.allocate()]));
  if (links.size < declared.length) invalid(flow, "Two links of the flow have the same name.");
  const site = outer.with({ links: new Map([...outer.around.links, ...links]), isConcurrent: true });
  const activities = activitiesIn(flow, site.build.version);
  const shapes = activities.map((activity) => site.build.compileActivity(activity, site));
  checkLinks(flow, declared, site.build.version);
  const parallel: Shape = { ...site.label(flow), kind: "parallel", shapes };
  return links.size === 0 ? parallel : site.block(flow, from, parallel);
}

/** Each link has one source and one target, crosses no loop, and is in no cycle, where it would wait for ever. */
function checkLinks(flow: XmlElement, links: readonly XmlElement[], version: Version): void {
  const activityAt = (link: XmlElement, end: End): XmlElement => {
    const name = required(link, "name");
    const found = flow.children.flatMap((child) => endsWithin(child, end)).filter((each) => linkOf(each) === name);
    if (found.length !== 1) invalid(link, `The link ${name} has ${found.length} ${end}s, and needs one.`, name);
    const activity = version === "1.1" ? found[0]!.parent! : found[0]!.parent!.parent!;
    for (let around = activity.parent!; around !== flow; around = around.parent!)
      if (repeatable.test(around.local)) invalid(found[0]!, `The link ${name} may not cross <${around.local}>.`, name);
    return activity;
  };
  const pairs = links.map((link) => ({ link, source: activityAt(link, "source"), target: activityAt(link, "target") }));
  const holds = (outer: XmlElement, inner: XmlElement | undefined): boolean =>
    inner !== undefined && (inner === outer || holds(outer, inner.parent));
  const precedes = (first: XmlElement, second: XmlElement): boolean => {
    if (holds(first, second) || holds(second, first)) return true;
    let common = first.parent!;
    while (!holds(common, second)) common = common.parent!;
    const placeOf = (inner: XmlElement): number => common.children.findIndex((child) => holds(child, inner));
    return common.is("sequence") && placeOf(first) < placeOf(second);
  };
  for (const start of pairs) {
    // The links that cannot be set before this one is. It grows as it is walked.
    const later = new Set(pairs.filter(({ source }) => precedes(start.target, source)));
    for (const { target } of later) for (const next of pairs) if (precedes(target, next.source)) later.add(next);
    if (later.has(start)) invalid(start.link, `The link ${start.link.attribute("name")} is in a cycle.`);
  }
}

/** Makes the links false that lead out of what will not run, or run no further. Undefined if there are none. */
export function eliminate(
  at: XmlElement,
  dead: readonly XmlElement[],
  site: Site,
  isInside = false,
): Shape | undefined {
  const ends = dead.flatMap((each) =>
    endsWithin(each, "source").filter((end) => !isInside || !endsOf(each, "source").includes(end)),
  );
  const links = ends.flatMap((end) => site.around.links.get(linkOf(end)) ?? []);
  if (links.length === 0) return undefined;
  return site.signal(at, (env) => {
    for (const link of links) if (!isKnown(env, link)) env.values[link] = false;
  });
}

/** An activity with the waiting for its incoming links, and the setting of its outgoing ones. */
export function withLinks(activity: XmlElement, shape: Shape, site: Site): Shape {
  const variableOf = (end: XmlElement): number => named(site.around.links, linkOf(end), "link", end);
  const outgoing = endsOf(activity, "source").map((source) => {
    const written = writtenIn(source, "transitionCondition");
    return { link: variableOf(source), holds: written ? compileCondition(written, site) : () => true };
  });
  const leave = (env: Env): void => outgoing.forEach(({ link, holds }) => (env.values[link] = holds(env)));
  const whole = site.sequence(activity, [shape, outgoing.length > 0 && site.signal(activity, leave)]);

  const links = new Map(endsOf(activity, "target").map((target) => [linkOf(target), variableOf(target)]));
  if (links.size === 0) return whole;
  const incoming = [...links.values()];
  const written = writtenIn(activity.child("targets") ?? activity, "joinCondition");
  const joins = written
    ? compileCondition(written, site, { links })
    : ({ values }: Env) => incoming.some((link) => values[link]);
  const otherwise = site.around.suppressesJoinFailure
    ? eliminate(activity, [activity], site)
    : site.action(activity, () => raise("joinFailure", "The join condition is false."));
  const until = (env: Env): boolean => incoming.every((link) => isKnown(env, link));
  const wait: Shape = { ...site.label(activity), kind: "listen", branches: [], until };
  return site.sequence(activity, [wait, site.when(activity, joins, whole, otherwise)]);
}
