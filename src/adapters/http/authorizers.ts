import { createHash, randomBytes } from "node:crypto";
import { unescape } from "node:querystring";
import type { ClientSettings } from "./settings.ts";

/** Gives each request its `Authorization` header. */
export interface Authorizer {
  header(method: string, path: string): string | undefined | Promise<string>;
  /** Hears that `refused` got a 401, and says whether a second try may do better. */
  renew?(refused: string | undefined, challenges: readonly string[]): boolean;
  close?(): Promise<void>;
}

export function basicLogin(user: string, password = ""): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}

/** For the credentials that the settings themselves hold, if they hold any. */
export function loginOf({ url, user, password, authentication, token }: ClientSettings): Authorizer | undefined {
  const inUrl = new URL(url);
  const [name, secret] = user === undefined ? [inUrl.username, inUrl.password].map(unescape) : [user, password];
  if (token === undefined && !name) return undefined;
  if (token === undefined && authentication === "digest") return new DigestLogin(name!, secret ?? "");
  const header = token === undefined ? basicLogin(name!, secret) : `Bearer ${token}`;
  return { header: () => header };
}

const digestHashes: ReadonlyMap<string, string> = new Map([
  ["MD5", "md5"],
  ["SHA-256", "sha256"],
  ["SHA-512-256", "sha512-256"],
]);

/** RFC 7616. The server's nonce is used until it is refused, so most requests take one round trip. */
class DigestLogin implements Authorizer {
  readonly #user: string;
  readonly #password: string;
  #challenge: ReadonlyMap<string, string> | undefined;
  #uses = 0;

  constructor(user: string, password: string) {
    this.#user = user;
    this.#password = password;
  }

  header(method: string, uri: string): string | undefined {
    if (!this.#challenge) return undefined;
    const { realm = "", nonce = "", opaque, qop, algorithm = "MD5" } = Object.fromEntries(this.#challenge);
    const hash = (...parts: string[]): string => createHash(hashOf(algorithm)!).update(parts.join(":")).digest("hex");
    const [count, cnonce] = [(++this.#uses).toString(16).padStart(8, "0"), randomBytes(12).toString("hex")];
    const login = hash(this.#user, realm, this.#password);
    const key = /-sess$/i.test(algorithm) ? hash(login, nonce, cnonce) : login;
    const response = hash(key, nonce, ...(qop ? [count, cnonce, "auth"] : []), hash(method, uri));
    const quoted = Object.entries({ username: this.#user, realm, nonce, uri, response, opaque, cnonce: qop && cnonce })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name}="${value!.replace(/["\\]/g, "\\$&")}"`);
    return `Digest ${quoted.join(", ")}, algorithm=${algorithm}${qop ? `, qop=auth, nc=${count}` : ""}`;
  }

  renew(_: string | undefined, challenges: readonly string[]): boolean {
    const challenge = challenges
      .filter((each) => /^Digest\s/i.test(each))
      .map(parametersOf)
      .find((each) => hashOf(each.get("algorithm") ?? "MD5"));
    if (!challenge) return false;
    if (challenge.get("nonce") !== this.#challenge?.get("nonce")) this.#uses = 0;
    this.#challenge = challenge;
    return true;
  }
}

function hashOf(algorithm: string): string | undefined {
  return digestHashes.get(algorithm.toUpperCase().replace(/-SESS$/, ""));
}

function parametersOf(challenge: string): Map<string, string> {
  const found = challenge.matchAll(/(?<![\w-])([\w-]+)=(?:"((?:[^"\\]|\\.)*)"|([^\s,]+))/g);
  return new Map(
    [...found].map(([, name, quoted, bare]) => [name!.toLowerCase(), bare ?? quoted!.replace(/\\(.)/g, "$1")]),
  );
}
