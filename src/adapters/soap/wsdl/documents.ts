import { WaybillError, type Sources } from "../../../base/index.ts";
import { parseElement, xsdNamespace, type XmlElement } from "../../../xml/index.ts";

export const wsdlNamespace = "http://schemas.xmlsoap.org/wsdl/";

/** Where a WSDL and what it imports are read from. */
export interface WsdlFiles {
  read(path: string): Buffer;
  find(location: string, from: string): string | undefined;
  /** The files in the same folder. */
  beside(path: string): readonly string[];
}

export function filesIn(sources: Sources): WsdlFiles {
  const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);
  return {
    read: (path) => sources.read(path),
    find: (location, from) => sources.findFile(location, from) ?? sources.findType("schema", location, from),
    beside: (path) => sources.paths().filter((other) => folderOf(other) === folderOf(path)),
  };
}

/** An import or an include, with the attribute that holds its location. */
export interface Link {
  readonly element: XmlElement;
  readonly attribute: "location" | "schemaLocation";
  readonly location: string;
}

/** The schemas of a document: itself, or those under `types`. */
export function schemasIn(root: XmlElement): XmlElement[] {
  if (root.is("schema", xsdNamespace)) return [root];
  return root.childrenNamed("types").flatMap((types) => types.childrenNamed("schema", xsdNamespace));
}

export function linksIn(root: XmlElement): Link[] {
  const elements = [
    ...root.childrenNamed("import", wsdlNamespace),
    ...schemasIn(root).flatMap(({ children }) => children),
  ];
  return elements.flatMap((element) => {
    const attribute = element.namespace === wsdlNamespace ? "location" : "schemaLocation";
    const location = element.attribute(attribute);
    return location ? [{ element, attribute, location }] : [];
  });
}

/** A WSDL with all that it imports. */
export class WsdlDocuments {
  /** By path. The first is the WSDL itself. */
  readonly roots = new Map<string, XmlElement>();
  /** The document that each import or include leads to. */
  readonly targets = new Map<XmlElement, XmlElement>();
  readonly #files: WsdlFiles;

  constructor(path: string, files: WsdlFiles) {
    this.#files = files;
    const root = this.#open(path);
    if (!root.is("definitions", wsdlNamespace)) {
      throw new WaybillError("wsdl.not-a-wsdl", {
        message: `The root element is <${root.local}>, so this is not a WSDL 1.1 document.`,
        hint: "Give the document that the service's address with ?wsdl gives.",
        ...root.place,
      });
    }
    // This grows as it is walked.
    for (const [from, document] of this.roots)
      for (const link of linksIn(document)) this.targets.set(link.element, this.#follow(link, from));
  }

  get definitions(): XmlElement[] {
    return [...this.roots.values()].filter((root) => root.is("definitions", wsdlNamespace));
  }

  get schemas(): XmlElement[] {
    return [...this.roots.values()].flatMap(schemasIn);
  }

  #open(path: string): XmlElement {
    if (!this.roots.has(path)) this.roots.set(path, parseElement(this.#files.read(path), { file: path }));
    return this.roots.get(path)!;
  }

  #follow(link: Link, from: string): XmlElement {
    const path = this.#files.find(link.location, from) ?? this.#savedCopyOf(link, from);
    if (path !== undefined) return this.#open(path);
    throw new WaybillError("wsdl.missing-import", {
      message: `The import "${link.location}" cannot be found.`,
      hint: "Save that document in the same folder as the WSDL, and import the WSDL from there.",
      symbol: link.location,
      ...link.element.place,
    });
  }

  /** Visual Studio saves a service's documents under new names. Its map says which, and otherwise their namespaces may. */
  #savedCopyOf({ element, attribute, location }: Link, from: string): string | undefined {
    const rootsOf = (name: RegExp): XmlElement[] =>
      this.#files
        .beside(from)
        .filter((file) => file !== from && name.test(file))
        .map((file) => parseElement(this.#files.read(file), { file }));
    const entry = rootsOf(/(^|\W)Reference\.(svc)?map$/i)
      .flatMap((map) => map.descendants())
      .find((each) => (each.attribute("SourceUrl") ?? each.attribute("url")) === location);
    const mapped = entry && this.#files.find(entry.attribute("FileName") ?? entry.attribute("filename") ?? "", from);
    if (mapped !== undefined || !element.is("import")) return mapped;
    const fitting = rootsOf(attribute === "location" ? /\.wsdl$/i : /\.xsd$/i).filter(
      (root) => root.attribute("targetNamespace") === element.attribute("namespace"),
    );
    return fitting.length === 1 ? fitting[0]!.file : undefined;
  }
}
