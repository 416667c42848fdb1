import { WaybillError, type Place } from "../../base/index.ts";
import { parseElement, type XmlElement } from "../../xml/index.ts";

/** How a link pairs the loop levels of its two ends. */
export type LevelMatching = "flatten" | "top-down" | "bottom-up";
/** What a link takes from its source node. */
export type LinkCopy = "text" | "name" | "all-text";

/** Each end is a functoid's id or the path of a schema node. */
export interface LinkEntry {
  readonly id: string;
  readonly from: string;
  readonly to: string;
  readonly copy: LinkCopy;
  readonly matching: LevelMatching;
  readonly place: Place;
}

export interface ParameterEntry {
  readonly isLink: boolean;
  /** A link's id, or the constant. */
  readonly value: string;
  readonly guid: string | undefined;
}

export interface Script {
  readonly language: string;
  readonly code: string;
  readonly className: string | undefined;
  readonly method: string | undefined;
  readonly place: Place;
}

export interface FunctoidEntry {
  readonly id: string;
  /** The kind of functoid, which BizTalk calls its FID. A custom one that has none goes by its class id. */
  readonly fid: string;
  readonly name: string | undefined;
  readonly parameters: readonly ParameterEntry[];
  readonly script: Script | undefined;
  /** Cells name parameters by their guids. */
  readonly table: { readonly gated: boolean; readonly rows: readonly (readonly string[])[] } | undefined;
  readonly place: Place;
}

export interface Page {
  readonly name: string;
  readonly links: readonly LinkEntry[];
  readonly functoids: readonly FunctoidEntry[];
}

export interface MapOptions {
  readonly defaults: "all" | "required" | "none";
  readonly optimizeValueMapping: boolean;
  readonly preserveSequenceOrder: boolean;
  readonly treatElementsAsRecords: boolean;
  readonly copyInstructions: boolean;
  /** The attributes of `xsl:output`. */
  readonly output: Readonly<Record<string, string | undefined>>;
}

/** A `.btm` as it is written, before any name in it is resolved. */
export interface MapFile {
  readonly path: string;
  readonly source: XmlElement;
  readonly target: XmlElement;
  readonly options: MapOptions;
  readonly pages: readonly Page[];
  readonly constants: readonly { readonly path: string; readonly value: string; readonly place: Place }[];
  readonly usesSaxon: boolean;
  readonly custom: { readonly xslt?: string; readonly extensions?: string; readonly place?: Place };
}

const defaultPrecedence = ["CSharp", "ExternalAssembly", "VbNet", "JScript", "XsltCallTemplate", "Xslt"];

export function readMapFile(bytes: Buffer, path: string): MapFile {
  const root = parseElement(bytes, { file: path });
  const [source, target] = [root.child("SrcTree"), root.child("TrgTree")];
  if (root.local !== "mapsource" || !source || !target) {
    throw new WaybillError("map.not-a-map", {
      message: "This is not a BizTalk map, whose root is <mapsource> and holds <SrcTree> and <TrgTree>.",
      hint: "Open and save a BizTalk 2002 map in a later Mapper first.",
      ...root.place,
    });
  }
  const enabled = root.child("ScriptTypePrecedence")?.children.filter((type) => isYes(type, "Enabled"));
  const precedence = enabled?.map((type) => type.local) ?? defaultPrecedence;
  const custom = root.child("CustomXSLT");
  return {
    path,
    source,
    target,
    options: readOptions(root),
    pages: listed(root, "Pages").map((page, index) => ({
      name: page.attribute("Name") ?? `Page ${index + 1}`,
      links: listed(page, "Links").map(readLink),
      functoids: listed(page, "Functoids").map((functoid) => readFunctoid(functoid, precedence)),
    })),
    constants: listed(root.child("TreeValues"), "ConstantValues").map((constant) => ({
      path: constant.attribute("Query") ?? "",
      value: (constant.attribute("value") ?? "").replace(/^<empty>$/, ""),
      place: constant.place,
    })),
    usesSaxon: /saxon/i.test(root.attribute("XsltEngine") ?? ""),
    custom: {
      xslt: custom?.attribute("XsltPath") || undefined,
      extensions: custom?.attribute("ExtObjXmlPath") || undefined,
      place: custom?.place,
    },
  };
}

