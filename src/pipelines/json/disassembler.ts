import { didYouMean, hasCode, isBadInput, WaybillError, type Limits } from "../../base/index.ts";
import { bodyOf, mainBody, withBodyPart, type Context, type Message } from "../../messages/index.ts";
import { headOf, textOf, wholeText } from "../bodies.ts";
import { badSettings, standardComponent } from "../component.ts";
import type { MessageTypes } from "../message-types.ts";
import type { Disassembled, Emit, PipelineRun } from "../pipeline.ts";
import { promoteField } from "../promotion.ts";
import { flag, list, text } from "../settings.ts";
import { explainFormat, formatOf, sniffedBytes } from "../sniff.ts";
import { isAt, parseJsonPath, type JsonPath, type JsonPromotion, type JsonType } from "./json-type.ts";
import { JsonScanner, scalarText, type ScalarKind } from "./scanner.ts";

export const jsonDisassembler = standardComponent({
  name: "jsonDisassembler",
  direction: "receive",
  isDisassembler: true,
  settings: { documents: list(), split: text(), validate: flag(undefined, true), recoverable: flag(undefined) },
  create({ documents, split, validate, recoverable }, { types }) {
    const candidates = candidatesAmong(types, documents);
    const recogniser = new Recogniser(candidates, validate);
    const splitAt = split === undefined ? undefined : { path: split, steps: parseJsonPath(split) };
    return {
      promotes: ["BTS.MessageType", ...candidates.flatMap(({ promotions }) => promotions.map(({ key }) => key))],
      isUserCode: candidates.some(({ schema }) => schema?.hasPatterns),
      probe: async (message) => formatOf(await headOf(mainBody(message), sniffedBytes)) === "JSON",
      async run(message, run, emit, alone) {
        const body = mainBody(message);
        try {
          if (splitAt && !alone) return await splitArray(message, { ...splitAt, recogniser, recoverable }, run, emit);
          await recogniser.markWhole(message, run.limits);
        } catch (error) {
          throw hasCode(error, "json.malformed") ? await explainFormat(error, body, "JSON", "receive") : error;
        }
        await emit({ message: withBodyPart(message, { body, contentType: "application/json" }) });
      },
    };
  },
});

function candidatesAmong({ json }: MessageTypes, names: readonly string[]): JsonType[] {
  const remedy = 'Declare one under "messages", with a JSON Schema or with "format: json".';
  const candidates = (names.length > 0 ? names : [...json.keys()]).map((name) => {
    const type = json.get(name);
    if (!type) throw badSettings(`There is no JSON message ${name}.`, didYouMean(name, json.keys()) ?? remedy);
    return type;
  });
  if (candidates.length === 0) throw badSettings("There is no JSON message type to receive.", remedy);
  const untyped = candidates.length > 1 && candidates.find(({ schema }) => !schema);
  if (!untyped) return candidates;
  const message = `${untyped.messageType} has no JSON Schema, so it cannot be told from the other JSON messages.`;
  throw badSettings(message, 'Give it one, or name the one message that arrives here with the setting "documents".');
}

type Found = Map<JsonPromotion, { readonly kind: ScalarKind; readonly source: string }>;

/** Marks JSON with its type and its promoted values. The bytes stay as they are. */
class Recogniser {
  readonly #candidates: readonly JsonType[];
  readonly #promotions: readonly JsonPromotion[];
  readonly #validates: boolean;

  constructor(candidates: readonly JsonType[], validate: boolean) {
    this.#candidates = candidates;
    this.#promotions = candidates.flatMap(({ promotions }) => promotions);
    this.#validates = candidates.length > 1 || (validate && candidates[0]!.schema !== undefined);
  }

