import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { appendFile, mkdir, open, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { hasCode, WaybillError } from "../base/index.ts";

const cipherName = "aes-256-gcm";
const keyBytes = 32;
const nonceBytes = 12;
const tagBytes = 16;

export class MasterKey {
  /** Says which key it is, and nothing about the key. */
  readonly id: string;
  readonly #bytes: Buffer;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.id = createHash("sha256").update(bytes).digest("hex").slice(0, 12);
  }

  /** What is sealed opens only under the same `label`, so it cannot be moved to another's place. */
  seal(text: string, label: string): Buffer {
    const nonce = randomBytes(nonceBytes);
    const cipher = createCipheriv(cipherName, this.#bytes, nonce).setAAD(Buffer.from(label));
    const body = Buffer.concat([cipher.update(text, "utf8"), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), body]);
  }

  /** Undefined if it has been altered. */
  unseal(sealed: Uint8Array, label: string): string | undefined {
    try {
      const nonce = sealed.subarray(0, nonceBytes);
      const decipher = createDecipheriv(cipherName, this.#bytes, nonce, { authTagLength: tagBytes });
      decipher.setAAD(Buffer.from(label)).setAuthTag(sealed.subarray(nonceBytes, nonceBytes + tagBytes));
      return Buffer.concat([decipher.update(sealed.subarray(nonceBytes + tagBytes)), decipher.final()]).toString();
    } catch {
      return undefined;
    }
  }
}

/** A key as it is written in a file or a variable. */
export function newKeyText(): string {
  return randomBytes(keyBytes).toString("base64");
}

/** The master keys that this machine has, oldest first. A file is read again whenever a key is not known yet. */
export class KeyRing {
  /** The variable or the file. */
  readonly place: string;
  readonly #fixed: string | undefined;
  #keys: readonly MasterKey[] = [];

  /** `storeFolder` is that of an SQLite store. */
  constructor(storeFolder: string | undefined, environment: NodeJS.ProcessEnv) {
    const folder = storeFolder ?? join(environment.XDG_CONFIG_HOME || join(homedir(), ".config"), "waybill");
    this.#fixed = environment.WAYBILL_MASTER_KEY || undefined;
    this.place = this.#fixed ? "WAYBILL_MASTER_KEY" : environment.WAYBILL_MASTER_KEY_FILE || join(folder, "master.key");
  }

  async find(id: string): Promise<MasterKey | undefined> {
    const isIt = (key: MasterKey): boolean => key.id === id;
    return this.#keys.find(isIt) ?? (await this.#read()).find(isIt);
  }

  async get(id: string): Promise<MasterKey> {
    const key = await this.find(id);
    if (key) return key;
    throw new WaybillError("secrets.no-key", {
      message: `The store's secrets are encrypted under master key ${id}, which is not in ${this.place}.`,
      hint: "Copy master.key here from the machine that made it, or set WAYBILL_MASTER_KEY or WAYBILL_MASTER_KEY_FILE.",
      blame: "environment",
    });
  }

  async newest(): Promise<MasterKey | undefined> {
    return (await this.#read()).at(-1);
  }

  /** Makes a key, which is on disk before anything is encrypted under it. Older keys stay, as backups need them. */
  async add(): Promise<MasterKey> {
    if (this.#fixed) {
      throw new WaybillError("secrets.fixed-key", {
        message: "Waybill cannot add a key to WAYBILL_MASTER_KEY.",
        hint: "Make one with `waybill secrets new-key`, and put it last there on every node, after a comma.",
      });
    }
    const text = newKeyText();
    await mkdir(dirname(this.place), { recursive: true, mode: 0o700 });
    await appendFile(this.place, `\n${text}\n`, { mode: 0o600, flush: true });
    if (process.platform !== "win32") {
      const folder = await open(dirname(this.place));
      await folder.sync().finally(() => folder.close());
    }
    return new MasterKey(Buffer.from(text, "base64"));
  }

  async #read(): Promise<readonly MasterKey[]> {
    const text = this.#fixed ?? (await readFile(this.place, "utf8").catch(emptyIfAbsent));
    const written = text.replace(/#.*/g, "").split(/[\s,]+/);
    return (this.#keys = written.filter(Boolean).map((one, index) => this.#parse(one, index)));
  }

  #parse(text: string, index: number): MasterKey {
    if (/^[\w+/-]{43}=?$/.test(text)) return new MasterKey(Buffer.from(text, "base64"));
    throw new WaybillError("secrets.bad-key", {
      message: `Key ${index + 1} in ${this.place} is not ${keyBytes} bytes in base64.`,
      hint: "Restore it from your copy. `waybill secrets new-key` shows the form.",
      blame: "environment",
    });
  }
}

function emptyIfAbsent(error: unknown): string {
  if (hasCode(error, "ENOENT")) return "";
  throw error;
}
