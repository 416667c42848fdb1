import {
  blocks,
  configurationTools,
  didYouMean,
  localServices,
  WaybillError,
  type Finding,
  type Place,
} from "../base/index.ts";
import { systemProperties } from "../messages/index.ts";
import { badSettings, findingAt, unsupported, type StandardComponent, type Workshop } from "./component.ts";
import type { Position } from "./csharp/pipeline-context.ts";
import type { MessageTypes } from "./message-types.ts";
import {
  isRecord,
  settingsFromYaml,
  stageIds,
  stageOrder,
  type GivenSetting,
  type PlaceOf,
  type Plan,
  type PlannedComponent,
} from "./plan.ts";
import type { PipelineEnvironment } from "./request.ts";
import type { LabelledStep, Stage } from "./runner.ts";
import { simplified } from "./settings.ts";
import { findStandardComponent, refuseBusinessToBusiness, standardComponentNames } from "./standard-components.ts";
import type { Step } from "./step.ts";
import { userStep } from "./user-step.ts";

/** What the designer saves for its own use. */
const designerProperty = /^(HiddenProperties|\w+Spec(Target)?Namespaces?)$/;

// A component can set other properties for each message.
const mostStandardSteps = 200;

/** Lays a port's overrides over a plan, then makes its steps. */
export class StageBuilder {
  readonly #plan: Plan;
  readonly #environment: PipelineEnvironment;
  readonly #types: MessageTypes;
  readonly #findings: Finding[];

  constructor(plan: Plan, environment: PipelineEnvironment, types: MessageTypes, findings: Finding[]) {
    this.#plan = plan;
    this.#environment = environment;
    this.#types = types;
    this.#findings = findings;
  }

