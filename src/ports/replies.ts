import type { RequestOptions } from "../adapters/index.ts";
import { InFlight, WaybillError } from "../base/index.ts";
import {
  failureOf,
  queueOf,
  type ActivityChange,
  type Consumer,
  type Lease,
  type MessageBox,
} from "../messagebox/index.ts";
import type { Message } from "../messages/index.ts";
import { answeredToken } from "./port-properties.ts";

type Ending = "replied" | "fault" | "timeout";

export interface Caller extends Pick<RequestOptions, "timeoutMs" | "signal"> {
  readonly location: string;
  /** Takes the reply through the location's send pipeline to the caller, and gives what that reports to BAM. */
  answer(reply: Message, messageId: string): Promise<readonly ActivityChange[] | undefined>;
}

interface Waiter {
  readonly caller: Caller;
  /** A reply has come, so the time-out no longer applies. */
  take(): void;
  end(ending: Ending): void;
}

const repliesAtOnce = 1_024;

/** The callers that wait on this node for a reply. They outlive a deployment, but not the session. */
export class Replies {
  readonly #box: MessageBox;
  readonly #waiters = new InFlight<string, Waiter>();

  constructor(box: MessageBox) {
    this.#box = box;
  }

  /** For this session's queue of replies, or that of one that has ended. */
  consumer(queue: string): Consumer {
    return { queues: [queue], concurrency: repliesAtOnce, handle: (lease) => this.#deliver(lease) };
  }

  /** Call before the request is published, as the reply may come at once. `cancel` ends the wait as a time-out. */
  expect(token: string, caller: Caller): { readonly ending: Promise<Ending>; cancel(): void } {
    const cancel = (): void => this.#waiters.get(token)?.end("timeout");
    const ending = new Promise<Ending>((resolve) => {
      const stopTimer = this.#box.clock.after(caller.signal.aborted ? 0 : caller.timeoutMs, cancel);
      const take = (): void => {
        stopTimer();
        caller.signal.removeEventListener("abort", cancel);
        this.#waiters.delete(token);
      };
      caller.signal.addEventListener("abort", cancel);
      this.#waiters.set(token, {
        caller,
        take,
        end(how) {
          take();
          resolve(how);
        },
      });
    });
    return { ending, cancel };
  }

  /** Tells every caller that no reply will come. */
  abandon(): void {
    for (const [, waiter] of this.#waiters) waiter.end("timeout");
  }

  async #deliver({ delivery, message }: Lease): Promise<void> {
    const { context } = message;
    const { messageId } = delivery;
    const waiter = this.#waiters.get(answeredToken(context)!);
    const service = waiter?.caller.location ?? context.text("BTS.SPName") ?? "replies";
    if (context.promoted.get("BTS.AckType") === "NACK") {
      // The request itself is suspended or routed as failed, so a NACK that nobody waits for has nothing to add.
      waiter?.end("fault");
      await this.#box.commit({
        settle: { delivery, as: "ended" },
        events: waiter && [{ messageId, kind: "replied", service }],
      });
      return;
    }
    let activities;
    try {
      if (!waiter) throw callerHasLeft();
      waiter.take();
      activities = await waiter.caller.answer(message, messageId);
      waiter.end("replied");
    } catch (error) {
      waiter?.end("fault");
      await this.#box.commit({
        settle: { delivery, as: "suspended", failure: failureOf(error), queue: queueOf("stray", service) },
      });
      return;
    }
    await this.#box.commit({
      settle: { delivery, as: "ended" },
      events: [{ messageId, kind: "replied", service, activities }],
    });
  }
}

function callerHasLeft(): WaybillError {
  return new WaybillError("reply.no-caller", {
    message: "The reply came after its caller had left, timed out or been answered.",
    hint: "Terminate it, or add a send port whose filter matches it and resume it.",
  });
}
