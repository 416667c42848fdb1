import { blocks, groupBy, type Finding, type Place } from "../../base/index.ts";
import type { Orchestration } from "../../orchestrations/index.ts";
import type { Application, BoundOrchestration } from "../application.ts";
import type { Scope } from "../compile/scope.ts";
import { Unit, unitsOf } from "../compile/unit.ts";
import { excuse } from "../compile/verdicts.ts";
import { isSettingsFile } from "../settings/files.ts";
import { mergeLayers } from "../settings/layers.ts";
import { defaultHost, orchestrationSchema } from "../settings/schema.ts";
import { childOf, entriesOf, textOf, type Setting } from "../settings/setting.ts";
import { suggestion } from "../settings/suggest.ts";
import { isBpel } from "./bpel-processes.ts";
import { compileModule, moduleOutlineOf } from "./module-orchestrations.ts";
import type { Outline } from "./outlines.ts";
import { PortBinder, type Bound } from "./port-binder.ts";

export interface Deployed extends Pick<Application, "orchestrations" | "portBindings"> {
  /** The physical ports that logical ones imply, as settings. */
  readonly madePorts: Setting;
  /** Every physical port that an orchestration is bound to, whether or not it can run. */
  readonly namedPorts: readonly string[];
}

interface Candidate {
  readonly unit: Unit;
  readonly outline: Outline | undefined;
  isInUse: boolean;
  callees: readonly Candidate[];
  bound?: BoundOrchestration | undefined;
  ports?: readonly Bound[];
}

/** Those that the settings list, or in a sandbox all, with whatever they call or start. */
export async function deployOrchestrations(settings: Setting, scope: Scope): Promise<Deployed> {
  const candidates = choose(settings, scope);
  const binder = new PortBinder(withBorrowedPorts(settings, scope), scope);
  const outlines = candidates.flatMap(({ outline }) => outline ?? []);
  for (const candidate of candidates) await prepare(candidate, outlines, binder, scope);
  refuseCallersOfFailed(candidates);

  const runnable = candidates.filter(({ unit, bound }) => bound && !unit.failed);
  for (const { unit, isInUse } of candidates) admit(unit, isInUse, scope);
  const ports = runnable.flatMap((candidate) => candidate.ports ?? []);
  return {
    orchestrations: runnable.map(({ bound }) => bound!),
    portBindings: ports.map(({ binding }) => binding),
    madePorts: PortBinder.settingsOf(ports),
    namedPorts: [
      ...ports.map(({ binding }) => binding.boundTo),
      ...candidates.flatMap(({ unit }) => {
        const written = childOf(unit.setting, "ports");
        return [...entriesOf(written).keys()].flatMap((name) => textOf(written, name) ?? []);
      }),
    ],
  };
}

function withBorrowedPorts(settings: Setting, { library: { referenced } }: Scope): Setting {
  return referenced.value === null ? settings : mergeLayers([referenced, settings]);
}

/** `check` reports on each .odx by itself, so one that is not in use is no fault of the file that lists it. */
function admit(unit: Unit, isInUse: boolean, { verdicts }: Scope): void {
  const isExcused = (finding: Finding): boolean => !isInUse && blocks(finding) && !finding.code.startsWith("settings.");
  unit.findings.push(...unit.findings.splice(0).map((finding) => (isExcused(finding) ? excuse(finding) : finding)));
  verdicts.admit(unit, isInUse);
}

const placeOf = ({ path, line }: Outline): Place => ({ file: path, line });

function choose(settings: Setting, { library: { orchestrations, referenced }, sandbox, verdicts }: Scope): Candidate[] {
  const chosen = new Map<string, Candidate>();
  for (const unit of unitsOf(settings, "orchestrations", "Orchestration")) {
    const outline = moduleOutlineOf(unit) ?? orchestrations.find(unit.name, unit.placeOf().file ?? "");
    const isInUse = sandbox !== undefined || textOf(unit.setting, "state") !== "unenlisted";
    chosen.set(unit.name, { unit, outline, isInUse, callees: [] });
  }
  const unitOf = (outline: Outline): Unit =>
    new Unit(outline.name, `Orchestration "${outline.name}"`, { value: new Map(), place: placeOf(outline) });
  const add = (outline: Outline): Candidate => {
    const { name } = outline;
    if (!chosen.has(name)) chosen.set(name, { unit: unitOf(outline), outline, isInUse: false, callees: [] });
    return chosen.get(name)!;
  };
  const byPath = groupBy(chosen.values(), ({ outline }) => outline?.path);
  const isRenamed = ({ path, name }: Outline): boolean =>
    byPath.get(path)?.some(({ outline }) => outline!.name !== name) === true;
  const own = orchestrations.all.filter((outline) => !outline.path.startsWith("../") && !isRenamed(outline));
  if (sandbox !== undefined) for (const outline of own) add(outline).isInUse = true;
  const isRunElsewhere = ({ name }: Outline): boolean => entriesOf(childOf(referenced, "orchestrations")).has(name);
  // Both of these grow as they are walked.
  for (const each of chosen.values())
    each.callees = each.outline
      ? orchestrations
          .invokedBy(each.outline)
          .filter((callee) => !isRunElsewhere(callee))
          .map(add)
      : [];
  const inUse = new Set([...chosen.values()].filter(({ isInUse }) => isInUse));
  for (const { callees } of inUse) for (const callee of callees) inUse.add(callee);
  for (const candidate of inUse) candidate.isInUse = true;

  for (const unit of own.filter(({ name }) => verdicts.purpose === "run" && !chosen.has(name)).map(unitOf)) {
    const message = "It does not run, as neither a binding file nor `orchestrations` in waybill.yaml lists it.";
    unit.report("warning", "orchestration.not-listed", message);
    verdicts.admit(unit);
  }
  return [...chosen.values()];
}

