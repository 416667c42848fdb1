// pkijs reads and writes the structures. The cryptography is Node's, as WebCrypto lacks what most partners use.
import type { X509Certificate } from "node:crypto";
import { fromBER, type OctetString } from "asn1js";
import { Certificate, ContentInfo, IssuerAndSerialNumber } from "pkijs";
import { WaybillError } from "../../base/index.ts";

export const oids = {
  data: "1.2.840.113549.1.7.1",
  signedData: "1.2.840.113549.1.7.2",
  envelopedData: "1.2.840.113549.1.7.3",
  contentType: "1.2.840.113549.1.9.3",
  messageDigest: "1.2.840.113549.1.9.4",
  signingTime: "1.2.840.113549.1.9.5",
  rsa: "1.2.840.113549.1.1.1",
  rsaOaep: "1.2.840.113549.1.1.7",
  rsaPss: "1.2.840.113549.1.1.10",
  ecdsaWithSha256: "1.2.840.10045.4.3.2",
  sha256: "2.16.840.1.101.3.4.2.1",
  subjectKeyIdentifier: "2.5.29.14",
  crlDistributionPoints: "2.5.29.31",
} as const;

const digests: Readonly<Record<string, string>> = {
  "1.3.14.3.2.26": "sha1",
  [oids.sha256]: "sha256",
  "2.16.840.1.101.3.4.2.2": "sha384",
  "2.16.840.1.101.3.4.2.3": "sha512",
};

export function digestNamed(oid: string): string {
  return digests[oid] ?? refuseAlgorithm("digest", oid);
}

export function refuseAlgorithm(kind: string, oid: string): never {
  throw new WaybillError("smime.unsupported", {
    message: `The S/MIME ${kind} ${oid} is not supported.`,
    hint: "Ask the sender for SHA-256, RSA and AES in CBC mode.",
  });
}

/** Whatever the libraries throw over bytes that are not what they claim to be becomes one plain error. */
export function parsing<T>(parse: () => T): T {
  try {
    return parse();
  } catch (cause) {
    const hint = "Check that the message was not cut short or changed on its way.";
    throw new WaybillError("smime.malformed", { message: "The S/MIME data cannot be read.", hint, cause });
  }
}

export function readContentInfo(bytes: Buffer): ContentInfo {
  // Streaming senders cut their content into pieces of 1 KB or so, each a node.
  const options = {
    maxContentLength: bytes.length,
    maxNodes: 10_000 + Math.ceil(bytes.length / 256),
    parseEmbedded: false,
  };
  return parsing(() => new ContentInfo({ schema: fromBER(new Uint8Array(bytes), options).result }));
}

export function writeContentInfo(contentType: string, content: unknown): Buffer {
  return Buffer.from(new ContentInfo({ contentType, content }).toSchema().toBER());
}

export function bytesOf({ idBlock, valueBlock }: OctetString): Buffer {
  if (!idBlock.isConstructed) return Buffer.from(valueBlock.valueHexView);
  return Buffer.concat(valueBlock.value.map((piece) => bytesOf(piece as OctetString)));
}

export function structureOf(certificate: X509Certificate): Certificate {
  return Certificate.fromBER(new Uint8Array(certificate.raw));
}

export function identifierOf(certificate: X509Certificate): IssuerAndSerialNumber {
  const { issuer, serialNumber } = structureOf(certificate);
  return new IssuerAndSerialNumber({ issuer, serialNumber });
}

/** A signer or recipient is named by issuer and serial number, or by the identifier of its key. */
export function isNamedBy(identifier: IssuerAndSerialNumber | OctetString, certificate: X509Certificate): boolean {
  const { issuer, serialNumber, extensions } = structureOf(certificate);
  if (identifier instanceof IssuerAndSerialNumber) {
    return issuer.isEqual(identifier.issuer) && serialNumber.isEqual(identifier.serialNumber);
  }
  const keyId = extensions?.find(({ extnID }) => extnID === oids.subjectKeyIdentifier)?.parsedValue as
    OctetString | undefined;
  return keyId !== undefined && bytesOf(keyId).equals(bytesOf(identifier));
}
