// Between the messages that an activity sends or takes, and its variables.
import type { Message } from "../../messages/index.ts";
import type { XmlElement, XmlNode } from "../../xml/index.ts";
import type { Env, Expression } from "../model.ts";
import { bytesOf } from "../typescript/runtime/bodies.ts";
import { soleElementOf, wholeValue, type MessageType } from "./definitions.ts";
import type { Parts } from "./faults.ts";
import { invalid, keyOf, listed, named, required } from "./names.ts";
import type { Content } from "./schema-set.ts";
import type { Site, Variable } from "./site.ts";
import { read, readWhole, slotOf, store, valueXml, write, type Slot } from "./variables.ts";

export function rootIn({ parts: [part] }: Message, env: Env, site: Site): XmlNode | undefined {
  return part?.body.size ? site.documents(env).read(bytesOf(part, env.run.limits), part.charset) : undefined;
}

/** Reads the message that an activity sends, from the variable that `attribute` names or from its `toParts`. */
export function gather(element: XmlElement, attribute: string, type: MessageType, site: Site): Expression<Parts> {
  const pairs = pairsOf(element, attribute, "toPart", type, site);
  if (!Array.isArray(pairs)) return (env) => readWhole(env, pairs);
  const missing = [...type.parts.keys()].find((name) => !pairs.some(({ part }) => part === name));
  if (missing !== undefined) invalid(element, `Nothing gives the part ${missing}. Add ${attribute}.`, missing);
  return (env) =>
    Object.fromEntries(pairs.map(({ part, content, slot }) => [part, converted(read(env, slot), content, env, site)]));
}

/** Stores a message that an activity takes, in the variable that `attribute` names or by its `fromParts`. */
export function scatter(
  element: XmlElement,
  attribute: string,
  type: MessageType,
  site: Site,
): (env: Env, parts: Parts) => void {
  const pairs = pairsOf(element, attribute, "fromPart", type, site);
  if (!Array.isArray(pairs)) return (env, parts) => store(env, pairs, parts);
  return (env, parts) => {
    for (const { part, slot } of pairs) write(env, slot, converted(parts[part]!, slot.content, env, site));
  };
}

function converted(xml: string, content: Content, env: Env, site: Site): string {
  const documents = site.documents(env);
  return valueXml(documents.tree, documents.open(xml), content);
}

/** The variable that is the whole message, or else the one for each part. */
function pairsOf(
  element: XmlElement,
  attribute: string,
  item: "toPart" | "fromPart",
  type: MessageType,
  site: Site,
): Variable | { part: string; content: Content; slot: Slot }[] {
  const [name, items] = [element.attribute(attribute), listed(element, item)];
  if (name === undefined) {
    return items.map((each) => {
      const variable = site.variable(required(each, item === "toPart" ? "fromVariable" : "toVariable"), each);
      const part = required(each, "part");
      return { part, content: named(type.parts, part, "part", each), slot: slotOf(variable, undefined, each) };
    });
  }
  if (items.length > 0) invalid(element, `Give <${element.local}> either ${attribute} or <${item}s>, and not both.`);
  const variable = site.variable(name, element);
  if (variable.type.key === type.key) return variable;
  const [held, needed] = [soleElementOf(variable.type), soleElementOf(type)];
  if (variable.type.key !== undefined || !held || !needed || keyOf(held) !== keyOf(needed))
    invalid(element, `The variable ${name} is not of the operation's message type, ${type.key}.`, name);
  const slot = { variable, part: wholeValue, content: variable.type.parts.get(wholeValue)! };
  return Array.from(type.parts, ([part, content]) => ({ part, content, slot }));
}
