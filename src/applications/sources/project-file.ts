import { posix } from "node:path";
import { unlessRefused, type TypeKind } from "../../base/index.ts";
import { parseElement, type XmlElement } from "../../xml/index.ts";
import { joinPath, type FileTree } from "./file-tree.ts";

export interface ProjectItem {
  readonly kind: TypeKind;
  readonly path: string;
  readonly fullName: string;
}

/** A `.btproj`, in the MSBuild format or that of BizTalk 2004 and 2006, or a `.csproj` that one refers to. */
export interface Project {
  readonly path: string;
  readonly guid: string | undefined;
  readonly assembly: string;
  readonly version: string | undefined;
  /** The files that all this was read from. */
  readonly files: readonly string[];
  readonly items: readonly ProjectItem[];
  /** The C# of a `.csproj`. */
  readonly codeFiles: readonly string[];
  readonly referencedPaths: readonly string[];
  readonly referencedGuids: readonly string[];
  /** In lower case. */
  readonly referencedAssemblies: ReadonlySet<string>;
}

const kindsByExtension: ReadonlyMap<string, TypeKind> = new Map([
  [".xsd", "schema"],
  [".btm", "map"],
  [".btp", "pipeline"],
  [".odx", "orchestration"],
]);

export function kindOfFile(path: string): TypeKind | undefined {
  return kindsByExtension.get(posix.extname(path).toLowerCase());
}

export function isProjectFile(path: string): boolean {
  return /\.btproj$/i.test(path);
}

export function canBeReferenced(path: string): boolean {
  return /\.(bt|cs)proj$/i.test(path);
}

/** Undefined if it is malformed, which `check` reports. */
export function readProject(tree: FileTree, path: string): Project | undefined {
  const root = unlessRefused(() => parseElement(tree.read(path), { file: path }));
  if (root === undefined) return undefined;
  const locate = (written: string | undefined): string | undefined =>
    written === undefined ? undefined : tree.locate(joinPath(path, unescapePath(written)));
  const settings = [
    ...root.childrenNamed("PropertyGroup"),
    ...root.descendants("ProjectCommon"),
    ...root.childrenNamed("BIZTALK"),
  ];
  const setting = (...names: string[]): string | undefined =>
    settings.map((group) => valueOf(group, ...names)).find((value) => value !== undefined);
  const assembly = setting("AssemblyName") ?? posix.parse(path).name;
  const defaultNamespace = setting("RootNamespace", "DefaultNamespace") ?? assembly;
  const entries = [...root.childrenNamed("ItemGroup").flatMap((group) => group.children), ...root.descendants("File")];

  const items = entries.filter(isCompiled).flatMap((entry): ProjectItem[] => {
    const file = locate(valueOf(entry, "Include", "RelPath"));
    const kind = file && kindOfFile(file);
    if (!kind) return [];
    const name = valueOf(entry, "TypeName", "Type") ?? posix.parse(file).name.replace(/\W/g, "_");
    return [{ kind, path: file, fullName: `${valueOf(entry, "Namespace") ?? defaultNamespace}.${name}` }];
  });

  const versionFile = entries
    .map((entry) => valueOf(entry, "Include") ?? "")
    .filter((written) => /AssemblyInfo\.cs$/i.test(written))
    .flatMap((written) => locate(written) ?? [])
    .map((file) => ({ file, version: assemblyVersionIn(tree.read(file)) }))
    .find(({ version }) => version !== undefined);
  const references = [...root.descendants("Reference"), ...root.descendants("ProjectReference")];
  return {
    path,
    guid: setting("ProjectGuid")?.toLowerCase(),
    assembly,
    version: setting("AssemblyVersion") ?? versionFile?.version,
    files: versionFile ? [path, versionFile.file] : [path],
    items,
    codeFiles: entries
      .filter((entry) => !isProjectFile(path) && (entry.is("Compile") || entry.is("File")))
      .flatMap((entry) => locate(valueOf(entry, "Include", "RelPath")) ?? [])
      .filter((file) => /\.cs$/i.test(file)),
    referencedPaths: references.flatMap((reference) => locate(projectPathOf(reference)) ?? []).filter(canBeReferenced),
    referencedGuids: references.flatMap((reference) => valueOf(reference, "Project")?.toLowerCase() ?? []),
    referencedAssemblies: new Set(references.map(assemblyOf)),
  };
}

/** One format has child elements where the other has attributes. */
function valueOf(element: XmlElement, ...names: readonly string[]): string | undefined {
  return names.map((name) => (element.attribute(name) ?? element.child(name)?.text)?.trim()).find(Boolean);
}

function isCompiled(entry: XmlElement): boolean {
  if (entry.is("File")) return (entry.attribute("BuildAction") ?? "Compile") === "Compile";
  return /^(Schema|Map|Pipeline|XLang|BtsCompile)$/i.test(entry.local);
}

function assemblyOf(reference: XmlElement): string {
  return (valueOf(reference, "AssemblyName", "Name", "Include") ?? "").split(",")[0]!.toLowerCase();
}

/** A reference to a built assembly leads to the project beside its `bin` folder, if that has the same name. */
function projectPathOf(reference: XmlElement): string | undefined {
  if (reference.is("ProjectReference")) return reference.attribute("Include");
  return valueOf(reference, "HintPath")?.replace(/(?:bin|obj)\\(?:.*\\)?([^\\]+)\.dll$/i, "$1.btproj");
}

/** MSBuild writes special characters as `%28`. */
function unescapePath(path: string): string {
  return path.replace(/%([0-7][0-9a-f])/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

function assemblyVersionIn(source: Buffer): string | undefined {
  // Only ASCII matters here, and this reads it from every encoding that Visual Studio saves.
  const text = source.toString("latin1").replaceAll("\0", "");
  return /^[^/\n]*\[\s*assembly\s*:\s*(?:System\.Reflection\.)?AssemblyVersion\s*\(\s*"([\d.]+)"/m.exec(text)?.[1];
}
