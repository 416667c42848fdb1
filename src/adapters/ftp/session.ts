import { once } from "node:events";
import { PassThrough, Readable } from "node:stream";
import { TLSSocket, type ConnectionOptions } from "node:tls";
import type { Client, FileInfo, FTPContext, FTPResponse } from "basic-ftp";
import { describeError, WaybillError } from "../../base/index.ts";
import type { Body, Spool } from "../../messages/index.ts";
import type { FileServer, FileSession, Listed, RemoteFacts } from "../folders/remote/file-server.ts";
import { connectionFault, ifRefused, LoginRefused, ServerRefusal, serverName, type Server } from "../remote/faults.ts";
import { orCut } from "../remote/pool.ts";
import { loginOf, tlsOptions } from "../remote/settings.ts";
import { enterActiveMode } from "./active-mode.ts";
import { loginSettings, type FtpLogin } from "./settings.ts";

const needsAccount = 332;
const closing = 421;
const notSignedIn = 530;
const unknownCommand = [500, 502, 504];

export function ftpServer(settings: FtpLogin): FileServer {
  const { host, user, security, port = security === "tls" ? 990 : 21 } = settings;
  const server = { protocol: "ftp", host, port, user };
  return {
    ...server,
    transportType: "FTP",
    login: [settings.allocate, ...loginOf(loginSettings, settings)],
    convertsText: settings.ascii,
    renameReplaces: true,
    prepare(baseFolder) {
      const readFiles = (): Promise<ConnectionOptions> => tlsOptions(settings, baseFolder);
      const open = async (signal: AbortSignal): Promise<FileSession> =>
        new FtpSession(server, settings, await signIn(server, settings, await readFiles(), signal));
      return { check: readFiles, open, most: settings.connections, jobsEach: 1 };
    },
  };
}

async function signIn(
  server: Server,
  settings: FtpLogin,
  tls: ConnectionOptions,
  signal: AbortSignal,
): Promise<Client> {
  const { host, port } = server;
  const { user, password, account, security } = settings;
  const basicFtp = await import("basic-ftp");
  const client = new basicFtp.Client(settings.timeout);
  const logIn = async (): Promise<void> => {
    await (security === "tls" ? client.connectImplicitTLS(host, port, tls) : client.connect(host, port));
    client.ftp.socket.setNoDelay(true).setKeepAlive(true, 60_000);
    if (security === "starttls")
      await client.useTLS(tls).catch((error: unknown) => {
        throw (replyOf(error) ?? 0) >= 500 ? noTls(server) : error;
      });
    await client
      .login(user, password)
      .catch((error: unknown) => {
        if (replyOf(error) !== needsAccount || account === undefined) throw error;
        return client.send(`ACCT ${account}`);
      })
      .catch((error: unknown) => {
        const reply = replyOf(error) ?? closing;
        throw reply === needsAccount || reply >= 500 ? new LoginRefused(server, describeError(error)) : error;
      });
    await client.useDefaultSettings();
  };
  await orCut(signal, () => client.close(), logIn).catch((error: unknown) => {
    throw connectionFault(server, error);
  });
  skipStackTraces(client.ftp);
  if (!settings.passive) client.prepareTransfer = enterActiveMode;
  if (settings.listNames) {
    client.availableListCommands = ["NLST"];
    client.parseList = (text) => (text.match(/[^\r\n]+/g) ?? []).map((name) => new basicFtp.FileInfo(name));
  }
  return client;
}

function noTls(server: Server): WaybillError {
  return new WaybillError("ftp.no-tls", {
    message: `${serverName(server)} does not offer TLS, so no login was tried.`,
    hint: "If the password and the files may cross in the clear, set security: none.",
    blame: "environment",
  });
}

/** basic-ftp makes a stack trace for every command, which is much of the work for a small file. */
function skipStackTraces(ftp: FTPContext): void {
  const handle = ftp.handle.bind(ftp);
  ftp.handle = (command, handler) => {
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    try {
      return handle(command, handler);
    } finally {
      Error.stackTraceLimit = stackTraceLimit;
    }
  };
}

