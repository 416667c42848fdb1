import { readdir, readFile } from "node:fs/promises";
import { extname, join, resolve } from "node:path";
import { bodyOf, Context, mainBody, type Message } from "../messages/index.ts";
import type {
  AdapterServices,
  Outgoing,
  ReceiveEndpoint,
  ReceiveServices,
  Sender,
  SendEndpoint,
  Submission,
} from "./adapter.ts";
import { ifMissing, makeFolder } from "./file/disk.ts";
import { fileReceiver } from "./file/file-receiver.ts";
import { openFileSender } from "./file/file-sender.ts";
import { deliveryKey } from "./folders/file-names.ts";
import { SendFailure } from "./send-failure.ts";

const replyWaitMs = 30_000;

/** Stands in for a receive location: `in/<name>/`. A two-way location's replies go to `out/<name>/`. */
export function sandboxReceive(sandbox: string, name: string): ReceiveEndpoint {
  const folder = folderOf(sandbox, "in", name);
  return fileReceiver(folder, join(folder, "*"), (services) => ({
    wants: (fileName) => !fileName.endsWith(".tmp"),
    pollEveryMs: 500,
    settleMs: 100,
    emptyFiles: "suspend",
    takeReadOnly: true,
    offer: services.twoWay ? (each) => request(each, folderOf(sandbox, "out", name), services) : undefined,
  }));
}

/** Stands in for a send port: `out/<name>/`. A two-way port's reply is the first file in `replies/<name>/`. */
export function sandboxSend(sandbox: string, name: string): SendEndpoint {
  const folder = folderOf(sandbox, "out", name);
  return {
    transportType: "FILE",
    address: folder,
    async open(services) {
      const sender = await openOutbox(folder, services);
      return {
        async send(outgoing) {
          await sender.send(outgoing);
          return services.twoWay ? cannedReply(folderOf(sandbox, "replies", name)) : undefined;
        },
        close: () => sender.close(),
      };
    },
  };
}

/** Makes a send port's folders before its first message, so that people see where to look and where to put a reply. */
export async function prepareSandboxSend(sandbox: string, name: string, twoWay: boolean): Promise<void> {
  for (const side of twoWay ? ["out", "replies"] : ["out"]) await makeFolder(folderOf(sandbox, side, name));
}

function folderOf(sandbox: string, side: string, name: string): string {
  const escape = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  return resolve(sandbox, side, name.replace(/[/\\%]|^\.(?=\.?$)/g, escape));
}

function openOutbox(folder: string, { clock }: AdapterServices): Promise<Sender> {
  const nameOf = ({ message, messageId, deliveryId }: Outgoing): string =>
    `${messageId}-${deliveryKey(deliveryId).slice(0, 8)}${extensionOf(message)}`;
  return openFileSender(folder, { copyMode: "overwrite", nameOf, unique: true }, clock);
}

function extensionOf(message: Message): string {
  const first = /^\s*(.)/.exec(mainBody(message).bytes?.toString("utf8", 0, 64) ?? "")?.[1];
  if (first === "<") return ".xml";
  if (first === "{" || first === "[") return ".json";
  const source = extname(message.context.text("FILE.ReceivedFileName") ?? "");
  return /^\.(?!tmp$)\w{1,8}$/.test(source) ? source : ".dat";
}

function request(submission: Submission, replyFolder: string, services: ReceiveServices): Promise<unknown> {
  return services.request(submission, {
    timeoutMs: replyWaitMs,
    signal: services.signal,
    async respond(message, messageId) {
      const outbox = await openOutbox(replyFolder, services);
      await outbox.send({
        message,
        messageId,
        deliveryId: messageId,
        repeat: false,
        publishedAt: services.clock.now(),
        traceparent: undefined,
        spool: services.createSpool(),
      });
    },
  });
}

async function cannedReply(folder: string): Promise<Message> {
  const [name] = ((await readdir(folder).catch(ifMissing)) ?? []).filter((each) => !each.startsWith(".")).sort();
  if (name === undefined) {
    throw new SendFailure("sandbox.no-reply", {
      message: "The request was written, but a sandbox contacts no service that could answer it.",
      hint: `Put the reply in ${folder}, then resume the message. If a two-way location took it, send it again instead.`,
      permanent: true,
    });
  }
  return { context: new Context(), parts: [{ name: "body", body: bodyOf(await readFile(join(folder, name))) }] };
}
