import { describeError, WaybillError } from "../base/index.ts";
import type { MessageMap } from "../maps/index.ts";
import { bodyOf, withBodyPart, type Context } from "../messages/index.ts";
import { badSettings, standardComponent } from "./component.ts";
import type { MessageTypes } from "./message-types.ts";
import type { PipelineRun } from "./pipeline.ts";
import { converter, type Step } from "./step.ts";
import { promoteFrom } from "./xml/disassembler.ts";
import { fieldsOf, promotedBy } from "./xml/fields.ts";
import { readXml, rootTypeOf } from "./xml/reading.ts";

const suspendAloneKey = "BTS.SuspendMessageOnMappingFailure";

/** In BizTalk it takes a custom component to set this property. */
export const recoverableMaps = standardComponent({
  name: "recoverableMaps",
  direction: "receive",
  settings: {},
  create: () => ({
    run(message, _run, emit) {
      message.context.write(suspendAloneKey, true);
      return emit({ message });
    },
  }),
});

/** Runs the one of a port's maps that takes the message's type, and marks the result with its own type and fields. */
export function portMapStep(maps: readonly MessageMap[], types: MessageTypes): Step {
  const bySource = indexBySource(maps);
  const targets = new Set(maps.flatMap(({ targetTypes }) => targetTypes));
  const step = converter(async (message, run) => {
    const sourceType = message.context.text("BTS.MessageType") ?? "";
    const map = bySource.get(sourceType)!;
    const output = await transform(map, await readXml(message, run), run);
    const context = message.context.clone();
    forgetType(context, sourceType, types);
    const part = { body: bodyOf(output), contentType: "text/xml", charset: undefined };
    const mapped = withBodyPart({ context, parts: message.parts }, part);
    // A stylesheet may write text or HTML, which has no type and need not be well-formed.
    const messageType = await rootTypeOf(mapped, run, "send").catch(() => undefined);
    if (messageType === undefined) return withBodyPart(mapped, { ...part, contentType: "text/plain" });
    const type = types.deployed(messageType, context);
    if (type) await promoteFrom(mapped, type, run);
    else context.promote("BTS.MessageType", messageType);
    return mapped;
  });
  return {
    promotes: promotedBy(types.catalog.documents.filter(({ messageType }) => targets.has(messageType))),
    isUserCode: maps.some(({ runsUserCode }) => runsUserCode),
    recovers: (message, recoverable) => recoverable && message.context.flag(suspendAloneKey),
    run: (message, run, emit, alone) =>
      bySource.has(message.context.text("BTS.MessageType") ?? "")
        ? step.run(message, run, emit, alone)
        : emit({ message }),
  };
}

async function transform(map: MessageMap, input: Buffer, run: PipelineRun): Promise<Buffer> {
  try {
    return (await map.transform([input], run))[0] ?? Buffer.alloc(0);
  } catch (cause) {
    if (cause instanceof WaybillError) throw cause;
    throw new WaybillError("pipeline.map-failed", {
      message: `The map ${map.name} failed: ${describeError(cause)}`,
      cause,
    });
  }
}

/** The source's fields stay readable, for demotion and file names, but no longer route the message. */
export function forgetType(context: Context, messageType: string, types: MessageTypes): void {
  const source =
    types.catalog.byTypeName(context.text("BTS.SchemaStrongName") ?? "") ?? types.deployed(messageType, context);
  for (const { key, property } of source ? fieldsOf(source) : []) {
    const value = context.read(key);
    if (property && value !== undefined) context.write(key, value);
    else context.remove(key);
  }
  context.remove("BTS.MessageType").remove("BTS.SchemaStrongName");
}

function indexBySource(maps: readonly MessageMap[]): Map<string, MessageMap> {
  const bySource = new Map<string, MessageMap>();
  for (const map of maps) {
    const [source, ...others] = map.sourceTypes;
    if (source === undefined || others.length > 0 || map.targetTypes.length > 1) {
      throw badSettings(
        `The map ${map.name} does not turn one known type into one message.`,
        "A port can use no other.",
      );
    }
    const rival = bySource.get(source);
    if (rival)
      throw badSettings(`The maps ${rival.name} and ${map.name} both take ${source}.`, "Keep one on the port.");
    bySource.set(source, map);
  }
  return bySource;
}
