import { createHash, randomBytes } from "node:crypto";
import type { Clock } from "../../base/index.ts";
import { escapeText, parseElement, type XmlElement } from "../../xml/index.ts";
import { isSameSecret } from "../http/credentials.ts";
import type { Header } from "./envelopes.ts";
import { FaultError } from "./faults.ts";

const wss = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss";
const securityNamespace = `${wss}-wssecurity-secext-1.0.xsd`;
const utilityNamespace = `${wss}-wssecurity-utility-1.0.xsd`;
/** How long a message is fresh, and how far two clocks may differ. Both are five minutes in WCF. */
const freshMs = 5 * 60_000;

export interface UsernameToken {
  readonly user: string;
  readonly password: string;
  readonly form: "text" | "digest";
}

export function isSecurity({ name }: Header): boolean {
  return name.local === "Security" && name.namespace === securityNamespace;
}

/** A WS-Security header with a timestamp, a username token or both. */
export function securityHeader(now: number, hasTimestamp: boolean, token?: UsernameToken): string {
  const created = new Date(now).toISOString();
  const expires = new Date(now + freshMs).toISOString();
  const timestamp = `<u:Timestamp u:Id="_0"><u:Created>${created}</u:Created><u:Expires>${expires}</u:Expires></u:Timestamp>`;
  const content = (hasTimestamp ? timestamp : "") + (token ? tokenXml(token, created) : "");
  return `<o:Security xmlns:o="${securityNamespace}" xmlns:u="${utilityNamespace}" s:mustUnderstand="1">${content}</o:Security>`;
}

function tokenXml({ user, password, form }: UsernameToken, created: string): string {
  const passwordXml = (type: string, text: string): string =>
    `<o:Password Type="${wss}-username-token-profile-1.0#${type}">${text}</o:Password>`;
  const digestXml = (nonce: string): string =>
    passwordXml("PasswordDigest", digestOf(nonce, created, password)) +
    `<o:Nonce EncodingType="${wss}-soap-message-security-1.0#Base64Binary">${nonce}</o:Nonce><u:Created>${created}</u:Created>`;
  const proof =
    form === "text" ? passwordXml("PasswordText", escapeText(password)) : digestXml(randomBytes(16).toString("base64"));
  return `<o:UsernameToken u:Id="_1"><o:Username>${escapeText(user)}</o:Username>${proof}</o:UsernameToken>`;
}

function digestOf(nonce: string, created: string, password: string): string {
  return createHash("sha1").update(nonce, "base64").update(created).update(password).digest("base64");
}

/** What a request's WS-Security header has shown. */
export interface Credentials {
  readonly user: string | undefined;
  /** WCF wants a timestamp in the reply to a request that has one. */
  readonly hasTimestamp: boolean;
}

/** Checks the WS-Security headers of a location's requests. With `users`, each must prove one of them. */
export class SecurityCheck {
  readonly #users: ReadonlyMap<string, string> | undefined;
  readonly #clock: Clock;
  /** The digests that were accepted, oldest first, with the time when each is too old to be replayed. */
  readonly #seen = new Map<string, number>();

  constructor(users: Readonly<Record<string, string>> | undefined, clock: Clock) {
    this.#users = users && new Map(Object.entries(users));
    this.#clock = clock;
  }

  check(headers: readonly Header[]): Credentials {
    const header = headers.find(isSecurity);
    const security = header && parseElement(header.xml);
    if (security?.children.some(({ local }) => /^(Signature|EncryptedKey|EncryptedData|ReferenceList)$/.test(local)))
      throw refusal("UnsupportedSecurityToken", "This service takes no signed or encrypted messages.");
    const timestamp = security?.child("Timestamp");
    if (Date.parse(timestamp?.child("Expires")?.text.trim() ?? "") + freshMs < this.#clock.now())
      throw refusal("MessageExpired", "The message's timestamp has expired.");
    const user = this.#users && this.#userOf(security?.child("UsernameToken"), this.#users);
    return { user, hasTimestamp: timestamp !== undefined };
  }

  #userOf(token: XmlElement | undefined, users: ReadonlyMap<string, string>): string {
    const [user, given] = [token?.child("Username")?.text, token?.child("Password")];
    if (!token || user === undefined || !given)
      throw refusal("InvalidSecurity", "This service needs a username token.");
    const [nonce, created] = ["Nonce", "Created"].map((name) => token.child(name)?.text.trim() ?? "");
    const isDigest = given.attribute("Type")?.endsWith("#PasswordDigest") === true;
    const password = users.get(user);
    const expected = isDigest ? digestOf(nonce!, created!, password ?? "") : (password ?? "");
    if (!isSameSecret(isDigest ? given.text.trim() : given.text, expected) || password === undefined)
      throw refusal("FailedAuthentication", "The user name or the password is wrong.");
    if (isDigest) this.#refuseReplay(expected, Date.parse(created!));
    return user;
  }

  #refuseReplay(digest: string, createdAt: number): void {
    const now = this.#clock.now();
    for (const [old, staleAt] of this.#seen) {
      if (staleAt > now) break;
      this.#seen.delete(old);
    }
    if (!(Math.abs(now - createdAt) <= freshMs) || this.#seen.has(digest))
      throw refusal("MessageExpired", "The username token is too old, or was used before.");
    this.#seen.set(digest, now + 2 * freshMs);
  }
}

function refusal(local: string, reason: string): FaultError {
  return new FaultError({ code: "Sender", subcode: { namespace: securityNamespace, local }, reason });
}