  /** It streams, unless a schema has to see the whole. */
  async markWhole({ context, parts: [part] }: Message, limits: Limits): Promise<void> {
    if (this.#validates || part?.body.bytes) return this.mark(await wholeText(part, limits.treeBytes), context, limits);
    const found: Found = new Map();
    const scanner = this.#scannerInto(found, limits);
    for await (const text of textOf(part)) scanner.write(text);
    scanner.finish();
    promoteAll(this.#candidates[0]!, found, context);
  }

  mark(text: string, context: Context, limits: Limits): void {
    const found: Found = new Map();
    this.#scannerInto(found, limits).finish(text);
    promoteAll(this.#validates ? this.#typeOf(JSON.parse(text)) : this.#candidates[0]!, found, context);
  }

  #scannerInto(found: Found, limits: Limits): JsonScanner {
    // Of two equal names the last counts, as it does for the schema.
    const scalar = (kind: ScalarKind, source: string): void => {
      for (const promotion of this.#promotions)
        if (isAt(scanner.path, promotion.steps)) found.set(promotion, { kind, source });
    };
    const scanner = new JsonScanner({ scalar }, limits);
    return scanner;
  }

  #typeOf(value: unknown): JsonType {
    const verdicts = this.#candidates.map((type) => ({ type, fault: type.schema!.faultOf(value) }));
    const fitting = verdicts.filter(({ fault }) => fault === undefined).map(({ type }) => type);
    if (fitting.length === 1) return fitting[0]!;
    if (fitting.length > 1) {
      throw new WaybillError("json.ambiguous", {
        message: `The JSON fits several types: ${fitting.map(({ messageType }) => messageType).join(", ")}.`,
        hint: 'Tell their schemas apart with "required" or "const", or name one with the setting "documents".',
      });
    }
    const faults = verdicts.map(({ type, fault }) => `It is not a valid ${type.messageType}: ${fault}.`);
    throw new WaybillError("json.invalid", { message: faults.join(" "), hint: "Correct the message, or its schema." });
  }
}

function promoteAll({ messageType, promotions }: JsonType, found: Found, context: Context): void {
  context.promote("BTS.MessageType", messageType);
  for (const promotion of promotions) {
    const { kind = "null", source = "" } = found.get(promotion) ?? {};
    if (kind === "null") continue;
    const { key, path, type = kind === "string" ? "text" : kind } = promotion;
    promoteField(context, { key, type }, scalarText(kind, source), path);
  }
}

interface Split {
  readonly path: string;
  readonly steps: JsonPath;
  readonly recogniser: Recogniser;
  readonly recoverable: boolean;
}

/** Each item of one array becomes a document, with its text as it was written. */
async function splitArray(input: Message, split: Split, { limits }: PipelineRun, emit: Emit): Promise<void> {
  const { steps, recogniser, recoverable } = split;
  const items: string[] = [];
  let sawArray = false;
  const isItem = (): boolean => isAt(scanner.path, steps, 1) && typeof scanner.path.at(-1) === "number";
  const scanner: JsonScanner = new JsonScanner(
    {
      open(kind) {
        if (isItem()) scanner.keep();
        else sawArray ||= kind === "array" && isAt(scanner.path, steps);
      },
      close: () => isItem() && items.push(scanner.takeKept()),
      scalar: (_kind, source) => isItem() && items.push(source),
    },
    limits,
  );

  const documentOf = (item: string): Disassembled => {
    const part = { body: bodyOf(item), contentType: "application/json", charset: "utf-8" };
    const message = withBodyPart({ context: input.context.clone(), parts: input.parts }, part);
    try {
      recogniser.mark(item, message.context, limits);
      return { message, recoverable };
    } catch (error) {
      if (!recoverable || !isBadInput(error)) throw error;
      return { message, error };
    }
  };
  const deliver = async (): Promise<void> => {
    for (const item of items.splice(0)) {
      const pending = emit(documentOf(item));
      if (pending) await pending;
    }
  };

  for await (const text of textOf(input.parts[0])) {
    scanner.write(text);
    await deliver();
  }
  scanner.finish();
  await deliver();
  if (sawArray) return;
  const hint = 'Correct the message, or the setting "split".';
  throw new WaybillError("json.no-array", { message: `The JSON has no array at ${split.path}.`, hint });
}