async function prepare(
  candidate: Candidate,
  outlines: readonly Outline[],
  binder: PortBinder,
  scope: Scope,
): Promise<void> {
  const { unit, outline, isInUse } = candidate;
  const { orchestrations } = scope.library;
  const settings = unit.read(orchestrationSchema);
  if (outline === undefined) {
    const names = orchestrations.all.map(({ name }) => name);
    const message = `No .odx file defines it.${suggestion(unit.name, names)} Add its project, name its TypeScript module or BPEL process with \`file\`, or give it \`state: unenlisted\` under \`orchestrations\` in waybill.yaml.`;
    const kind = isInUse ? "needs-code" : "warning";
    return unit.add({ code: "orchestration.not-found", kind, message, symbol: unit.name, ...unit.placeOf() });
  }
  const isModule = moduleOutlineOf(unit) !== undefined && !isBpel(outline.path);
  const compiled = isModule
    ? compileModule(outline, outlines, scope)
    : orchestrations.compile(outline.path, outline.name);
  const orchestration = unit.take(await compiled, "file");
  if (orchestration === undefined || settings === undefined) return;

  const ports = orchestration.ports.filter(({ owner }) => owner === orchestration.name);
  const isByName = isModule || isBpel(outline.path);
  candidate.ports = ports.flatMap((port) => binder.bind(unit, port, placeOf(outline), isByName) ?? []);
  checkPortNames(unit, ports);
  checkBreakpoints(unit, settings.breakpoints, orchestration);
  const inSandbox = scope.sandbox !== undefined;
  const isOnlyInvoked = isInUse && settings.state === "unenlisted" && orchestration.activations.length === 0;
  const state = inSandbox || isOnlyInvoked ? "started" : settings.state;
  if (state === "unenlisted" && !isSettingsFile(unit.placeOf("state").file ?? "") && !unit.failed) {
    const message = "It was exported unenlisted, so no message starts it. Give it `state: started` in waybill.yaml.";
    unit.report("warning", "orchestration.unenlisted", message, "state");
  }
  const host = inSandbox ? defaultHost : scope.hosts.assign(unit, "send", false);
  const { maxInstances, breakpoints } = settings;
  candidate.bound = { orchestration, state, host, maxInstances, breakpoints };
}

/** A binding file may be older than the orchestration, which is no reason to stop it. */
function checkPortNames(unit: Unit, ports: Orchestration["ports"]): void {
  const names = ports.map(({ name }) => name);
  for (const [name, { place }] of entriesOf(childOf(unit.setting, "ports"))) {
    if (names.includes(name)) continue;
    const kind = isSettingsFile(place.file ?? "") ? "invalid" : "warning";
    unit.report(kind, "orchestration.unknown-port", `It has no port ${name}.${suggestion(name, names)}`, "ports", name);
  }
}

/** Only a warning, as instances of an older version may still have the shape. */
function checkBreakpoints(unit: Unit, breakpoints: readonly string[], { shapes }: Orchestration): void {
  for (const name of breakpoints.filter((each) => !shapes.includes(each))) {
    const message = `It has no shape "${name}" to stop at.${suggestion(name, shapes)}`;
    unit.report("warning", "orchestration.unknown-shape", message, "breakpoints");
  }
}

function refuseCallersOfFailed(candidates: readonly Candidate[]): void {
  const failed = new Set(candidates.filter(({ unit }) => unit.failed));
  const calls = groupBy(
    candidates.flatMap((caller) => caller.callees.map((callee) => ({ caller, callee }))),
    ({ callee }) => callee,
  );
  for (const callee of failed) {
    const { kind } = callee.unit.findings.find(blocks)!;
    for (const { caller } of calls.get(callee) ?? []) {
      if (failed.has(caller)) continue;
      caller.unit.report(kind, "orchestration.callee", `It calls or starts ${callee.unit.name}, which cannot run.`);
      failed.add(caller);
    }
  }
}
