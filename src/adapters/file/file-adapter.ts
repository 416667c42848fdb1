import { findingOf } from "../../base/index.ts";
import type { BindingOptions } from "../binding-options.ts";
import { defineAdapter, type SettingProblem, type WrittenSettings } from "../definition.ts";
import { badAddress } from "../dynamic.ts";
import { expandFileName, lintFileName } from "../folders/file-names.ts";
import { wantedBy } from "../folders/masks.ts";
import { copyModes, receiveSettings, sendSettings } from "../folders/settings.ts";
import { foreignPath, reachableFolder, resolveFolder } from "./disk.ts";
import { fileReceiver } from "./file-receiver.ts";
import { openFileSender } from "./file-sender.ts";

export const fileAdapter = defineAdapter({
  name: "file",
  summary: "Takes files from a folder, and writes files to one.",
  transportTypes: ["FILE"],
  receive: {
    settings: receiveSettings,
    lint: ({ folder }) => lintFolder(folder),
    source: ({ folder, mask }, baseFolder) => ({
      place: foreignPath(folder) ? folder.toLowerCase() : resolveFolder(baseFolder, folder),
      mask,
    }),
    fromBinding(address, options) {
      const { folder, name } = splitAddress(address, options);
      const pollingMs = options.number("PollingInterval") ?? 60_000;
      // Batches size themselves, every file is renamed while it is taken, and a location never stops trying.
      options.ignore("BatchSize", "BatchSizeInBytes", "RenameReceivedFiles", "FileNetFailRetryCount");
      options.ignore("FileNetFailRetryInt", "RemoveReceivedFileRetryCount", "RemoveReceivedFileDelay");
      options.ignore("RemoveReceivedFileMaxInterval");
      return { folder, mask: options.text("FileMask") ?? name, pollEvery: `${pollingMs}ms` };
    },
    endpoint({ folder, mask, pollEvery, settleFor, emptyFiles, takeReadOnly }) {
      const rules = { wants: wantedBy(mask), pollEveryMs: pollEvery, settleMs: settleFor, emptyFiles, takeReadOnly };
      return fileReceiver(folder, joinAddress(folder, mask), () => rules);
    },
  },
  send: {
    settings: sendSettings,
    lint: ({ folder, fileName }) => [...lintFolder(folder), ...lintFileName(fileName)],
    fromBinding(address, options) {
      const { folder, name } = splitAddress(address, options);
      const mode = options.number("CopyMode") ?? 1;
      if (!copyModes[mode]) options.invalid("CopyMode", "0 (append), 1 (create) or 2 (overwrite)");
      // Every file is written under a temporary name, and synced.
      options.ignore("AllowCacheOnWrite", "UseTempFileOnWrite");
      return { folder, fileName: options.text("FileName") ?? name, copyMode: copyModes[mode] };
    },
    dynamic: {
      prefixes: ["file://"],
      settings(address, context): WrittenSettings {
        const path = address.slice("file://".length).replace(/^\/(?=[a-z]:)/i, "");
        if (path.split(/[/\\]/).includes("..")) throw badAddress("A file address may not step out of a folder with ..");
        const { folder, name } = splitPath(path);
        const mode = context.text("FILE.CopyMode") ?? "1";
        return { folder: folder ?? ".", fileName: name, copyMode: copyModes[Number(mode)] ?? mode };
      },
    },
    endpoint: ({ folder, fileName, copyMode }) => ({
      transportType: "FILE",
      address: joinAddress(folder, fileName),
      open: async ({ baseFolder, clock }) =>
        openFileSender(
          reachableFolder(baseFolder, folder),
          {
            copyMode,
            nameOf: (outgoing) => expandFileName(fileName, outgoing),
            unique: fileName.includes("%MessageID%"),
          },
          clock,
        ),
    }),
  },
});

function splitPath(path: string): { folder: string | undefined; name: string | undefined } {
  const cut = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\"));
  return { folder: cut < 0 ? undefined : path.slice(0, cut || 1), name: path.slice(cut + 1) || undefined };
}

function splitAddress(address: string, options: BindingOptions): { folder: string; name: string | undefined } {
  const { folder, name } = splitPath(address.replace(/^file:\/\//i, ""));
  const filePath = options.text("FilePath");
  options.ignore("Password");
  if (options.text("Username") !== undefined) {
    options.report({
      code: "file.share-login",
      kind: "warning",
      symbol: "Username",
      message:
        "The option Username is not used, as Waybill does not sign in to shares. Mount the share with that login.",
    });
  }
  return { folder: folder ?? filePath ?? ".", name };
}

function joinAddress(folder: string, name: string): string {
  return `${folder.replace(/[/\\]$/, "")}${folder.includes("\\") ? "\\" : "/"}${name}`;
}

function lintFolder(folder: string): SettingProblem[] {
  if (/^(~|\$\w+|%\w+%)([/\\]|$)/.test(folder) || /%(datetime|time|MessageID|SourceFileName)[\w.]*%/i.test(folder)) {
    const message =
      "A folder is taken as typed, so ~, $NAME and %macros% would become its name. " +
      "Write ${HOME} or ${NAME} for the environment, and put macros in fileName.";
    return [{ code: "file.unexpanded-folder", kind: "warning", message, key: "folder", needsOverlay: true }];
  }
  const error = foreignPath(folder);
  if (!error) return [];
  return [{ code: error.code, kind: "warning", message: findingOf(error).message, key: "folder", needsOverlay: true }];
}
