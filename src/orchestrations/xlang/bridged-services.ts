// Calling and starting an .odx from TypeScript.
import type { Compiled, Finding } from "../../base/index.ts";
import type { Label, Shape } from "../model.ts";
import type { LogicalPort } from "../orchestration.ts";
import { compiling, declareParameter, type Parameter } from "./bridged-functions.ts";
import { missing, refusal } from "./refusal.ts";
import { lowerCall } from "./services.ts";
import type { Site } from "./site.ts";
import type { Declaration } from "./syntax.ts";

/** The numbers that a process has given out so far. A called .odx takes the next ones. */
export interface Numbering {
  shapes: number;
  variables: number;
}

export interface BridgedCall {
  readonly parameters: readonly Parameter[];
  readonly shape: Shape;
  readonly ports: readonly LogicalPort[];
  /** Known once its maps have been compiled. */
  readonly outcome: Promise<{ readonly findings: readonly Finding[]; readonly runsUserCode: boolean }>;
}

export interface BridgedStart {
  /** Undefined for a port. */
  readonly parameters: readonly (Parameter | undefined)[];
}

function parametersOf(name: string, allowed: readonly Declaration["kind"][], site: Site): [Declaration[], Site] {
  const at = { file: site.service.file.path };
  const service = site.build.toolkit.files.find("service", name, "", at.file);
  if (!service) throw missing("orchestration", name, at);
  const other = service.syntax.parameters.find(({ kind }) => !allowed.includes(kind));
  if (other) {
    const message = `${name} takes the ${other.kind} ${other.name}, which TypeScript cannot pass to an .odx.`;
    throw refusal("unsupported", message, at, name, "unsupported");
  }
  // Its parameters' types are named from where it stands.
  return [[...service.syntax.parameters], { ...site, service: { ...site.service, namespace: service.namespace } }];
}

export function bridgeCall(name: string, label: Label, numbering: Numbering, outer: Site): Compiled<BridgedCall> {
  return compiling(() => {
    const [declarations, site] = parametersOf(name, ["variable", "message"], outer);
    const { build } = site;
    const at = { file: site.service.file.path };
    Object.assign(build, { shapes: numbering.shapes, variables: numbering.variables });
    const parameters = declarations.map((each) => declareParameter(each, site));
    const given = declarations.map(({ passing, name: own }) => ({
      passing,
      value: { kind: "name", name: own, typeArguments: [], at } as const,
    }));
    const service = build.toolkit.embedding.namedType(name);
    const shape = lowerCall({ kind: "call", service, arguments: given, at, attributes: [] }, label, site);
    Object.assign(numbering, { shapes: build.shapes, variables: build.variables });
    return {
      parameters,
      shape,
      ports: [...build.ports.values()],
      outcome: Promise.all(build.pending).then(() => build),
    };
  });
}

export function bridgeStart(name: string, outer: Site): Compiled<BridgedStart> {
  return compiling(() => {
    const [declarations, site] = parametersOf(name, ["variable", "message", "port"], outer);
    return {
      parameters: declarations.map((each) => (each.kind === "port" ? undefined : declareParameter(each, site))),
    };
  });
}
