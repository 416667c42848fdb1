import { createHash } from "node:crypto";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { connect as connectTls, type ConnectionOptions } from "node:tls";
import type { Logger } from "../../base/index.ts";
import type { Body, Spool } from "../../messages/index.ts";
import { Notices } from "../folders/notices.ts";
import type { Letter, Mailbox } from "../mail/mailbox.ts";
import type { MailboxSettings } from "../mail/settings.ts";
import { connectionFault, ifRefused, LoginRefused, ServerRefusal, silence, type Server } from "../remote/faults.ts";
import { Replies } from "./replies.ts";

export type Pop3Settings = MailboxSettings & { readonly apop: boolean };

/** How many commands go out together, where the server offers that. */
const pipelined = 100;

/** A POP3 mailbox shows new mail only to a new connection, and deletes only at QUIT. So each round has its own. */
export class Pop3Mailbox implements Mailbox {
  readonly #server: Server;
  readonly #settings: Pop3Settings;
  readonly #tls: ConnectionOptions;
  readonly #notices: Notices;
  #socket: Socket | undefined;
  #replies!: Replies;
  #commandsAtOnce = 1;
  /** Replies that are on their way, to commands that went out together. */
  #unread = 0;

  constructor(server: Server, settings: Pop3Settings, tls: ConnectionOptions, log: Logger) {
    this.#notices = new Notices(log);
    this.#server = server;
    this.#settings = settings;
    this.#tls = tls;
  }

  list(): Promise<Letter[]> {
    return this.#guarded(async () => {
      await this.#signIn(await this.#connect());
      const sizes = await this.#table("LIST");
      const ids = sizes.size === 0 ? undefined : await this.#table("UIDL").catch(ifRefused);
      return [...sizes].map(([number, size]) => ({ id: ids?.get(number) ?? "", number, size: Number(size) }));
    });
  }

  async *read(letters: readonly Letter[], spool: Spool): AsyncIterable<{ letter: Letter; raw: Body }> {
    for (const letter of this.#commanding("RETR", letters)) {
      const raw = await this.#guarded(() =>
        this.#reply(`send mail ${letter.id}`).then(
          () => spool.collect(this.#replies.block()),
          // One damaged mail must not hold up the rest.
          (error: unknown) => {
            ifRefused(error);
            this.#notices.warn(letter.id, error);
          },
        ),
      );
      if (raw) yield { letter, raw };
    }
  }

  finish(stored: readonly Letter[]): Promise<void> {
    return this.#guarded(async () => {
      while (this.#unread > 0) await this.#reply("send mail").then(() => discard(this.#replies.block()), ifRefused);
      for (const { number } of this.#commanding("DELE", stored)) await this.#reply(`delete mail ${number}`);
      await this.#ask("QUIT");
      this.close();
    });
  }

  close(): void {
    this.#socket?.destroy();
  }

  /** Returns the greeting. */
  async #connect(): Promise<string> {
    const { host, port } = this.#server;
    const { security } = this.#settings;
    this.#use(security === "tls" ? connectTls({ ...this.#tls, port }) : connect({ host, port }));
    const greeting = await this.#reply("connect");
    if (security === "starttls") {
      await this.#ask("STLS");
      // Nothing that came in the clear is read after this.
      const socket = this.#socket!.setTimeout(0).removeAllListeners("readable");
      await once(this.#use(connectTls({ ...this.#tls, socket })), "secureConnect");
    }
    return greeting;
  }

  #use(socket: Socket): Socket {
    const { timeout } = this.#settings;
    this.#socket = socket.setNoDelay(true).setTimeout(timeout, () => socket.destroy(silence(timeout)));
    // An error is thrown by the read that meets it.
    this.#replies = new Replies(socket.on("error", () => {})[Symbol.asyncIterator]());
    this.#unread = 1;
    return socket;
  }

  async #signIn(greeting: string): Promise<void> {
    const { user, password, apop } = this.#settings;
    const challenge = /<[^<>]*>/.exec(greeting)?.[0];
    if (apop && !challenge) throw new LoginRefused(this.#server, "It does not offer APOP");
    const proof = (): string => createHash("md5").update(`${challenge}${password}`).digest("hex");
    this.#unread = 0;
    try {
      for (const command of apop ? [`APOP ${user} ${proof()}`] : [`USER ${user}`, `PASS ${password}`])
        await this.#ask(command);
    } catch (error) {
      if (!(error instanceof ServerRefusal) || /\[(IN-USE|LOGIN-DELAY|SYS\/TEMP)]/.test(error.answer)) throw error;
      throw new LoginRefused(this.#server, error.answer);
    }
    const offers = await this.#ask("CAPA").then(() => text(this.#replies.block()), ifRefused);
    this.#commandsAtOnce = /^PIPELINING/im.test(offers ?? "") ? pipelined : 1;
  }

  /** The lines of a listing, by the number of their mail. */
  async #table(command: string): Promise<Map<number, string>> {
    await this.#ask(command);
    const rows = (await text(this.#replies.block())).matchAll(/^(\d+) +(\S+)/gm);
    return new Map([...rows].map(([, number, value]) => [Number(number), value!]));
  }

  /** Yields each letter when its command has been sent, so that the caller reads the reply. */
  *#commanding(command: string, letters: readonly Letter[]): Iterable<Letter> {
    let sent = 0;
    for (const letter of letters) {
      // The server works on the next ones while these are read.
      if (this.#unread <= this.#commandsAtOnce >> 1 && sent < letters.length) {
        const group = letters.slice(sent, (sent += this.#commandsAtOnce));
        this.#send(group.map(({ number }) => `${command} ${number}`));
      }
      yield letter;
    }
  }

  #ask(command: string): Promise<string> {
    this.#send([command]);
    return this.#reply(`run ${command.slice(0, 4)}`);
  }

  #send(commands: readonly string[]): void {
    this.#unread += commands.length;
    this.#socket!.write(`${commands.join("\r\n")}\r\n`);
  }

  async #reply(action: string): Promise<string> {
    const line = await this.#replies.line();
    this.#unread--;
    if (line.startsWith("+OK")) return line;
    if (line.startsWith("-ERR")) throw new ServerRefusal(this.#server, action, line.slice(4));
    throw new Error("The server's answer is not POP3");
  }

  async #guarded<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      this.close();
      throw connectionFault(this.#server, error);
    }
  }
}

async function discard(block: AsyncIterable<Buffer>): Promise<void> {
  for await (const _ of block);
}
