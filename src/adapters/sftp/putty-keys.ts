import { createDecipheriv, createHash, createHmac } from "node:crypto";

interface Secrets {
  readonly key: Buffer;
  readonly iv: Buffer;
  readonly macKey: Buffer;
}

type Field = (name: string) => string;

/** From PuTTY's fields, the public ones (after the type) and the private ones, to those of an OpenSSH private key. */
const layouts: Readonly<Record<string, (open: Buffer[], secret: Buffer[]) => (Buffer | undefined)[]>> = {
  "ssh-rsa": ([e, n], [d, p, q, iqmp]) => [n, e, d, iqmp, p, q],
  "ssh-dss": (open, [x]) => [...open, x],
  // PuTTY leaves out the zeros that end the seed.
  "ssh-ed25519": ([point], [seed]) => [point, Buffer.concat([Buffer.concat([seed!], 32), point!])],
  ...Object.fromEntries(
    [256, 384, 521].map((bits) => [`ecdsa-sha2-nistp${bits}`, (open: Buffer[], [d]: Buffer[]) => [...open, d]]),
  ),
};

export function isPuttyKey(text: string): boolean {
  return text.startsWith("PuTTY-User-Key-File-");
}

/** A .ppk of version 2 or 3, as an OpenSSH key with no passphrase. ssh2 reads only RSA and DSA keys of version 2. */
export async function fromPuttyKey(text: string, passphrase: string | undefined): Promise<string> {
  const [, version, type = ""] = /^PuTTY-User-Key-File-(\d+): *(\S+)/.exec(text) ?? [];
  if (version !== "2" && version !== "3") throw new Error("Only versions 2 and 3 of .ppk are read");
  if (!Object.hasOwn(layouts, type)) throw new Error(`Keys of type ${type} are not supported`);
  const lines = text.split(/\r\n?|\n/);
  const lineOf = (name: string): number => {
    const at = lines.findIndex((line) => line.startsWith(`${name}:`));
    if (at < 0) throw new Error(`Its line ${name} is missing`);
    return at;
  };
  const field: Field = (name) => lines[lineOf(name)]!.slice(name.length + 2);
  const blob = (name: string): Buffer =>
    Buffer.from(lines.slice(lineOf(name) + 1, lineOf(name) + 1 + Number(field(name))).join(""), "base64");

  const encryption = field("Encryption").trim();
  const isEncrypted = encryption !== "none";
  if (isEncrypted && passphrase === undefined) throw new Error("It needs a passphrase");
  const phrase = isEncrypted ? passphrase! : "";
  const { key, iv, macKey } = version === "2" ? sha1Secrets(phrase) : await argon2Secrets(phrase, field);
  const open = blob("Public-Lines");
  let secret = blob("Private-Lines");
  if (isEncrypted) secret = createDecipheriv("aes-256-cbc", key, iv).setAutoPadding(false).update(secret);
  const mac = createHmac(version === "2" ? "sha1" : "sha256", macKey);
  mac.update(packed(type, encryption, field("Comment"), open, secret));
  if (mac.digest("hex") !== field("Private-MAC").trim())
    throw new Error(isEncrypted ? "The passphrase is wrong, or the file is damaged" : "The file is damaged");
  return openSshKey(open, packed(type, ...(layouts[type]!(unpacked(open).slice(1), unpacked(secret)) as Buffer[]), ""));
}

function sha1Secrets(passphrase: string): Secrets {
  const sha1 = (prefix: string | Buffer): Buffer => createHash("sha1").update(prefix).update(passphrase).digest();
  const key = Buffer.concat([sha1(uint32(0)), sha1(uint32(1))], 32);
  return { key, iv: Buffer.alloc(16), macKey: sha1("putty-private-key-file-mac-key") };
}

async function argon2Secrets(passphrase: string, field: Field): Promise<Secrets> {
  let bytes = Buffer.alloc(0);
  if (field("Encryption").trim() !== "none") {
    const { argon2dAsync, argon2iAsync, argon2idAsync } = await import("@noble/hashes/argon2.js");
    const flavour = field("Key-Derivation").trim();
    const derive = flavour === "Argon2d" ? argon2dAsync : flavour === "Argon2i" ? argon2iAsync : argon2idAsync;
    const [m, t, p] = ["Memory", "Passes", "Parallelism"].map((name) => Number(field(`Argon2-${name}`)));
    const salt = Buffer.from(field("Argon2-Salt"), "hex");
    bytes = Buffer.from(await derive(passphrase, salt, { m: m!, t: t!, p: p!, dkLen: 80 }));
  }
  return { key: bytes.subarray(0, 32), iv: bytes.subarray(32, 48), macKey: bytes.subarray(48) };
}

function openSshKey(publicKey: Buffer, fields: Buffer): string {
  const padding = Buffer.from(Array.from({ length: -fields.length & 7 }, (_, at) => at + 1));
  const secret = Buffer.concat([Buffer.alloc(8), fields, padding]);
  const whole = [Buffer.from("openssh-key-v1\0"), packed("none", "none", ""), uint32(1), packed(publicKey, secret)];
  const label = "OPENSSH PRIVATE KEY-----";
  return `-----BEGIN ${label}\n${Buffer.concat(whole).toString("base64")}\n-----END ${label}`;
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** SSH's strings, each after its length. */
function packed(...strings: (string | Buffer)[]): Buffer {
  return Buffer.concat(strings.flatMap((each) => [uint32(Buffer.byteLength(each)), Buffer.from(each)]));
}

/** What follows the last string is padding, and comes out as strings that nobody reads. */
function unpacked(bytes: Buffer): Buffer[] {
  const strings: Buffer[] = [];
  for (let at = 0; at + 4 <= bytes.length; at += 4 + strings.at(-1)!.length)
    strings.push(bytes.subarray(at + 4, at + 4 + bytes.readUInt32BE(at)));
  return strings;
}
