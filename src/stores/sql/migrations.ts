import { WaybillError } from "../../base/index.ts";

/** The migrations that a store of format `found` still needs. Migration n takes a store to format n. */
export function pendingMigrations(address: string, found: number, migrations: readonly string[]): readonly string[] {
  if (found <= migrations.length) return migrations.slice(found);
  throw new WaybillError("store.too-new", {
    message: `The store ${address} has format ${found}, and this Waybill knows formats up to ${migrations.length}.`,
    hint: "Upgrade Waybill, or restore a backup that this version made.",
    blame: "environment",
  });
}
