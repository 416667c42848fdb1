import { defineAdapter } from "../definition.ts";
import { field } from "../fields.ts";
import { mailboxSource, mailReceiver } from "../mail/mail-polling.ts";
import { mailboxSettings, type MailboxSettings } from "../mail/settings.ts";
import { choice, maskedPassword, pollingInterval } from "../remote/bindings.ts";
import type { Server } from "../remote/faults.ts";
import { lintTls, tlsOptions } from "../remote/settings.ts";

const settings = mailboxSettings.extend({
  apop: field
    .flag("Sign in with APOP, which sends a digest in place of the password.")
    .default(false)
    .meta({ binding: "authenticationScheme" }),
});

export const pop3Adapter = defineAdapter({
  name: "pop3",
  summary: "Takes mail from a POP3 mailbox.",
  transportTypes: ["POP3"],
  receive: {
    settings,
    lint: lintTls,
    source: (given) => mailboxSource(serverOf(given)),
    fromBinding(address, options) {
      const [, host, user] = /^pop3:\/\/([^#]*)#?(.+)?/i.exec(address) ?? [];
      const scheme = choice(options, "authenticationScheme", { Basic: "basic", Digest: "apop", SPA: "ntlm" });
      if (scheme === "ntlm") options.unsupported("authenticationScheme", "Use Basic over TLS in place of SPA.");
      // A location never stops trying.
      options.ignore("uri", "errorThreshold");
      return {
        host: options.text("mailServer") ?? host,
        port: options.number("serverPort") || undefined,
        security: options.flag("sslRequired") ? "tls" : "none",
        user: options.text("userName") ?? user,
        password: options.text("password") ?? maskedPassword,
        apop: scheme === "apop" || undefined,
        pollEvery: pollingInterval(options, "pollingUnitOfMeasure", 5, "m"),
        mime: options.flag("applyMIME"),
        bodyContentType: options.text("bodyPartContentType"),
        bodyIndex: options.number("bodyPartIndex"),
      };
    },
    endpoint: (given) =>
      mailReceiver("POP3", mailboxSource(serverOf(given)), given, async ({ baseFolder, log }) => {
        const { Pop3Mailbox } = await import("./pop3-mailbox.ts");
        return new Pop3Mailbox(serverOf(given), given, await tlsOptions(given, baseFolder), log);
      }),
  },
});

function serverOf({ host, user, security, port = security === "tls" ? 995 : 110 }: MailboxSettings): Server {
  return { protocol: "pop3", host, port, user };
}
