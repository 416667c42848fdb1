import { KiB, WaybillError } from "../../base/index.ts";
import { bodyOf, Context, mainBody, readBody, type Body, type Part } from "../../messages/index.ts";
import { findEncoding } from "../../xml/index.ts";
import { headOf, seekable } from "../bodies.ts";
import { standardComponent } from "../component.ts";
import type { PipelineRun } from "../pipeline.ts";
import { count, flag, list, text } from "../settings.ts";
import { converter } from "../step.ts";
import { Credentials, credentialSettings } from "./credentials.ts";
import { badMime, fileNameOf, mostParts, readEntity, splitParts, tooManyParts, type Entity } from "./entity.ts";
import { decodedContent } from "./transfer.ts";

const signerKey = "BTS.SignatureCertificate";

/** The headers that a part's properties stand for. */
export const partHeaders = [
  ["MIME.ContentID", "Content-ID"],
  ["MIME.ContentDescription", "Content-Description"],
  ["MIME.ContentLocation", "Content-Location"],
] as const;

const deepestNesting = 32;

export const mimeDecoder = standardComponent({
  name: "mimeDecoder",
  className: "Microsoft.BizTalk.Component.MIME_SMIME_Decoder",
  direction: "receive",
  settings: {
    allowNonMime: flag("AllowNonMIMEMessage"),
    bodyContentType: text("BodyPartContentType"),
    bodyIndex: count("BodyPartIndex"),
    trustedCertificates: list(),
    allowUnsigned: flag(undefined),
    ...credentialSettings,
  },
  create(settings, workshop) {
    const { allowNonMime, bodyContentType, bodyIndex, trustedCertificates, allowUnsigned } = settings;
    const credentials = new Credentials(settings, trustedCertificates, workshop);
    const needsSignature = trustedCertificates.length > 0 && !allowUnsigned;
    return converter(async (message, run) => {
      const context = message.context.remove(signerKey);
      const body = mainBody(message);
      if (!/MIME-Version\s*:/i.test((await headOf(body, 1 * KiB)).toString("latin1"))) {
        if (!allowNonMime) throw notMime();
        if (needsSignature) throw unsigned();
        return message;
      }
      const leaves = await new Unpacking(credentials, run).leavesOf(await seekable(body, run.spool), undefined, 0);
      const signers = new Set(leaves.map(({ signer }) => signer));
      if (needsSignature && signers.has(undefined)) throw unsigned();
      const [signer] = signers;
      if (signer && signers.size === 1) context.write(signerKey, signer);

      const parts = [...bodyFirst(leaves, bodyContentType, bodyIndex), ...message.parts.slice(1)];
      return { context: context.write("MIME.IsMIMEEncoded", true), parts };
    });
  },
});

/** The parts of a mail, its body first. A signature or an encrypted layer is a part like any other. */
export async function partsOfMail(
  raw: Body,
  bodyContentType: string | undefined,
  bodyIndex: number,
  run: PipelineRun,
): Promise<Part[]> {
  return bodyFirst(await new Unpacking(undefined, run).leavesOf(raw, undefined, 0), bodyContentType, bodyIndex);
}

/** A header's value, with its encoded words read. */
export async function decodedHeader(value: string): Promise<string> {
  if (!value.includes("=?")) return value;
  const text = (await import("postal-mime")).decodeWords(value);
  // Some releases of Node read windows-1252 as Latin-1, which turns € and curly quotes into control characters.
  return text.replace(/[\x80-\x9f]/g, (each) => findEncoding("windows-1252").decode(Buffer.from(each, "latin1")));
}

function bodyFirst(leaves: readonly Leaf[], contentType: string | undefined, index: number): Part[] {
  const parts = leaves.map(({ part }) => part);
  const chosen = chooseBody(parts, contentType?.toLowerCase(), index);
  return [{ ...chosen, name: "body" }, ...parts.filter((part) => part !== chosen)];
}

interface Leaf {
  readonly part: Part;
  /** The thumbprint of the certificate whose signature covers it. */
  readonly signer: string | undefined;
}

/** Opens the layers of one message. S/MIME's libraries load only when a layer needs them. */
class Unpacking {
  readonly #credentials: Credentials | undefined;
  readonly #run: PipelineRun;
  #count = 0;

  constructor(credentials: Credentials | undefined, run: PipelineRun) {
    this.#credentials = credentials;
    this.#run = run;
  }

