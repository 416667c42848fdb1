import { RelayedLogger, WaybillError, type Compiled, type Place } from "../../base/index.ts";
import type { DotNet, OpenDotNet } from "../../dotnet/index.ts";
import type { SchemaCatalog } from "../../schemas/index.ts";
import type { Direction } from "../component.ts";
import { ContextProperties } from "../context-properties.ts";
import { stageIds, type PlannedComponent } from "../plan.ts";
import { findStandardComponent } from "../standard-components.ts";
import type { Step } from "../step.ts";
import { interop, interopTypes } from "./interop-types.ts";
import type { Position } from "./pipeline-context.ts";
import { PropertyBag, PropertyValues } from "./properties.ts";
import { standardTypes, type Role } from "./standard-types.ts";
import { stepsByRole, type Shared } from "./steps.ts";

const rolesByStage: Readonly<Record<string, Role>> = {
  [stageIds.disassemble]: "IDisassemblerComponent",
  [stageIds.assemble]: "IAssemblerComponent",
};
const allRoles = ["IComponent", "IProbeMessage", "IPersistPropertyBag", ...Object.values(rolesByStage)] as Role[];

/** The pipeline components whose C# is in the application. */
export class ComponentClasses {
  readonly #dotNet: DotNet;
  readonly #shared: Shared;

  constructor(open: OpenDotNet, catalog: SchemaCatalog) {
    const properties = new ContextProperties(catalog);
    const log = new RelayedLogger();
    const types = [
      ...interopTypes(catalog, properties, () => this.#shared.values),
      ...standardTypes(() => (this.#shared.callsStandard = true)),
    ];
    this.#dotNet = open({ types, log });
    this.#shared = { values: new PropertyValues(this.#dotNet.embedding(), properties), log, callsStandard: false };
  }

  /** Undefined if no source declares the class. */
  compile(
    planned: PlannedComponent,
    direction: Direction,
    position: Omit<Position, "stageId">,
    sensitiveKeys: readonly string[],
  ): Compiled<Step> | undefined {
    const { name, place } = planned;
    const { value: found, findings } = this.#dotNet.findClass(name, { ...place, file: position.from });
    if (!found) return findings.some(({ kind }) => kind === "needs-code") ? undefined : { value: undefined, findings };
    const { value: create, findings: faults } = found.compileConstructor();
    if (!create) return { value: undefined, findings: faults };

    const roles = new Set(allRoles.filter((role) => found.ancestors.includes(`${interop}.${role}`)));
    const [splitting, plain] =
      direction === "receive" ? [stageIds.disassemble, stageIds.decode] : [stageIds.assemble, stageIds.encode];
    const stageId = planned.stageId ?? (roles.has(rolesByStage[splitting]!) ? splitting : plain);
    const role = [rolesByStage[stageId], "IComponent" as const].find((wanted) => wanted && roles.has(wanted));
    if (!role) throw lacksRole(name, rolesByStage[stageId] ?? "IComponent", place);
    // The settings of a standard component that it inherits from are checked now, as if that stood here itself.
    const base = found.ancestors.find((ancestor) => findStandardComponent(ancestor));
    if (base) position.standardStep(base, new PropertyBag(planned.settings).values);

    const compilation = { name, planned, position: { ...position, stageId }, roles, sensitiveKeys, create };
    return {
      value: { ...stepsByRole[role]!(compilation, this.#shared), isUserCode: true, promotes: "unknown" },
      findings: [],
    };
  }
}

function lacksRole(name: string, role: Role, place: Place): WaybillError {
  return new WaybillError("pipeline.bad-component", {
    message: `The class ${name} does not implement ${role}, which its stage needs.`,
    hint: "Move it to the stage that it is written for.",
    symbol: name,
    ...place,
  });
}
