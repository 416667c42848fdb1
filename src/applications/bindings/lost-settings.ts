import { sendPortSchema } from "../settings/schema.ts";
import { childOf, entriesOf, plainOf, type Setting } from "../settings/setting.ts";
import { spellingOf } from "../settings/spelling.ts";

/** States are written as they stand, not as they are configured. */
const neverLost = ["locations", "state", "enabled", "ports", "description"];

/** What a port's `setting` has and `carried`, which is read back from a binding file, does not. */
export function lostOf(setting: Setting, carried: Setting | undefined): object {
  const lost = Object.entries(difference(setting, carried)).filter(
    // What a port gets by default is the same in both formats. What an adapter gets need not be.
    ([key, value]) => !neverLost.includes(key) && !(value === null && key in sendPortSchema.shape),
  );
  return Object.fromEntries(lost);
}

/** What must be laid over `read` to give `wanted`. */
function difference(wanted: Setting, read: Setting | undefined): Record<string, unknown> {
  const lost: Record<string, unknown> = {};
  for (const key of entriesOf(read).keys()) if (!childOf(wanted, key)) lost[key] = null;
  for (const [key, child] of entriesOf(wanted)) {
    const other = childOf(read, key);
    if (child.value === null || spellingOf(key, child) === spellingOf(key, other)) continue;
    if (entriesOf(child).size === 0 || entriesOf(other).size === 0) lost[key] = plainOf(child);
    else if (Object.keys(difference(child, other)).length > 0) lost[key] = difference(child, other);
  }
  return lost;
}
