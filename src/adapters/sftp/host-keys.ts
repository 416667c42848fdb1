import { createHash } from "node:crypto";

export interface Fingerprint {
  /** Such as `ssh-rsa`, if it is written. */
  readonly keyType: string | undefined;
  readonly hash: "sha256" | "md5";
  readonly digest: Buffer;
}

/** One fingerprint as OpenSSH, WinSCP or PuTTY shows it. BizTalk's have the key's type and size first. */
function parseFingerprint(text: string): Fingerprint | undefined {
  const keyType = /(?:^|\s)(ssh-[\w-]+|ecdsa-[\w-]+)\s/.exec(text)?.[1];
  const sha256 = /(?:^|\s|SHA256:)([a-z\d+/_-]{43})=?(?:\s|$)/i.exec(text)?.[1];
  if (sha256) return { keyType, hash: "sha256", digest: Buffer.from(sha256, "base64") };
  const md5 = /(?:^|\s|MD5:)((?:[\da-f]{2}[:-]){15}[\da-f]{2})(?:\s|$)/i.exec(text)?.[1];
  return md5 ? { keyType, hash: "md5", digest: Buffer.from(md5.replace(/\W/g, ""), "hex") } : undefined;
}

/** Undefined if any of them is not a fingerprint. WinSCP separates several with `;`. */
export function parseFingerprints(written: string | readonly string[]): Fingerprint[] | undefined {
  const texts = [written].flat().flatMap((each) => each.split(";").filter((text) => text.trim() !== ""));
  const parsed = texts.map(parseFingerprint);
  return parsed.length > 0 && parsed.every((each) => each !== undefined) ? parsed : undefined;
}

export function matches(key: Buffer, { hash, digest }: Fingerprint): boolean {
  return createHash(hash).update(key).digest().equals(digest);
}

export function keyTypeOf(key: Buffer): string {
  return key.toString("latin1", 4, 4 + key.readUInt32BE(0));
}

/** As `ssh-keygen -l` shows it. */
export function fingerprintOf(key: Buffer): string {
  return `SHA256:${createHash("sha256").update(key).digest("base64").replace(/=$/, "")}`;
}