function readOptions(root: XmlElement): MapOptions {
  const setting = (...names: string[]): string | undefined => {
    const wanted = names.map((name) => name.toLowerCase());
    const value = root.attributes.find(({ local }) => wanted.includes(local.toLowerCase()))?.value;
    return value === "" || value?.toLowerCase() === "none" ? undefined : value;
  };
  const defaults = setting("GenerateDefaultFixedNodes")?.toLowerCase();
  return {
    defaults: defaults === "no" ? "none" : defaults === "requireddefaults" ? "required" : "all",
    optimizeValueMapping: isYes(root, "OptimizeValueMapping"),
    preserveSequenceOrder: isYes(root, "PreserveSequenceOrder"),
    treatElementsAsRecords: isYes(root, "TreatElementsAsRecords"),
    copyInstructions: isYes(root, "CopyPIs"),
    output: {
      method: setting("method")?.toLowerCase() ?? "xml",
      version: setting("xmlVersion") ?? "1.0",
      "omit-xml-declaration": setting("OmitXmlDeclaration")?.toLowerCase() ?? "yes",
      encoding: setting("XsltEncoding", "encoding"),
      indent: setting("indent")?.toLowerCase(),
      standalone: setting("standalone")?.toLowerCase(),
      "cdata-section-elements": setting("cdata-section-elements", "CDataSectionElements"),
      "doctype-public": setting("doctype-public", "DocTypePublic"),
      "doctype-system": setting("doctype-system", "DocTypeSystem"),
      "media-type": setting("media-type", "MediaType"),
    },
  };
}

function readLink(link: XmlElement): LinkEntry {
  const copy = link.attribute("Compiler-Copy-Directive") ?? "";
  const matching = link.attribute("Compiler-Directive") ?? "";
  return {
    id: link.attribute("LinkID") ?? "",
    from: link.attribute("LinkFrom") ?? "",
    to: link.attribute("LinkTo") ?? "",
    copy: /name/i.test(copy) ? "name" : /sub|mixed|content/i.test(copy) ? "all-text" : "text",
    matching: /top/i.test(matching) ? "top-down" : /bottom/i.test(matching) ? "bottom-up" : "flatten",
    place: link.place,
  };
}

function readFunctoid(functoid: XmlElement, precedence: readonly string[]): FunctoidEntry {
  const scripts = listed(functoid, "ScripterCode").map((script) => ({
    language: script.attribute("Language") ?? "",
    code: script.text,
    className: script.attribute("Class"),
    method: script.attribute("Function"),
    place: script.place,
  }));
  const fid = functoid.attribute("Functoid-FID") ?? "";
  const table = functoid.child("TableLoopingData");
  return {
    id: functoid.attribute("FunctoidID") ?? "",
    fid: fid === "0" ? (functoid.attribute("Functoid-CLSID") ?? fid) : fid,
    name: functoid.attribute("Functoid-Name"),
    parameters: listed(functoid, "Input-Parameters").map((parameter) => ({
      isLink: parameter.attribute("Type")?.toLowerCase() === "link",
      value: parameter.attribute("Value") ?? "",
      guid: parameter.attribute("Guid")?.toLowerCase(),
    })),
    // The Mapper keeps the text of each language that was ever chosen.
    script: precedence.flatMap((language) => scripts.filter((script) => script.language === language))[0],
    table: table && {
      gated: isYes(table, "Gated"),
      rows: table.children.map((row) => row.children.map((cell) => cell.attribute("Value")?.toLowerCase() ?? "")),
    },
    place: functoid.place,
  };
}

function listed(parent: XmlElement | undefined, list: string): readonly XmlElement[] {
  return parent?.child(list)?.children ?? [];
}

function isYes(element: XmlElement, attribute: string): boolean {
  return element.attribute(attribute)?.toLowerCase() === "yes";
}
