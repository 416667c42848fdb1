// The FTP, SFTP and mail adapters, with no store, against bare loops on their own libraries and the same servers.
// node bench/run.mjs bench/adapters/servers.ts [messages] [sftp|ftp|smtp|pop3|imap ...]
import * as fs from "node:fs";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import { promisify } from "node:util";
import { Client as FtpClient } from "basic-ftp";
import { ImapFlow } from "imapflow";
import nodemailer from "nodemailer";
import ssh2 from "ssh2";
import { silentLogger } from "../../src/base/index.ts";
import { builtInAdapters, type Adapter } from "../../src/adapters/index.ts";
import { TestNode, until } from "../../src/adapters/conformance/test-node.ts";
import { Vsftpd } from "../../src/adapters/ftp/test-support/vsftpd.ts";
import { Dovecot } from "../../src/adapters/mail/test-support/dovecot.ts";
import { Pop3Mailbox } from "../../src/adapters/pop3/pop3-mailbox.ts";
import type { TestServer } from "../../src/adapters/remote/test-support/servers.ts";
import { Sshd } from "../../src/adapters/sftp/test-support/sshd.ts";
import { OpenSmtpd } from "../../src/adapters/smtp/test-support/opensmtpd.ts";
import { Spool } from "../../src/messages/index.ts";

const [count = "1000", ...chosen] = process.argv.slice(2);
const names = Array.from({ length: Number(count) }, (_, n) => `order-${n}.xml`);
const content = Buffer.from(`<Order>${"0123456789".repeat(200)}</Order>`);
const mail = `Subject: Order\r\nMIME-Version: 1.0\r\nContent-Type: text/xml\r\n\r\n${content.toString()}\r\n`;
/** What a send port has under way by default. */
const sendsAtOnce = 64;

/** Prepares a run, and returns the work to time and the way to tell that it was all done. */
type Run = () => { work(): Promise<unknown>; isDone(): boolean };

async function compare(label: string, bare: Run, adapter: Run): Promise<void> {
  const rates: number[] = [];
  for (const run of [bare, adapter]) {
    const trial = run();
    const startedAt = performance.now();
    await trial.work();
    rates.push(names.length / ((performance.now() - startedAt) / 1000));
    await until(() => trial.isDone());
  }
  const [theirs, ours] = rates.map(Math.round) as [number, number];
  console.log(`${label}: bare loop ${theirs}/s, adapter ${ours}/s, ${Math.round((100 * ours) / theirs)}%`);
}

const sideOf = <Side extends "send" | "receive">(name: string, side: Side): NonNullable<Adapter[Side]> =>
  builtInAdapters.find((adapter) => adapter.name === name)![side]!;

async function send(name: string, server: TestServer, settings: object): Promise<void> {
  const [side, node] = [sideOf(name, "send"), await TestNode.open(server.root)];
  const sender = await node.sender(side.endpoint(side.settings.parse(settings)));
  const waiting = names.values();
  await Promise.all(
    Array.from({ length: sendsAtOnce }, async () => {
      for (const _ of waiting) await sender.send(node.outgoing(content));
    }),
  );
  await node.close();
}

/** Ends when every message is stored, and its source has let it go. */
async function receive(name: string, server: TestServer, settings: object): Promise<void> {
  const [side, node] = [sideOf(name, "receive"), await TestNode.open(server.root)];
  await node.receive(side.endpoint(side.settings.parse(settings)));
  await until(() => node.stored.length === names.length);
  await node.close();
}

async function compareFolders(
  name: string,
  server: Sshd | Vsftpd,
  bare: Record<"send" | "receive", (folder: string) => Promise<void>>,
): Promise<void> {
  const sending =
    (work: (folder: string) => Promise<void>): Run =>
    () => {
      const folder = server.folder();
      return { work: () => work(folder), isDone: () => fs.readdirSync(folder).length === names.length };
    };
  const receiving =
    (work: (folder: string) => Promise<void>): Run =>
    () => {
      const folder = server.folder();
      for (const each of names) fs.writeFileSync(join(folder, each), content);
      return { work: () => work(folder), isDone: () => fs.readdirSync(folder).length === 0 };
    };
  const login = server.login();
  await compare(
    `${name} send`,
    sending(bare.send),
    sending((folder) => send(name, server, { ...login, folder })),
  );
  const taking = (folder: string): Promise<void> => receive(name, server, { ...login, folder, settleFor: 0 });
  await compare(`${name} receive`, receiving(bare.receive), receiving(taking));
}

