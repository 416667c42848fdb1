import { asComponent } from "../../pipelines/index.ts";
import type { ModuleInUse } from "../compile/user-code.ts";

/** Throws if a module fails as it loads, or exports something else than waybill.yaml uses it as. */
export async function checkExport({ value: module, role, name }: ModuleInUse): Promise<void> {
  // An adapter was evaluated when the ports were checked.
  if (module === undefined || role === "adapter") return;
  const exported = await module.inspect();
  if (role === "orchestration") return;
  const { asMap, asStandIn } = await import("../../maps/index.ts");
  const requireRole = { component: asComponent, map: asMap, "stand-in": asStandIn }[role];
  requireRole(name, exported);
}
