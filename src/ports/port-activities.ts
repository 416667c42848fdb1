import type { Monitoring, Payload, PortTracker } from "../bam/index.ts";
import { timeOfId, type Clock, type Limits } from "../base/index.ts";
import type { ActivityChange } from "../messagebox/index.ts";
import type { Message } from "../messages/index.ts";
import type { Disassembled, Emit, PipelineRun } from "../pipelines/index.ts";
import type { Effects } from "./derived-messages.ts";
import type { PortServices } from "./port-services.ts";

type Changes = readonly ActivityChange[] | undefined;

/** What the messages that pass a port in one direction report to BAM, through profiles and through their pipeline's code. */
export class PortActivities {
  readonly #bam: Monitoring | undefined;
  readonly #tracker: PortTracker | undefined;
  readonly #clock: Clock;

  constructor({ application, box }: PortServices, port: string, direction: "receive" | "send") {
    this.#bam = application.bam;
    this.#tracker = application.bam?.trackerOf(port, direction);
    this.#clock = box.clock;
  }

  /** Gives `add` each document of an input, with the fields that the profiles want of it. */
  reading(input: Message, limits: Limits, add: (document: Disassembled, payload?: Payload) => ReturnType<Emit>): Emit {
    const tracker = this.#tracker;
    if (!tracker?.readsPayload) return add;
    // A profile may name the schema that the port's map takes, which only the input still has.
    let ofInput: Promise<Payload> | undefined;
    return async (document) => {
      const { message } = document;
      const before = await (ofInput ??= tracker.payloadOf(input, limits));
      const isSame = message.parts[0]?.body === input.parts[0]?.body;
      await add(document, isSame ? before : { ...before, ...(await tracker.payloadOf(message, limits)) });
    };
  }

  /** A document has come in. */
  passed(messageId: string, message: Message, payload: Payload | undefined, inputId: string): Changes {
    if (!this.#tracker) return undefined;
    const passage = { messageId, message, payload, startedAt: timeOfId(inputId), endedAt: this.#clock.now() };
    return this.#bam!.changes(this.#tracker.events(passage), [messageId]);
  }

  /** The effects of an input, with what the code in its pipeline has reported. */
  withReports(effects: Effects, { activities }: PipelineRun): Effects {
    const [first, ...rest] = activities ? effects.events : [];
    const reported = first && this.#bam?.changes(activities, [first.messageId]);
    if (!reported) return effects;
    return { ...effects, events: [{ ...first, activities: [...reported, ...(first.activities ?? [])] }, ...rest] };
  }

  /**
   * Reads a message that has been through its send pipeline, and gives what to call once it has gone. It is undefined if
   * there is nothing to report.
   */
  sending(
    messageId: string,
    message: Message,
    sent: Message | undefined,
    run: PipelineRun,
  ): Promise<() => Changes> | undefined {
    const tracker = sent && this.#tracker;
    if (!tracker && !run.activities) return undefined;
    const startedAt = this.#clock.now();
    const forms = tracker?.readsPayload
      ? sent!.parts[0]?.body === message.parts[0]?.body
        ? [message]
        : [message, sent!]
      : [];
    return Promise.all(forms.map((form) => tracker!.payloadOf(form, run.limits))).then(([before, after]) => () => {
      const passage = { messageId, message, payload: { ...before, ...after }, startedAt, endedAt: this.#clock.now() };
      return this.#bam?.changes([...(run.activities ?? []), ...(tracker?.events(passage) ?? [])], [messageId]);
    });
  }
}
