import type { z } from "zod";
import { field } from "../../fields.ts";
import { oneLine } from "../../remote/settings.ts";
import { receiveSettings, sendSettings } from "../settings.ts";

/** Only a shell knows `~`. A server would take it for a folder's name, and a send would make that folder. */
const withoutTilde = (folder: string): string => folder.replace(/^~(\/+|$)/, "") || ".";

const folderField = (description: string): z.ZodString =>
  oneLine(field.text(`${description} Without a / first, it starts in the user's own folder.`)).overwrite(withoutTilde);

export const connectionKeys = {
  connections: field
    .integer("The most connections to keep open. Fewer are used if the server turns some away.", 1, 100)
    .default(4)
    .meta({ binding: "ConnectionLimit" }),
  timeout: field.duration("How long the server may stay silent.").prefault("90s"),
};

const { mask, emptyFiles } = receiveSettings.shape;

export const remoteReceiveSettings = receiveSettings.extend({
  folder: folderField("The folder to take files from.").default(".").meta({ binding: "Address" }),
  mask,
  pollEvery: field.duration("The time between scans.").prefault("5s").meta({ binding: "PollingInterval" }),
  settleFor: field.duration("How long a file must keep its size and time before it is taken.").prefault("5s"),
  emptyFiles,
  takeReadOnly: field.flag("Also take files that nobody may write to.").default(true),
  maxFileSize: field.size("A larger file is left, with a warning.").optional(),
  keepFiles: field.flag("Leave each file on the server, and take it once.").default(false),
  retakeChanged: field
    .flag("With keepFiles, take a file again when its size or time changes.")
    .default(true)
    .meta({ binding: "EnableTimeComparison" }),
  retakeEvery: field
    .duration("With keepFiles, take every file again once in each such period.")
    .optional()
    .meta({ binding: "RedownloadInterval" }),
});

export const remoteSendSettings = sendSettings.extend({
  folder: folderField("The folder to write to, made if it is missing.").default(".").meta({ binding: "Address" }),
  fileName: sendSettings.shape.fileName.meta({ binding: "TargetFileName" }),
  copyMode: sendSettings.shape.copyMode.meta({ binding: "AppendIfExists" }),
  temporaryFolder: folderField("Upload here, and then move the file into place.").optional(),
  uploadInPlace: field
    .flag("Upload under the final name, for a server that allows no renaming. Its readers may see half a file.")
    .default(false),
});

export type RemoteReceiveSettings = z.output<typeof remoteReceiveSettings>;
export type RemoteSendSettings = z.output<typeof remoteSendSettings>;
