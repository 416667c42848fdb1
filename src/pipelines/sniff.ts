import { isBadInput, KiB, WaybillError } from "../base/index.ts";
import type { Body } from "../messages/index.ts";
import { encodingOfMark } from "../xml/index.ts";
import { headOf } from "./bodies.ts";
import type { Direction } from "./component.ts";

export const sniffedBytes = 64 * KiB;

export type Format = "nothing" | "XML" | "JSON" | "a zip archive" | "a MIME message" | "plain text or binary data";

/** What a body looks like, from its first bytes. */
export function formatOf(head: Buffer): Format {
  const start = encodingOfMark(head)?.byteOrderMark.length ?? 0;
  const text = head.toString("latin1", start, sniffedBytes).replaceAll("\0", "").trimStart();
  if (text === "") return head.length < sniffedBytes ? "nothing" : "plain text or binary data";
  if (text.startsWith("<")) return "XML";
  if (/^[{[]/.test(text)) return "JSON";
  if (text.startsWith("PK\x03\x04")) return "a zip archive";
  return /^MIME-Version:/im.test(text.slice(0, KiB)) ? "a MIME message" : "plain text or binary data";
}

const componentsByFormat: Readonly<Record<Exclude<Format, "nothing">, string>> = {
  XML: "the pipeline XMLReceive",
  JSON: "the pipeline JSONReceive, or a jsonDecoder",
  "a zip archive": "a zipDecoder",
  "a MIME message": "a mimeDecoder",
  "plain text or binary data": "a flatFileDisassembler, or the pipeline PassThruReceive",
};

/** A plainer error in place of a parser's, if the body is not of the format that was due at all. */
export async function explainFormat(error: unknown, body: Body, due: Format, direction: Direction): Promise<unknown> {
  if (!isBadInput(error)) return error;
  const found = formatOf(await headOf(body, sniffedBytes));
  return found === due ? error : wrongFormat(due, found, direction);
}

export function wrongFormat(due: string, found: Format, direction: Direction): WaybillError {
  if (found === "nothing") {
    return new WaybillError("pipeline.empty-body", {
      message: `The message is empty, where ${due} was due.`,
      hint: "Check that the sender wrote it completely, or use a pass-through pipeline.",
    });
  }
  const remedy = direction === "send" ? "the pipeline PassThruTransmit" : componentsByFormat[found];
  return new WaybillError("pipeline.wrong-format", {
    message: `The message looks like ${found}, where ${due} was due.`,
    hint: `Send ${due}, or use ${remedy}.`,
  });
}
