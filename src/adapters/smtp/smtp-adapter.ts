import type { BindingOptions } from "../binding-options.ts";
import { defineAdapter, invalidIf, needsOverlayIf, type SettingProblem, type WrittenSettings } from "../definition.ts";
import { foreignPath } from "../file/disk.ts";
import { choice, fromContext, maskedPassword, notUsed } from "../remote/bindings.ts";
import { lintTls, tlsOptions } from "../remote/settings.ts";
import { attachModes, smtpSettings, type SmtpSettings } from "./settings.ts";

const usualPorts = { tls: 465, starttls: 587, none: 25 };

export const smtpAdapter = defineAdapter({
  name: "smtp",
  summary: "Sends mail, with attachments.",
  transportTypes: ["SMTP"],
  send: {
    settings: smtpSettings,
    lint,
    fromBinding(address, options) {
      const [textCharset, fileCharset] = ["Text", "File"].map((name) => options.text(`EmailBody${name}Charset`));
      const [text, textFile] = ["Text", "File"].map((name) => options.text(`EmailBody${name}`));
      const mode = options.number("MessagePartsAttachments") ?? 0;
      if (!attachModes[mode]) options.invalid("MessagePartsAttachments", "0 (none), 1 (the body) or 2 (all)");
      if (options.text("ReplyBy") !== undefined) notUsed(options, "ReplyBy", "Set SMTP.ReplyBy on each message.");
      return {
        to: options.text("To") ?? recipientsOf(address),
        security: "none",
        ...loginOptions(options, maskedPassword),
        from: options.text("From"),
        cc: options.text("CC"),
        subject: options.text("Subject"),
        ...(text !== undefined ? { text, charset: textCharset } : textFile && { textFile, charset: fileCharset }),
        attach: mode === 0 ? undefined : attachModes[mode],
        attachments: options.text("Attachments")?.split("|").filter(Boolean),
        readReceipt: options.flag("ReadReceipt") || undefined,
        deliveryReceipt: options.flag("DeliveryReceipt") || undefined,
      };
    },
    dynamic: {
      prefixes: ["mailto:"],
      settings: (address, context) =>
        fromContext(context, "SMTP", "SMTPHost SMTPAuthenticate Username Password EnableSsl From", (options) => ({
          to: recipientsOf(address),
          from: options.text("From"),
          ...(options.text("SMTPHost") !== undefined && { security: "none" }),
          ...loginOptions(options, undefined),
        })),
    },
    endpoint(settings) {
      const { host = "", user, security, port = usualPorts[security] } = settings;
      const server = { protocol: "smtp", host, port, user };
      return {
        transportType: "SMTP",
        address: `mailto:${settings.to}`,
        preflight: (baseFolder) => tlsOptions({ ...settings, host }, baseFolder),
        open: async (services) => new (await import("./smtp-sender.ts")).SmtpSender(server, settings, services),
      };
    },
  },
});

function recipientsOf(address: string): string {
  return address.replace(/^mailto:(\/\/)?/i, "");
}

/** `missing` stands in for what a binding leaves to an overlay. */
function loginOptions(options: BindingOptions, missing: string | undefined): WrittenSettings {
  const [, host, port] = /^\s*(.+?)(?::(\d+))?\s*$/.exec(options.text("SMTPHost") ?? "") ?? [];
  const [user, password = missing] = ["Username", "Password"].map((name) => options.text(name));
  const scheme = choice(options, "SMTPAuthenticate", { 0: "none", 1: "basic", 2: "ntlm", 3: "handler" });
  if (scheme === "ntlm") options.unsupported("SMTPAuthenticate", "Use 1 (basic) in place of the process's account.");
  return {
    host,
    port,
    ...(options.flag("EnableSsl") && { security: port === "465" ? "tls" : "starttls", port: port ?? 25 }),
    ...(scheme === "basic" && { user, password }),
  };
}

function lint(settings: SmtpSettings): SettingProblem[] {
  const { host, user, password, text, textFile, attachments = [] } = settings;
  const windowsPath = [textFile ?? "", ...attachments].find(foreignPath);
  return [
    ...lintTls({ ...settings, host: "" }),
    ...invalidIf(!user !== !password, user ? "user" : "password", "Give user and password together."),
    ...invalidIf(text && textFile, "textFile", "Give text or textFile, not both."),
    ...needsOverlayIf(
      !host,
      "to",
      "No mail server is named. Set host: in an overlay for a binding, and under adapters.smtp for a dynamic port.",
    ),
    ...needsOverlayIf(
      windowsPath,
      windowsPath === textFile ? "textFile" : "attachments",
      `${windowsPath} is a Windows path. Give this port its files in an overlay.`,
    ),
  ];
}
