import { randomUUID } from "node:crypto";
import { bodyOf, readBody, type Body, type Message, type Part } from "../../messages/index.ts";
import { badSettings, standardComponent, unsupported } from "../component.ts";
import { choice, flag, list } from "../settings.ts";
import { converter } from "../step.ts";
import { Credentials, credentialSettings } from "./credentials.ts";
import { partHeaders } from "./decoder.ts";
import { badMime } from "./entity.ts";
import { encodedContent, transferEncodings, type TransferEncoding } from "./transfer.ts";

type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

export const mimeEncoder = standardComponent({
  name: "mimeEncoder",
  className: "Microsoft.BizTalk.Component.MIME_SMIME_Encoder",
  direction: "send",
  settings: {
    transferEncoding: choice("ContentTransferEncoding", [...transferEncodings, "uuencode"], "base64", {
      SevenBit: "7bit",
      EightBit: "8bit",
      "x-uuencode": "uuencode",
    }),
    bodyAsAttachment: flag("SendBodyPartAsAttachment"),
    signature: choice("SignatureType", ["noSign", "clearSign", "blobSign"], "noSign"),
    addCertificate: flag("AddSigningCertToMessage", true),
    encrypt: flag("EnableEncryption"),
    algorithm: choice("EncryptionAlgorithm", ["des3", "des", "rc2", "aes128", "aes192", "aes256"], "aes128"),
    recipientCertificates: list(),
    ...credentialSettings,
  },
  create(settings, workshop) {
    const { transferEncoding, bodyAsAttachment, signature, addCertificate, recipientCertificates } = settings;
    const cipher = settings.encrypt ? settings.algorithm : undefined;
    if (transferEncoding === "uuencode") {
      throw unsupported(
        "ContentTransferEncoding",
        "The ContentTransferEncoding UUEncode is not supported.",
        "Use Base64.",
      );
    }
    if (cipher === "des" || cipher === "rc2") {
      throw unsupported(
        "EncryptionAlgorithm",
        `The EncryptionAlgorithm ${cipher.toUpperCase()} is not supported.`,
        "Use AES128.",
      );
    }
    if (cipher && signature === "clearSign")
      throw badSettings("ClearSign cannot be combined with encryption.", "Use BlobSign.");
    if (!cipher && recipientCertificates.length > 0) {
      throw badSettings(
        "There are recipientCertificates, but encryption is off.",
        'Set "encrypt: true", or remove them.',
      );
    }
    if (cipher && recipientCertificates.length === 0) {
      workshop.lacks(
        "Encryption needs the partner's certificate. Name its file in the port's setting \"recipientCertificates\".",
      );
    }
    if (signature !== "noSign" && !settings.certificate && !settings.privateKey) {
      workshop.lacks('Signing needs a key. Name its files in the port\'s settings "certificate" and "privateKey".');
    }
    const credentials = new Credentials(settings, recipientCertificates, workshop);

    return converter(async (message, { spool, limits }) => {
      let entity = entityOf(message, transferEncoding, bodyAsAttachment);
      if (signature !== "noSign") {
        const content = await spool.collect(entity);
        const embedded = signature === "blobSign" ? await readBody(content, limits.treeBytes) : undefined;
        const { signatureOf } = await import("./signatures.ts");
        const signed = await signatureOf(content, credentials, { embedded, withCertificate: addCertificate });
        entity = embedded
          ? cmsEntity("pkcs7-mime; smime-type=signed-data", "p7m", signed)
          : clearSigned(content, signed);
      }
      if (cipher) {
        const content = await readBody(await spool.collect(entity), limits.treeBytes);
        const enveloped = await (await import("./encryption.ts")).encrypted(content, cipher, credentials);
        entity = cmsEntity("pkcs7-mime; smime-type=enveloped-data", "p7m", enveloped);
      }
      const body = await spool.collect(preceded("MIME-Version: 1.0\r\n", entity));
      return { context: message.context, parts: [{ name: "body", body, contentType: "message/rfc822" }] };
    });
  },
});

