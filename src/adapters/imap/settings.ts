import type { z } from "zod";
import { field } from "../fields.ts";
import { mailboxSettings } from "../mail/settings.ts";

// BizTalk has no IMAP adapter, so no key has a name in bindings.
const shape = Object.fromEntries(
  Object.entries(mailboxSettings.shape).map(([key, schema]) => [key, schema.meta({ binding: "" })]),
) as typeof mailboxSettings.shape;

export const imapSettings = mailboxSettings.extend({
  ...shape,
  pollEvery: field.duration("The longest time between looks. Most servers tell of new mail at once.").prefault("1m"),
  folder: field.text("The folder to take mail from.").default("INBOX"),
  moveTo: field.text("Move mail to this folder once it is stored, in place of deleting it.").optional(),
  keepMail: field.flag("Take only unread mail, and mark it as read in place of deleting it.").default(false),
});

export type ImapSettings = z.output<typeof imapSettings>;
