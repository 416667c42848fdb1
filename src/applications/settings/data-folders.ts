import { resolve } from "node:path";
import { childOf, entriesOf, textOf, type Setting } from "./setting.ts";

/** Where a location or transport keeps its messages, if that is a folder. An overlay need not repeat the adapter. */
export function folderOf(owner: Setting | undefined, baseFolder: string): string | undefined {
  const folder = textOf(owner, "folder");
  const isLocal = (textOf(owner, "adapter") ?? "file").toLowerCase() === "file";
  return folder && isLocal ? resolve(baseFolder, folder.replaceAll("\\", "/")) : undefined;
}

/** Every such folder in a file of settings, whether or not the rest of it is valid. */
export function dataFoldersIn(settings: Setting, baseFolder: string): string[] {
  const named = (owner: Setting, key: string): Setting[] => [...entriesOf(childOf(owner, key)).values()];
  const locations = named(settings, "receivePorts").flatMap((port) => named(port, "locations"));
  const transports = named(settings, "sendPorts").flatMap((port) => [port, childOf(port, "backup")]);
  return [...locations, ...transports].flatMap((owner) => folderOf(owner, baseFolder) ?? []);
}
