import { didYouMean, WaybillError } from "../../base/index.ts";
import { bindingFilesIn, withImport } from "../bundle-layers.ts";
import { createBundle, type Bundle } from "../bundle.ts";
import { carriedIn } from "../carried/carried-settings.ts";
import { environmentOf, isSettingsFile, settingsFile } from "../settings/files.ts";
import type { Package } from "./package-file.ts";

export interface Destination {
  readonly env: string | undefined;
  /** One of the package's binding files, by its path or the end of that. */
  readonly bindings: string | undefined;
  readonly baseFolder: string;
}

/** A binding file that was given from outside the application's folder. */
const outsideBindingsFolder = ".bindings/";

const resourceForm = /^\.environments\/([^/]+)\//;
const anyEnvironment = "_";

/** Where a binding file is kept that is to be imported when the package is deployed: everywhere, or with that `--env`. */
export function bindingResourcePath(fileName: string, env: string | undefined): string {
  return `.environments/${env === undefined ? anyEnvironment : encodeURIComponent(env)}/${fileName}`;
}

function resourceEnvironmentOf(path: string): string | undefined {
  const written = resourceForm.exec(path)?.[1];
  return written && decodeURIComponent(written);
}

export function environmentsIn({ files }: Package): string[] {
  const all = [...files.keys()].flatMap((path) => environmentOf(path) ?? resourceEnvironmentOf(path) ?? []);
  return [...new Set(all)].filter((env) => env !== anyEnvironment).sort();
}

/** The package with a waybill.yaml that names it, unless it has settings. Projects alone are no application. */
export function withName({ files }: Pick<Package, "files">, name: string, description?: string): Package {
  if ([...files.keys()].some(isSettingsFile) || bindingFilesIn({ files }).length > 0) return { name, files };
  // JSON is YAML, and `$${` keeps a text from being read as a variable.
  const settings = JSON.stringify({ name, description }).replaceAll("${", () => "$${");
  return { name, files: new Map([...files, [settingsFile, Buffer.from(`${settings}\n`)]]) };
}

/** The package with a binding file in the place of its own. */
export function withBindings({ name, files }: Package, fileName: string, bytes: Buffer): Package {
  const kept = [...files].filter(([path]) => !path.startsWith(outsideBindingsFolder));
  return { name, files: new Map([...kept, [outsideBindingsFolder + fileName, bytes]]) };
}

/** Its own bindings apply first, then the binding files that were added for every environment, then those for this one. */
export function bundleFor(packed: Package, { env, bindings, baseFolder }: Destination): Bundle {
  const isChosen = (other: string | undefined): boolean => other?.toLowerCase() === env?.toLowerCase();
  const known = environmentsIn(packed);
  const isCarried = env !== undefined && carriedIn(packed).knows(env);
  if (env !== undefined && !isCarried && !known.some(isChosen)) {
    throw new WaybillError("settings.unknown-env", {
      message: `${packed.name} has no waybill.${env}.yaml, and no bindings for that environment.`,
      hint: didYouMean(env, known) ?? (known.length > 0 ? `It has ${known.join(", ")}.` : "Leave out --env."),
    });
  }
  const paths = [...packed.files.keys()].sort();
  const resources = [
    ...paths.filter((path) => resourceEnvironmentOf(path) === anyEnvironment),
    ...paths.filter((path) => env !== undefined && isChosen(resourceEnvironmentOf(path))),
  ];
  const chosen = chosenBindings(packed, bindings);
  const passedOver = new Set([
    ...paths.filter((path) => environmentOf(path) !== undefined && !isChosen(environmentOf(path))),
    ...bindingFilesIn(packed).filter((path) => chosen !== undefined && path !== chosen),
  ]);
  const kept = [...packed.files].filter(([path]) => !passedOver.has(path));
  const files = resources.reduce((all, path) => withImport(all, packed.files.get(path)!), new Map(kept));
  return createBundle({
    baseFolder,
    bindings: chosen,
    env: paths.map(environmentOf).find(isChosen) ?? (isCarried ? env : undefined),
    files,
  });
}

function chosenBindings(packed: Package, wanted: string | undefined): string | undefined {
  if (wanted === undefined) return [...packed.files.keys()].find((path) => path.startsWith(outsideBindingsFolder));
  if (packed.files.has(wanted)) return wanted;
  const all = bindingFilesIn(packed);
  const found = all.filter((path) =>
    `/${path}`.toLowerCase().endsWith(`/${wanted.replaceAll("\\", "/")}`.toLowerCase()),
  );
  if (found.length === 1) return found[0];
  throw new WaybillError("bindings.not-found", {
    message: `${packed.name} has ${found.length === 0 ? "no" : "more than one"} binding file ${wanted}.`,
    hint: all.length > 0 ? `It has ${all.join(", ")}.` : undefined,
  });
}
