import { describe } from "vitest";
import { deliveriesContract } from "./contract/deliveries.ts";
import type { OpenStore } from "./contract/each-store.ts";
import { instancesContract } from "./contract/instances.ts";
import { upkeepContract } from "./contract/upkeep.ts";

/** What every store must do. */
export function storeContract(open: OpenStore): void {
  describe("for deliveries", () => deliveriesContract(open));
  describe("for orchestrations", () => instancesContract(open));
  describe("for upkeep", () => upkeepContract(open));
}
