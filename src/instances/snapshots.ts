import { bodyOf, Context, readBody, type FlatContext, type Message, type Part } from "../messages/index.ts";
import type { Snapshot } from "../orchestrations/index.ts";

// The stored format: one message, whose parts are the snapshot's data, this list as JSON, and then the parts of each
// message that it holds. A large body is thus stored once, and only referred to.
type Held = [...FlatContext, parts: number];

/** A snapshot as a message. While it stays in memory, it need not be read again. */
export class SavedState implements Message {
  readonly context = new Context();
  readonly parts: readonly Part[];
  readonly snapshot: Snapshot;

  constructor(snapshot: Snapshot) {
    const { data, messages } = snapshot;
    const held = messages.map(({ context, parts }): Held => [...context.flattened(), parts.length]);
    const parts = [
      { name: "state", body: bodyOf(data) },
      { name: "messages", body: bodyOf(JSON.stringify(held)) },
    ];
    for (const message of messages) parts.push(...message.parts);
    this.parts = parts;
    this.snapshot = snapshot;
  }
}

/** Undefined for an instance that has not started. */
export function snapshotOf(state: Message): Snapshot | Promise<Snapshot> | undefined {
  if (state instanceof SavedState) return state.snapshot;
  return state.parts.length === 0 ? undefined : readSnapshot(state.parts);
}

async function readSnapshot(parts: readonly Part[]): Promise<Snapshot> {
  let next = 2;
  const messages = (JSON.parse(await textOf(parts[1]!)) as Held[]).map((held) => ({
    context: Context.unflatten(held),
    parts: parts.slice(next, (next += held[2])),
  }));
  return { data: await textOf(parts[0]!), messages };
}

async function textOf({ body }: Part): Promise<string> {
  return (await readBody(body, Infinity)).toString();
}
