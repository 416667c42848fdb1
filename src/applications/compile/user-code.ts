import type { Clock, Compiled, Services } from "../../base/index.ts";
import type { Modules, UserModule } from "../modules/modules.ts";
import { moduleSchema } from "../settings/schema.ts";
import type { Setting } from "../settings/setting.ts";
import { unitsOf, type Unit } from "./unit.ts";
import type { Verdicts } from "./verdicts.ts";

export type Role = "adapter" | "component" | "map" | "orchestration" | "stand-in";

/** A module, built or not, with what waybill.yaml uses it as. */
export interface ModuleInUse extends Compiled<UserModule> {
  readonly role: Role;
  readonly name: string;
}

export interface CodeHost {
  /** This process runs pipelines and maps that hold users' code. A node's main thread does not. */
  readonly runsUserCode?: boolean | undefined;
  /** What that code can ask of the world. By default, nothing. */
  readonly services?: Services | undefined;
  /** What C# takes for the time. By default, the system's. */
  readonly clock?: Clock | undefined;
}

/** A stub that is yet to be filled in stops only what needs it. */
export function isStub({ findings }: Unit): boolean {
  return findings.some(({ code }) => code === "stub.not-written");
}

/** The modules that waybill.yaml names. */
export class UserCode {
  readonly components = new Map<string, UserModule["load"]>();
  readonly standIns = new Map<string, UserModule["load"]>();
  readonly all: ModuleInUse[] = [];
  readonly #modules: Modules;
  readonly #host: CodeHost;

  constructor(modules: Modules, host: CodeHost) {
    this.#host = host;
    this.#modules = modules;
  }

  async declare(settings: Setting, verdicts: Verdicts): Promise<void> {
    const declare = async (unit: Unit, role: Role, loaders: Map<string, UserModule["load"]>): Promise<void> => {
      const path = unit.read(moduleSchema);
      const module = path === undefined ? undefined : await this.build(unit, role, path);
      // A map is linked to its stand-ins as it compiles, even where it will never run.
      const loading = role === "stand-in" && !this.#host.runsUserCode ? "inspect" : "load";
      if (verdicts.admit(unit, !isStub(unit)) && module) loaders.set(unit.name, module[loading]);
    };
    await Promise.all([
      ...unitsOf(settings, "components", "Component").map((unit) => declare(unit, "component", this.components)),
      ...unitsOf(settings, "standIns", "Stand-in").map((unit) => declare(unit, "stand-in", this.standIns)),
    ]);
  }

  buildOrchestration(path: string): Promise<Compiled<UserModule>> {
    return this.#modules.compile(path, true);
  }

  async build(unit: Unit, role: Role, path: string): Promise<UserModule | undefined> {
    const compiled = await this.#modules.compile(path);
    this.all.push({ ...compiled, role, name: unit.name });
    return unit.take(compiled, "file");
  }
}
