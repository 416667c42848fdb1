import { z } from "zod";
import { field } from "../fields.ts";
import { isLegalFileName } from "./file-names.ts";

/** In the order of BizTalk's `CopyMode` numbers. */
export const copyModes = ["append", "create", "overwrite"] as const;

export const receiveSettings = z.strictObject({
  folder: field.text("The folder to take files from. It is made if it is missing.").meta({ binding: "Address" }),
  mask: field
    .text("The names to take, with * and ?, in any letter case.")
    .regex(/^[^/\\;|]*$/, "Write one mask, such as *.xml, with no folder part.")
    .default("*.xml")
    .meta({ binding: "FileMask" }),
  pollEvery: field
    .duration("The longest time between scans. A change on a local disk is seen at once.")
    .prefault("5s")
    .meta({ binding: "PollingInterval" }),
  settleFor: field
    .duration("How long a file must stay unchanged. Unset, it is 1s where a writer would be seen, and 5s elsewhere.")
    .optional(),
  emptyFiles: z.enum(["suspend", "take"]).default("suspend").describe("What becomes of a file with no bytes."),
  takeReadOnly: field.flag("Also take files that nobody may write to.").default(false),
});

export const sendSettings = z.strictObject({
  folder: field.text("The folder to write to. It is made if it is missing.").meta({ binding: "Address" }),
  fileName: field
    .text("The file's name, with macros such as %MessageID% and %SourceFileName%.")
    .refine(isLegalFileName, 'A file name has no folder part and none of < > : / \\ | " ? * ;')
    .default("%MessageID%.xml")
    .meta({ binding: "FileName" }),
  copyMode: z
    .enum(copyModes)
    .default("create")
    .describe("If the name is taken, create fails into retries, overwrite replaces the file, and append adds to it.")
    .meta({ binding: "CopyMode" }),
});
