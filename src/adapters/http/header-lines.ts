import { SendFailure } from "../send-failure.ts";
import { isCredentialHeader } from "./secrets.ts";
import { isSendableHeader } from "./settings.ts";

export type HeaderPair = readonly [name: string, value: string];

/** Names and values by turns as `Name: value` lines, without those whose names suggest a credential. */
export function headerLines(raw: readonly string[]): string {
  let lines = "";
  for (let at = 0; at < raw.length; at += 2)
    if (!isCredentialHeader(raw[at]!)) lines += `${raw[at]}: ${raw[at + 1]}\r\n`;
  return lines;
}

/** A line with no colon has no name. */
export function parseHeaderLines(lines: string | undefined): HeaderPair[] {
  return (lines?.split(/\r?\n/) ?? [])
    .filter((line) => line.trim() !== "")
    .map((line) => {
      const [, name = "", value = ""] = /^([^:]*):(.*)$/s.exec(line) ?? [];
      return [name.trim(), value.trim()];
    });
}

/** A component or an orchestration may add headers through the property `key`, but cannot replace the port's own. */
export function addHeaders(headers: string[], added: readonly HeaderPair[], key: string): void {
  if (added.length === 0) return;
  const taken = new Set(headers.filter((_, at) => at % 2 === 0).map((name) => name.toLowerCase()));
  for (const [name, value] of added) {
    if (taken.has(name.toLowerCase())) continue;
    if (!isSendableHeader(name, value)) throw badHeader(key);
    headers.push(name, value);
  }
}

export function badHeader(key: string): SendFailure {
  return new SendFailure("http.bad-header", {
    message: `${key} holds text that cannot be sent as a header.`,
    hint: 'Write "Name: value" on each line, and leave out those that Waybill sets, such as Host.',
    blame: "input",
    permanent: true,
  });
}
