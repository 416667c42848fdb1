import { configurationTools, describeError, localServices, WaybillError } from "../base/index.ts";
import { splitMessageType } from "../messages/index.ts";
import type { Element } from "../schemas/index.ts";
import { decodeText } from "../xml/index.ts";
import type { MapFunction, MapRun, MessageMap } from "./map.ts";
import { objectFromXml } from "./objects/from-xml.ts";
import { jsonFromObject, objectFromJson } from "./objects/json.ts";
import { xmlFromObject } from "./objects/to-xml.ts";
import { expectType } from "./parts.ts";
import { expectCount } from "./stylesheet-map.ts";

/** One side of a map in TypeScript. */
export interface MessageShape {
  /** Empty if it is not known, which only a source or JSON may be. */
  readonly messageType: string;
  /** Its root in an XSD. Without it all values are strings, and only what does repeat is an array. */
  readonly root?: Element;
  readonly format?: "xml" | "json";
}

export interface MapModule {
  readonly name: string;
  readonly file: string;
  /** Gives the module's default export. It is first called when the map first runs. */
  readonly load: () => Promise<unknown>;
  readonly source: MessageShape;
  readonly target: MessageShape;
}

/** Gives what a module exports if it is a map, and otherwise throws. */
export function asMap(name: string, exported: unknown): MapFunction<unknown, unknown> {
  if (typeof exported === "function") return exported as MapFunction<unknown, unknown>;
  throw new WaybillError("map.not-a-function", {
    message: `The module of the map ${name} does not export a function by default.`,
    hint: "Write `export default defineMap((source) => …)`.",
    symbol: name,
  });
}

export function moduleMap({ name, file, load, source, target }: MapModule, services = localServices([])): MessageMap {
  const tools = configurationTools(services);
  const failing = async <T>(what: string, work: () => T | Promise<T>): Promise<T> => {
    try {
      return await work();
    } catch (cause) {
      const line = Number.parseInt((cause as Error | undefined)?.stack?.split(`${file}:`)[1] ?? "") || undefined;
      const message = `The map ${name} ${what}: ${describeError(cause)}`;
      throw new WaybillError("map.failed", { message, file, line, symbol: name, cause });
    }
  };
  return {
    name,
    sourceTypes: [source.messageType],
    targetTypes: [target.messageType],
    runsUserCode: true,
    async transform(inputs, run) {
      expectCount(inputs, 1, name);
      const map = asMap(name, await failing("fails as it loads", load));
      const value = read(inputs[0]!, source, name, run);
      const result = await failing("threw", () => map(value, { ...tools, log: run.log }));
      return [await failing("gave a result that cannot be written", () => write(result, target, run))];
    },
  };
}

function read(input: Buffer, { messageType, root, format }: MessageShape, map: string, { limits }: MapRun): unknown {
  if (format !== "json") {
    if (messageType !== "") expectType(input, messageType, map, limits);
    return objectFromXml(input, root, limits);
  }
  try {
    return objectFromJson(decodeText(input));
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    // The parser's own words quote the message.
    const where = /at position \d+/.exec(cause.message)?.[0];
    const message = `The map ${map} takes JSON, and its input is not JSON${where ? ` ${where}` : ""}.`;
    throw new WaybillError("map.wrong-input", { message });
  }
}

function write(value: unknown, { messageType, root, format }: MessageShape, { limits }: MapRun): Buffer {
  if (value === undefined) throw new Error("it returned nothing.");
  if (format === "json") return Buffer.from(jsonFromObject(value));
  const { namespace, local: name } = splitMessageType(messageType);
  return xmlFromObject(value, root ?? { namespace, name }, limits);
}
