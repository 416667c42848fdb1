import { basename } from "node:path";
import { LineCounter, parseDocument, visit } from "yaml";
import { builtInAdapters, type Adapter } from "../../adapters/index.ts";
import { WaybillError } from "../../base/index.ts";
import { mask, secretEndings } from "../../sso/index.ts";
import { decodeText } from "../../xml/index.ts";
import { readBindings } from "../bindings/binding-file.ts";
import { expandMaster, type Definitions } from "../bindings/master.ts";
import { carriedIn } from "../carried/carried-settings.ts";
import { bindingFilesIn, importsIn } from "../bundle-layers.ts";
import { createBundle, type Bundle } from "../bundle.ts";
import { environmentOf, isSettingsFile } from "../settings/files.ts";
import { leavesOf, textOf, type Scalar, type Setting } from "../settings/setting.ts";
import { secretNameOf, secretReference, Variables } from "../settings/variables.ts";
import { readYaml } from "../settings/yaml-file.ts";
import { maySniff, sniff } from "../sources/sniff.ts";
import { isPlaceholder, maskByName, maskByValue } from "./mask-bindings.ts";
import { isMarkedSecret, looksSecret, type Path } from "./secret-settings.ts";

interface Cleaned {
  readonly text: string;
  /** What was taken out, by the name that now stands for it. */
  readonly typed: ReadonlyMap<string, string>;
}

const commentedSecret = new RegExp(`^([ \\t]*#.*(?:${secretEndings})\\d*\\s*[:=] *)(?!\\$\\{|\\*{6})\\S.*$`, "gim");

/** The bundle with each typed password replaced by its name. The values that are in use are then in `typed`, in memory. */
export function withoutSecrets(bundle: Bundle, adapters: readonly Adapter[] = builtInAdapters): Bundle {
  const files = new Map(bundle.files);
  const typed = new Map<string, string>();
  const clean = (path: string, isInUse: boolean, how: (text: string) => Cleaned): void => {
    const before = decodeText(files.get(path)!);
    const after = how(before);
    if (after.text !== before) files.set(path, Buffer.from(after.text));
    if (isInUse) for (const [name, text] of after.typed) typed.set(name, text);
  };
  const carried = carriedIn(bundle);
  const inUse = [...(bundle.bindings === undefined ? bindingFilesIn(bundle) : [bundle.bindings]), ...importsIn(bundle)];
  // In the order in which they are laid over one another.
  for (const path of new Set([...inUse, ...files.keys()])) {
    if (inUse.includes(path) || (maySniff(path) && sniff(files.get(path)!) === "bindings"))
      clean(path, inUse.includes(path), (text) =>
        cleanBindings(text, path, adapters, carried.definitionsFor(path, bundle.env)),
      );
  }
  const settingsFiles = [...files.keys()].filter(isSettingsFile);
  const main = settingsFiles.find((path) => environmentOf(path) === undefined);
  const name =
    (main && textOf(readYaml(decodeText(files.get(main)!), main).value, "name")) ?? basename(bundle.baseFolder);
  for (const path of settingsFiles) {
    const env = environmentOf(path);
    // Ports have names of their own across applications, and nothing else has.
    const nameOf = (keys: Path): string =>
      secretNameOf([env ?? [], /^(send|receive)Ports$/.test(keys[0]!) ? [] : name, keys].flat());
    clean(path, env === undefined || env.toLowerCase() === bundle.env?.toLowerCase(), (text) =>
      cleanYaml(text, path, adapters, nameOf),
    );
  }
  if ([...files].every(([path, bytes]) => bytes === bundle.files.get(path))) return bundle;
  return {
    ...createBundle({ ...bundle, files }),
    typed: new Map([...(bundle.typed ?? []), ...typed]),
    secrets: new Map([...(bundle.secrets ?? []), ...typed]),
  };
}

function cleanYaml(saved: string, file: string, adapters: readonly Adapter[], nameOf: (path: Path) => string): Cleaned {
  const text = saved.replace(/\r(?!\n)/g, "\n");
  const { value: settings } = readYaml(text, file);
  // Loading refuses such a file, so it is never stored or exported.
  if (settings === undefined) return { text: saved, typed: new Map() };
  const typed = new Map<string, string>();
  /** By place, as an alias is another path to the same text. */
  const names = new Map<string, string>();
  for (const [path, { value, place }] of leavesOf(settings)) {
    const at = `${place.line}:${place.column}`;
    const written = String(value as Scalar);
    if (value === null || value === "" || typeof value === "boolean" || names.has(at) || isPlaceholder(written))
      continue;
    if (!isMarkedSecret(path, adapters) && !looksSecret(path, written)) continue;
    names.set(at, nameOf(path));
    typed.set(nameOf(path), written);
  }

  const lineCounter = new LineCounter();
  const pieces: string[] = [];
  let copied = 0;
  visit(names.size > 0 ? parseDocument(text, { lineCounter, uniqueKeys: false }) : null, {
    Scalar(_key, { range }) {
      const [start, end] = range!;
      const { line, col } = lineCounter.linePos(start);
      const name = names.get(`${line}:${col}`);
      if (name === undefined) return;
      const lineEnds = text.slice(start, end).replace(/[^\n]/g, "");
      pieces.push(text.slice(copied, start), JSON.stringify(secretReference(name)), lineEnds);
      // A comment beside a password is apt to hold the one before it.
      copied = end + (lineEnds === "" ? (/^[ \t]+#.*/.exec(text.slice(end))?.[0].length ?? 0) : 0);
    },
  });
  return { text: [...pieces, text.slice(copied)].join("").replace(commentedSecret, `$1${mask}`), typed };
}

/** Each setting that the stars change is a secret, whatever its adapter makes of the options. */
function cleanBindings(saved: string, file: string, adapters: readonly Adapter[], definitions: Definitions): Cleaned {
  // It is stored as UTF-8.
  const text = saved.replace(/^(<\?xml[^>]*?encoding\s*=\s*["'])[\w-]+/, "$1utf-8");
  const leavesIn = (xml: string): Map<string, [Path, Setting]> => {
    const { value } = readBindings(expandMaster(Buffer.from(xml), file, definitions), file, {
      adapters: builtInAdapters,
      variables: new Variables({}),
    });
    return new Map(leavesOf(value).map((leaf) => [secretNameOf(leaf[0]), leaf]));
  };
  let masked = maskByName(text);
  const before = leavesIn(text);
  let after = masked === text ? before : leavesIn(masked);
  const remaining = [...after.values()].flatMap(([path, { value }]) =>
    typeof value === "string" && !value.includes(mask) && !isPlaceholder(value) && isMarkedSecret(path, adapters)
      ? value
      : [],
  );
  if (remaining.length > 0) after = leavesIn((masked = maskByValue(masked, remaining)));
  if (masked === text) return { text: saved, typed: new Map() };

  const typed = new Map<string, string>();
  for (const [name, [, { value, place }]] of before) {
    const now = after.get(name)?.[1].value;
    if (now === value || value === null) continue;
    if (typeof now === "string" && now.includes(mask)) typed.set(name, String(value as Scalar));
    else {
      const message = `A password cannot be taken out of this file without changing ${name}.`;
      throw new WaybillError("secrets.entangled", { message, hint: "Write ${secret:NAME} in its place.", ...place });
    }
  }
  return { text: masked, typed };
}
