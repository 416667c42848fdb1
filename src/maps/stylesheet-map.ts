import { counted, WaybillError } from "../base/index.ts";
import type { MapRun, MessageMap } from "./map.ts";
import { expectType, joinParts, partsType, rootTypeOf, splitParts } from "./parts.ts";
import type { OutputSettings, Stylesheet } from "./xslt/index.ts";

/** The messages on one side of a map. */
export interface Messages {
  /** Empty if they are not known. */
  readonly messageTypes: readonly string[];
  /** The stylesheet sees them inside one wrapper. */
  readonly hasParts: boolean;
}

export interface StylesheetMapParts {
  readonly name: string;
  readonly stylesheet: Stylesheet;
  readonly source: Messages;
  readonly target: Messages;
  readonly runsUserCode: boolean;
  /** Gives a failure the place and the words of the file that the user wrote. */
  readonly explain: (error: WaybillError) => WaybillError;
}

/** A stylesheet, as a map from messages to messages. */
export function stylesheetMap({
  name,
  stylesheet,
  source,
  target,
  runsUserCode,
  explain,
}: StylesheetMapParts): MessageMap {
  const output = target.hasParts ? ({ method: "xml" } as const) : readableEncoding(stylesheet.output);
  return {
    name,
    sourceTypes: source.messageTypes,
    targetTypes: target.messageTypes,
    runsUserCode,
    transform(inputs, run) {
      const { limits, log } = run;
      const input = inputOf(inputs, source, name, run);
      let result: Buffer;
      try {
        result = stylesheet.transform(input, {
          limits,
          output,
          host: run,
          onMessage: (text) => log.info({ map: name }, text),
        });
      } catch (error) {
        throw error instanceof WaybillError ? explain(error) : error;
      }
      return target.hasParts ? splitParts(result, target.messageTypes.length, limits) : [result];
    },
  };
}

/** XML with no declaration and no byte order mark can only be read as UTF-8. */
function readableEncoding({
  method,
  omitXmlDeclaration,
  encoding = "utf-8",
}: OutputSettings): OutputSettings | undefined {
  return omitXmlDeclaration && (method ?? "xml") === "xml" && !/^utf|^unicode/i.test(encoding)
    ? { encoding: "utf-8" }
    : undefined;
}

function inputOf(
  inputs: readonly Buffer[],
  { messageTypes, hasParts }: Messages,
  map: string,
  { limits }: MapRun,
): Buffer {
  const [first] = inputs;
  // BizTalk's Test Map takes the parts already wrapped.
  if (hasParts && inputs.length === 1 && rootTypeOf(first!, limits) === partsType) return first!;
  expectCount(inputs, Math.max(messageTypes.length, 1), map);
  for (const [index, type] of messageTypes.entries()) {
    expectType(inputs[index]!, type, map, limits, hasParts ? `input ${index + 1}` : "input");
  }
  return hasParts ? joinParts(inputs, "Input", limits) : first!;
}

export function expectCount(inputs: readonly Buffer[], count: number, map: string): void {
  if (inputs.length === count) return;
  throw new WaybillError("map.input-count", {
    message: `The map ${map} takes ${counted(count, "message")}, and was given ${inputs.length}.`,
    hint: "Give one for each of its sources, in order.",
  });
}
