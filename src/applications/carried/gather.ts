import { posix } from "node:path";
import { findingOf, groupBy, WaybillError, type Finding } from "../../base/index.ts";
import { secretEndings, secretsIn } from "../../sso/index.ts";
import { decodeText, parseElement, type XmlElement } from "../../xml/index.ts";
import { secretNameOf, secretReference } from "../settings/variables.ts";
import type { FileTree } from "../sources/file-tree.ts";
import * as files from "./settings-files.ts";
import type { Column, Values } from "./settings-files.ts";

/** The settings of one project of the Deployment Framework. Of two columns for one environment, the later wins. */
export interface Deployment {
  readonly folder: string;
  readonly ssoApplication: string | undefined;
  readonly columns: readonly Column[];
}

/** As a bundle holds it: with the names of secrets in the place of passwords. */
export interface Content {
  readonly deployments: readonly Deployment[];
  readonly hostSettings: Values;
}

export interface Gathered {
  readonly content: Content;
  /** The files that it came from. */
  readonly paths: readonly string[];
  readonly secrets: ReadonlyMap<string, string>;
  readonly findings: readonly Finding[];
}

const placeholderOfPassword = new RegExp(
  `(?:${secretEndings})\\d*(?:\\s+vt=[^>$]{1,30})?(?:>|&(?:amp;)*gt;|\\s*=\\s*["']?)\\s*\\$\\{([^}]+)\\}`,
  "gi",
);

export function isWithin(folder: string, path: string): boolean {
  return folder === "." || path.startsWith(`${folder}/`);
}

/** Reads the settings files in a tree. `owner` begins the names of its secrets. */
export function gather(tree: FileTree, owner: string): Gathered {
  const candidates = tree.paths().filter(files.isCarriedFile);
  const paths: string[] = [];
  const findings: Finding[] = [];
  const secrets = new Map<string, string>();
  const read = <T>(path: string, reader: (root: XmlElement) => T | undefined): T[] => {
    try {
      const result = reader(parseElement(tree.read(path), { file: path }));
      if (result === undefined) return [];
      paths.push(path);
      return [result];
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error;
      // The parser's message may quote a password.
      const message = error.code.startsWith("xml.") ? "The XML is malformed here." : findingOf(error).message;
      findings.push({ ...findingOf(error.at({ file: path })), message });
      paths.push(path);
      return [];
    }
  };
  const masters = candidates.some((path) => !files.isHostConfiguration(path))
    ? tree.paths().filter((path) => /binding[^/]*\.xml$/i.test(path))
    : [];
  const passwords = new Set(
    masters.flatMap((path) =>
      Array.from(decodeText(tree.read(path)).matchAll(placeholderOfPassword), ([, name]) => name!.toLowerCase()),
    ),
  );
  const withoutPasswords = (values: Values, scope: readonly string[]): Values =>
    values.map(([name, value]) => {
      const found = passwords.has(name.toLowerCase()) || /pass$/i.test(name) ? [value] : secretsIn(name, value);
      if (found.every((text) => /^(\$\{[^}]*\}|true|false)?$/i.test(text))) return [name, value];
      const secret = secretNameOf([owner, ...scope, name]);
      secrets.set(secret, value);
      return [name, secretReference(secret)];
    });

  const projects = candidates.filter(files.isDeploymentProject);
  const homeOf = (path: string): string =>
    projects
      .map((project) => posix.dirname(project))
      .filter((folder) => isWithin(folder, path))
      .sort((a, b) => b.length - a.length)[0] ?? posix.dirname(path.replace(/(^|\/)EnvironmentSettings\//i, "$1"));
  // An export is made from the spreadsheet, and may be older.
  const columns = [
    ...candidates.filter(files.mayBeExport).map((path) => ({
      path,
      found: read(path, (root) => (root.is("settings") ? files.readExport(root) : undefined)),
    })),
    ...candidates
      .filter(files.isSpreadsheet)
      .map((path) => ({ path, found: read(path, files.readSpreadsheet).flat() })),
  ].filter(({ found }) => found.length > 0);
  const deployments = [...groupBy(columns, ({ path }) => homeOf(path))].map(([folder, own]) => ({
    folder,
    ssoApplication: projects
      .filter((path) => posix.dirname(path) === folder)
      .flatMap((path) => read(path, files.ssoApplicationOf))[0],
    columns: own
      .flatMap(({ found }) => found)
      .map(({ names, values }) => ({
        names,
        values: withoutPasswords(
          values,
          [folder, names.at(-1) ?? "default"].filter((step) => step !== "."),
        ),
      })),
  }));
  // The sorted paths put the 64-bit host last, so that it wins.
  const hostSettings = candidates
    .filter(files.isHostConfiguration)
    .flatMap((path) => read(path, files.readHostConfiguration).flat());
  return {
    content: { deployments, hostSettings: withoutPasswords(hostSettings, ["settings"]) },
    paths,
    secrets,
    findings,
  };
}
