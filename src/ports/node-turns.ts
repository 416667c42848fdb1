import { createHash } from "node:crypto";
import { turns, type InTurn } from "../adapters/index.ts";
import { backoffMs, sleep, WaybillError, type Clock } from "../base/index.ts";
import type { PortServices } from "./port-services.ts";

const longestWaitMs = 60_000;
const releaseAttempts = 10;

/** Turns among all the ports of all nodes. A turn is held as a role, so that of a node which dies ends with its session. */
export function turnsAmongNodes(roles: PortServices["roles"], clock: Clock): InTurn {
  const inNode = turns();

  async function acquire(role: string, key: string): Promise<void> {
    const giveUpAt = clock.now() + longestWaitMs;
    for (let tries = 1; !(await roles.acquireRole(role)); tries++) {
      if (clock.now() > giveUpAt)
        throw new WaybillError("port.no-turn", { message: `Another node is busy with ${key}.`, blame: "environment" });
      await sleep(clock, backoffMs(tries, 5, 200));
    }
  }

  async function release(role: string, attempt = 1): Promise<void> {
    await roles.releaseRole(role).catch(async () => {
      if (attempt === releaseAttempts) return;
      await sleep(clock, backoffMs(attempt, 100, 5_000));
      await release(role, attempt + 1);
    });
  }

  return (key, work) =>
    inNode(key, async () => {
      const role = `turn:${createHash("sha256").update(key).digest("base64url")}`;
      try {
        await acquire(role, key);
        return await work();
      } finally {
        await release(role);
      }
    });
}
