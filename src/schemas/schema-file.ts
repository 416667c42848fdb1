import { WaybillError, findingOf, type Finding, type Sources } from "../base/index.ts";
import { parseElement, xmlNamespace, xsdNamespace, type XmlElement } from "../xml/index.ts";
import { builtInSchemas } from "./built-in-schemas.ts";
import { biztalkNamespace, type Annotation } from "./model.ts";

/** An `xs:import`, `xs:include` or `xs:redefine`. `file` is undefined if its location leads nowhere. */
export interface Link {
  readonly node: XmlElement;
  readonly file: SchemaFile | undefined;
}

export interface SchemaFile {
  readonly path: string;
  readonly node: XmlElement;
  readonly targetNamespace: string;
  readonly links: readonly Link[];
  /** What is wrong with its links. */
  readonly findings: readonly Finding[];
}

const linkNames = new Set(["import", "include", "redefine"]);

/** Finds and parses the .xsd files of an application, each once. */
export class SchemaFiles {
  readonly #sources: Sources;
  readonly #opened = new Map<string, SchemaFile | WaybillError>();

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  /** The path of the schema that `from` names by relative path or .NET name. A built-in schema's is its name. */
  locate(location: string, from: string): string | undefined {
    const builtIn = location.split(/[,+]/)[0]!.trim();
    return (
      this.#sources.findFile(location, from) ??
      this.#sources.findType("schema", location, from) ??
      this.#sources.findFile(location.replaceAll("%20", " "), from) ??
      (builtInSchemas.has(builtIn) ? builtIn : undefined)
    );
  }

  open(path: string): SchemaFile {
    const opened = this.#opened.get(path);
    if (opened instanceof WaybillError) throw opened;
    if (opened) return opened;
    try {
      const builtIn = builtInSchemas.get(path);
      const node = parseElement(builtIn ?? this.#sources.read(path), { file: path });
      return this.adopt(node, path, (file) => this.#opened.set(path, file));
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error;
      this.#opened.set(path, error.at({ file: path }));
      throw error.at({ file: path });
    }
  }

  /** `register` is called before the links are followed, as they may lead back here. */
  adopt(node: XmlElement, path: string, register?: (file: SchemaFile) => void): SchemaFile {
    if (node.namespace !== xsdNamespace || node.local !== "schema") {
      throw new WaybillError("schema.not-a-schema", {
        message: `The root element is <${node.local}>, so this is not an XML schema.`,
        hint: `The root must be <schema> in the namespace ${xsdNamespace}. Convert an XDR schema or a DTD to XSD first.`,
        ...node.place,
      });
    }
    const links: Link[] = [];
    const findings: Finding[] = [];
    const file = { path, node, targetNamespace: node.attribute("targetNamespace") ?? "", links, findings };
    register?.(file);
    for (const child of partsOf(node)) {
      if (linkNames.has(child.local)) links.push({ node: child, file: this.#follow(child, path, findings) });
    }
    return file;
  }

  #follow(link: XmlElement, from: string, findings: Finding[]): SchemaFile | undefined {
    const location = link.attribute("schemaLocation");
    const path = location === undefined ? undefined : this.locate(location, from);
    try {
      if (path !== undefined) return this.open(path);
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error;
      findings.push(findingOf(error));
      return undefined;
    }
    if (link.attribute("namespace") === xmlNamespace) return this.open(xmlNamespace);
    // As in .NET, a location is only a hint. Whatever is needed from it is reported where it is used.
    if (location !== undefined) {
      findings.push({ ...findingOf(missingSchema(location), "warning"), ...link.place });
    }
    return undefined;
  }
}

export function missingSchema(location: string): WaybillError {
  return new WaybillError("schema.not-found", {
    message: `The schema "${location}" is not among the application's files.`,
    hint: "Add it, or the project that defines it. A schema is never fetched from a URL.",
    symbol: location,
  });
}

/** The children that XSD gives a meaning to. */
export function partsOf(node: XmlElement): XmlElement[] {
  return node.children.filter((child) => child.namespace === xsdNamespace && child.local !== "annotation");
}

export function partOf(node: XmlElement, ...names: readonly string[]): XmlElement | undefined {
  return node.children.find((child) => child.namespace === xsdNamespace && names.includes(child.local));
}

/** BizTalk's annotations of these names on a node. */
export function annotationsOf(node: XmlElement, ...names: readonly string[]): XmlElement[] {
  return node.children
    .filter((child) => child.local === "annotation")
    .flatMap((annotation) => annotation.children.flatMap((appinfo) => appinfo.children))
    .filter((child) => child.namespace === biztalkNamespace && names.includes(child.local));
}

export function infoOf(node: XmlElement, ...names: readonly string[]): Annotation {
  const attributes = annotationsOf(node, ...names).flatMap((annotation) => annotation.attributes);
  return Object.fromEntries(attributes.map(({ local, value }) => [local, value]));
}