  async leavesOf(raw: Body, signer: string | undefined, depth: number): Promise<Leaf[]> {
    if (depth > deepestNesting)
      throw badMime(`MIME parts nest more than ${deepestNesting} deep.`, "Send a flatter message.");
    const entity = await readEntity(raw);
    if (this.#credentials && /^application\/(x-)?pkcs7-mime$/.test(entity.type.essence))
      return this.#unwrap(entity, undefined, signer, depth);
    if (entity.type.type !== "multipart") return [{ part: await this.#partOf(entity), signer }];

    const parts = await splitParts(entity);
    if (this.#credentials && entity.type.subtype === "signed") {
      if (parts.length !== 2) throw badMime("A signed message must have two parts: its content and its signature.");
      return this.#unwrap(await readEntity(parts[1]!), parts[0], signer, depth);
    }
    const leaves: Leaf[] = [];
    for (const part of parts) leaves.push(...(await this.leavesOf(part, signer, depth + 1)));
    return leaves;
  }

  async #unwrap(
    entity: Entity,
    detached: Body | undefined,
    signer: string | undefined,
    depth: number,
  ): Promise<Leaf[]> {
    const { oids, readContentInfo, refuseAlgorithm } = await import("./cms.ts");
    const info = readContentInfo(
      await readBody(await decodedContent(entity, this.#run.spool), this.#run.limits.treeBytes),
    );
    if (info.contentType === oids.signedData) {
      const signed = await (await import("./signatures.ts")).verified(info, detached, this.#credentials!);
      return this.leavesOf(signed.content, signed.signer.fingerprint.replaceAll(":", ""), depth + 1);
    }
    if (info.contentType !== oids.envelopedData || detached) refuseAlgorithm("content type", info.contentType);
    const content = await (await import("./encryption.ts")).decrypted(info, this.#credentials!);
    return this.leavesOf(bodyOf(content), signer, depth + 1);
  }

  async #partOf(entity: Entity): Promise<Part> {
    const context = new Context();
    const values = [
      ["MIME.FileName", fileNameOf(entity)],
      ...partHeaders.map(([key, header]) => [key, entity.headers.get(header.toLowerCase())]),
    ];
    for (const [key, value] of values) {
      if (value) context.write(key!, await decodedHeader(value));
    }
    if (++this.#count > mostParts) throw tooManyParts();
    return {
      name: context.text("MIME.FileName") ?? context.text("MIME.ContentDescription") ?? `part${this.#count}`,
      body: await decodedContent(entity, this.#run.spool),
      contentType: entity.type.essence,
      charset: entity.type.params.get("charset") ?? undefined,
      context,
    };
  }
}

/** Mail programs differ in which of the two they call an XML attachment. */
const synonyms: ReadonlyMap<string | undefined, string> = new Map([
  ["text/xml", "application/xml"],
  ["application/xml", "text/xml"],
]);

/** With both settings, the index counts the parts of that type. With neither, the order is BizTalk's. */
function chooseBody(parts: readonly Part[], contentType: string | undefined, index: number): Part {
  const preferences: ((part: Part) => boolean)[] = [
    (part) => part.context?.text("MIME.ContentDescription") === "body",
    (part) => part.contentType === "text/xml",
    (part) => part.contentType === "text/plain",
    (part) => part.contentType!.startsWith("text/"),
    () => true,
  ];
  const ofType = (start = ""): Part | undefined =>
    parts.filter((part) => part.contentType!.startsWith(start))[Math.max(index, 1) - 1];
  const chosen =
    contentType === undefined && index === 0
      ? preferences.flatMap((preferred) => parts.filter(preferred))[0]
      : (ofType(contentType) ?? ofType(synonyms.get(contentType) ?? contentType));
  if (chosen) return chosen;
  const wanted = `${contentType ? `${contentType} ` : ""}part${index > 0 ? ` number ${index}` : ""}`;
  const found = parts.slice(0, 20).map((part) => part.contentType);
  throw new WaybillError("mime.no-body-part", {
    message: `The message has no ${wanted}. It has ${found.join(", ") || "none"}.`,
    hint: "Correct the content type and the index that choose the body part, or ask the sender for that part.",
  });
}

function notMime(): WaybillError {
  return new WaybillError("mime.not-mime", {
    message: "The message has no MIME-Version header in its first 1,024 bytes.",
    hint: "Send MIME, or turn on AllowNonMIMEMessage.",
  });
}

function unsigned(): WaybillError {
  return new WaybillError("smime.unsigned", {
    message: "The message is not signed, or not all of it is.",
    hint: 'Ask the sender to sign it, or turn on "allowUnsigned".',
  });
}
