import { posix } from "node:path";
import { blocks, WaybillError, type Compiled, type Finding, type Sources } from "../../base/index.ts";
import type { SchemaLoader } from "../../schemas/index.ts";
import { parseElement } from "../../xml/index.ts";
import { readMapFile, type MapFile } from "./map-file.ts";
import { loadSide, type Side } from "./sides.ts";
import { generateStylesheet, type GeneratedStylesheet } from "./stylesheet.ts";

/** A `.btm` as XSLT: either made from its links, or the file that it names instead. */
export type Translation = {
  readonly source: Side;
  readonly target: Side;
  /** .NET class names by namespace, from the map's extension XML. */
  readonly classes: ReadonlyMap<string, string>;
} & ({ readonly generated: GeneratedStylesheet } | { readonly customFile: string });

export function translateMap(path: string, sources: Sources, loader: SchemaLoader): Compiled<Translation> {
  const file = readMapFile(sources.read(path), path);
  const { value: source, findings: sourceFindings } = loadSide(file.source, loader, path);
  const { value: target, findings: targetFindings } = loadSide(file.target, loader, path);
  if (!source || !target) return { value: undefined, findings: [...sourceFindings, ...targetFindings] };

  const { xslt, extensions } = file.custom;
  const classes = extensions
    ? readExtensions(findCustom(extensions, "extension XML", file, sources), sources)
    : new Map();
  if (xslt) {
    const customFile = findCustom(xslt, "XSLT", file, sources);
    const findings = file.usesSaxon ? laterVersion(customFile, sources) : [];
    return { value: findings.some(blocks) ? undefined : { source, target, classes, customFile }, findings };
  }
  const generated = generateStylesheet(file, source, target);
  const { findings } = generated;
  return { value: findings.some(blocks) ? undefined : { source, target, classes, generated }, findings };
}

/** The Mapper often saves a full path on its author's machine, so ever shorter ends of it are tried beside the map. */
function findCustom(written: string, what: string, file: MapFile, sources: Sources): string {
  const steps = written.split(/[\\/]/);
  const isFull = /^([a-z]:|[\\/])/i.test(written);
  const candidates = isFull ? steps.map((_, index) => posix.join(...steps.slice(index))).slice(1) : [written];
  const [found] = candidates.flatMap((candidate) => sources.findFile(candidate, file.path) ?? []);
  if (found !== undefined) return found;
  throw new WaybillError("map.missing-file", {
    message: `The map's custom ${what} "${written}" is not among the application's files.`,
    hint: "Add it, or correct the path.",
    symbol: written,
    ...file.custom.place,
  });
}

function readExtensions(path: string, sources: Sources): Map<string, string> {
  const bindings = parseElement(sources.read(path), { file: path }).descendants("ExtensionObject");
  return new Map(
    bindings.map((binding) => {
      const [namespace, className] = [binding.attribute("Namespace"), binding.attribute("ClassName")];
      if (namespace && className) return [namespace, className.trim()];
      const message = "An ExtensionObject needs both a Namespace and a ClassName.";
      throw new WaybillError("map.bad-extension", { message, hint: "Add the one that it lacks.", ...binding.place });
    }),
  );
}

/** Under Saxon a later version means what it says. BizTalk's own engine reads any stylesheet as XSLT 1.0. */
function laterVersion(path: string, sources: Sources): Finding[] {
  const root = parseElement(sources.read(path), { file: path });
  const symbol = `XSLT ${root.attribute("version")}`;
  if (!(Number(root.attribute("version")) >= 2)) return [];
  const message = `The stylesheet is ${symbol}, for Saxon, and only XSLT 1.0 is supported. Rewrite it in XSLT 1.0, or the map in TypeScript.`;
  return [{ code: "map.xslt-version", kind: "unsupported", message, symbol, ...root.place }];
}
