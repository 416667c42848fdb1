import {
  constants,
  createCipheriv,
  createDecipheriv,
  getCipherInfo,
  privateDecrypt,
  publicEncrypt,
  randomBytes,
  type KeyObject,
} from "node:crypto";
import { Null, OctetString } from "asn1js";
import {
  AlgorithmIdentifier,
  EncryptedContentInfo,
  EnvelopedData,
  KeyTransRecipientInfo,
  RecipientInfo,
  RSAESOAEPParams,
  type ContentInfo,
} from "pkijs";
import { WaybillError } from "../../base/index.ts";
import {
  bytesOf,
  digestNamed,
  identifierOf,
  isNamedBy,
  oids,
  parsing,
  refuseAlgorithm,
  writeContentInfo,
} from "./cms.ts";
import type { Credentials } from "./credentials.ts";
import { requireInForce } from "./trust.ts";

const ciphers = {
  des3: { oid: "1.2.840.113549.3.7", name: "des-ede3-cbc" },
  aes128: { oid: "2.16.840.1.101.3.4.1.2", name: "aes-128-cbc" },
  aes192: { oid: "2.16.840.1.101.3.4.1.22", name: "aes-192-cbc" },
  aes256: { oid: "2.16.840.1.101.3.4.1.42", name: "aes-256-cbc" },
} as const;
export type Cipher = keyof typeof ciphers;

/** CMS enveloped data that each partner can open. */
export async function encrypted(content: Buffer, algorithm: Cipher, credentials: Credentials): Promise<Buffer> {
  const recipients = (await credentials.partners()).map(([own]) => own!);
  await requireInForce(recipients, credentials);
  const { oid, name } = ciphers[algorithm];
  const { keyLength, ivLength } = getCipherInfo(name)!;
  const [key, iv] = [randomBytes(keyLength), randomBytes(ivLength!)];
  const cipher = createCipheriv(name, key, iv);
  const recipientInfos = recipients.map((certificate) => {
    const { publicKey } = certificate;
    if (publicKey.asymmetricKeyType !== "rsa")
      refuseAlgorithm("recipient's key type", `${publicKey.asymmetricKeyType}`);
    const value = new KeyTransRecipientInfo({
      version: 0,
      rid: identifierOf(certificate),
      keyEncryptionAlgorithm: new AlgorithmIdentifier({ algorithmId: oids.rsa, algorithmParams: new Null() }),
      encryptedKey: new OctetString({
        valueHex: publicEncrypt({ key: publicKey, padding: constants.RSA_PKCS1_PADDING }, key),
      }),
    });
    return new RecipientInfo({ variant: 1, value });
  });
  const encryptedContentInfo = new EncryptedContentInfo({
    contentType: oids.data,
    contentEncryptionAlgorithm: new AlgorithmIdentifier({
      algorithmId: oid,
      algorithmParams: new OctetString({ valueHex: iv }),
    }),
    encryptedContent: new OctetString({ valueHex: Buffer.concat([cipher.update(content), cipher.final()]) }),
    disableSplit: true,
  });
  return writeContentInfo(
    oids.envelopedData,
    new EnvelopedData({ version: 0, recipientInfos, encryptedContentInfo }).toSchema(),
  );
}

export async function decrypted(info: ContentInfo, credentials: Credentials): Promise<Buffer> {
  const { chain, key } = await credentials.identity();
  const { recipientInfos, encryptedContentInfo } = parsing(() => new EnvelopedData({ schema: info.content }));
  const { algorithmId, algorithmParams } = encryptedContentInfo.contentEncryptionAlgorithm;
  const { name } =
    Object.values(ciphers).find(({ oid }) => oid === algorithmId) ?? refuseAlgorithm("cipher", algorithmId);
  const ours = recipientInfos
    .map(({ value }) => value)
    .filter((value) => value instanceof KeyTransRecipientInfo)
    .find(({ rid }) => isNamedBy(rid, chain[0]!));
  if (!ours) {
    const hint = "Give the sender our current certificate, or set the one that they use.";
    throw new WaybillError("smime.not-for-us", { message: "The message is encrypted for another certificate.", hint });
  }
  return parsing(() => {
    const contentKey = unwrapKey(ours, key, getCipherInfo(name)!.keyLength);
    const decipher = createDecipheriv(name, contentKey, bytesOf(algorithmParams as OctetString));
    return Buffer.concat([decipher.update(bytesOf(encryptedContentInfo.encryptedContent!)), decipher.final()]);
  });
}

function unwrapKey(
  { keyEncryptionAlgorithm, encryptedKey }: KeyTransRecipientInfo,
  key: KeyObject,
  length: number,
): Buffer {
  const { algorithmId, algorithmParams } = keyEncryptionAlgorithm;
  if (algorithmId === oids.rsaOaep) {
    const oaepHash = digestNamed(new RSAESOAEPParams({ schema: algorithmParams }).hashAlgorithm.algorithmId);
    return privateDecrypt({ key, oaepHash }, bytesOf(encryptedKey));
  }
  // Node will not remove this padding, as a sender who learns whether it was right can recover keys. So wrong padding
  // gives a random key, with no branch on the way, and fails later like any damaged content (RFC 3218).
  const block = privateDecrypt({ key, padding: constants.RSA_NO_PADDING }, bytesOf(encryptedKey));
  const start = block.length - length;
  let wrong = block[0]! | (block[1]! ^ 2) | block[start - 1]!;
  for (let at = 2; at < start - 1; at++) wrong |= ((block[at]! - 1) >> 8) & 1;
  const rightMask = ((wrong - 1) >> 8) & 0xff;
  return Buffer.from(randomBytes(length).map((random, at) => (block[start + at]! & rightMask) | (random & ~rightMask)));
}
