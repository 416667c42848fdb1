import type { Finding, Place } from "../../../base/index.ts";
import type { CorrelationSet, Env, Label, Port, Shape } from "../../model.ts";
import type { LogicalPort } from "../../orchestration.ts";
import type { Blueprint, Blueprints, Built, CodeIndex, PortRef, Reference, Slot, StepLabel } from "../blueprint.ts";
import { OffsetFrame } from "./frames.ts";
import type { Kind, Kit } from "./kit.ts";
import { Tools } from "./tools.ts";

export interface UsedPort {
  readonly ref: PortRef;
  /** Undefined until it is used. */
  logical: LogicalPort | undefined;
  readonly port: Port;
  /** What it receives, by operation. */
  readonly requests: Map<string, Kind | undefined>;
}

/** One process while it is being linked. */
export class Linking {
  readonly name: string;
  readonly blueprints: Blueprints;
  readonly kit: Kit;
  readonly findings: Finding[] = [];
  /** Artifacts that are still being compiled. */
  readonly pending: Promise<void>[] = [];
  readonly ports = new Map<string, UsedPort>();
  /** Those of the .odx files that it calls. */
  readonly calledPorts: LogicalPort[] = [];
  readonly sites: Site[] = [];
  /** Those that `flow.compensate` can name. */
  readonly scopes: Label[] = [];
  /** The variables of the correlations that are declared without values. */
  readonly emptySets = new Set<number>();
  shapes = 0;
  variables = 0;
  runsUserCode: boolean;

  constructor(name: string, blueprints: Blueprints, kit: Kit) {
    this.name = name;
    this.blueprints = blueprints;
    this.kit = kit;
    this.runsUserCode = !blueprints.isTame;
  }

  deployedNameOf({ names, file }: Blueprint): string | undefined {
    return names.includes("default") ? this.kit.surroundings.nameOf(file) : undefined;
  }
}

/** One orchestration in a process: the one that is deployed, or one at a place where it is called. */
export class Site {
  readonly linking: Linking;
  readonly blueprint: Blueprint;
  readonly caller: Site | undefined;
  readonly offset: number;
  /** Whose its ports are: its own if it is deployed too, and otherwise its caller's. */
  readonly owner: string;
  /** The ids of the shapes that exits can name. */
  readonly marks = new Map<number, number>();
  readonly sets = new Map<Slot, CorrelationSet>();
  readonly #passed: readonly (PortRef | null)[];
  readonly #find: () => Built;
  #built: Built | undefined;

  /** `find` may be called only once the module has been evaluated. */
  constructor(
    linking: Linking,
    blueprint: Blueprint,
    find: () => Built,
    caller?: Site,
    passed: readonly (PortRef | null)[] = [],
  ) {
    this.linking = linking;
    this.blueprint = blueprint;
    this.caller = caller;
    this.owner = caller ? (linking.deployedNameOf(blueprint) ?? caller.owner) : linking.name;
    this.#passed = passed;
    this.#find = find;
    this.offset = linking.variables;
    linking.variables += blueprint.variables.length;
    linking.sites.push(this);
  }

  get built(): Built {
    return (this.#built ??= this.#find());
  }

  /** The port that a caller has passed for a parameter, and where that is declared. */
  portOf(ref: PortRef): { ref: PortRef; site: Site } {
    const passed = ref.parameter === undefined ? undefined : this.#passed[ref.parameter];
    return passed ? this.caller!.portOf(passed) : { ref, site: this };
  }

  frame(env: Env): OffsetFrame {
    return new OffsetFrame(env, this.offset);
  }

  /** Undefined for a slot that is not given. */
  read<T = unknown>(slot: Slot | undefined): (env: Env) => T {
    return (env) => (slot === undefined ? undefined : this.frame(env).get(slot)) as T;
  }

  evaluate(code: CodeIndex, env: Env): unknown {
    return this.built.code[code]!(this.frame(env), new Tools(env, this.linking.kit));
  }

  place({ line, column }: StepLabel): Place {
    return { file: this.blueprint.file, line, column };
  }

  label(step: StepLabel, isTraced = step.isTraced): Label {
    return { id: this.linking.shapes++, name: step.name, at: this.place(step), isTraced };
  }

  /** A part of a step's shape. */
  action(step: StepLabel, run: (env: Env) => void): Shape {
    return { ...this.label(step, false), kind: "action", run };
  }

  sequence(step: StepLabel, shapes: readonly Shape[]): Shape {
    return { ...this.label(step, false), kind: "sequence", shapes };
  }

  report(code: string, step: StepLabel, message: string, symbol?: string): void {
    this.linking.findings.push({ code: `flow.${code}`, kind: "invalid", message, symbol, ...this.place(step) });
  }

  resolve({ name, from }: Reference, step: StepLabel): Blueprint | undefined {
    const { all, imports } = this.linking.blueprints;
    const file = from === undefined ? this.blueprint.file : imports[this.blueprint.file]?.[from];
    const found = all.find((each) => each.file === file && each.names.includes(name));
    const message = "This is not an orchestration. Import it straight from the file that has its `orchestration(…)`.";
    if (!found) this.report("missing-symbol", step, message, name);
    return found;
  }
}
