import { KiB, WaybillError } from "../../base/index.ts";
import { Context, promoteOrWrite, type Body } from "../../messages/index.ts";
import { decodedHeader, headOf, partsOfMail, type PipelineRun } from "../../pipelines/index.ts";
import type { Submission } from "../adapter.ts";
import type { MailboxSettings } from "./settings.ts";

/** IMAP sets these too, so that a mailbox can change its protocol and nothing else. */
const headerProperties = new Map([
  ["subject", "POP3.Subject"],
  ["from", "POP3.From"],
  ["to", "POP3.To"],
  ["cc", "POP3.CC"],
  ["reply-to", "POP3.ReplyTo"],
  ["date", "POP3.Date"],
  ["disposition-notification-to", "POP3.DispositionNotificationTo"],
]);

const headerBytes = 256 * KiB;

/** A mail that cannot be taken apart is kept whole, with the fault that suspends it. */
export async function messageOfMail(
  raw: Body,
  { mime, bodyContentType, bodyIndex = 0 }: MailboxSettings,
  run: PipelineRun,
): Promise<Pick<Submission, "message" | "fault">> {
  const context = await contextOf(raw);
  const whole = { context, parts: [{ name: "body", body: raw, contentType: "message/rfc822" }] };
  if (raw.size === 0) {
    const hint = "Ask its sender for it again.";
    return { message: whole, fault: new WaybillError("mail.empty", { message: "The mail is empty.", hint }) };
  }
  if (!mime) return { message: whole };
  try {
    const parts = await partsOfMail(raw, bodyContentType, bodyIndex, run);
    const fileName = parts[0]?.context?.text("MIME.FileName");
    if (fileName) context.write("FILE.ReceivedFileName", fileName);
    return { message: { context, parts } };
  } catch (fault) {
    if (fault instanceof WaybillError) return { message: whole, fault };
    throw fault;
  }
}

/** Reads whatever headers can be read, as they are how a person finds a mail that is suspended. */
async function contextOf(raw: Body): Promise<Context> {
  const head = await headOf(raw, headerBytes);
  const headers = head.toString("utf8", 0, /(^|\n)\r?\n/.exec(head.toString("latin1"))?.index).trimEnd();
  const context = new Context().write("POP3.Headers", headers);
  for (const [, name, written] of headers.replace(/\r?\n(?=[ \t])/g, "").matchAll(/^([\w-]+)[ \t]*:(.*)/gm)) {
    const key = headerProperties.get(name!.toLowerCase());
    if (key === undefined || context.read(key) !== undefined) continue;
    promoteOrWrite(context, key, await decodedHeader(written!.trim()));
  }
  return context;
}
