import type { Message } from "../messages/index.ts";
import type { Snapshot, StepInput, StepResult } from "../orchestrations/index.ts";

type Change = (message: Message) => Message;

export function mapInput(input: StepInput, change: Change): StepInput {
  const arrivals = input.arrivals.map((arrival) => ({ ...arrival, message: change(arrival.message) }));
  return { ...input, arrivals, snapshot: input.snapshot && mapSnapshot(input.snapshot, change) };
}

export function mapResult(result: StepResult, change: Change): StepResult {
  return {
    ...result,
    ...("snapshot" in result && { snapshot: mapSnapshot(result.snapshot, change) }),
    sends: result.sends.map((send) => ({ ...send, message: change(send.message) })),
    starts: result.starts.map((start) => ({ ...start, snapshot: mapSnapshot(start.snapshot, change) })),
  };
}

function mapSnapshot({ data, messages }: Snapshot, change: Change): Snapshot {
  return { data, messages: messages.map(change) };
}

/** Moves each message to `messages`, and leaves its place there in its stead. `putBack` undoes it. */
export function takeOutInto(messages: Message[]): Change {
  return (message) => (messages.push(message) - 1) as never;
}

export function putBack(messages: readonly Message[]): Change {
  return (place) => messages[place as never]!;
}