function entityOf({ context, parts }: Message, encoding: TransferEncoding, bodyAsAttachment: boolean): Chunks {
  const emptyText: Part = { name: "text", body: bodyOf(""), contentType: "text/plain" };
  const entities = (parts.length > 0 ? parts : [emptyText]).map((part, index) => {
    const property = (key: string): string | undefined =>
      part.context?.text(key) ?? (index === 0 ? context.text(key) : undefined);
    return partEntity(
      { ...part, name: index === 0 ? "body" : part.name },
      property,
      encoding,
      index > 0 || bodyAsAttachment,
    );
  });
  if (bodyAsAttachment) entities.unshift(partEntity(emptyText, () => undefined, encoding, false));
  if (entities.length === 1) return entities[0]!;
  return multipart(context.flag("MIME.IsMultipartRelated") ? "related" : "mixed", entities);
}

function partEntity(
  part: Part,
  property: (key: string) => string | undefined,
  fallback: TransferEncoding,
  attached: boolean,
): Chunks {
  const own = property("MIME.ContentTransferEncoding")?.toLowerCase();
  const encoding = own === undefined ? fallback : transferEncodings.find((known) => known === own);
  if (!encoding)
    throw badMime("MIME.ContentTransferEncoding names no supported encoding.", `Use ${transferEncodings.join(", ")}.`);
  const type = `${part.contentType ?? "application/octet-stream"}${part.charset ? `; charset=${part.charset}` : ""}`;
  if (!/^[\w.+-]+\/[\w.+-]+(; charset=[\w.:+-]+)?$/.test(type)) {
    throw badMime("A part's content type or charset cannot stand in a header.", "Correct it where it is set.");
  }
  const headers = [`Content-Type: ${type}`, `Content-Transfer-Encoding: ${encoding}`];
  for (const [key, header] of partHeaders) {
    const value = property(key) ?? (header === "Content-Description" ? part.name : undefined);
    if (value) headers.push(`${header}: ${headerText(value)}`);
  }
  const fileName = property("MIME.FileName");
  if (attached || fileName)
    headers.push(`Content-Disposition: ${attached ? "attachment" : "inline"}${fileNameParameter(fileName)}`);
  return withHeaders(headers, encodedContent(part.body, encoding));
}

/** Anything but short plain ASCII becomes encoded words, so no value can start a header of its own. */
function headerText(value: string): string {
  if (/^[ -~]{1,900}$/.test(value) && !value.includes("=?")) return value;
  const words = value.match(/.{1,11}/gsu)!.map((word) => `=?utf-8?B?${Buffer.from(word).toString("base64")}?=`);
  return words.join("\r\n ");
}

function fileNameParameter(name: string | undefined): string {
  if (!name) return "";
  if (/^[ !#-[\]-~]+$/.test(name)) return `; filename="${name}"`;
  return `; filename*=utf-8''${Buffer.from(name).toString("hex").toUpperCase().replace(/../g, "%$&")}`;
}

function clearSigned(content: Body, signature: Buffer): Chunks {
  const entities = [content.chunks(), cmsEntity("pkcs7-signature", "p7s", signature)];
  return multipart('signed; protocol="application/pkcs7-signature"; micalg=sha-256', entities);
}

function cmsEntity(subtype: string, extension: string, bytes: Buffer): Chunks {
  const headers = [
    `Content-Type: application/${subtype}; name="smime.${extension}"`,
    "Content-Transfer-Encoding: base64",
    `Content-Disposition: attachment; filename="smime.${extension}"`,
  ];
  return withHeaders(headers, encodedContent(bodyOf(bytes), "base64"));
}

async function* multipart(subtype: string, entities: readonly Chunks[]): AsyncIterable<Buffer> {
  const boundary = `=_${randomUUID()}`;
  yield* withHeaders([`Content-Type: multipart/${subtype};\r\n boundary="${boundary}"`], []);
  for (const [index, entity] of entities.entries())
    yield* preceded(`${index > 0 ? "\r\n" : ""}--${boundary}\r\n`, entity);
  yield Buffer.from(`\r\n--${boundary}--\r\n`);
}

function withHeaders(headers: readonly string[], content: Chunks): Chunks {
  return preceded(`${headers.join("\r\n")}\r\n\r\n`, content);
}

async function* preceded(text: string, rest: Chunks): AsyncIterable<Buffer> {
  yield Buffer.from(text);
  yield* rest;
}
