import { addToGroup, findingOf, unlessRefused, WaybillError, type Finding, type Sources } from "../../base/index.ts";
import type { Embedding } from "../../dotnet/index.ts";
import { decodeText, encodingOfMark, parseElement, type XmlElement } from "../../xml/index.ts";
import { Parser } from "./parser.ts";
import { inShape } from "./refusal.ts";
import { shapeNameAt } from "./shape-names.ts";
import type { Definition, DefinitionOf } from "./syntax.ts";

export interface OdxFile {
  readonly path: string;
  readonly definitions: readonly Defined[];
  readonly findings: readonly Finding[];
  /** The names of its shapes, by their id in the designer. */
  readonly shapeNames: () => ReadonlyMap<string, string>;
}

export interface Defined<Syntax extends Definition = Definition> {
  readonly fullName: string;
  readonly namespace: string;
  readonly syntax: Syntax;
  readonly file: OdxFile;
}

const designerData = /^[ \t]*#if __DESIGNER_DATA([^]*?)^[ \t]*#endif.*/m;
const errorLine = /^[ \t]*#error\b(.*)$/gm;

/** The full names that a name can stand for in a namespace, the nearest first. */
export function candidatesFor(name: string, namespace: string): string[] {
  const outer = Array.from(`${namespace}.`.matchAll(/\./g), ({ index }) => `${namespace.slice(0, index)}.${name}`);
  return [...outer.reverse(), name];
}

/** The .odx files of an application. Each is parsed once, when something that it may define is looked for. */
export class OdxFiles {
  readonly #sources: Sources;
  readonly #embedding: Embedding;
  readonly #texts = new Map<string, string>();
  readonly #files = new Map<string, OdxFile>();
  #pathsByName: Map<string, string[]> | undefined;

  constructor(sources: Sources, embedding: Embedding) {
    this.#sources = sources;
    this.#embedding = embedding;
  }

  open(path: string): OdxFile {
    let file = this.#files.get(path);
    if (!file) this.#files.set(path, (file = this.#parse(path)));
    return file;
  }

  /** Where several files define it, the one nearest to `from` wins. */
  find<Kind extends Definition["kind"]>(
    kind: Kind,
    name: string,
    namespace: string,
    from: string,
  ): Defined<DefinitionOf<Kind>> | undefined {
    const paths = (this.#pathsByName ??= this.#index()).get(name.slice(name.lastIndexOf(".") + 1)) ?? [];
    const wanted = candidatesFor(name, namespace);
    const nearness = (path: string): number => (path === from ? Number.MAX_SAFE_INTEGER : sharedLength(path, from));
    const found = [...new Set([from, ...paths])].flatMap((path) =>
      this.open(path)
        .definitions.filter((defined): defined is Defined<DefinitionOf<Kind>> => defined.syntax.kind === kind)
        .filter(({ fullName }) => wanted.includes(fullName))
        .map((defined) => ({ defined, rank: wanted.indexOf(defined.fullName), path })),
    );
    return found.sort((a, b) => a.rank - b.rank || nearness(b.path) - nearness(a.path))[0]?.defined;
  }

  #index(): Map<string, string[]> {
    const index = new Map<string, string[]>();
    for (const path of this.#sources.paths().filter((each) => /\.odx$/i.test(each))) {
      const code = this.text(path).replace(designerData, "");
      for (const [, name] of code.matchAll(
        /\b(?:porttype|messagetype|correlationtype|service|transaction)\s+@?([^\s{]+)/g,
      ))
        addToGroup(index, name!, path);
    }
    return index;
  }

  text(path: string): string {
    if (!this.#texts.has(path)) {
      const bytes = this.#sources.read(path);
      const encoding = encodingOfMark(bytes);
      // A stray byte in a comment does not stop BizTalk, so UTF-8 is read leniently.
      const text =
        encoding && encoding.codePage !== 65001 ? unlessRefused(() => decodeText(bytes, encoding)) : undefined;
      this.#texts.set(path, (text ?? bytes.toString()).replace(/^\ufeff/, "").replace(/\r\n?/g, "\n"));
    }
    return this.#texts.get(path)!;
  }

  #parse(path: string): OdxFile {
    const text = this.text(path);
    const whole = text.replace(designerData, (data) => data.replace(/[^\n]+/g, ""));
    const findings = unfinishedIn(whole, path);
    const definitions: Defined[] = [];
    let names: Map<string, string> | undefined;
    const file: OdxFile = { path, definitions, findings, shapeNames: () => (names ??= shapeNamesIn(text)) };
    try {
      new Parser(this.#embedding.parser(whole.replace(errorLine, ""), { file: path })).module(
        (namespace, syntax, fault) => {
          if (fault) {
            const message = inShape(shapeNameAt(fault, syntax, file.shapeNames()), fault.message);
            throw new WaybillError(fault.code, { message }).at(fault);
          }
          definitions.push({ fullName: `${namespace}.${syntax.name}`, namespace, syntax, file });
        },
      );
    } catch (error) {
      if (!(error instanceof WaybillError || error instanceof RangeError)) throw error;
      const fault = error instanceof WaybillError ? findingOf(error) : { file: path };
      const problem = error instanceof WaybillError ? error.message : "It is nested too deeply.";
      const message = `${problem} Correct the orchestration, and save it again.`;
      if (findings.length === 0) findings.push({ ...fault, code: "xlang.syntax", kind: "invalid", message });
    }
    return file;
  }
}

function sharedLength(one: string, other: string): number {
  const [steps, others] = [one.split("/"), other.split("/")];
  const differs = steps.findIndex((step, index) => step !== others[index]);
  return differs < 0 ? steps.length : differs;
}

/** The designer leaves `#error` wherever a design is incomplete. */
function unfinishedIn(code: string, file: string): Finding[] {
  const all = code.split("\n").flatMap((line, index): Finding[] => {
    const said = /^\s*#error\b(.*)/.exec(line)?.[1];
    const message = `The design is unfinished, so BizTalk would not build it: ${said?.trim()} Complete it in the designer.`;
    return said === undefined ? [] : [{ code: "xlang.unfinished", kind: "invalid", message, file, line: index + 1 }];
  });
  const causes = all.filter(({ message }) => !message.includes("Errors exist for one or more children"));
  return causes.length > 0 ? causes : all.slice(0, 1);
}

/** The designer's data gives only names, so an orchestration runs without it. */
function shapeNamesIn(text: string): Map<string, string> {
  const names = new Map<string, string>();
  const xml = /<om:MetaModel[^]*<\/om:MetaModel>/.exec(text)?.[0];
  const visit = (element: XmlElement): void => {
    const name = element.children.find((child) => child.attribute("Name") === "Name")?.attribute("Value");
    if (name) names.set(element.attribute("OID") ?? "", name);
    element.children.forEach(visit);
  };
  if (xml) unlessRefused(() => visit(parseElement(xml)));
  return names;
}
