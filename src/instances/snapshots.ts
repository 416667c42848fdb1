import { bodyOf, Context, readBody, type FlatContext, type Message, type Part } from "../messages/index.ts";
import type { Snapshot } from "../orchestrations/index.ts";

// The stored format: one message, whose parts are the snapshot's data, this list as JSON, and then the parts of each
// message that it holds. A large body is thus stored once, and only referred to.
type Held = [...FlatContext, parts: number];

export function stateOf({ data, messages }: Snapshot): Message {
  const held = messages.map(({ context, parts }): Held => [...context.flattened(), parts.length]);
  const own = [
    { name: "state", body: bodyOf(data) },
    { name: "messages", body: bodyOf(JSON.stringify(held)) },
  ];
  return { context: new Context(), parts: [...own, ...messages.flatMap(({ parts }) => parts)] };
}

/** Undefined for an instance that has not started. */
export async function snapshotOf({ parts }: Message): Promise<Snapshot | undefined> {
  const [data, list] = parts;
  if (!data || !list) return undefined;
  let next = 2;
  const messages = (JSON.parse(await textOf(list)) as Held[]).map((held) => ({
    context: Context.unflatten(held),
    parts: parts.slice(next, (next += held[2])),
  }));
  return { data: await textOf(data), messages };
}

async function textOf({ body }: Part): Promise<string> {
  return (await readBody(body, Infinity)).toString();
}
