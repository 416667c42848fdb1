import { createHash, timingSafeEqual } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { resolve } from "node:path";
import type { SecureContextOptions, TLSSocket } from "node:tls";
import { describeError, WaybillError } from "../../base/index.ts";
import type { ServerSettings } from "./settings.ts";

export interface Gate {
  /** The `WWW-Authenticate` headers of a 401. */
  readonly challenges: string[];
  /** The name of the caller, or undefined if it is not let in. */
  userOf(request: IncomingMessage): string | undefined;
}

const digest = (bytes: string | Buffer): Buffer => createHash("sha256").update(bytes).digest();

/** The time that it takes tells nothing of either. */
export function isSameSecret(given: string, known: string): boolean {
  return timingSafeEqual(digest(given), digest(known));
}

/** Undefined where anyone may call. With a client certificate as well as a login, a caller needs both. */
export function gateFor({ users = {}, tokens = {}, tls }: ServerSettings): Gate | undefined {
  const known = [
    ...Object.entries(users).map(([user, secret]) => ({ scheme: "basic", user, hash: digest(`${user}:${secret}`) })),
    ...Object.entries(tokens).map(([user, secret]) => ({ scheme: "bearer", user, hash: digest(secret) })),
  ];
  if (known.length === 0 && tls?.clientCaFile === undefined) return undefined;

  const loginOf = (header = ""): string | undefined => {
    const [, written = "", credential = ""] = /^(\S+) +(.*)$/.exec(header) ?? [];
    const scheme = written.toLowerCase();
    const hash = digest(scheme === "basic" ? Buffer.from(credential, "base64") : credential);
    // Every entry is compared in full, so the time taken tells nothing of names or secrets.
    return known.filter((entry) => timingSafeEqual(entry.hash, hash) && entry.scheme === scheme)[0]?.user;
  };
  return {
    challenges: [...new Set(known.map(({ scheme }) => scheme))].map((scheme) =>
      scheme === "basic" ? 'Basic realm="Waybill", charset="UTF-8"' : 'Bearer realm="Waybill"',
    ),
    userOf(request) {
      if (tls?.clientCaFile === undefined) return loginOf(request.headers.authorization);
      const socket = request.socket as TLSSocket;
      if (!socket.authorized) return undefined;
      const { subject, fingerprint256 } = socket.getPeerCertificate();
      const name = String(subject.CN ?? fingerprint256);
      if (tls.clients && !tls.clients.includes(name)) return undefined;
      return known.length === 0 ? name : loginOf(request.headers.authorization);
    },
  };
}

interface TlsFiles {
  readonly certificateFile?: string | undefined;
  readonly keyFile?: string | undefined;
  readonly passphrase?: string | undefined;
  readonly caFile?: string | undefined;
  readonly clientCaFile?: string | undefined;
}

/** Reads the files, and checks that they go together, so that a mistake shows at the start and by name. */
export async function loadTls(files: TlsFiles, baseFolder: string): Promise<SecureContextOptions> {
  const paths = [files.certificateFile, files.keyFile, files.caFile ?? files.clientCaFile];
  try {
    const [cert, key, ca] = await Promise.all(paths.map(async (path) => path && readFile(resolve(baseFolder, path))));
    const options = { cert, key, ca, passphrase: files.passphrase };
    (await import("node:tls")).createSecureContext(options);
    return options;
  } catch (cause) {
    throw new WaybillError("http.bad-tls-files", {
      message: `The TLS files ${paths.filter(Boolean).join(", ")} cannot be used (${describeError(cause)}).`,
      hint: "Give PEM files, a key that matches the certificate, and its passphrase if it has one.",
      cause,
    });
  }
}