class FtpSession implements FileSession {
  readonly #server: Server;
  readonly #settings: FtpLogin;
  readonly #client: Client;
  #home: string | undefined;

  constructor(server: Server, settings: FtpLogin, client: Client) {
    this.#server = server;
    this.#settings = settings;
    this.#client = client;
  }

  get closed(): boolean {
    return this.#client.closed;
  }

  close(): void {
    if (!this.closed) this.#client.ftp.send("QUIT");
    this.#client.close();
  }

  async list(folder: string): Promise<Listed[]> {
    const entries = (await this.#entries(folder)).filter(({ isDirectory }) => !isDirectory);
    return entries.map(({ name, size, rawModifiedAt, isFile }) => ({
      name,
      size: isFile ? size : undefined,
      stamp: isFile ? `${size} ${rawModifiedAt}` : undefined,
    }));
  }

  async stat(path: string, listedSize?: number): Promise<RemoteFacts | undefined> {
    const size = listedSize ?? (await this.#sizeOf(path));
    if (size === undefined) return undefined;
    const { message } = await this.#inquire(`MDTM ${path}`);
    const [year, month = 1, ...rest] =
      /^213 (\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)/.exec(message)?.slice(1).map(Number) ?? [];
    return { size, modifiedAt: year === undefined ? 0 : Date.UTC(year, month - 1, ...rest) };
  }

  download(path: string, _size: number, spool: Spool): Promise<Body> {
    return this.#transfer(`send ${path}`, async () => {
      const stream = new PassThrough();
      const [sent, body] = await Promise.allSettled([
        this.#client.downloadTo(stream, path).catch((error: unknown) => {
          stream.destroy();
          throw error;
        }),
        spool.collect(stream),
      ]);
      // A spool that is full ends the transfer, and is the cause. It knows nothing of a transfer that failed.
      if (body.status === "rejected" && (sent.status === "fulfilled" || !isStreamFault(body.reason))) throw body.reason;
      if (sent.status === "rejected") throw sent.reason;
      return (body as PromiseFulfilledResult<Body>).value;
    });
  }

  async upload(path: string, body: Body): Promise<void> {
    await this.#store(path, body, (source) => this.#client.uploadFrom(source, path));
    if (this.#settings.ascii) return;
    // To the server, a data connection that is cut looks like the end of the file.
    const { code, message } = await this.#inquire(`SIZE ${path}`);
    const size = Number.parseInt(message.slice(4), 10);
    if (code === 213 && size !== body.size)
      throw connectionFault(this.#server, new Error(`Only ${size} of ${body.size} bytes arrived`));
  }

  append(path: string, body: Body): Promise<void> {
    return this.#store(path, body, (source) => this.#client.appendFrom(source, path));
  }

  async rename(from: string, to: string, replace = false): Promise<void> {
    const rename = (): Promise<unknown> => this.#ask(`rename ${from} to ${to}`, () => this.#client.rename(from, to));
    await rename().catch(async (error: unknown) => {
      if (!replace || !(error instanceof ServerRefusal) || !(await this.stat(to))) throw error;
      await this.remove(to);
      await rename();
    });
  }

  async remove(path: string): Promise<void> {
    await this.#ask(`delete ${path}`, () => this.#client.remove(path));
  }

  async makeFolder(path: string): Promise<void> {
    await this.#command(`MKD ${path}`);
  }

  async around<T>(transfer: () => Promise<T>): Promise<T> {
    for (const command of this.#settings.before ?? []) await this.#command(command);
    const result = await transfer();
    for (const command of this.#settings.after ?? []) await this.#command(command);
    return result;
  }

  /** From inside the folder, as some servers list a missing one as empty, and read a path as a pattern. */
  async #entries(folder: string): Promise<FileInfo[]> {
    const client = this.#client;
    const list = (): Promise<FileInfo[]> =>
      this.#ask(`list ${folder}`, () =>
        client.list().catch((error: unknown) => {
          // So some servers say that it is empty.
          if (replyOf(error) !== undefined && /no files|not found|no such file/i.test(describeError(error))) return [];
          throw error;
        }),
      );
    if (folder === ".") return list();
    const home = (this.#home ??= await this.#ask("name its folder", () => client.pwd()));
    await this.#ask(`open the folder ${folder}`, () => client.cd(folder));
    try {
      return await list();
    } finally {
      await client.cd(home).catch(() => client.close());
    }
  }

  /** From a listing, if the server will not say otherwise. */
  async #sizeOf(path: string): Promise<number | undefined> {
    const { code, message } = await this.#inquire(`SIZE ${path}`);
    if (code === 213) return Number.parseInt(message.slice(4), 10);
    if (!unknownCommand.includes(code) && !/denied|not allowed/i.test(message)) return undefined;
    const cut = path.lastIndexOf("/");
    const entries = await this.#entries(cut < 0 ? "." : path.slice(0, cut || 1)).catch(ifRefused);
    return entries?.find(({ name, isDirectory }) => name === path.slice(cut + 1) && !isDirectory)?.size;
  }

  async #store(path: string, body: Body, send: (source: Readable) => Promise<unknown>): Promise<void> {
    if (this.#settings.allocate) await this.#command(`ALLO ${body.size}`);
    await this.#transfer(`store ${path}`, async () => {
      const source = Readable.from(this.#onceSecured(body), { objectMode: false });
      await send(source).finally(() => source.destroy());
    });
  }

  /** basic-ftp does not wait until the TLS handshake has gone out, and an empty file would cut that short. */
  async *#onceSecured(body: Body): AsyncIterable<Buffer> {
    const socket = this.#client.ftp.dataSocket;
    if (socket instanceof TLSSocket && !socket.authorized) await once(socket, "secureConnect");
    if (body.size === 0) await new Promise((flushed) => socket?.write("", flushed));
    yield* body.chunks();
  }

  /** ASCII is set for the transfer alone, as some servers give no sizes in it. */
  async #transfer<T>(action: string, transfer: () => Promise<T>): Promise<T> {
    if (!this.#settings.ascii) return this.#ask(action, transfer);
    await this.#command("TYPE A");
    try {
      return await this.#ask(action, transfer);
    } finally {
      await this.#command("TYPE I").catch(() => this.#client.close());
    }
  }

  /** What follows the first word may be a secret. */
  #command(command: string): Promise<FTPResponse> {
    return this.#ask(`run ${command.split(" ")[0]}`, () => this.#client.send(command));
  }

  /** A question to which "no" is an answer too. "Not now" is none. */
  #inquire(command: string): Promise<FTPResponse> {
    return this.#ask(command, async () => {
      const reply = await this.#client.sendIgnoringError(command);
      if ((reply.code >= 400 && reply.code < 500) || reply.code === notSignedIn) throw new Error(reply.message);
      return reply;
    });
  }

  async #ask<T>(action: string, request: () => Promise<T>): Promise<T> {
    try {
      return await request();
    } catch (error) {
      const reply = replyOf(error);
      // 425 and 426 are faults of the data connection, after which a reply may still be on its way.
      if (reply !== undefined && reply >= 450 && reply !== notSignedIn)
        throw new ServerRefusal(this.#server, action, describeError(error));
      this.#client.close();
      throw connectionFault(this.#server, error);
    }
  }
}

/** The number of the server's reply, if the error is one. */
function replyOf(error: unknown): number | undefined {
  const { code } = error as { code?: unknown };
  return typeof code === "number" ? code : undefined;
}

function isStreamFault(error: unknown): boolean {
  return (error as { code?: unknown }).code === "ERR_STREAM_PREMATURE_CLOSE";
}
