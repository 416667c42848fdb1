import type { Host } from "../application.ts";
import { defaultHost, handlerSchema, hostSchema } from "../settings/schema.ts";
import { textOf, type Setting } from "../settings/setting.ts";
import { suggestion } from "../settings/suggest.ts";
import type { Direction } from "./endpoints.ts";
import { unitsOf, type Unit } from "./unit.ts";
import type { Verdicts } from "./verdicts.ts";

/** The hosts of an application, and the handlers that tie adapters to them. */
export class Hosts {
  readonly #hosts = new Map<string, Host>([[defaultHost, { name: defaultHost, isolated: false, trusted: false }]]);
  readonly #handlers = new Map<string, Partial<Record<Direction, string>>>();

  constructor(settings: Setting, adapterNames: readonly string[], verdicts: Verdicts) {
    for (const unit of unitsOf(settings, "hosts", "Host")) {
      const { isolated = false, trusted = false } = unit.read(hostSchema) ?? {};
      if (isolated && unit.name === defaultHost)
        unit.report("invalid", "host.isolated", "The default host cannot be isolated.", "isolated");
      else this.#hosts.set(unit.name, { name: unit.name, isolated, trusted });
      verdicts.admit(unit);
    }
    for (const unit of unitsOf(settings, "handlers", "Handler")) {
      const handler = unit.read(handlerSchema) ?? {};
      if (!adapterNames.includes(unit.name))
        unit.report("invalid", "adapter.unknown", `No adapter has that name.${suggestion(unit.name, adapterNames)}`);
      for (const [direction, host] of Object.entries(handler)) this.#find(host, unit, direction);
      if (verdicts.admit(unit)) this.#handlers.set(unit.name, handler);
    }
  }

  get all(): Host[] {
    return [...this.#hosts.values()];
  }

  /** The host of a location or send port. */
  assign(unit: Unit, direction: Direction, isWebLocation: boolean): string {
    const handler = this.#handlers.get(textOf(unit.setting, "adapter") ?? "");
    const name = textOf(unit.setting, "runOn") ?? handler?.[direction] ?? defaultHost;
    if (this.#find(name, unit, "runOn")?.isolated && !isWebLocation) {
      const message = `Host "${name}" is isolated, so it runs only web receive locations. Name another in \`runOn\`.`;
      unit.report("invalid", "host.isolated", message, "runOn");
    }
    return name;
  }

  #find(name: string, unit: Unit, key: string): Host | undefined {
    const host = this.#hosts.get(name);
    if (host === undefined) {
      const message = `There is no host "${name}" under \`hosts\`.${suggestion(name, [...this.#hosts.keys()])}`;
      unit.report("invalid", "host.unknown", message, key);
    }
    return host;
  }
}
