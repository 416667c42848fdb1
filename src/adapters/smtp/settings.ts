import { z } from "zod";
import { field } from "../fields.ts";
import { hostField, oneLine, portField, securityField, tlsField } from "../remote/settings.ts";

const header = (description: string, binding = ""): z.ZodOptional<z.ZodString> =>
  oneLine(field.text(description)).optional().meta({ binding });

/** In the order of BizTalk's `MessagePartsAttachments` numbers. */
export const attachModes = ["none", "body", "all"] as const;

export const loginSettings = z.strictObject({
  host: hostField.optional().meta({ binding: "SMTPHost" }),
  port: portField("The server's port. Unset, it is 587, or 465 with `tls`, or 25 with `none`.").optional(),
  security: securityField.default("starttls").meta({ binding: "EnableSsl" }),
  tls: tlsField,
  user: header("The user to sign in as, if the server asks for one.", "Username"),
  password: field.secret("That user's password.").optional().meta({ binding: "Password" }),
  connections: field.integer("The most connections to keep open.", 1, 100).default(4),
  timeout: field.duration("How long the server may stay silent. A shorter wait risks double mail.").prefault("10m"),
});

export const smtpSettings = loginSettings.extend({
  from: header("The sender.", "From"),
  to: oneLine(field.text("The recipients, with commas or semicolons between them.")).meta({ binding: "Address, To" }),
  cc: header("Who gets a copy.", "CC"),
  bcc: header("Who gets a copy that the others do not see."),
  replyTo: header("Where replies go."),
  subject: header("The subject, with macros such as %MessageID%.", "Subject"),
  text: field.text("The mail's text. Unset, the text is the body part.").optional().meta({ binding: "EmailBodyText" }),
  textFile: field.text("A file that holds the text.").optional().meta({ binding: "EmailBodyFile" }),
  charset: field
    .text("The character set that the text is sent in, or that its file is in. Unset, it is UTF-8.")
    .regex(/^[\w.:+-]+$/, "Write the name of a character set, such as utf-8.")
    .optional()
    .meta({ binding: "EmailBodyTextCharset, EmailBodyFileCharset" }),
  attach: z
    .enum(attachModes)
    .optional()
    .describe("Which parts of the message to attach. Unset, none are.")
    .meta({ binding: "MessagePartsAttachments" }),
  attachments: z.array(z.string().min(1)).optional().describe("Files to attach.").meta({ binding: "Attachments" }),
  filesFolder: field
    .text("The folder whose files a message's properties may name. Unset, they may name none.")
    .optional(),
  readReceipt: field.flag("Ask to be told when the mail is read.").optional().meta({ binding: "ReadReceipt" }),
  deliveryReceipt: field.flag("Ask to be told when it is delivered.").optional().meta({ binding: "DeliveryReceipt" }),
});

export type SmtpSettings = z.output<typeof smtpSettings>;
