import { createReadStream } from "node:fs";
import { readFile, realpath } from "node:fs/promises";
import { basename, extname, resolve, sep } from "node:path";
import { Readable } from "node:stream";
import { domainToASCII } from "node:url";
import addressparser from "nodemailer/lib/addressparser";
import MimeNode from "nodemailer/lib/mime-node";
import { describeError } from "../../base/index.ts";
import { bodyOf, type Context, type Part } from "../../messages/index.ts";
import { encodingOfMark, findEncoding } from "../../xml/index.ts";
import type { Outgoing } from "../adapter.ts";
import { deliveryKey, expandMacros, unfilledMacro } from "../folders/file-names.ts";
import { SendFailure } from "../send-failure.ts";
import { attachModes, type SmtpSettings } from "./settings.ts";

export interface Mail {
  readonly sender: string;
  readonly recipients: readonly string[];
  readonly wantsDeliveryReceipt: boolean;
  /** Its headers and content. It can be called once. */
  stream(): Readable;
}

interface Address {
  readonly name: string;
  readonly address: string;
}

const sealed = { disableFileAccess: true, disableUrlAccess: true };

/** What the port leaves unset comes from the message's SMTP properties. */
export async function composeMail(settings: SmtpSettings, outgoing: Outgoing, baseFolder: string): Promise<Mail> {
  const { context } = outgoing.message;
  const addresses = (header: string, written: string | undefined): Address[] => addressesIn(header, written, outgoing);
  const [from] = addresses("From", settings.from ?? context.text("SMTP.From"));
  if (!from) throw badMail("The mail has no sender.", "Set the port's from, or the message's SMTP.From.");
  const to = addresses("To", settings.to);
  const cc = addresses("CC", settings.cc ?? context.text("SMTP.CC"));
  const recipients = new Set([...to, ...cc, ...addresses("BCC", settings.bcc)].map(({ address }) => address));
  if (recipients.size === 0) throw badMail("The mail has no recipient.", "Set the port's to.");
  const subject = expandMacros(settings.subject ?? context.text("SMTP.Subject") ?? "", outgoing, () => true);
  const replyBy = Date.parse(context.text("SMTP.ReplyBy") ?? "");

  const { root, entity } = await contentOf(settings, outgoing, baseFolder);
  const headers = {
    From: from,
    To: to,
    Cc: cc,
    "Reply-To": addresses("Reply-To", settings.replyTo),
    Subject: onOneLine("Subject", subject),
    Date: new Date(outgoing.publishedAt),
    // The same on every attempt, so that a repeat can be told from a new mail.
    "Message-ID": `<${outgoing.messageId}.${deliveryKey(outgoing.deliveryId)}@waybill.invalid>`,
    "Disposition-Notification-To": (settings.readReceipt ?? context.flag("SMTP.ReadReceipt")) ? from.address : "",
    "Reply-By": Number.isNaN(replyBy) ? "" : new Date(replyBy).toUTCString(),
  };
  for (const [name, value] of Object.entries(headers))
    if (value !== "" && (value as Address[]).length !== 0) root.setHeader(name, value as string);
  return {
    sender: from.address,
    recipients: [...recipients],
    wantsDeliveryReceipt: settings.deliveryReceipt ?? context.flag("SMTP.DeliveryReceipt"),
    stream: () => (entity ? Readable.from(headed(root, entity), { objectMode: false }) : root.createReadStream()),
  };
}

/** A body that the MIME encoder has made is an `entity`, with headers of its own. It is sent as it is. */
async function contentOf(
  settings: SmtpSettings,
  { message: { context, parts } }: Outgoing,
  baseFolder: string,
): Promise<{ root: MimeNode; entity?: Part }> {
  const fileOf = (path: string, isFromMessage: boolean): Promise<string> =>
    findFile(path, baseFolder, isFromMessage ? (settings.filesFolder ?? false) : undefined);
  const named = context.text("SMTP.Attachments")?.split("|").filter(Boolean) ?? [];
  const files = await Promise.all((settings.attachments ?? named).map((path) => fileOf(path, !settings.attachments)));
  const attach = settings.attach ?? attachModes[Number(context.text("SMTP.MessagePartsAttachments") ?? 0)];
  const [body = { name: "body", body: bodyOf("") }, ...others] = parts;
  const text = await textOf(settings, context, fileOf);
  const attached = attach === "all" ? (text ? [body, ...others] : others) : attach === "body" ? [body] : [];
  const isBare = attached.length + files.length === 0;
  if (isBare && !text && body.contentType === "message/rfc822") return { root: new MimeNode(), entity: body };

  const root = new MimeNode(isBare ? undefined : "multipart/mixed", sealed);
  const main = text ?? (attach === "body" ? { name: "text", body: bodyOf("") } : body);
  fill(isBare ? root : root.createChild(undefined, sealed), main, "text/plain");
  for (const part of attached) {
    const ownName = part.context?.text("MIME.FileName") ?? (part === body ? context.text("MIME.FileName") : undefined);
    const node = attachment(root, ownName ?? part.name);
    const id = part.context?.text("MIME.ContentID");
    if (id) node.setHeader("Content-ID", onOneLine("Content-ID", id));
    fill(node, part, undefined);
  }
  for (const file of files) attachment(root, basename(file)).setContent(lazily(() => createReadStream(file)));
  return { root };
}

