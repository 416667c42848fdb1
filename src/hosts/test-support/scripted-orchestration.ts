import type { BoundOrchestration } from "../../applications/index.ts";
import { Context, type Filter, type Message } from "../../messages/index.ts";
import {
  subscriptionKey,
  tokenKey,
  tokenProperty,
  type Send,
  type StepInput,
  type StepResult,
} from "../../orchestrations/index.ts";
import { contentOf, messageOf, type Fields } from "./parts.ts";

/** Where a script stands: it is run again from its start at each step, with the answers that it has had. */
type Answer = Fields | null;

export interface Flow {
  /** The message that started it. */
  readonly first: Fields;
  /** The next message of its convoy, or null after the time-out. */
  next(timeoutMs?: number): Answer;
  /** Publishes these fields, promoted. False if nothing subscribes. */
  send(fields: Fields): boolean;
  /** Sends, and gives the reply's content, or null for a NACK. */
  ask(fields: Fields): Answer;
  suspend(): void;
}

class Wait {
  readonly pause: object;

  constructor(pause: object) {
    this.pause = pause;
  }
}

/** An orchestration without a front end, for testing the node alone. Messages that match `filter` are a convoy by `key`. */
export function scripted(
  name: string,
  filter: Filter,
  script: (flow: Flow) => void,
  more?: Partial<BoundOrchestration>,
): BoundOrchestration {
  async function step({ instanceId, snapshot, arrivals, now, refusedSends, hasMore }: StepInput): Promise<StepResult> {
    const contents: Answer[] = await Promise.all(
      arrivals.map(async ({ message }) => (isNack(message) ? null : contentOf(message))),
    );
    const state: { answers: Answer[]; deadline?: number } = snapshot
      ? JSON.parse(snapshot.data)
      : { answers: [contents[0]] };
    const { answers } = state;
    const consumed = snapshot ? [] : [0];
    const sends: Send[] = [];
    const convoy = subscriptionKey(`${name} convoy`, [answers[0]!.key]);
    const token = tokenKey(instanceId);
    const before = answers.length;
    let place = 1;
    let attempts = 0;

    const once = (act: () => Answer) =>
      place < answers.length ? answers[place++] : ((answers[place] = act()), answers[place++]);
    const receive = (key: string, timeoutMs?: number) => {
      const found = arrivals.findIndex(({ keys }, index) => keys.includes(key) && !consumed.includes(index));
      const deadline = state.deadline ?? (timeoutMs === undefined ? undefined : now + timeoutMs);
      const isLate =
        deadline !== undefined &&
        (found < 0 ? deadline <= now && (!hasMore || answers.length === before) : deadline < arrivals[found].at);
      state.deadline = undefined;
      if (isLate) return null;
      if (found >= 0) return (consumed.push(found), contents[found]);
      state.deadline = deadline;
      throw new Wait({ status: "waiting", waitsFor: [key], wakeAt: deadline, reason: "Waiting." });
    };
    const send = (fields: Fields, context = new Context()) => {
      for (const [key, value] of Object.entries(fields)) context.promote(key, value);
      const publish = () => (
        sends.push({ port: { owner: name, name: "Out" }, message: messageOf(fields, context) }),
        {}
      );
      return once(() => (refusedSends.includes(attempts++) ? null : publish())) !== null;
    };
    const effects = { consumed, sends, starts: [], trace: ["Script"] };
    try {
      script({
        first: answers[0]!,
        next: (timeoutMs) => once(() => receive(convoy, timeoutMs)),
        send,
        ask: (fields) => (send(fields, new Context().write(tokenProperty, instanceId)), once(() => receive(token))),
        suspend: () =>
          void once(() => {
            answers.push(null);
            throw new Wait({ status: "suspended", code: "test.suspended", reason: "Suspended." });
          }),
      });
      return { ...effects, status: "completed" };
    } catch (error) {
      if (!(error instanceof Wait)) throw error;
      const saved = { data: JSON.stringify(state), messages: snapshot?.messages ?? [arrivals[0].message] };
      return { ...effects, ...error.pause, snapshot: saved, subscriptions: [convoy, token] } as StepResult;
    }
  }

  const intake = { port: undefined, filter };
  return {
    orchestration: {
      name,
      ports: [],
      activations: [{ ...intake, id: "first", convoy: [`${name} convoy`] }],
      slots: [{ ...intake, id: `${name} convoy`, correlates: ["key"] }],
      shapes: [],
      runsUserCode: false,
      step,
    },
    state: "started",
    host: "default",
    maxInstances: undefined,
    breakpoints: [],
    ...more,
  };
}

const isNack = ({ context }: Message) => context.read("BTS.AckType") === "NACK";
