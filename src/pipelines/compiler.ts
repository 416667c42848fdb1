import { blocks, didYouMean, WaybillError, type Compiled, type Finding, type Place } from "../base/index.ts";
import type { DocumentType } from "../schemas/index.ts";
import { readBtp, readPipelineData } from "./btp.ts";
import { findingAt, type Direction } from "./component.ts";
import { declareType } from "./declarations.ts";
import type { JsonPromotion } from "./json/json-type.ts";
import { MessageTypes } from "./message-types.ts";
import type { GatheringPipeline, ReceivePipeline } from "./pipeline.ts";
import { bareTypeName, defaultPipelineNames, defaultPlan, listedPlan, type Plan, type PlaceOf } from "./plan.ts";
import { portMapStep } from "./port-maps.ts";
import type { DeclaredType, MessageDeclaration, Origin, PipelineEnvironment, PipelineRequest } from "./request.ts";
import { rereadingStep } from "./repaired.ts";
import { receivePipeline, sendPipeline, type Stage } from "./runner.ts";
import { StageBuilder } from "./stage-builder.ts";
import { findStandardComponent, refuseBusinessToBusiness } from "./standard-components.ts";

/** Compiles the pipelines of one application. Declare its message types first. */
export class PipelineCompiler {
  readonly #environment: PipelineEnvironment;
  readonly #types: MessageTypes;

  constructor(environment: PipelineEnvironment) {
    this.#environment = environment;
    this.#types = new MessageTypes(environment);
  }

  /** Deploys an entry under `messages` in waybill.yaml. */
  declare(declaration: MessageDeclaration): Compiled<DeclaredType> {
    const placeOf = placesIn(declaration);
    return collect(placeOf(), () => declareType(declaration, placeOf, this.#types, this.#environment.sources));
  }

  /** What a JSON type under `messages` promotes. */
  jsonPromotions(name: string): readonly JsonPromotion[] {
    return this.#types.json.get(name)?.promotions ?? [];
  }

  receive(request: PipelineRequest): Compiled<ReceivePipeline> {
    return this.#compile(request, "receive", (name, stages) =>
      receivePipeline(name, stages, rereadingStep(this.#types)),
    );
  }

  send(request: PipelineRequest): Compiled<GatheringPipeline> {
    return this.#compile(request, "send", sendPipeline);
  }

  /** The one root that a setting names. Throws if there is none, or if the name leaves a choice. */
  documentNamed(name: string, from: string): DocumentType {
    const [document, other] = this.#types.named(name, from);
    if (other === undefined) return document!;
    throw new WaybillError("pipeline.several-roots", {
      message: `The schema ${name} has several roots.`,
      hint: `Name one by its message type, such as ${other.messageType}.`,
      symbol: name,
    });
  }

  /** Reads a pipeline as a person types it: its name, or components with commas between them. */
  interpret(text: string): PipelineRequest["use"] {
    const names = text.split(",").map((name) => name.trim());
    return findStandardComponent(names[0]!) || this.#environment.components?.has(names[0]!) ? names : text;
  }

  /** Which way a pipeline runs. Throws if there is none of that name. */
  directionOf({ use, from }: PipelineRequest): Direction {
    if (typeof use === "string") return this.#namedPlan(use, from, {}).direction;
    const { components } = listedPlan(use, "receive", from, () => ({}));
    return components.some(({ name }) => findStandardComponent(name)?.direction === "send") ? "send" : "receive";
  }

  /** What stops a .btp from running, whatever port uses it. */
  check(path: string): readonly Finding[] {
    return collect({ file: path }, (findings) => {
      const plan = readBtp(this.#environment.sources, path);
      return new StageBuilder(plan, this.#environment, this.#types, findings).build({ onPort: false });
    }).findings;
  }

  #compile<T>(request: PipelineRequest, direction: Direction, make: (name: string, stages: Stage[]) => T): Compiled<T> {
    const { use, from, data, settings, maps = [] } = request;
    const placeOf = placesIn(request);
    return collect(placeOf("use"), (findings) => {
      const plan =
        typeof use === "string"
          ? this.#namedPlan(use, from, placeOf("use"))
          : listedPlan(use, direction, from, (...keys) => placeOf("use", ...keys));
      if (plan.direction !== direction) {
        throw new WaybillError("pipeline.wrong-direction", {
          message: `${plan.name} is a ${plan.direction} pipeline, and a ${direction} pipeline is needed here.`,
          hint: `Use one such as ${direction === "send" ? "XMLTransmit" : "XMLReceive"}.`,
        });
      }
      const builder = new StageBuilder(plan, this.#environment, this.#types, findings);
      if (data) builder.overrideFromBindings(readPipelineData(data, from, placeOf("data")));
      if (settings) builder.overrideFromYaml(settings, from, (...keys) => placeOf("settings", ...keys));
      const stages = builder.build({ onPort: true });
      if (maps.length === 0) return make(plan.name, stages);
      const mapping = [{ label: "port map", step: portMapStep(maps, this.#types) }];
      return make(plan.name, direction === "receive" ? [...stages, mapping] : [mapping, ...stages]);
    });
  }

  #namedPlan(name: string, from: string, place: Place): Plan {
    const { sources } = this.#environment;
    const plan = defaultPlan(name, place);
    if (plan) return plan;
    const typeName = name.includes(",") ? name : bareTypeName(name);
    const path = /\.btp$/i.test(name) ? sources.findFile(name, from) : sources.findType("pipeline", typeName, from);
    if (path !== undefined) return readBtp(sources, path);

    const symbol = bareTypeName(name);
    refuseBusinessToBusiness(symbol);
    const files = sources.paths().filter((file) => /\.btp$/i.test(file));
    const known = [...defaultPipelineNames, ...files, ...files.flatMap((file) => sources.typeOf(file)?.fullName ?? [])];
    throw new WaybillError("pipeline.not-found", {
      message: `There is no pipeline ${symbol}.`,
      hint:
        didYouMean(symbol, known) ??
        "Add the project that holds its .btp, or name a default pipeline such as XMLReceive.",
      symbol,
    });
  }
}

function placesIn({ from, placeOf }: Origin): PlaceOf {
  return (...keys) => ({ file: from, ...placeOf?.(keys) });
}

function collect<T>(place: Place, compile: (findings: Finding[]) => T): Compiled<T> {
  const findings: Finding[] = [];
  try {
    const value = compile(findings);
    return { value: findings.some(blocks) ? undefined : value, findings };
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
    findings.push(findingAt(error, place));
    return { value: undefined, findings };
  }
}
