import { createPrivateKey, X509Certificate, type KeyObject } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { codeOf, WaybillError } from "../../base/index.ts";
import type { Workshop } from "../component.ts";
import { flag, list, text } from "../settings.ts";

/** The settings that the decoder and the encoder share. */
export const credentialSettings = {
  certificate: text(),
  privateKey: text(),
  passphrase: text(),
  checkRevocation: flag("ValidateCRL", true),
  revocationLists: list(),
};

export interface CredentialFiles {
  readonly certificate: string | undefined;
  readonly privateKey: string | undefined;
  readonly passphrase: string | undefined;
  readonly checkRevocation: boolean;
  readonly revocationLists: readonly string[];
}

export interface Identity {
  /** Our own certificate, then any that issued it. */
  readonly chain: readonly X509Certificate[];
  readonly key: KeyObject;
}

/** Reads keys and certificates for each message that needs them, so a renewed file counts at once. */
export class Credentials {
  readonly #files: CredentialFiles;
  readonly #partnerFiles: readonly string[];
  readonly #baseFolder: string;

  constructor(files: CredentialFiles, partnerFiles: readonly string[], workshop: Workshop) {
    this.#files = files;
    this.#partnerFiles = partnerFiles;
    this.#baseFolder = workshop.baseFolder;
    const { certificate, privateKey, revocationLists } = files;
    if (!certificate !== !privateKey)
      workshop.lacks('The settings "certificate" and "privateKey" go together. Set both.');
    for (const file of [certificate, privateKey, ...partnerFiles, ...revocationLists]) {
      if (file === undefined || existsSync(resolve(this.#baseFolder, file))) continue;
      workshop.warn("smime.missing-file", `There is no file ${file}. Put it there wherever this pipeline runs.`);
    }
  }

  async identity(): Promise<Identity> {
    const { certificate, privateKey, passphrase } = this.#files;
    if (!certificate || !privateKey) {
      const hint = 'Set "certificate" and "privateKey" on the component, then resume the message.';
      throw new WaybillError("smime.no-key", { message: "The message needs a private key, and none is set.", hint });
    }
    const key = await this.#read(privateKey, "a private key in PEM, with the right passphrase", (key) =>
      createPrivateKey({ key, passphrase }),
    );
    const chain = await this.#certificates(certificate);
    if (chain[0]!.checkPrivateKey(key)) return { chain, key };
    throw unusable(`${privateKey} is not the key of the certificate ${certificate}.`);
  }

  /** For each partner's file, the certificates in it. */
  partners(): Promise<X509Certificate[][]> {
    return Promise.all(this.#partnerFiles.map((file) => this.#certificates(file)));
  }

  /** Undefined if revocation is not checked. */
  async revocationLists<T>(parse: (der: Buffer) => T): Promise<T[] | undefined> {
    if (!this.#files.checkRevocation) return undefined;
    const lists = this.#files.revocationLists.map((file) =>
      this.#read(file, "a revocation list", (bytes) => blocksIn(bytes, "X509 CRL").map(parse)),
    );
    return (await Promise.all(lists)).flat();
  }

  #certificates(file: string): Promise<X509Certificate[]> {
    return this.#read(file, "a certificate", (bytes) =>
      blocksIn(bytes, "CERTIFICATE").map((der) => new X509Certificate(der)),
    );
  }

  async #read<T>(file: string, kind: string, parse: (bytes: Buffer) => T): Promise<T> {
    const bytes = await readFile(resolve(this.#baseFolder, file)).catch((error: unknown) => {
      throw unusable(`The file ${file} cannot be read (${codeOf(error)}).`);
    });
    try {
      return parse(bytes);
    } catch {
      throw unusable(`The file ${file} is not ${kind}.`);
    }
  }
}

/** The DER in a PEM file's blocks of one kind, or the file itself if it has none. */
function blocksIn(bytes: Buffer, label: string): Buffer[] {
  const blocks = [...bytes.toString("latin1").matchAll(new RegExp(`-----BEGIN ${label}-----([^-]*)`, "g"))];
  return blocks.length > 0 ? blocks.map(([, base64]) => Buffer.from(base64!, "base64")) : [bytes];
}

function unusable(message: string): WaybillError {
  const hint = "Mend the file or the setting, then resume the message.";
  return new WaybillError("smime.bad-credentials", { message, hint, blame: "environment" });
}
