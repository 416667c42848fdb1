import { masked } from "../../sso/index.ts";
import { textOf, type Setting } from "../settings/setting.ts";
import type { Variables } from "../settings/variables.ts";

/** The settings of adapters that say where messages come from or go. */
export const addressKeys = ["url", "host", "folder", "route", "database", "queue", "to", "address"];

/** A text that may be handed to anyone: without passwords, values from the environment, or the query of a URL. */
export function discreet(text: string, variables: Variables): string {
  const { message } = variables.redact({ code: "", kind: "warning", message: text });
  return masked("", message).replace(/(:\/\/[^\s?"]*)\?[^\s"]+/g, "$1?…");
}

/** Of a URL only the host, as a path may be all that a web hook has for a password. */
export function discreetAddress(address: string, variables: Variables): string {
  return discreet(address, variables).replace(/^(https?:\/\/)(?:[^/]*@)?([^/?#]*)[/?#].+/is, "$1$2/…");
}

export function addressIn(transport: Setting, variables: Variables): string {
  return addressKeys
    .flatMap((key) => textOf(transport, key) ?? [])
    .map((address) => discreetAddress(address, variables))
    .join(" ");
}
