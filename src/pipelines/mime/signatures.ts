import { constants, createHash, createVerify, sign, verify, X509Certificate } from "node:crypto";
import { Null, ObjectIdentifier, OctetString, Set as AsnSet, UTCTime } from "asn1js";
import {
  AlgorithmIdentifier,
  Attribute,
  Certificate,
  EncapsulatedContentInfo,
  SignedAndUnsignedAttributes,
  SignedData,
  SignerInfo,
  type ContentInfo,
} from "pkijs";
import { WaybillError } from "../../base/index.ts";
import { bodyOf, type Body } from "../../messages/index.ts";
import { piecesOf } from "../bodies.ts";
import { bytesOf, digestNamed, identifierOf, isNamedBy, oids, parsing, structureOf, writeContentInfo } from "./cms.ts";
import type { Credentials } from "./credentials.ts";
import { requireInDate, requireTrusted } from "./trust.ts";

type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

export interface Signing {
  /** The content goes inside the signature. */
  readonly embedded: Buffer | undefined;
  readonly withCertificate: boolean;
}

/** A CMS signature over the content, with SHA-256. */
export async function signatureOf(
  content: Body,
  credentials: Credentials,
  { embedded, withCertificate }: Signing,
): Promise<Buffer> {
  const { chain, key } = await credentials.identity();
  requireInDate(chain);
  const digest = await absorb(createHash("sha256"), content.chunks());
  // In the order that DER gives them.
  const attributes = [
    new Attribute({ type: oids.contentType, values: [new ObjectIdentifier({ value: oids.data })] }),
    new Attribute({ type: oids.signingTime, values: [new UTCTime({ valueDate: new Date() })] }),
    new Attribute({ type: oids.messageDigest, values: [new OctetString({ valueHex: digest.digest() })] }),
  ];
  const signed = Buffer.from(new AsnSet({ value: attributes.map((attribute) => attribute.toSchema()) }).toBER());
  const digestAlgorithm = new AlgorithmIdentifier({ algorithmId: oids.sha256 });
  const signer = new SignerInfo({
    version: 1,
    sid: identifierOf(chain[0]!),
    digestAlgorithm,
    signedAttrs: new SignedAndUnsignedAttributes({ type: 0, attributes }),
    signatureAlgorithm: new AlgorithmIdentifier(
      key.asymmetricKeyType === "ec"
        ? { algorithmId: oids.ecdsaWithSha256 }
        : { algorithmId: oids.rsa, algorithmParams: new Null() },
    ),
    signature: new OctetString({ valueHex: sign("sha256", signed, key) }),
  });
  const encapContentInfo = new EncapsulatedContentInfo({ eContentType: oids.data });
  if (embedded) encapContentInfo.eContent = new OctetString({ valueHex: new Uint8Array(embedded) });
  const data = new SignedData({
    version: 1,
    digestAlgorithms: [digestAlgorithm],
    encapContentInfo,
    signerInfos: [signer],
  });
  if (withCertificate) data.certificates = chain.map(structureOf);
  return writeContentInfo(oids.signedData, data.toSchema(true));
}

/** Checks every signature, over `detached` or else over the content inside. Gives that content and its first signer. */
export async function verified(
  info: ContentInfo,
  detached: Body | undefined,
  credentials: Credentials,
): Promise<{ content: Body; signer: X509Certificate }> {
  const { content, signerInfos, sent } = parsing(() => {
    const { encapContentInfo, signerInfos, certificates = [] } = new SignedData({ schema: info.content });
    const structures = certificates.filter((one) => one instanceof Certificate).slice(0, 32);
    const sent = structures.map((one) => new X509Certificate(Buffer.from(one.toSchema().toBER())));
    return { content: detached ?? bodyOf(bytesOf(encapContentInfo.eContent!)), signerInfos, sent };
  });
  const trusted = (await credentials.partners()).flat();
  const signers: X509Certificate[] = [];
  for (const info of signerInfos) {
    const signer = [...trusted, ...sent].find((certificate) => isNamedBy(info.sid, certificate));
    if (!signer) {
      const hint = 'Add its certificate to "trustedCertificates", then resume the message.';
      throw new WaybillError("smime.untrusted", { message: "The message does not say who signed it.", hint });
    }
    await requireTrusted(signer, trusted, sent, credentials);
    // A signature is made over CRLF, and a mailbox or an editor may have turned that into LF since.
    if (!(await holds(info, signer, content.chunks())) && !(await holds(info, signer, withCrlf(content))))
      throw forged();
    signers.push(signer);
  }
  if (!signers[0]) throw forged();
  return { content, signer: signers[0] };
}

async function holds(info: SignerInfo, signer: X509Certificate, content: Chunks): Promise<boolean> {
  const algorithm = digestNamed(info.digestAlgorithm.algorithmId);
  const isPss = info.signatureAlgorithm.algorithmId === oids.rsaPss;
  const key = { key: signer.publicKey, padding: isPss ? constants.RSA_PKCS1_PSS_PADDING : undefined };
  const signature = bytesOf(info.signature);
  if (!info.signedAttrs) return (await absorb(createVerify(algorithm), content)).verify(key, signature);
  const { attributes, encodedValue } = info.signedAttrs;
  const stated: unknown = attributes.find(({ type }) => type === oids.messageDigest)?.values[0];
  const digest = (await absorb(createHash(algorithm), content)).digest();
  return (
    stated instanceof OctetString &&
    bytesOf(stated).equals(digest) &&
    verify(algorithm, Buffer.from(encodedValue), key, signature)
  );
}

async function absorb<T extends { update(bytes: Buffer): unknown }>(sink: T, chunks: Chunks): Promise<T> {
  for await (const chunk of chunks) sink.update(chunk);
  return sink;
}

async function* withCrlf(body: Body): AsyncIterable<Buffer> {
  let last = "";
  for await (const piece of piecesOf(body)) {
    const text = (last + piece.toString("latin1")).replace(/(?<!\r)\n/g, "\r\n");
    last = text.endsWith("\r") ? "\r" : "";
    yield Buffer.from(last ? text.slice(0, -1) : text, "latin1");
  }
  yield Buffer.from(last);
}

function forged(): WaybillError {
  return new WaybillError("smime.bad-signature", {
    message: "The signature does not match the message, which has been changed since it was signed.",
    hint: "Ask the sender for it again.",
  });
}
