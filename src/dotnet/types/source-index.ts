import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { unescape } from "node:querystring";
import { nearestTo, unlessRefused, WaybillError, type Sources } from "../../base/index.ts";
import { parseElement } from "../../xml/index.ts";
import { Encoding } from "../runtime/encoding.ts";
import { parseFile } from "../syntax/parser.ts";
import type { TypeDeclaration } from "../syntax/tree.ts";

// What BizTalk's build writes beside its artifacts is not helper code.
const helperFile = /(?<!\.(?:btm|xsd|btp|odx))\.cs$/i;
const declarationPattern =
  /\b(?:class|struct|interface|enum)\s+@?([\p{L}\w]+)|\bdelegate\s[^;({]*?\b(\w+)\s*(?:<[\w\s,]*>\s*)?\(|\bnamespace\s+([\p{L}\w.]+)|\b(\w+)\s*(?:<[\w\s,]*>\s*)?\(\s*this\s/gu;

interface Scan {
  readonly filesByType: Map<string, Set<string>>;
  readonly filesByExtensionMethod: Map<string, Set<string>>;
  readonly namespaces: Set<string>;
}

/** The types in an application's C# files. A quick scan says where a name may be, and only those files are parsed. */
export class SourceIndex {
  private readonly sources: Sources | undefined;
  private readonly parsed = new Map<string, readonly TypeDeclaration[] | WaybillError>();
  private texts: Map<string, Map<string, string>> | undefined;
  private scanned: Scan | undefined;

  constructor(sources: Sources | undefined) {
    this.sources = sources;
  }

  /** The declaration nearest to `from`, with its other parts if it is partial. */
  find(fullName: string, arity: number, from?: string): TypeDeclaration[] {
    const found = this.typesIn(this.scan.filesByType.get(lastPart(fullName))).filter(
      (type) => fullNameOf(type) === fullName && type.typeParameters.length === arity,
    );
    const nearest = nearestTo(from, found, (type) => type.at.file)[0];
    if (!nearest?.modifiers.has("partial")) return nearest ? [nearest] : [];
    const project = this.projectOf(nearest);
    return found.filter((type) => type.modifiers.has("partial") && this.projectOf(type) === project);
  }

  withExtensionMethod(name: string): TypeDeclaration[] {
    return this.typesIn(this.scan.filesByExtensionMethod.get(name));
  }

  /** The texts in each .resx file, by name. */
  resources(): Map<string, Map<string, string>> {
    const textsIn = (file: string): Map<string, string> => {
      const entries = parseElement(this.sources!.read(file), { file }).childrenNamed("data");
      const texts = entries.filter((entry) => !entry.attribute("type") && !entry.attribute("mimetype"));
      return new Map(texts.map((entry) => [entry.attribute("name") ?? "", entry.child("value")?.text ?? ""]));
    };
    const files = this.sources?.paths().filter((path) => /\.resx$/i.test(path)) ?? [];
    // A broken file of another project must not stop this one.
    return (this.texts ??= new Map(
      files.flatMap((file) => unlessRefused(() => [[file, textsIn(file)] as const]) ?? []),
    ));
  }

  /** The files that projects embed in their assemblies, by the names that those give them. */
  embeddedFiles(): Map<string, Buffer> {
    const { sources } = this;
    const filesIn = (file: string): [string, Buffer][] => {
      const project = parseElement(sources!.read(file), { file });
      const root = project.descendants("RootNamespace")[0]?.text.trim();
      return project.descendants("EmbeddedResource").flatMap((item): [string, Buffer][] => {
        const written = unescape(item.attribute("Include") ?? "");
        const path = /\.resx$/i.test(written) ? undefined : sources!.findFile(written, file);
        const steps = (item.child("Link")?.text ?? written).split(/[\\/]/);
        // A folder's name becomes an identifier, and a file's does not.
        const folders = steps.slice(0, -1).map((step) => step.replace(/[^\p{L}\w.]|(?<=^|\.)(?=\d)/gu, "_"));
        const name = item.child("LogicalName")?.text ?? [root || [], folders, steps.at(-1)].flat().join(".");
        return path === undefined ? [] : [[name, sources!.read(path)]];
      });
    };
    const projects = sources?.paths().filter((path) => /\.(cs|bt)proj$/i.test(path)) ?? [];
    return new Map(projects.flatMap((file) => unlessRefused(() => filesIn(file)) ?? []));
  }

  isNamespace(name: string): boolean {
    return this.scan.namespaces.has(name);
  }

  /** Why a file that seems to declare this type could not be read. */
  syntaxErrorFor(typeName: string): WaybillError | undefined {
    const paths = [...(this.scan.filesByType.get(lastPart(typeName)) ?? [])];
    return paths.map((path) => this.parsed.get(path)).find((result) => result instanceof WaybillError);
  }

  private projectOf({ at }: TypeDeclaration): string | undefined {
    const folders = this.sources!.paths()
      .filter((path) => /\.csproj$/i.test(path))
      .map((path) => posix.dirname(path));
    return folders.filter((folder) => at.file!.startsWith(`${folder}/`)).sort((a, b) => b.length - a.length)[0];
  }

  private typesIn(paths: Iterable<string> = []): TypeDeclaration[] {
    return [...paths].flatMap((file) => {
      if (!this.parsed.has(file)) {
        try {
          this.parsed.set(file, parseFile(this.text(file), { file }));
        } catch (error) {
          if (!(error instanceof WaybillError)) throw error;
          this.parsed.set(file, error);
        }
      }
      const result = this.parsed.get(file)!;
      return result instanceof WaybillError ? [] : result;
    });
  }

  private get scan(): Scan {
    if (this.scanned) return this.scanned;
    const scan: Scan = { filesByType: new Map(), filesByExtensionMethod: new Map(), namespaces: new Set() };
    const add = (files: Map<string, Set<string>>, name: string, path: string): unknown =>
      files.set(name, (files.get(name) ?? new Set<string>()).add(path));
    for (const path of this.sources?.paths().filter((each) => helperFile.test(each)) ?? []) {
      let outer: string | undefined;
      for (const [, type, delegate, namespace, method] of this.text(path).matchAll(declarationPattern)) {
        if (method) add(scan.filesByExtensionMethod, method, path);
        else if (!namespace) add(scan.filesByType, type ?? delegate!, path);
        else {
          // The scan cannot tell whether a second namespace is inside the first, so it allows for both.
          for (const name of outer ? [namespace, `${outer}.${namespace}`] : [namespace]) {
            for (const prefix of prefixesOf(name)) scan.namespaces.add(prefix);
          }
          outer ??= namespace;
        }
      }
    }
    return (this.scanned = scan);
  }

  /** As the C# compiler reads a file: by its byte-order mark, else as UTF-8, else in the Windows code page. */
  private text(path: string): string {
    const bytes = this.sources!.read(path);
    return new Encoding(isUtf8(bytes) ? "utf-8" : "windows-1252").decodeMarked(bytes);
  }
}

export function fullNameOf({ namespace, name }: TypeDeclaration): string {
  return namespace.name ? `${namespace.name}.${name}` : name;
}

/** `A.B` gives `A` and `A.B`. */
export function prefixesOf(dotted: string): string[] {
  return dotted.split(".").map((_, index, parts) => parts.slice(0, index + 1).join("."));
}

export function lastPart(dotted: string): string {
  return dotted.slice(dotted.lastIndexOf(".") + 1);
}
