import { resolve, sep } from "node:path";
import type { Bundle } from "./bundle.ts";
import { isCarriedFile } from "./carried/settings-files.ts";
import type { ApplicationFolder } from "./folder.ts";
import { maySniff, sniffFile } from "./sources/sniff.ts";

/** What a watcher needs to know of a loaded folder. Paths are absolute. */
export interface Changes {
  readonly folder: string;
  /** The files outside the folder that the application uses. */
  readonly outside: readonly string[];
  /** A file or folder that need not be watched, such as a port's folder or the sandbox. */
  readonly ignores: (path: string) => boolean;
  /** Whether adding, changing or removing this file may change the application. */
  readonly callsForReload: (path: string) => boolean;
}

const sourceFile = /\.(ya?ml|btproj|xsd|btm|btp|odx|bpel|wsdl|xslt?|cs|[cm]?[jt]s|json|csv)$/i;

export function changesOf(folder: ApplicationFolder, bundle: Bundle): Changes {
  const used = new Set([...bundle.files.keys(), ...folder.workspace.modules.inputs].map((path) => folder.fileOf(path)));
  const outside = [...used].filter((file) => !file.startsWith(bundle.baseFolder + sep));
  const ignores = (path: string): boolean => !used.has(resolve(path)) && folder.ignores(resolve(path));
  return {
    folder: bundle.baseFolder,
    outside,
    ignores,
    callsForReload: (path) =>
      used.has(resolve(path)) ||
      (!ignores(path) &&
        (sourceFile.test(path) || isCarriedFile(path) || (maySniff(path) && sniffFile(path) !== undefined))),
  };
}