  /** A binding file lists the components of each stage in order, so a repeated one is told apart by its turn. */
  overrideFromBindings(overrides: readonly PlannedComponent[]): void {
    const unmatched = new Set(this.#plan.components);
    for (const { name, stageId, settings, place } of overrides) {
      const target = [...unmatched].find((planned) => planned.stageId === stageId && this.#isCalled(planned, name));
      if (target) {
        unmatched.delete(target);
        target.settings.push(...settings);
      } else if (settings.length > 0) {
        const message = `The port has settings for ${name}, which is not in that stage of ${this.#plan.name}. Remove them.`;
        this.#findings.push({ code: "pipeline.stale-settings", kind: "warning", message, symbol: name, ...place });
      }
    }
  }

  /** A key is a component's name, with its settings below it, or a setting for every component that has it. */
  overrideFromYaml(values: Readonly<Record<string, unknown>>, from: string, placeOf: PlaceOf): void {
    const { components } = this.#plan;
    for (const given of settingsFromYaml(values, from, placeOf)) {
      const named = components.filter((planned) => this.#isCalled(planned, given.name));
      if (named.length > 0 && isRecord(given.value)) {
        const settings = settingsFromYaml(given.value, from, (key) => placeOf(given.name, key));
        for (const planned of named) planned.settings.push(...settings);
        continue;
      }
      const owners = components.filter((planned) => this.#hasSetting(planned, given.name));
      for (const planned of owners) planned.settings.push(given);
      if (owners.length > 0) continue;
      const known = components.flatMap((planned) => this.#settingNames(planned));
      const own = components.find((planned) => !this.#standard(planned))?.name;
      const otherwise = own && `If it is one of ${own}, put it below that name (--set ${own}.${given.name}=…).`;
      this.#findings.push(findingAt(unknownSetting(this.#plan.name, given.name, known, otherwise), given.place));
    }
  }

  build({ onPort }: { onPort: boolean }): Stage[] {
    const stages: LabelledStep[][] = [];
    const uses = new Map<string, number>();
    let afterDisassembler = false;
    // A setting that is missing may yet come from a port, or from a user's component through the context.
    let isComplete = onPort;
    for (const planned of this.#plan.components) {
      const standard = this.#standard(planned);
      const name = standard?.name ?? planned.name;
      const turn = uses.set(name, (uses.get(name) ?? 0) + 1).get(name)!;
      isComplete &&= standard !== undefined;
      const step = this.#attempt(planned.place, () =>
        standard ? this.#standardStep(planned, standard, isComplete) : this.#userStep(planned),
      );
      if (!step) continue;
      const disassembles = planned.stageId ? planned.stageId === stageIds.disassemble : !!standard?.isDisassembler;
      if (!disassembles || !afterDisassembler) stages.push([]);
      stages.at(-1)!.push({ label: turn > 1 ? `${name} ${turn}` : name, step });
      afterDisassembler = disassembles;
    }
    return stages;
  }

  #standardStep(planned: PlannedComponent, component: StandardComponent, isComplete: boolean): Step | undefined {
    const { direction } = this.#plan;
    if (component.direction !== direction && component.direction !== "either") {
      throw badSettings(`${component.name} cannot run in a ${direction} pipeline.`, "Remove it from this one.");
    }
    const findingsBefore = this.#findings.length;
    const values = Object.fromEntries(Object.entries(component.settings).map(([key, { fallback }]) => [key, fallback]));
    // A value that a later one replaces is never read, so a port can mend what a .btp got wrong.
    const latest = new Map(planned.settings.map((given) => [keyOf(component, given.name) ?? given.name, given]));
    for (const [key, given] of latest) this.#attempt(given.place, () => this.#read(component, key, given, values));
    if (this.#findings.length > findingsBefore) return undefined;

    const report = (code: string, kind: Finding["kind"], message: string): void =>
      void this.#findings.push({ code, kind, message, ...planned.place });
    const workshop: Workshop = {
      types: this.#types,
      baseFolder: this.#environment.baseFolder,
      rules: () => this.#environment.rules!(),
      lacks: (message) => report("pipeline.missing-setting", isComplete ? "invalid" : "warning", message),
      warn: (code, message) => report(code, "warning", message),
    };
    return component.create(values, workshop);
  }

  #read(component: StandardComponent, key: string, given: GivenSetting, values: Record<string, unknown>): void {
    const { name, value, from } = given;
    const isEmpty = value === undefined || value === null || (typeof value === "string" && value.trim() === "");
    if (Object.hasOwn(component.settings, key)) {
      try {
        if (!isEmpty) values[key] = component.settings[key]!.read(value, this.#types, from);
      } catch (error) {
        if (!(error instanceof WaybillError) || error.code !== "pipeline.bad-setting") throw error;
        throw new WaybillError(error.code, { message: `${name} of ${component.name} ${error.message}`, symbol: name });
      }
    } else if (!given.isBizTalk) throw unknownSetting(component.name, name, Object.keys(component.settings));
    else if (!isEmpty && value !== false && value !== 0 && !designerProperty.test(name)) {
      const message = `The property ${name} of ${component.className} is not supported.`;
      throw unsupported(name, message, "Clear it, or supply the component in TypeScript.");
    }
  }

  #userStep(planned: PlannedComponent): Step | undefined {
    const { name, stageId, settings, place } = planned;
    const { components, classes, services = localServices([]) } = this.#environment;
    const { catalog } = this.#types;
    const sensitive = [...systemProperties, ...catalog.properties].filter((one) => one.sensitive).map(({ key }) => key);
    const load = components?.get(name);
    if (load) return userStep(name, load, settings, sensitive, configurationTools(services));
    refuseBusinessToBusiness(name);
    const compiled = classes?.(catalog).compile(planned, this.#plan.direction, this.#positionOf(planned), sensitive);
    if (compiled) {
      this.#findings.push(...compiled.findings);
      return compiled.value;
    }
    const remedy = `write it in TypeScript and name the file in waybill.yaml under "components: { ${name}: <file> }".`;
    if (stageId === undefined) {
      const hint =
        didYouMean(name, [...standardComponentNames, ...(components?.keys() ?? [])]) ?? `To add one, ${remedy}`;
      throw new WaybillError("pipeline.unknown-component", {
        message: `There is no component ${name}.`,
        hint,
        symbol: name,
      });
    }
    const message = `The application has no source for the component ${name}. Add its C# project, or ${remedy}`;
    this.#findings.push({ code: "pipeline.needs-component", kind: "needs-code", message, symbol: name, ...place });
    return undefined;
  }

  #positionOf(planned: PlannedComponent): Omit<Position, "stageId"> {
    const { name, direction, components } = this.#plan;
    const steps = new Map<string, Step>();
    const standardStep: Position["standardStep"] = (className, properties) => {
      const component = findStandardComponent(className)!;
      const known = [...properties].filter(([property]) => keyOf(component, property));
      const key = JSON.stringify([className, known]);
      if (steps.size > mostStandardSteps) steps.clear();
      if (!steps.has(key)) steps.set(key, this.#calledStep(component, known, planned.place));
      return steps.get(key)!;
    };
    return {
      pipelineName: name,
      stageIndex: stageOrder[direction].indexOf(planned.stageId ?? ""),
      componentIndex: components.filter(({ stageId }) => stageId === planned.stageId).indexOf(planned),
      from: planned.place.file ?? "",
      types: this.#types,
      standardStep,
    };
  }

  /** A standard component that C# calls, in whichever direction. Throws if its settings are wrong. */
  #calledStep(component: StandardComponent, properties: readonly [string, unknown][], place: Place): Step {
    const from = place.file ?? "";
    const settings = properties.map(([name, value]) => ({ name, value, from, place, isBizTalk: true }));
    const planned = { name: component.name, stageId: undefined, settings, place };
    const direction = component.direction === "send" ? "send" : "receive";
    const findings: Finding[] = [];
    const builder = new StageBuilder({ ...this.#plan, direction }, this.#environment, this.#types, findings);
    const step = builder.#standardStep(planned, component, false);
    const fault = findings.find(blocks);
    if (fault) throw new WaybillError(fault.code, fault);
    return step!;
  }

  /** A user's component may stand in for a standard one too. */
  #standard({ name }: PlannedComponent): StandardComponent | undefined {
    return this.#environment.components?.has(name) ? undefined : findStandardComponent(name);
  }

  #isCalled(planned: PlannedComponent, name: string): boolean {
    const standard = this.#standard(planned);
    return [planned.name, standard?.name, standard?.className].includes(name);
  }

  #hasSetting(planned: PlannedComponent, name: string): boolean {
    const standard = this.#standard(planned);
    if (standard) return keyOf(standard, name) !== undefined;
    return this.#settingNames(planned).map(simplified).includes(simplified(name));
  }

  #settingNames(planned: PlannedComponent): string[] {
    const standard = this.#standard(planned);
    return standard ? Object.keys(standard.settings) : planned.settings.map(({ name }) => name);
  }

  #attempt<T>(place: Place, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error;
      this.#findings.push(findingAt(error, place));
      return undefined;
    }
  }
}

/** A setting answers to its own name and to BizTalk's. */
function keyOf({ settings }: StandardComponent, name: string): string | undefined {
  const wanted = simplified(name);
  return Object.keys(settings).find((key) => [key, settings[key]!.property ?? key].map(simplified).includes(wanted));
}

function unknownSetting(owner: string, name: string, known: readonly string[], otherwise?: string): WaybillError {
  return new WaybillError("pipeline.unknown-setting", {
    message: `${owner} has no setting "${name}".`,
    hint: didYouMean(name, known) ?? otherwise ?? (known.length > 0 ? `It has ${known.join(", ")}.` : "Remove it."),
    symbol: name,
  });
}
