import type { z } from "zod";
import type { Adapter, Surroundings } from "../../adapters/index.ts";
import { blocks, nearest } from "../../base/index.ts";
import { folderOf } from "../settings/data-folders.ts";
import { childOf, keepEntries, type Scalar, type SettingFinding } from "../settings/setting.ts";
import { withLoginToCome } from "./affiliate-login.ts";
import type { Scope } from "./scope.ts";
import { surroundingsOf } from "./surroundings.ts";
import { Unit } from "./unit.ts";

export type Direction = "receive" | "send";

/** An adapter, with the settings that one location or transport gives it. */
export interface Configured<D extends Direction> {
  readonly definition: NonNullable<Adapter[D]>;
  readonly settings: Record<string, unknown>;
}

export interface PortWithAdapter<T, D extends Direction> {
  readonly port: T | undefined;
  /** Undefined in a sandbox, which needs none. */
  readonly adapter: Configured<D> | undefined;
}

export interface PortFacts<D extends Direction> {
  readonly direction: D;
  readonly twoWay: boolean;
  readonly operations?: Surroundings["operations"];
}

/** Reads a mapping in which an adapter's settings stand beside those that `schema` knows. */
export function readWithAdapter<T, D extends Direction>(
  unit: Unit,
  schema: z.ZodType<T> & { readonly shape: object },
  facts: PortFacts<D>,
  scope: Scope,
): PortWithAdapter<T, D> {
  if ((childOf(unit.setting, "adapter")?.value ?? null) === null) {
    // With no adapter to go by, only a near miss for one of the port's keys is worth a finding of its own.
    const keys = Object.keys(schema.shape);
    const ofAdapters = scope.adapters.flatMap((adapter) => Object.keys(adapter[facts.direction]?.settings.shape ?? {}));
    const port = unit.read(
      schema,
      keepEntries(unit.setting, (key) => !ofAdapters.includes(key) && nearest(key, keys) !== undefined),
    );
    const names = scope.adapters.filter((adapter) => adapter[facts.direction]).map((adapter) => adapter.name);
    unit.report("invalid", "settings.missing", `It needs an \`adapter\`: ${names.join(", ")}.`);
    return { port, adapter: undefined };
  }
  const portKeys = Object.keys(schema.shape);
  const port = unit.read(
    schema,
    keepEntries(unit.setting, (key) => key !== "adapter" && portKeys.includes(key)),
  );
  const rest = new Unit(
    unit.name,
    unit.title,
    keepEntries(withLoginToCome(unit.setting), (key) => key === "adapter" || !portKeys.includes(key)),
  );
  const adapter = configure(rest, facts, portKeys, scope);
  if (scope.sandbox === undefined) {
    unit.findings.push(...rest.findings);
    return { port, adapter };
  }
  unit.findings.push(...rest.findings.flatMap(inSandbox));
  return { port, adapter: undefined };
}

function configure<D extends Direction>(
  rest: Unit,
  { direction, twoWay, operations }: PortFacts<D>,
  portKeys: readonly string[],
  scope: Scope,
): Configured<D> | undefined {
  const { adapters, baseFolder } = scope;
  const name = String(childOf(rest.setting, "adapter")?.value as Scalar);
  const place = rest.placeOf("adapter");
  for (const finding of childOf(rest.setting, "adapter")?.findings ?? []) rest.add(finding);
  const definition = adapters.find((adapter) => adapter.name === name.toLowerCase())?.[direction];
  if (definition === undefined) {
    const names = adapters.filter((adapter) => adapter[direction]).map((adapter) => adapter.name);
    const remedy = /msmq/i.test(name)
      ? "Move its queue to an AMQP broker, and give the port `adapter: amqp`, a `url` and a `queue` in an overlay."
      : `Waybill can ${direction} with ${names.join(", ")}; set \`adapter\` in waybill.yaml, or supply one under \`adapters\`.`;
    const message = `The ${name} adapter is not supported. ${remedy}`;
    rest.add({ code: "adapter.unsupported", kind: "unsupported", message, symbol: name, ...place });
    return undefined;
  }
  if (twoWay && !definition.twoWay)
    rest.add({
      code: "adapter.one-way",
      kind: "invalid",
      message: `The ${name} adapter cannot serve a two-way port.`,
      ...place,
    });
  const written = rest.read(
    definition.settings,
    keepEntries(rest.setting, (key) => key !== "adapter"),
    portKeys,
  );
  const surroundings = surroundingsOf(scope, place.file ?? "", operations);
  const settings = written && rest.attempt(["adapter"], () => definition.complete?.(written, surroundings) ?? written);
  if (settings === undefined) return undefined;
  for (const { key, ...problem } of definition.lint?.(settings, { twoWay }) ?? [])
    rest.add({ ...problem, key, ...(key === undefined ? place : rest.placeOf(key)) });
  // There a location would take the application's own files, and a sent message might be read as one of them.
  if (!rest.findings.some(({ needsOverlay }) => needsOverlay) && folderOf(rest.setting, baseFolder) === baseFolder) {
    const message = "It cannot keep messages in the application's own folder. Use a folder inside it, such as `in`.";
    rest.report("invalid", "port.application-folder", message, "folder");
  }
  return rest.failed ? undefined : { definition, settings };
}

/** A sandbox uses no adapter, so only a misspelt key, which may be one of the port's own, stops it there. */
function inSandbox(finding: SettingFinding): SettingFinding[] {
  if (finding.code === "settings.unknown-key") return [finding];
  if (finding.needsOverlay) return [];
  return [
    blocks(finding)
      ? { ...finding, kind: "warning", message: `${finding.message} It runs only in a sandbox.` }
      : finding,
  ];
}
