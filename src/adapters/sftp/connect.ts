import { resolve } from "node:path";
import type { Algorithms, AnyAuthMethod, Client, ParsedKey, ServerHostKeyAlgorithm, SFTPWrapper } from "ssh2";
import { WaybillError } from "../../base/index.ts";
import type { FileServer, FileSession } from "../folders/remote/file-server.ts";
import { connectionFault, LoginRefused, serverName, type Server } from "../remote/faults.ts";
import { orCut } from "../remote/pool.ts";
import { loginOf } from "../remote/settings.ts";
import { fingerprintOf, keyTypeOf, matches, parseFingerprints, type Fingerprint } from "./host-keys.ts";
import { keyReader } from "./private-keys.ts";
import { SftpSession } from "./session.ts";
import { loginSettings, type SftpLogin } from "./settings.ts";

const hostKeyAlgorithms: readonly ServerHostKeyAlgorithm[] = [
  "ssh-ed25519",
  "ecdsa-sha2-nistp256",
  "ecdsa-sha2-nistp384",
  "ecdsa-sha2-nistp521",
  "rsa-sha2-512",
  "rsa-sha2-256",
  "ssh-rsa",
];

const oldAlgorithms = {
  kex: { append: ["diffie-hellman-group-exchange-sha1", "diffie-hellman-group14-sha1", "diffie-hellman-group1-sha1"] },
  cipher: { append: ["aes256-cbc", "aes192-cbc", "aes128-cbc", "3des-cbc"] },
} as Algorithms;

/** Requests on one connection overlap, so a few connections fill a slow line. */
const jobsEach = 32;

export function sftpServer(settings: SftpLogin): FileServer {
  const { host, port, user, privateKeyFile, passphrase } = settings;
  const server = { protocol: "sftp", host, port, user };
  const connector = new Connector(server, settings);
  const keyIn = keyReader(passphrase);
  return {
    ...server,
    transportType: "SFTP",
    login: loginOf(loginSettings, settings),
    prepare(baseFolder) {
      const readKey = async (): Promise<ParsedKey | undefined> =>
        privateKeyFile ? keyIn(resolve(baseFolder, privateKeyFile)) : undefined;
      return {
        check: readKey,
        open: async (signal) => connector.connect(await readKey(), signal),
        most: settings.connections,
        jobsEach,
        retireAfterMs: settings.reconnectAfter,
      };
    },
  };
}

class Connector {
  readonly #server: Server;
  readonly #settings: SftpLogin;
  /** Undefined where any key will do. */
  readonly #trusted: readonly Fingerprint[] | undefined;
  /** The type of the key that last matched. */
  #keyType: string | undefined;
  /** The ways to sign in that the server last offered. */
  #allowed: readonly string[] = [];

  constructor(server: Server, settings: SftpLogin) {
    const { hostKey, acceptAnyHostKey } = settings;
    this.#server = server;
    this.#settings = settings;
    this.#trusted = hostKey === undefined && acceptAnyHostKey ? undefined : (parseFingerprints(hostKey ?? []) ?? []);
    this.#keyType = this.#trusted?.[0]?.keyType;
  }

  /** A server has several keys and shows one. If that is not the pinned one, it is asked for its others. */
  async connect(key: ParsedKey | undefined, signal: AbortSignal): Promise<FileSession> {
    const { Client } = (await import("ssh2")).default;
    const strangers: Buffer[] = [];
    for (;;) {
      const client = new Client();
      const seen = strangers.length;
      try {
        const signIn = (): Promise<SFTPWrapper> => this.#signIn(client, key, strangers);
        const sftp = await orCut(signal, () => client.destroy(), signIn);
        return new SftpSession(this.#server, client, sftp, this.#settings.timeout);
      } catch (error) {
        if ((error as { level?: string }).level === "client-authentication")
          throw new LoginRefused(this.#server, this.#whyRefused(key));
        if (strangers.length === 0) throw connectionFault(this.#server, error);
        if (strangers.length === seen || this.#algorithms(strangers).length === 0) throw this.#unknownHost(strangers);
      }
    }
  }

  #whyRefused(key: ParsedKey | undefined): string {
    const given = [key && "the key", this.#settings.password !== undefined && "the password"].filter(Boolean);
    return `It did not accept ${given.join(" or ")}. It takes: ${this.#allowed.join(", ")}`;
  }

  #signIn(client: Client, key: ParsedKey | undefined, strangers: Buffer[]): Promise<SFTPWrapper> {
    const { host, port, user, password, timeout } = this.#settings;
    const untried = loginMethods(user, key, password);
    return new Promise((opened, failed) => {
      const limit = setTimeout(() => failed(new Error("The server started no SFTP in time")), timeout + 1_000).unref();
      client.on("error", failed).on("close", () => failed(new Error("The server closed the connection")));
      client.on("ready", () =>
        client.sftp((error, sftp) => {
          clearTimeout(limit);
          if (error) failed(error);
          else opened(sftp);
        }),
      );
      client.connect({
        host,
        port,
        username: user,
        readyTimeout: timeout,
        algorithms: { ...(this.#settings.oldAlgorithms && oldAlgorithms), serverHostKey: this.#algorithms(strangers) },
        hostVerifier: (hostKey: Buffer) => {
          const isTrusted = this.#trusted?.some((fingerprint) => matches(hostKey, fingerprint)) ?? true;
          if (isTrusted) this.#keyType = keyTypeOf(hostKey);
          else strangers.push(hostKey);
          return isTrusted;
        },
        authHandler: (allowed, _, next) => {
          if (allowed) this.#allowed = allowed;
          const at = untried.findIndex(({ type }) => !allowed || allowed.includes(type));
          next((at >= 0 && untried.splice(at, 1)[0]) as AnyAuthMethod);
        },
      });
      client.setNoDelay(true);
    });
  }

  #algorithms(strangers: readonly Buffer[]): ServerHostKeyAlgorithm[] {
    const typeOf = (algorithm: string): string => (algorithm.startsWith("rsa-") ? "ssh-rsa" : algorithm);
    const takesDsa = this.#settings.oldAlgorithms || this.#trusted?.some(({ keyType }) => keyType === "ssh-dss");
    return [...hostKeyAlgorithms, ...(takesDsa ? (["ssh-dss"] as const) : [])]
      .filter((algorithm) => !strangers.some((key) => keyTypeOf(key) === typeOf(algorithm)))
      .sort((a, b) => Number(typeOf(b) === this.#keyType) - Number(typeOf(a) === this.#keyType));
  }

  #unknownHost(keys: readonly Buffer[]): WaybillError {
    const shown = keys.map((key) => `${fingerprintOf(key)} (${keyTypeOf(key)})`).join(", ");
    return new WaybillError("sftp.host-key", {
      message: `The host key of ${serverName(this.#server)} does not match hostKey, so no login was tried. The server shows ${shown}.`,
      hint: "Ask its owner whether the key has changed. Only then put the new fingerprint in hostKey.",
      blame: "environment",
    });
  }
}

/** In the order to try them. `none` makes the server say which it takes. */
function loginMethods(username: string, key: ParsedKey | undefined, password: string | undefined): AnyAuthMethod[] {
  const methods: AnyAuthMethod[] = [{ type: "none", username }];
  if (key) methods.push({ type: "publickey", username, key });
  if (password === undefined) return methods;
  return [
    ...methods,
    { type: "password", username, password },
    {
      type: "keyboard-interactive",
      username,
      prompt: (_name, _instructions, _language, prompts, answer) => answer(prompts.map(() => password)),
    },
  ];
}
