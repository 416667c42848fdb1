import {
  blocks,
  compiledOrRefused,
  findingOf,
  WaybillError,
  withinStack,
  type Compiled,
  type DotNetType,
  type Finding,
  type Sources,
} from "../base/index.ts";
import type { XmlElement } from "../xml/index.ts";
import { RootAnnotations } from "./annotations.ts";
import { builtInSchemas } from "./built-in-schemas.ts";
import { anyType } from "./built-in-types.ts";
import { ComponentSet } from "./component-set.ts";
import { flatFileOf } from "./flat-file/read-layout.ts";
import { messageTypeOf, type Element } from "./model.ts";
import { classNameOf, defineProperty } from "./properties.ts";
import { infoOf, missingSchema, SchemaFiles, type SchemaFile } from "./schema-file.ts";
import type { DocumentType, Schema, SchemaProperty } from "./schema.ts";

/** Compiles the schemas of one application. Each file is parsed and compiled once. */
export class SchemaLoader {
  readonly #sources: Sources;
  readonly #files: SchemaFiles;
  readonly #compiled = new Map<string, Compiled<Schema>>();

  constructor(sources: Sources) {
    this.#sources = sources;
    this.#files = new SchemaFiles(sources);
  }

  load(path: string): Compiled<Schema> {
    let compiled = this.#compiled.get(path);
    if (compiled === undefined) {
      // Annotations that lead back to this file find nothing, rather than going round for ever.
      this.#compiled.set(path, { value: undefined, findings: [] });
      const builtIn = { fullName: path, assembly: undefined, version: undefined };
      const dotNet = builtInSchemas.has(path) ? builtIn : this.#sources.typeOf(path);
      compiled = compiledOrRefused(() => this.#compile(this.#files.open(path), dotNet));
      this.#compiled.set(path, compiled);
    }
    return compiled;
  }

  /** The schema that the file `from` names, by relative path or by .NET name. */
  resolve(location: string, from: string): Compiled<Schema> {
    const path = this.#files.locate(location, from) ?? this.#files.locate(location.replace(/\+[^,]*/, ""), from);
    if (path !== undefined) return this.load(path);
    return { value: undefined, findings: [findingOf(missingSchema(location).at({ file: from }))] };
  }

  /** A schema that stands as an element inside the file `from`. */
  inline(node: XmlElement, from: string): Compiled<Schema> {
    return compiledOrRefused(() => this.#compile(this.#files.adopt(node, from), undefined));
  }

  #compile(file: SchemaFile, dotNet: DotNetType | undefined): Compiled<Schema> {
    return withinStack("The schema", file.node, () => this.#build(file, dotNet));
  }

  #build(file: SchemaFile, dotNet: DotNetType | undefined): Compiled<Schema> {
    const components = new ComponentSet(file);
    const { findings, ownElements: elements } = components;
    const { path, targetNamespace } = file;
    const info = infoOf(file.node, "schemaInfo");
    const kind =
      info.schema_type === "property" ? "property" : info.standard === "Flat File" ? "flat-file" : "document";
    const properties = kind === "property" ? elements.map((element) => defineProperty(element, dotNet, findings)) : [];
    const documents: DocumentType[] = [];
    const schema: Schema = {
      path,
      dotNet,
      targetNamespace,
      kind,
      info,
      elements,
      documents,
      properties,
      components,
      file,
    };

    const roots = kind === "property" ? [] : rootsOf(schema, findings);
    for (const root of roots) {
      const { node, file: home } = components.definitionOf(root);
      const annotations = new RootAnnotations(root, node, home, (location, from) => this.#properties(location, from));
      const { promotions, distinguished, bodyPath } = annotations;
      const names = namesOf(dotNet, roots.length > 1 ? root : undefined);
      documents.push({ messageType: messageTypeOf(root), ...names, schema, root, promotions, distinguished, bodyPath });
      findings.push(...annotations.findings);
    }
    if (kind === "flat-file" && !findings.some(blocks)) findings.push(...documents.flatMap(layoutFindings));
    return { value: findings.some(blocks) ? undefined : schema, findings };
  }

  #properties(location: string, from: string): readonly SchemaProperty[] | undefined {
    return this.resolve(location, from).value?.properties;
  }
}

/** A global element that is only a field is there to be referred to, so it needs no layout of its own. */
function layoutFindings(document: DocumentType): Finding[] {
  try {
    if (document.root?.type.kind === "complex" && document.root.type !== anyType) flatFileOf(document);
    return [];
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
    return [
      findingOf(
        error.at({ file: document.schema?.path }),
        error.code.endsWith("unsupported") ? "unsupported" : "invalid",
      ),
    ];
  }
}

function rootsOf({ elements, info, file }: Schema, findings: Finding[]): readonly Element[] {
  const reference = info.root_reference;
  if (!reference) return elements;
  const root = elements.find(({ name }) => name === reference);
  if (root) return [root];
  const message = `root_reference names "${reference}", which is not a global element, so all of those are roots. Correct it.`;
  findings.push({ code: "schema.unknown-root", kind: "warning", message, ...file.node.place });
  return elements;
}

function namesOf(
  dotNet: DotNetType | undefined,
  oneOfSeveral: Element | undefined,
): Pick<DocumentType, "typeName" | "strongName" | "version"> {
  if (dotNet === undefined) return { typeName: undefined, strongName: undefined, version: undefined };
  const { fullName, assembly, version } = dotNet;
  const typeName = oneOfSeveral ? `${fullName}+${classNameOf(oneOfSeveral)}` : fullName;
  const strongName = [typeName, assembly, assembly && version && `Version=${version}`].filter(Boolean).join(", ");
  return { typeName, strongName, version };
}
