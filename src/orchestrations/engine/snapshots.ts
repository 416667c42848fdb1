import { WaybillError } from "../../base/index.ts";
import type { Language } from "../model.ts";
import type { Snapshot } from "../orchestration.ts";
import { Data, HeldMessage, Variables } from "./values.ts";

// Three lines: the format's number, the objects that the language saved, and the state as JSON. In that, each object
// with the key "$" stands for something else.
const format = "1";
type Reference =
  | { readonly $: "message" | "object"; readonly at: number }
  | { readonly $: "variables"; readonly of: unknown[] }
  | { readonly $: "data"; readonly of: unknown };

export interface Saved extends Snapshot {
  readonly messages: HeldMessage[];
}

function isJson(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
  return value === null || value === undefined || typeof value === "string" || typeof value === "boolean";
}

export function save(state: object, language: Language): Saved {
  const messages = new Map<HeldMessage, number>();
  const objects: unknown[] = [];
  const held = (value: unknown): unknown =>
    isJson(value) || value instanceof HeldMessage || value instanceof Data
      ? value
      : { $: "object", at: objects.push(value) - 1 };
  const placeOf = (message: HeldMessage): number =>
    messages.get(message) ?? messages.set(message, messages.size).size - 1;
  // A replacer in JSON.stringify, and a reviver in JSON.parse, take three times as long as these walks.
  const plain = (value: unknown): unknown => {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(plain);
    if (value instanceof Variables) return { $: "variables", of: value.values.map((one) => plain(held(one))) };
    if (value instanceof Data) return { $: "data", of: plain(value.content) };
    if (value instanceof HeldMessage) return { $: "message", at: placeOf(value) };
    const fields: Record<string, unknown> = { ...value };
    for (const key in fields) if (typeof fields[key] === "object") fields[key] = plain(fields[key]);
    return fields;
  };
  const json = JSON.stringify(plain(state));
  const saved = objects.length > 0 ? JSON.stringify(language.save(objects, placeOf)) : "";
  return { data: `${format}\n${saved}\n${json}`, messages: [...messages.keys()] };
}

/** Changes to the result do not reach the snapshot. */
export function restore<T>({ data, messages }: Snapshot, language: Pick<Language, "restore">): T {
  const [version, saved, json] = data.split("\n");
  if (version !== format) {
    throw new WaybillError("orchestration.snapshot-format", {
      message: "The instance was saved by a later version of Waybill.",
      hint: "Upgrade this node, then resume the instance.",
    });
  }
  const held = messages.map((message) => (message instanceof HeldMessage ? message.copy() : new HeldMessage(message)));
  const objects = saved ? language.restore(JSON.parse(saved), held) : [];
  const revive = (value: unknown): unknown => {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(revive);
    const reference = value as Reference;
    if (reference.$ === "message") return held[reference.at];
    if (reference.$ === "object") return objects[reference.at];
    if (reference.$ === "variables") return new Variables(reference.of.map(revive));
    if (reference.$ === "data") return new Data(revive(reference.of));
    const fields = value as Record<string, unknown>;
    for (const key in fields) if (typeof fields[key] === "object") fields[key] = revive(fields[key]);
    return fields;
  };
  return revive(JSON.parse(json!)) as T;
}

export function deepCopy(values: unknown[], language: Language): Variables {
  return restore(save(new Variables(values), language), language);
}
