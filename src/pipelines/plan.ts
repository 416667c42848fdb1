import { WaybillError, type Place } from "../base/index.ts";
import type { Direction } from "./component.ts";

/** A value for a setting, with where it was written. */
export interface GivenSetting {
  readonly name: string;
  readonly value: unknown;
  /** The file that names in the value are resolved from. */
  readonly from: string;
  readonly place: Place;
  /** It comes from a .btp or a binding file, which may list properties that mean nothing here. */
  readonly isBizTalk: boolean;
}

export interface PlannedComponent {
  /** A name from waybill.yaml, or a .NET class name. */
  readonly name: string;
  /** The first eight digits of the id of its stage, in a .btp or a default pipeline. */
  readonly stageId: string | undefined;
  /** Later ones win. */
  readonly settings: GivenSetting[];
  readonly place: Place;
}

/** A pipeline as it is written down, before its components are looked up. */
export interface Plan {
  readonly name: string;
  readonly direction: Direction;
  readonly components: readonly PlannedComponent[];
}

export const stageIds = {
  decode: "9d0e4103",
  disassemble: "9d0e4105",
  validate: "9d0e410d",
  resolveParty: "9d0e410e",
  preAssemble: "9d0e4101",
  assemble: "9d0e4107",
  encode: "9d0e4108",
} as const;

export const stageOrder: Readonly<Record<Direction, readonly string[]>> = {
  receive: [stageIds.decode, stageIds.disassemble, stageIds.validate, stageIds.resolveParty],
  send: [stageIds.preAssemble, stageIds.assemble, stageIds.encode],
};

const defaults: readonly { name: string; direction: Direction; components: [name: string, stageId: string][] }[] = [
  { name: "PassThruReceive", direction: "receive", components: [] },
  { name: "PassThruTransmit", direction: "send", components: [] },
  {
    name: "XMLReceive",
    direction: "receive",
    components: [
      // The party is the same for a whole batch, so it is set once, before the batch is split.
      ["partyResolution", stageIds.resolveParty],
      ["xmlDisassembler", stageIds.disassemble],
    ],
  },
  { name: "XMLTransmit", direction: "send", components: [["xmlAssembler", stageIds.assemble]] },
  { name: "JSONReceive", direction: "receive", components: [["jsonDisassembler", stageIds.disassemble]] },
];

export const defaultPipelineNames = defaults.map(({ name }) => name);

/** The type in `Type, Assembly, Version=…` or in the older `assembly:version:type`. */
export function bareTypeName(name: string): string {
  return name.split(",")[0]!.split(":").at(-1)!.trim();
}

export function defaultPlan(name: string, place: Place): Plan | undefined {
  const short = bareTypeName(name).replace("Microsoft.BizTalk.DefaultPipelines.", "").toLowerCase();
  const found = defaults.find((candidate) => candidate.name.toLowerCase() === short);
  const components = found?.components.map(([name, stageId]) => ({ name, stageId, settings: [], place })) ?? [];
  return found && { ...found, components };
}

export type PlaceOf = (...keys: (string | number)[]) => Place;

/** From a list in waybill.yaml, whose items are `name` or `{ name: settings }`. */
export function listedPlan(items: readonly unknown[], direction: Direction, from: string, placeOf: PlaceOf): Plan {
  const components = items.map((item, index): PlannedComponent => {
    const entries = typeof item === "string" ? [[item, null] as const] : isRecord(item) ? Object.entries(item) : [];
    const [name, settings] = entries[0] ?? [];
    if (name === undefined || entries.length > 1 || !(settings === null || isRecord(settings))) {
      throw new WaybillError("pipeline.bad-component", {
        message: "Each item of a pipeline is one component.",
        hint: 'Write its name alone, or "name:" with its settings indented below it.',
        ...placeOf(index),
      });
    }
    const given = settingsFromYaml(settings ?? {}, from, (key) => placeOf(index, name, key));
    return { name, stageId: undefined, settings: given, place: placeOf(index) };
  });
  return { name: `[${components.map(({ name }) => name).join(", ")}]`, direction, components };
}

export function settingsFromYaml(
  values: Readonly<Record<string, unknown>>,
  from: string,
  placeOf: PlaceOf,
): GivenSetting[] {
  return Object.entries(values).map(([name, value]) => ({ name, value, from, place: placeOf(name), isBizTalk: false }));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
