import {
  codeOf,
  describeError,
  didYouMean,
  reportActivity,
  WaybillError,
  type ConfigurationTools,
} from "../base/index.ts";
import { mainBody, tooLarge, withBodyPart, type Message } from "../messages/index.ts";
import { textOf, wholeText } from "./bodies.ts";
import type { Disassembled, PipelineRun } from "./pipeline.ts";
import { isRecord, type GivenSetting } from "./plan.ts";
import type { ComponentLoader } from "./request.ts";
import { simplified } from "./settings.ts";
import type { Step } from "./step.ts";
import type { ComponentTools, PipelineComponent } from "./user-component.ts";

type Settings = Record<string, unknown>;

export function userStep(
  name: string,
  load: ComponentLoader,
  given: readonly GivenSetting[],
  sensitiveKeys: readonly string[],
  configuration: ConfigurationTools,
): Step {
  let loaded: Promise<{ component: PipelineComponent; settings: Settings }> | undefined;
  const prepare = async (
    message: Message,
    run: PipelineRun,
    resumed: boolean,
  ): Promise<[PipelineComponent, ComponentTools<Settings>]> => {
    const { component, settings } = await (loaded ??= loadComponent(name, load, given));
    return [component, { ...configuration, ...toolsFor(name, settings, message, run, resumed) }];
  };

  /** Only what the component itself throws is blamed on it, and not what later steps do. */
  async function* outcomes(message: Message, run: PipelineRun, resumed: boolean): AsyncIterable<Disassembled> {
    try {
      const [component, tools] = await prepare(message, run, resumed);
      const result = await component.execute(message, tools);
      if (result === null) return;
      for await (const outcome of isIterable(result) ? result : [result ?? message]) {
        yield withoutSecrets(name, checked(name, outcome), sensitiveKeys);
      }
    } catch (error) {
      throw blamed(name, error);
    }
  }

  return {
    isUserCode: true,
    promotes: "unknown",
    async run(message, run, emit, alone) {
      for await (const outcome of outcomes(message, run, alone)) await emit(outcome);
    },
    async probe(message, run) {
      try {
        const [component, tools] = await prepare(message, run, false);
        return (await component.probe?.(message, tools)) ?? true;
      } catch (error) {
        throw blamed(name, error);
      }
    },
  };
}

/** Throws unless a module's default export is a component. */
export function asComponent(name: string, exported: unknown): PipelineComponent {
  if (isRecord(exported) && typeof exported.execute === "function") return exported as unknown as PipelineComponent;
  const hint = "Write: export default defineComponent({ execute }).";
  throw misuse(`The file of the component ${name} does not export one.`, hint);
}

async function loadComponent(
  name: string,
  load: ComponentLoader,
  given: readonly GivenSetting[],
): Promise<{ component: PipelineComponent; settings: Settings }> {
  const component = asComponent(name, await load());
  const defaults = component.settings ?? {};
  const settings = { ...defaults };
  for (const { name: spelling, value, isBizTalk } of new Map(
    given.map((one) => [simplified(one.name), one]),
  ).values()) {
    const key = Object.keys(defaults).find((known) => simplified(known) === simplified(spelling)) ?? spelling;
    // A .btp may hold properties that its stand-in has no use for, but a slip in YAML would leave the default in force.
    const slip = !isBizTalk && !(key in defaults) && didYouMean(key, Object.keys(defaults));
    if (slip) throw misuse(`The component ${name} has no setting "${spelling}".`, slip);
    const type = defaults[key] === undefined || defaults[key] === null ? typeof value : typeof defaults[key];
    if (value === undefined || value === null || (value === "" && type !== "string")) continue;
    settings[key] = type === "string" && typeof value === "number" ? String(value) : value;
    if (typeof settings[key] !== type)
      throw misuse(`The setting ${spelling} of ${name} must be a ${type}.`, "Correct it.");
  }
  return { component, settings };
}

function toolsFor(
  name: string,
  settings: Settings,
  message: Message,
  run: PipelineRun,
  resumed: boolean,
): Omit<ComponentTools<Settings>, keyof ConfigurationTools> {
  const { log, limits, spool } = run;
  return {
    settings,
    log,
    limits,
    resumed,
    activity: (activity, id, report) => reportActivity(run, activity, id, report),
    chunks: () => mainBody(message).chunks(),
    lines: () => linesOf(message, limits.treeBytes),
    text: () => wholeText(message.parts[0], limits.treeBytes),
    async withBody(content, part) {
      let charset = message.parts[0]?.charset;
      async function* bytes(): AsyncIterable<Uint8Array> {
        for await (const piece of typeof content === "string" || content instanceof Uint8Array ? [content] : content) {
          if (typeof piece === "string") charset = "utf-8";
          yield typeof piece === "string" ? Buffer.from(piece) : piece;
        }
      }
      const body = await spool.collect(bytes());
      return withBodyPart({ ...message, context: message.context.clone() }, { body, charset, ...part });
    },
    reject: (document, reason) => ({
      message: document,
      error: new WaybillError("pipeline.rejected", {
        message: `The component ${name} rejected the document: ${reason}`,
      }),
    }),
  };
}

async function* linesOf(message: Message, longest: number): AsyncIterable<string> {
  let rest = "";
  let afterReturn = false;
  for await (const text of textOf(message.parts[0])) {
    if (text === "") continue;
    const lines: string[] = (afterReturn ? text.replace(/^\n/, "") : text).split(/\r\n?|\n/);
    afterReturn = text.endsWith("\r");
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    if (rest.length > longest) throw tooLarge("treeBytes", longest);
    yield* lines;
  }
  if (rest !== "") yield rest;
}

function isIterable(result: unknown): result is AsyncIterable<unknown> | Iterable<unknown> {
  return typeof result === "object" && result !== null && (Symbol.asyncIterator in result || Symbol.iterator in result);
}

function checked(name: string, outcome: unknown): Disassembled {
  if (isRecord(outcome) && outcome.context && Array.isArray(outcome.parts))
    return { message: outcome as unknown as Message };
  if (isRecord(outcome) && outcome.message && outcome.error) return outcome as unknown as Disassembled;
  throw misuse(`The component ${name} gave something that is not a message.`, "Make messages with withBody(content).");
}

/** The secret is demoted first, as the message that fails may be stored with this very context. */
export function withoutSecrets(name: string, document: Disassembled, sensitiveKeys: readonly string[]): Disassembled {
  const { context } = document.message;
  const exposed = sensitiveKeys.filter((key) => context.promoted.has(key));
  if (exposed.length === 0) return document;
  for (const key of exposed) context.write(key, context.read(key)!);
  throw misuse(`The component ${name} promotes ${exposed.join(", ")}, which is sensitive.`, "Write it instead.");
}

function blamed(name: string, cause: unknown): unknown {
  // A full disk under the spool is no fault of the component, or of the message.
  if (cause instanceof WaybillError || codeOf(cause) === "ENOSPC") return cause;
  const message = `The component ${name} failed: ${describeError(cause).replace(/\.?$/, ".")}`;
  return new WaybillError("pipeline.component-failed", { message, symbol: name, cause });
}

function misuse(message: string, hint: string): WaybillError {
  return new WaybillError("pipeline.bad-component", { message, hint, blame: "usage" });
}
