import { inspect } from "node:util";
import { WaybillError, withFullStop, type Place } from "../../../base/index.ts";
import type { HeldMessage } from "../../engine/values.ts";
import type { Language, Problem } from "../../model.ts";
import { FlowError, type FlowErrorKind } from "../flow-error.ts";
import { Box } from "./frames.ts";
import type { Kit } from "./kit.ts";
import { MessageValue } from "./message.ts";
import { ValueReader, type Classes, type SavedObjects } from "./value-reader.ts";
import { errorClasses, NotData, ValueWriter } from "./value-writer.ts";

const kinds: Readonly<Record<Problem["kind"], FlowErrorKind>> = {
  timeout: "timeout",
  unrouted: "unrouted",
  correlation: "correlation",
  misuse: "misuse",
  undelivered: "undelivered",
  "request-failed": "undelivered",
  fault: "fault",
  "unexpected-reply": "fault",
};
const mostFrames = 5;

/** What the language must know of one process. */
export interface Program {
  /** The author's own. */
  readonly files: readonly string[];
  variableAt(variable: number): Place & { readonly name: string | undefined };
  classes(): readonly unknown[];
}

export class TypeScriptLanguage implements Language {
  readonly #program: Program;
  readonly #kit: Kit;
  #known: Classes | undefined;
  readonly #classes = (): Classes => (this.#known ??= errorClasses(this.#program.classes()));

  constructor(program: Program, kit: Kit) {
    this.#program = program;
    this.#kit = kit;
  }

  exceptionFor(problem: Problem): FlowError {
    const reply = "reply" in problem ? problem.reply : "notice" in problem ? problem.notice : undefined;
    const details = reply && { reply: new MessageValue(reply, undefined, this.#kit) };
    const error = new FlowError(kinds[problem.kind], problem.message, details);
    // .NET tells more kinds apart.
    const value = { kind: problem.kind, name: "name" in problem ? problem.name : undefined };
    return Object.defineProperty(error, "problem", { value });
  }

  caught(error: unknown): unknown {
    return typeof error === "object" && !(error instanceof Error) && !(error instanceof Box)
      ? new Box(error, -1)
      : error;
  }

  describe(thrown: unknown): string {
    const exception = thrown instanceof Box ? thrown.value : thrown;
    if (this.#kit.bridge?.owns(exception)) return this.#kit.bridge.language.describe(exception);
    if (!(exception instanceof Error)) return `${inspect(exception, { depth: 1, maxStringLength: 200 })}.`;
    const name = exception.name === "Error" ? exception.constructor.name : exception.name;
    const { message, cause, stack = "" } = exception;
    const hint = exception instanceof WaybillError ? exception.hint : undefined;
    const text = [withFullStop(message), hint, cause instanceof Error && `Cause: ${cause.message}.`];
    const frames = stack.split("\n").flatMap((frame) => this.#placeIn(frame) ?? []);
    const trace = frames.length > 0 && `At ${frames.slice(0, mostFrames).join(" < ")}.`;
    return `${name}: ${[...text, trace].filter(Boolean).join(" ")}`;
  }

  retryAsked(exception: unknown): { afterMs: number | undefined } | undefined {
    if (this.#kit.bridge?.owns(exception)) return this.#kit.bridge.language.retryAsked(exception);
    const isAsked = exception instanceof FlowError && (exception.kind === "retry" || exception.kind === "unrouted");
    return isAsked ? { afterMs: (exception as { afterMs?: number }).afterMs } : undefined;
  }

  save(objects: readonly unknown[], placeOf: (message: HeldMessage) => number): unknown {
    const { bridge } = this.#kit;
    // Only an .odx keeps an object in a variable without a box, and one that is started must be able to read them.
    const isOfOdx = (object: unknown): boolean =>
      !(object instanceof Box || object instanceof Error) || bridge!.owns(object);
    if (bridge && objects.every(isOfOdx)) return bridge.language.save(objects);
    for (const object of bridge ? objects.filter(isOfOdx) : []) bridge!.adopt(object);
    const writer = new ValueWriter(placeOf, this.#classes, (value) => bridge?.owns(value) === true);
    const typescript = objects.map((object): SavedObjects["typescript"][number] => {
      try {
        return object instanceof Box ? [writer.write(object.value), object.variable] : [writer.write(object)];
      } catch (error) {
        if (!(error instanceof NotData)) throw error;
        const { name, ...place } =
          object instanceof Box && object.variable >= 0
            ? this.#program.variableAt(object.variable)
            : { name: undefined };
        const holder = name === undefined ? "A value" : [name, ...error.path].join("");
        throw new WaybillError("orchestration.not-serializable", {
          message: `${holder} is ${error.message}, which cannot be saved with the instance, and it is needed after a wait.`,
          hint: "Keep only data across a wait: make, use and close anything else inside one `flow.run`.",
          ...place,
        });
      }
    });
    return { typescript, dotnet: writer.dotNet.length > 0 ? bridge!.language.save(writer.dotNet) : undefined };
  }

  restore(saved: unknown, messages: readonly HeldMessage[]): unknown[] {
    const messageAt = (place: number, kind: string | undefined): MessageValue =>
      new MessageValue(messages[place]!, kind === undefined ? undefined : this.#kit.kind(kind), this.#kit);
    const restored = (objects: unknown): unknown[] =>
      this.#kit.dotNet.language.restore(objects).map((object) => this.#kit.dotNet.adopt(object));
    const { typescript, dotnet } = saved as Partial<SavedObjects>;
    if (!typescript) return restored(saved);
    const reader = new ValueReader(messageAt, this.#classes, dotnet === undefined ? [] : restored(dotnet));
    return typescript.map(([value, variable]) =>
      variable === undefined ? reader.read(value) : new Box(reader.read(value), variable),
    );
  }

  /** A line of a stack trace as `file:line`, if it is in the author's code. */
  #placeIn(frame: string): string | undefined {
    const [, path = "", line] = /^\s+at .*?([^(]*):(\d+):\d+\)?$/.exec(frame.replaceAll("\\", "/")) ?? [];
    const file = this.#program.files.find((own) => path.endsWith(`/${own.replace(/^(\.\.\/)+/, "")}`));
    return file && `${file}:${line}`;
  }
}
