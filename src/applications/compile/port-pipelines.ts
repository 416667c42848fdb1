import type { Place } from "../../base/index.ts";
import type { MessageMap } from "../../maps/index.ts";
import { passThruReceive, passThruTransmit, type PipelineRequest } from "../../pipelines/index.ts";
import type { Pipelines } from "../application.ts";
import type { PipelineSettings } from "../settings/schema.ts";
import { childOf } from "../settings/setting.ts";
import type { Direction } from "./endpoints.ts";
import type { Scope } from "./scope.ts";
import type { Unit } from "./unit.ts";

type Slot = "pipeline" | "replyPipeline";

/** A port's maps, by the pipeline that they run beside. */
export type PortMaps = Readonly<Record<Slot, readonly MessageMap[]>>;

const replyKeys = ["replyPipeline", "replyPipelineSettings", "replyPipelineData", "replyMaps"];

export async function compileMaps(
  unit: Unit,
  port: Partial<Record<"maps" | "replyMaps", readonly string[]>> | undefined,
  { library }: Scope,
): Promise<PortMaps> {
  const compile = async (key: "maps" | "replyMaps"): Promise<MessageMap[]> => {
    const maps: MessageMap[] = [];
    for (const [index, name] of (port?.[key] ?? []).entries()) {
      const map = unit.take(await library.maps.find(name, unit.placeOf(key, index).file ?? ""), key, index);
      if (map !== undefined) maps.push(map);
    }
    return maps;
  };
  return { pipeline: await compile("maps"), replyPipeline: await compile("replyMaps") };
}

/** The pipelines of a location or send port, whose own `direction` is that of its `pipeline`. */
export function compilePipelines(
  unit: Unit,
  settings: PipelineSettings & { readonly portMaps: PortMaps },
  direction: Direction,
  { library }: Scope,
): Pipelines | undefined {
  /** Undefined for the plain pass-through. */
  function requestOf(slot: Slot, passThrough: string): PipelineRequest | undefined {
    const { [slot]: use, [`${slot}Settings` as const]: overrides, [`${slot}Data` as const]: data } = settings;
    const maps = settings.portMaps[slot];
    if ((use ?? overrides ?? data) === undefined && maps.length === 0) return undefined;
    const keys: Readonly<Record<string | number, string>> = {
      use: slot,
      settings: `${slot}Settings`,
      data: `${slot}Data`,
    };
    const placeOf = ([first = "use", ...rest]: readonly (string | number)[]): Place =>
      unit.placeOf(keys[first] ?? first, ...rest);
    return { use: use ?? passThrough, settings: overrides, data, maps, from: unit.placeOf(slot).file ?? "", placeOf };
  }

  const receiveSlot = direction === "receive" ? "pipeline" : "replyPipeline";
  const sendSlot = direction === "send" ? "pipeline" : "replyPipeline";
  const receiving = requestOf(receiveSlot, "PassThruReceive");
  const sending = requestOf(sendSlot, "PassThruTransmit");
  const receive = receiving ? unit.take(library.pipelines.receive(receiving), receiveSlot) : passThruReceive;
  const send = sending ? unit.take(library.pipelines.send(sending), sendSlot) : passThruTransmit;
  return receive && send && library.bam.watchedPipelines({ receive, send });
}

export function refuseReplySettings(unit: Unit): void {
  for (const key of replyKeys.filter((name) => childOf(unit.setting, name)?.value))
    unit.report("invalid", "port.one-way", `\`${key}\` is for a port with \`twoWay: true\`.`, key);
}