async function sftp(server: Sshd): Promise<void> {
  // The bare loops neither sync nor rename.
  const withSftp = async (
    loop: (call: (method: string, ...args: unknown[]) => Promise<unknown>) => Promise<void>,
  ): Promise<void> => {
    const client = new ssh2.Client().connect({ ...server.login(), username: "partner" }).setNoDelay(true);
    await new Promise<void>((ready) => client.on("ready", ready));
    const channel = await promisify(client.sftp.bind(client))();
    await loop((method, ...args) => promisify(Reflect.get(channel, method).bind(channel))(...args));
    client.end();
  };
  await compareFolders("sftp", server, {
    send: (folder) =>
      withSftp(async (call) => {
        for (const name of names) await call("writeFile", join(folder, name), content);
      }),
    receive: (folder) =>
      withSftp(async (call) => {
        for (const { filename } of (await call("readdir", folder)) as ssh2.FileEntry[])
          for (const method of ["readFile", "unlink"]) await call(method, join(folder, filename));
      }),
  });
}

async function ftp(server: Vsftpd): Promise<void> {
  const withFtp = (loop: (client: FtpClient) => Promise<void>) => async (folder: string) => {
    const client = new FtpClient();
    await client.access(server.login());
    await client.cd(folder);
    await loop(client);
    client.close();
  };
  await compareFolders("ftp", server, {
    send: withFtp(async (client) => {
      for (const name of names) await client.uploadFrom(Readable.from([content]), name);
    }),
    receive: withFtp(async (client) => {
      for (const { name } of await client.list()) {
        await client.downloadTo(new Writable({ write: (_chunk, _encoding, done) => done() }), name);
        await client.remove(name);
      }
    }),
  });
}

async function smtp(server: OpenSmtpd): Promise<void> {
  const { host, port, from } = server.login();
  const to =
    (name: string, work: (address: string) => Promise<void>): Run =>
    () => ({
      work: () => work(`${name}@partner.test`),
      isDone: () => server.mailOf(name).length === names.length,
    });
  const bare = async (address: string): Promise<void> => {
    const transport = nodemailer.createTransport({ host, port, pool: true });
    for (const _ of names) await transport.sendMail({ from, to: address, text: content });
    transport.close();
  };
  await compare(
    "smtp send",
    to("bare", bare),
    to("ours", (address) => send("smtp", server, { ...server.login(), to: address })),
  );
}

async function mailbox(name: "pop3" | "imap", server: Dovecot): Promise<void> {
  type Login = ReturnType<Dovecot["newMailbox"]>["login"] & { port: number; security: "none" };
  const emptying =
    (work: (login: Login) => Promise<void>): Run =>
    () => {
      const box = server.newMailbox();
      for (const _ of names) box.post(mail);
      const login = { ...box.login, port: server.ports[name], security: "none" as const };
      return { work: () => work(login), isDone: () => box.names().length === 0 };
    };
  const bare = {
    // POP3 has no library here, so this is the adapter's own client, with no MIME, digests or receipts.
    async pop3(login: Login) {
      const settings = { ...login, apop: false, mime: false, pollEvery: 0, timeout: 60_000 };
      const box = new Pop3Mailbox({ ...login, protocol: name }, settings, {}, silentLogger);
      const letters = await box.list();
      for await (const _ of box.read(letters, new Spool(server.root, Infinity)));
      await box.finish(letters);
    },
    async imap({ host, port, user, password }: Login) {
      const options = { secure: false, doSTARTTLS: false, logger: false } as const;
      const client = new ImapFlow({ host, port, auth: { user, pass: password }, ...options });
      await client.connect();
      await client.mailboxOpen("INBOX");
      await client.fetchAll("1:*", { source: true });
      await client.messageDelete("1:*");
      await client.logout();
    },
  }[name];
  await compare(
    `${name} receive`,
    emptying(bare),
    emptying((login) => receive(name, server, login)),
  );
}

async function on<S extends TestServer & { start(): Promise<void> }>(
  name: string,
  Server: new () => S,
  bench: (server: S) => Promise<void>,
): Promise<void> {
  if (chosen.length > 0 && !chosen.includes(name)) return;
  const server = new Server();
  try {
    await server.start();
    await bench(server);
  } finally {
    await server.stop();
  }
}

await on("sftp", Sshd, sftp);
await on("ftp", Vsftpd, ftp);
await on("smtp", OpenSmtpd, smtp);
for (const name of ["pop3", "imap"] as const) await on(name, Dovecot, (server) => mailbox(name, server));
