import { createRequire } from "node:module";
import { WaybillError } from "./errors.ts";

function isKnown(timeZone: string): boolean {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone }).resolvedOptions().timeZone !== "";
  } catch {
    return false;
  }
}

/** The IANA name of a zone, from that or from its Windows name. */
export function ianaZoneOf(name: string): string {
  if (isKnown(name)) return name;
  const { findIana } = createRequire(import.meta.url)("windows-iana") as typeof import("windows-iana");
  const [found] = findIana(name, "001");
  if (found !== undefined && isKnown(found)) return found;
  throw new WaybillError("schedule.unknown-time-zone", {
    message: `There is no time zone "${name}".`,
    hint: "Use a name such as Europe/Stockholm, UTC or W. Europe Standard Time.",
  });
}
