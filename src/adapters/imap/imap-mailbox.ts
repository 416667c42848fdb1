import type { ConnectionOptions } from "node:tls";
import { ImapFlow } from "imapflow";
import { MiB } from "../../base/index.ts";
import { bodyOf, type Body, type Spool } from "../../messages/index.ts";
import type { Letter, Mailbox } from "../mail/mailbox.ts";
import { connectionFault, LoginRefused, ServerRefusal, type Server } from "../remote/faults.ts";
import type { ImapSettings } from "./settings.ts";

/** A larger mail is fetched in pieces of this size. */
const pieceBytes = MiB;
const byUid = { uid: true };
/** Of RFC 5530's reasons to refuse a login, those that say nothing of the password. */
const passingFaults = ["UNAVAILABLE", "INUSE", "LIMIT", "SERVERBUG"];

/** What imapflow adds to an error that is the server's answer. */
interface Answer {
  readonly authenticationFailed?: boolean;
  readonly responseText?: string;
  readonly serverResponseCode?: string;
}

/** Keeps one connection, on which the server tells of new mail. */
export class ImapMailbox implements Mailbox {
  readonly #server: Server;
  readonly #settings: ImapSettings;
  readonly #tls: ConnectionOptions;
  #client!: ImapFlow;
  #news = new AbortController();
  /** The sizes of the mail that has been listed, by id. */
  #sizes = new Map<string, number>();

  constructor(server: Server, settings: ImapSettings, tls: ConnectionOptions) {
    this.#server = server;
    this.#settings = settings;
    this.#tls = tls;
  }

  get news(): AbortSignal {
    return this.#news.signal;
  }

  list(): Promise<Letter[]> {
    return this.#ask(`open ${this.#settings.folder}`, async () => {
      if (this.#client?.usable) await this.#client.noop();
      if (!this.#client?.usable) await this.#connect();
      this.#news = new AbortController();
      const waiting = { deleted: false, ...(this.#settings.keepMail && { seen: false }) };
      const uids = this.#confirmed(await this.#client.search(waiting, byUid), "search the folder");
      const { uidValidity } = this.#confirmed(this.#client.mailbox, "keep the folder open");
      const idOf = (uid: number): string => `${uidValidity}.${uid}`;
      const sizes = this.#sizes;
      const firstNew = uids.find((uid) => !sizes.has(idOf(uid)));
      if (firstNew !== undefined) {
        for await (const { uid, size = 0 } of this.#client.fetch(`${firstNew}:*`, { size: true }, byUid))
          sizes.set(idOf(uid), size);
      }
      const letters = uids.map((uid) => ({ id: idOf(uid), number: uid, size: sizes.get(idOf(uid)) ?? 0 }));
      this.#sizes = new Map(letters.map(({ id, size }) => [id, size]));
      return letters;
    });
  }

  async *read(letters: readonly Letter[], spool: Spool): AsyncIterable<{ letter: Letter; raw: Body }> {
    const small = letters.filter(({ size }) => size <= pieceBytes);
    const fetched = await this.#ask("send mail", async () =>
      small.length === 0 ? [] : this.#client.fetchAll(uidsOf(small), { source: true }, byUid),
    );
    const sources = new Map(fetched.map(({ uid, source }) => [uid, source]));
    for (const letter of letters) {
      const source = sources.get(letter.number);
      if (source) yield { letter, raw: bodyOf(source) };
      else if (letter.size > pieceBytes) yield { letter, raw: await spool.collect(this.#pieces(letter)) };
    }
  }

  async finish(stored: readonly Letter[]): Promise<void> {
    if (stored.length === 0) return;
    const { moveTo, keepMail } = this.#settings;
    const action = moveTo ? `move mail to ${moveTo}` : keepMail ? "mark mail as read" : "delete mail";
    const uids = uidsOf(stored);
    await this.#ask(action, async () => {
      if (moveTo) this.#confirmed(await this.#client.messageMove(uids, moveTo, byUid), action);
      else if (keepMail) this.#confirmed(await this.#client.messageFlagsAdd(uids, ["\\Seen"], byUid), action);
      else this.#confirmed(await this.#client.messageDelete(uids, byUid), action);
    });
  }

  close(): void {
    this.#client?.close();
  }

  async #connect(): Promise<void> {
    const { user, password, security, timeout, folder, moveTo, keepMail } = this.#settings;
    this.close();
    const client = (this.#client = new ImapFlow({
      host: this.#server.host,
      port: this.#server.port,
      secure: security === "tls",
      doSTARTTLS: security === "starttls",
      tls: this.#tls,
      auth: { user, pass: password },
      logger: false,
      disableCompression: true,
      autoIdleDelay: 100,
      connectionTimeout: timeout,
      greetingTimeout: timeout,
      socketTimeout: timeout,
    }));
    // An error fails the command that meets it, and otherwise the next look connects again.
    client.on("error", () => {}).on("exists", () => this.#news.abort());
    await client.connect();
    // It is there already, or moving mail to it will say why not.
    if (moveTo) await client.mailboxCreate(moveTo).catch(() => {});
    await client.mailboxOpen(folder);
    // Deleting is two commands, and the last connection may have been cut between them.
    if (!keepMail) await client.messageDelete({ deleted: true });
  }

  /** Ends at a piece that is short, as some servers give only a guess at a mail's size. */
  async *#pieces({ number }: Letter): AsyncIterable<Buffer> {
    for (let start = 0; ; start += pieceBytes) {
      const piece = await this.#ask("send mail", async () => {
        const mail = await this.#client.fetchOne(String(number), { source: { start, maxLength: pieceBytes } }, byUid);
        return this.#confirmed(mail, "send the rest of a mail").source ?? Buffer.alloc(0);
      });
      yield piece;
      if (piece.length < pieceBytes) return;
    }
  }

  /** For some commands imapflow reports a failure by its result alone. */
  #confirmed<T>(result: T | false | undefined, action: string): T {
    if (result) return result;
    if (!this.#client.usable) throw new Error("The server closed the connection");
    throw new ServerRefusal(this.#server, action, "Check the user's rights");
  }

  async #ask<T>(action: string, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      this.close();
      const { authenticationFailed, responseText, serverResponseCode = "" } = error as Answer;
      if (authenticationFailed && responseText && !passingFaults.includes(serverResponseCode))
        throw new LoginRefused(this.#server, responseText);
      throw responseText ? new ServerRefusal(this.#server, action, responseText) : connectionFault(this.#server, error);
    }
  }
}

function uidsOf(letters: readonly Letter[]): string {
  return letters.map(({ number }) => number).join(",");
}