async function textOf(
  settings: SmtpSettings,
  context: Context,
  fileOf: (path: string, isFromMessage: boolean) => Promise<string>,
): Promise<Part | undefined> {
  const fromMessage = (name: string): string | undefined =>
    (settings.text ?? settings.textFile) === undefined ? context.text(`SMTP.EmailBody${name}`) || undefined : undefined;
  const text = settings.text ?? fromMessage("Text");
  if (text !== undefined) {
    const charset = fromMessage("TextCharset") ?? settings.charset ?? "utf-8";
    return { name: "text", body: bodyOf(findEncoding(charset).encode(text)), charset };
  }
  const file = settings.textFile ?? fromMessage("File");
  if (file === undefined) return undefined;
  const bytes = await readFile(await fileOf(file, settings.textFile === undefined));
  const marked = encodingOfMark(bytes);
  return {
    name: "text",
    body: bodyOf(bytes.subarray(marked?.byteOrderMark.length)),
    contentType: /^\.html?$/i.test(extname(file)) ? "text/html" : undefined,
    charset: marked?.name ?? fromMessage("FileCharset") ?? settings.charset,
  };
}

/** Base64 brings every byte across as it is, line ends included. */
function fill(node: MimeNode, { body, contentType, charset }: Part, usualType: string | undefined): void {
  // nodemailer would write a multipart's children, of which this has none, in place of its content.
  const type = /^multipart\//i.test(contentType ?? "") ? "application/octet-stream" : (contentType ?? usualType);
  const label = charset ?? (type?.startsWith("text/") && !type.includes("xml") ? "utf-8" : undefined);
  if (type) node.setHeader("Content-Type", onOneLine("Content-Type", label ? `${type}; charset=${label}` : type));
  node.setHeader("Content-Transfer-Encoding", "base64").setContent(body.bytes ?? lazily(() => body.chunks()));
}

/** A name may have come from another mail, so any folders in it are dropped. */
function attachment(root: MimeNode, name: string): MimeNode {
  const filename = onOneLine("file name", name).replace(/^.*[/\\]/s, "");
  const node = root.createChild(undefined, { ...sealed, filename });
  return node.setHeader("Content-Disposition", "attachment").setHeader("Content-Transfer-Encoding", "base64");
}

/** Opens nothing until the mail is being sent, which it may never be. */
function lazily(open: () => AsyncIterable<Buffer> | Iterable<Buffer>): Readable {
  async function* chunks(): AsyncIterable<Buffer> {
    yield* open();
  }
  return Readable.from(chunks(), { objectMode: false });
}

async function* headed(root: MimeNode, entity: Part): AsyncIterable<Buffer> {
  const headers = root.buildHeaders().replace(/^(MIME-Version|Content-[\w-]+):.*(\r\n|$)/gim, "");
  yield Buffer.from(`${headers.trimEnd()}\r\n`);
  yield* entity.body.chunks();
}

/** `within` is the folder that a message's file must be in, or false if there is none. */
async function findFile(path: string, baseFolder: string, within: string | false | undefined): Promise<string> {
  const outside = (): SendFailure =>
    badMail(
      `The message names the file ${path}, which is not in filesFolder.`,
      "Set the port's filesFolder to hold it.",
    );
  const real = (each: string): Promise<string> =>
    realpath(each).catch((cause: unknown) => {
      const message = `A file for the mail cannot be read (${describeError(cause)}).`;
      throw new SendFailure("smtp.missing-file", { message, hint: "Put it there, or correct its path.", cause });
    });
  if (within === undefined) return real(resolve(baseFolder, path));
  if (within === false) throw outside();
  const folder = await real(resolve(baseFolder, within));
  const file = await real(resolve(folder, path));
  if (!file.startsWith(folder + sep)) throw outside();
  return file;
}

function addressesIn(header: string, written: string | undefined, outgoing: Outgoing): Address[] {
  if (!written) return [];
  const text = expandMacros(written, outgoing, (_, macro) => macro === "DestinationParty");
  const macro = unfilledMacro(text);
  if (macro) throw badMail(`${header} has no value for ${macro}.`, "An address takes %DestinationParty% alone.");
  const addresses = addressparser(onOneLine(header, text), { flatten: true }) as Address[];
  const wrong = addresses.find(({ address }) => !/^[^\s<>]+@[^\s<>@]+$/.test(address));
  if (wrong) throw badMail(`"${wrong.address || wrong.name}" in ${header} is not an address.`, "Write name@domain.");
  return addresses.map(({ name, address }) => ({ name, address: address.replace(/[^@]+$/, asciiDomain) }));
}

/** Few servers take a domain outside ASCII as it is written. */
function asciiDomain(domain: string): string {
  return (/[^!-~]/.test(domain) && domainToASCII(domain)) || domain;
}

function onOneLine(header: string, value: string): string {
  if (!/[\r\n\0]/.test(value)) return value;
  throw badMail(`The mail's ${header} holds a line end, which a header may not.`, "Remove it where the value is set.");
}

function badMail(message: string, hint: string): SendFailure {
  return new SendFailure("smtp.bad-mail", { message, hint, blame: "input", permanent: true });
}
