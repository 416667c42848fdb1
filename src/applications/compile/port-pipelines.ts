import type { Place } from "../../base/index.ts";
import { passThruReceive, passThruTransmit, type PipelineRequest } from "../../pipelines/index.ts";
import type { Pipelines } from "../application.ts";
import type { PipelineSettings } from "../settings/schema.ts";
import { childOf } from "../settings/setting.ts";
import type { Direction } from "./endpoints.ts";
import type { Scope } from "./scope.ts";
import type { Unit } from "./unit.ts";

type Slot = "pipeline" | "replyPipeline";

const replyKeys = ["replyPipeline", "replyPipelineSettings", "replyPipelineData", "replyMaps"];

/** The pipelines of a location or send port, whose own `direction` is that of its `pipeline`. */
export function compilePipelines(
  unit: Unit,
  settings: PipelineSettings,
  direction: Direction,
  scope: Scope,
): Pipelines | undefined {
  const [receiveSlot, sendSlot] =
    direction === "receive" ? (["pipeline", "replyPipeline"] as const) : (["replyPipeline", "pipeline"] as const);
  const receiving = requestOf(unit, settings, receiveSlot, "PassThruReceive");
  const sending = requestOf(unit, settings, sendSlot, "PassThruTransmit");
  const receive = receiving ? unit.take(scope.library.pipelines.receive(receiving), receiveSlot) : passThruReceive;
  const send = sending ? unit.take(scope.library.pipelines.send(sending), sendSlot) : passThruTransmit;
  return receive && send && { receive, send };
}

/** Undefined for the plain pass-through. */
function requestOf(unit: Unit, port: PipelineSettings, slot: Slot, passThrough: string): PipelineRequest | undefined {
  const { [slot]: use, [`${slot}Settings` as const]: settings, [`${slot}Data` as const]: data } = port;
  if (use === undefined && settings === undefined && data === undefined) return undefined;
  const keys: Readonly<Record<string | number, string>> = {
    use: slot,
    settings: `${slot}Settings`,
    data: `${slot}Data`,
  };
  const placeOf = ([first = "use", ...rest]: readonly (string | number)[]): Place =>
    unit.placeOf(keys[first] ?? first, ...rest);
  return { use: use ?? passThrough, settings, data, from: unit.placeOf(slot).file ?? "", placeOf };
}

export function refuseReplySettings(unit: Unit): void {
  for (const key of replyKeys.filter((name) => childOf(unit.setting, name)?.value))
    unit.report("invalid", "port.one-way", `\`${key}\` is for a port with \`twoWay: true\`.`, key);
}
