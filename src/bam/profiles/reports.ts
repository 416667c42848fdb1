import type { ActivityEvent, ActivityValue } from "../../base/index.ts";
import type { Message } from "../../messages/index.ts";
import { identifies, type Mapping, type Point, type Source } from "./point.ts";

/** A message passing a port, or an instance passing a shape. */
export interface Passage {
  readonly service: string;
  readonly instanceId: string;
  readonly startedAt: number;
  readonly endedAt: number;
  readonly message: Message | undefined;
  readonly payload: (source: Extract<Source, { kind: "payload" }>) => string | undefined;
}

function valueOf(source: Source, passage: Passage): ActivityValue {
  switch (source.kind) {
    case "start":
      return new Date(passage.startedAt);
    case "end":
      return new Date(passage.endedAt);
    case "service":
      return passage.service;
    case "instance":
      return passage.instanceId;
    case "size":
      return passage.message?.parts.reduce((size, { body }) => size + body.size, 0);
    case "payload":
      return passage.payload(source);
    case "property": {
      const value = passage.message?.context.read(source.key);
      return typeof value === "object" ? value.join(", ") : value;
    }
  }
}

function textOf({ source }: Mapping, passage: Passage): string {
  const value = valueOf(source, passage);
  return value instanceof Date ? value.toISOString() : String(value ?? "").trim();
}

/** The id or token that the point gives its passage, if it names one and that has a value. A token goes before an id. */
export function identityAt({ mappings }: Point, passage: Passage): { id: string; isToken: boolean } | undefined {
  const mapping = mappings.find(({ role }) => role === "continued") ?? mappings.find(identifies);
  const text = mapping && textOf(mapping, passage);
  if (!text) return undefined;
  return mapping.role === "continued" ? { id: mapping.name + text, isToken: true } : { id: text, isToken: false };
}

/** What a point reports under `id`. */
export function eventsAt(
  { activity, mappings }: Point,
  passage: Passage,
  life: Pick<ActivityEvent, "id" | "begin" | "end">,
): ActivityEvent[] {
  const { id } = life;
  const set: Record<string, ActivityValue> = {};
  const events: ActivityEvent[] = [{ activity, id, begin: life.begin, end: life.end, set }];
  for (const mapping of mappings) {
    const { role, name } = mapping;
    if (role === "item") set[name] = valueOf(mapping.source, passage) ?? set[name];
    const text = role === "item" || identifies(mapping) ? "" : textOf(mapping, passage);
    if (text === "") continue;
    if (role === "continuation") events.push({ activity, id, continuation: name + text });
    else if (role === "related") events.push({ activity, id, related: { activity: name, id: text } });
    else events.push({ activity, id, reference: { type: "DocumentUrl", name, data: text } });
  }
  return events;
}
