import { reportActivity, type ActivityReport, type Logger } from "../../../base/index.ts";
import type { DotNetException } from "../../../dotnet/index.ts";
import { Context } from "../../../messages/index.ts";
import type { Env } from "../../model.ts";
import type { AnyMessage, Duration, FlowTools } from "../api.ts";
import { millisecondsOf } from "../durations.ts";
import { FlowError } from "../flow-error.ts";
import { bodyPart, rawPart } from "./bodies.ts";
import { exceptionOf, runCSharp } from "./dotnet.ts";
import type { Kit } from "./kit.ts";
import { kindNamed, MessageValue } from "./message.ts";

/** What `flow` is at run time. Whatever is added here can be called anywhere in an orchestration. */
export class Tools implements FlowTools {
  readonly #env: Env;
  readonly #kit: Kit;

  constructor(env: Env, kit: Kit) {
    this.#env = env;
    this.#kit = kit;
  }

  get instanceId(): string {
    return this.#env.instanceId;
  }

  get now(): Date {
    return new Date(this.#env.now);
  }

  get log(): Logger {
    return this.#env.run.log;
  }

  message(type: unknown, body: unknown): AnyMessage {
    const kind = kindNamed(String(type), this.#kit);
    if (kind.dotNet) {
      const { dotNet } = this.#kit;
      const blank = new MessageValue(dotNet.shaped(undefined, kind.dotNet), kind, this.#kit);
      if (body === undefined) return blank;
      if (body === null || dotNet.owns(body) || body instanceof MessageValue) return blank.withBody(body);
    }
    const parts = [bodyPart(body, kind, this.#env.run.limits)];
    return new MessageValue({ context: new Context(), parts }, kind, this.#kit);
  }

  raw(content: string | Uint8Array, contentType?: string): AnyMessage {
    return new MessageValue({ context: new Context(), parts: [rawPart(content, contentType)] }, undefined, this.#kit);
  }

  activity(name: string, id: string | number, report: ActivityReport): void {
    reportActivity(this.#env.run, name, id, report);
  }

  csharp(code: string, ...inputs: unknown[]): unknown {
    return runCSharp(code, inputs, this.#env, this.#kit);
  }

  exception(error: unknown): DotNetException {
    return exceptionOf(error, this.#kit);
  }

  retry(after?: Duration): never {
    const afterMs = after === undefined ? undefined : millisecondsOf(after);
    throw new FlowError("retry", "flow.retry asked for an atomic scope to run again.", { afterMs });
  }
}

export const toolNames = Object.getOwnPropertyNames(Tools.prototype).filter((name) => name !== "constructor");
