// The links of a flow. Each is a variable, which has no value until its source has ended or been passed over.
import { groupBy } from "../../base/index.ts";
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
  const own = new Set(listed(element, "link").map((link) => link.attribute("name")));
  const inner = element.children.flatMap((child) =>
    child.is("literal") || child.is("from") ? [] : endsWithin(child, end),
  );
  const direct = element.is(`${end}s`) ? [] : endsOf(element, end);
  return [...direct, ...inner.filter((each) => !own.has(linkOf(each)))];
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
  if (links.length === 0) return;
  const byLink = (end: End): Map<string, XmlElement[]> =>
    groupBy(
      flow.children.flatMap((child) => endsWithin(child, end)),
      linkOf,
    );
  const ends = { source: byLink("source"), target: byLink("target") };
  const activityAt = (link: XmlElement, end: End): XmlElement => {
    const name = required(link, "name");
    const found = ends[end].get(name) ?? [];
    if (found.length !== 1) invalid(link, `The link ${name} has ${found.length} ${end}s, and needs one.`, name);
    const activity = version === "1.1" ? found[0]!.parent! : found[0]!.parent!.parent!;
    for (let around = activity.parent!; around !== flow; around = around.parent!)
      if (repeatable.test(around.local)) invalid(found[0]!, `The link ${name} may not cross <${around.local}>.`, name);
    return activity;
  };
  const { last, spans } = spansIn(flow);
  const setting = links.map((link) => {
    const moment = { after: [spans.get(activityAt(link, "source"))!.end] };
    spans.get(activityAt(link, "target"))!.start.after.push(moment);
    return moment;
  });
  const cycle = cycleBefore(last);
  const link = links.find((_, index) => cycle.has(setting[index]!));
  if (link) invalid(link, `The link ${link.attribute("name")} is in a cycle.`);
}

/** A point in a run, and those that it waits for. */
interface Moment {
  readonly after: Moment[];
}

type Spans = Map<XmlElement, { readonly start: Moment; readonly end: Moment }>;

/** When each element of a flow starts and ends, by its nesting and its sequences alone. */
function spansIn(flow: XmlElement): { last: Moment; spans: Spans } {
  const spans: Spans = new Map();
  function endOf(element: XmlElement, before: Moment): Moment {
    const start = { after: [before] };
    const end: Moment = { after: [start] };
    spans.set(element, { start, end });
    for (const child of element.children)
      end.after.push(endOf(child, element.is("sequence") ? end.after.at(-1)! : start));
    return end;
  }
  return { last: endOf(flow, { after: [] }), spans };
}

/** The moments of a cycle, if there is one. Each wait is taken out as it is followed, so none is followed twice. */
function cycleBefore(last: Moment): Set<Moment> {
  const path = [last];
  const onPath = new Set(path);
  while (path.length > 0) {
    const next = path.at(-1)!.after.pop();
    if (next === undefined) onPath.delete(path.pop()!);
    else if (onPath.has(next)) return new Set(path.slice(path.indexOf(next)));
    else {
      path.push(next);
      onPath.add(next);
    }
  }
  return new Set();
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
