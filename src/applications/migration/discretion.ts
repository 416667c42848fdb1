import { masked } from "../../sso/index.ts";
import { childOf, textOf, type Setting } from "../settings/setting.ts";
import type { Variables } from "../settings/variables.ts";

/** The settings of adapters that say where messages come from or go. */
export const addressKeys = ["url", "host", "folder", "route", "database", "queue", "to", "address"];

/** A text that may be handed to anyone: without passwords, values from the environment, or more of a URL than its host. */
export function discreet(text: string, variables: Variables): string {
  const { message } = variables.redact({ code: "", kind: "warning", message: text });
  return masked("", message).replace(
    /\b(https?|s?ftps?|amqps?|postgres\w*|mssql):\/\/(?:[^\s/]*@)?([^\s/?#"]*)[^\s"]*/gi,
    (url, scheme: string, host: string) => (url.length > `${scheme}://${host}/`.length ? `${scheme}://${host}/…` : url),
  );
}

export function addressIn(transport: Setting, variables: Variables): string {
  const written = addressKeys.filter((key) => childOf(transport, key)).map((key) => textOf(transport, key) ?? "");
  return written.map((text) => discreet(text, variables)).join(" ");
}
