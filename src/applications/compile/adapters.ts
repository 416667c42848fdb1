import { builtInAdapters, type Adapter } from "../../adapters/index.ts";
import { describeError } from "../../base/index.ts";
import type { UserModule } from "../modules/modules.ts";
import { moduleSchema } from "../settings/schema.ts";
import type { Setting } from "../settings/setting.ts";
import { unitsOf, type Unit } from "./unit.ts";
import { isStub, type UserCode } from "./user-code.ts";
import type { Verdicts } from "./verdicts.ts";

/**
 * The user's adapters, which come first to a transport type or a prefix, and the built-in ones. Unlike other modules
 * these are evaluated at once, as their schemas check the ports.
 */
export async function loadAdapters(settings: Setting, userCode: UserCode, verdicts: Verdicts): Promise<Adapter[]> {
  const adapters = [...builtInAdapters];
  for (const unit of unitsOf(settings, "adapters", "Adapter")) {
    const name = unit.name.toLowerCase();
    if (adapters.some((other) => other.name === name))
      unit.report("invalid", "adapter.name-taken", "Another adapter has that name.");
    const path = unit.read(moduleSchema);
    const module = path === undefined ? undefined : await userCode.build(unit, "adapter", path);
    const adapter = module && (await evaluate(module, unit));
    if (verdicts.admit(unit, !isStub(unit)) && adapter) adapters.unshift({ ...adapter, name });
  }
  return adapters;
}

async function evaluate({ load, path }: UserModule, unit: Unit): Promise<Adapter | undefined> {
  try {
    const adapter = (await load()) as Adapter | undefined;
    const directions = [adapter?.receive, adapter?.send].filter((direction) => direction !== undefined);
    if (directions.length > 0 && directions.every((one) => one.settings?.shape && typeof one.endpoint === "function"))
      return adapter;
    const message = `${path} does not export an adapter. Write: export default defineAdapter({ … }), with \`receive\` or \`send\`.`;
    unit.report("invalid", "adapter.not-an-adapter", message);
  } catch (error) {
    unit.report("invalid", "module.fails-to-load", `${path} fails as it loads: ${describeError(error)}`);
  }
  return undefined;
}
