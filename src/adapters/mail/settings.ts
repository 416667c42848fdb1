import { z } from "zod";
import { field } from "../fields.ts";
import { hostField, oneLine, portField, securityField, tlsField } from "../remote/settings.ts";

export const mailboxSettings = z.strictObject({
  host: hostField.meta({ binding: "mailServer" }),
  port: portField("The server's port. Unset, it is the usual one for the security.").optional().meta({
    binding: "serverPort",
  }),
  security: securityField.default("tls").meta({ binding: "sslRequired" }),
  tls: tlsField,
  user: oneLine(field.text("The mailbox's user.")).meta({ binding: "userName" }),
  password: oneLine(field.secret("That user's password.")).meta({ binding: "password" }),
  pollEvery: field.duration("The time between looks.").prefault("1m").meta({ binding: "pollingInterval" }),
  timeout: field.duration("How long the server may stay silent.").prefault("90s"),
  mime: field
    .flag("Make a part of each MIME part. Otherwise the body is the whole mail, as it came.")
    .default(true)
    .meta({ binding: "applyMIME" }),
  bodyContentType: field
    .text("The body is a part whose content type starts with this, such as `text/xml`.")
    .optional()
    .meta({ binding: "bodyPartContentType" }),
  bodyIndex: field
    .integer("Which part is the body, from 1, counting those of that type if one is given.", 0, 10_000)
    .optional()
    .meta({ binding: "bodyPartIndex" }),
});

export type MailboxSettings = z.output<typeof mailboxSettings>;
