import { posix } from "node:path";
import { WaybillError, type Sources } from "../../base/index.ts";
import { parseElement, xsdNamespace, type XmlElement } from "../../xml/index.ts";
import { namespaces, refuse, required, unsupported, type QName } from "./names.ts";

/** What a SOAP binding says of the operations of a port type. */
export interface Binding {
  readonly portType: XmlElement;
  readonly isEncoded: boolean;
  readonly operations: readonly { readonly name: string; readonly action: string }[];
  /** The elements that hold the parts of a message, in the rpc style. */
  readonly rpcElements: readonly { readonly element: QName }[];
}

/** A WSDL with all that it imports. */
export interface Wsdl {
  readonly definitions: readonly XmlElement[];
  readonly schemas: readonly XmlElement[];
  readonly bindings: readonly Binding[];
}

export interface BpelOptions {
  readonly sources: Sources;
  readonly openWsdl: (path: string) => Wsdl;
}

/** The documents that a process imports. BPEL 1.1 has no imports, so there its namespaces lead to them. */
export function importsOf(process: XmlElement, { sources, openWsdl }: BpelOptions): Wsdl {
  const from = process.file!;
  const open = (path: string): Wsdl =>
    /\.xsd$/i.test(path)
      ? { definitions: [], bindings: [], schemas: [parseElement(sources.read(path), { file: path })] }
      : openWsdl(path);
  const finder = new Finder(sources, from);
  const paths =
    process.namespace === namespaces["1.1"]
      ? finder.implied(process)
      : process.childrenNamed("import", process.namespace).flatMap((each) => finder.imported(each));
  const all = [...new Set(paths)].map(open);
  return {
    definitions: all.flatMap(({ definitions }) => definitions),
    schemas: all.flatMap(({ schemas }) => schemas),
    bindings: all.flatMap(({ bindings }) => bindings),
  };
}

class Finder {
  readonly #sources: Sources;
  readonly #from: string;
  readonly #targets = new Map<string, string | undefined>();

  constructor(sources: Sources, from: string) {
    this.#sources = sources;
    this.#from = from;
  }

  imported(element: XmlElement): string[] {
    const type = required(element, "importType");
    if (type !== namespaces.wsdl && type !== xsdNamespace)
      unsupported(element, `The import type ${type}`, "Import WSDL 1.1 and XML Schema.");
    const [location, namespace = ""] = [element.attribute("location"), element.attribute("namespace")];
    const path = location && this.#sources.findFile(location.replaceAll("%20", " "), this.#from);
    const found = path ? [path] : this.#defining(namespace, type === xsdNamespace ? /\.xsd$/i : /\.wsdl$/i);
    if (found.length > 0 || location === undefined) return found;
    const message = `The import "${location}" is not among the application's files. Save it there; nothing is fetched.`;
    return refuse(element, "invalid", "missing-import", message, location);
  }

  implied(process: XmlElement): string[] {
    const declared = [process, ...process.descendants()].flatMap((each) => each.declaredNamespaces);
    return [...new Set(declared.map(({ uri }) => uri))].flatMap((uri) => this.#defining(uri, /\.(wsdl|xsd)$/i));
  }

  /** The files that define a namespace, and of those the ones nearest to the process. */
  #defining(namespace: string, kind: RegExp): string[] {
    const paths = this.#sources.paths().filter((path) => kind.test(path) && this.#targetOf(path) === namespace);
    const distance = (path: string): number => posix.relative(posix.dirname(this.#from), path).split("/").length;
    const least = Math.min(...paths.map(distance));
    return paths.filter((path) => distance(path) === least);
  }

  #targetOf(path: string): string | undefined {
    try {
      if (!this.#targets.has(path))
        this.#targets.set(path, parseElement(this.#sources.read(path)).attribute("targetNamespace"));
    } catch (error) {
      // It may be another project's, and what the process misses for it is reported where it is used.
      if (!(error instanceof WaybillError)) throw error;
    }
    return this.#targets.get(path);
  }
}
