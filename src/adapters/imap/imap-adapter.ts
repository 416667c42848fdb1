import { defineAdapter, invalidIf } from "../definition.ts";
import { mailboxSource, mailReceiver } from "../mail/mail-polling.ts";
import type { Server } from "../remote/faults.ts";
import { lintTls, tlsOptions } from "../remote/settings.ts";
import { imapSettings, type ImapSettings } from "./settings.ts";

export const imapAdapter = defineAdapter({
  name: "imap",
  summary: "Takes mail from a folder of an IMAP mailbox.",
  receive: {
    settings: imapSettings,
    lint: (settings) => [
      ...lintTls(settings),
      ...invalidIf(settings.moveTo && settings.keepMail, "moveTo", "Give moveTo or keepMail, not both."),
      ...invalidIf(
        settings.moveTo?.toLowerCase() === settings.folder.toLowerCase(),
        "moveTo",
        "moveTo must be another folder, or each mail would be taken for ever.",
      ),
    ],
    source: (settings) => mailboxSource(serverOf(settings), settings.folder),
    endpoint: (settings) =>
      mailReceiver("IMAP", mailboxSource(serverOf(settings), settings.folder), settings, async ({ baseFolder }) => {
        const { ImapMailbox } = await import("./imap-mailbox.ts");
        return new ImapMailbox(serverOf(settings), settings, await tlsOptions(settings, baseFolder));
      }),
  },
});

function serverOf({ host, user, security, port = security === "tls" ? 993 : 143 }: ImapSettings): Server {
  return { protocol: "imap", host, port, user };
}
