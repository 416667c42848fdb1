import type { Compiled, Place, Services, Sources } from "../../base/index.ts";
import type { DotNet, Embedding, Type, TypeDefinition, TypeSyntax } from "../../dotnet/index.ts";
import type { MessageMap } from "../../maps/index.ts";
import { messageTypeOf } from "../../messages/index.ts";
import type { DocumentType, SchemaCatalog, SchemaLoader } from "../../schemas/index.ts";
import { ContextProperties, type PipelineCompiler, type Property } from "../../pipelines/index.ts";
import { Contents, elementOf, xmlDocument } from "./contents.ts";
import { XlangLanguage } from "./language.ts";
import { libraryTypes } from "./library.ts";
import type { MessageKind, PartKind } from "./message-view.ts";
import { candidatesFor, OdxFiles } from "./odx-files.ts";
import { missing, Refusal, unusable } from "./refusal.ts";

export interface OrchestrationCompilerOptions {
  readonly sources: Sources;
  readonly loader: SchemaLoader;
  readonly catalog: SchemaCatalog;
  readonly pipelines: PipelineCompiler;
  /** By .NET name. `from` is the file that names it. */
  readonly maps: { find(name: string, from: string): Promise<Compiled<MessageMap>> };
  /** Opens the application's C# with these types added. It is called once. */
  readonly dotNet: (types: TypeDefinition[]) => Promise<DotNet>;
  /** Through which role links ask about parties. */
  readonly services?: Services;
  /** The names of the classes that users have written in TypeScript. */
  readonly standIns?: Iterable<string>;
}

const anySchema = "Microsoft.XLANGs.BaseTypes.Any";

/** What the orchestrations of one application draw on, by the names that XLANG/s gives to things. */
export class Toolkit {
  readonly options: OrchestrationCompilerOptions;
  readonly embedding: Embedding;
  readonly contents: Contents;
  readonly language: XlangLanguage;
  readonly files: OdxFiles;
  readonly #properties: ContextProperties;
  readonly #standIns: ReadonlySet<string>;

  static async open(options: OrchestrationCompilerOptions): Promise<Toolkit> {
    const properties = new ContextProperties(options.catalog);
    const dotNet = await options.dotNet(libraryTypes(properties, () => toolkit.contents));
    const toolkit: Toolkit = new Toolkit(options, dotNet.embedding(), properties);
    return toolkit;
  }

  private constructor(options: OrchestrationCompilerOptions, embedding: Embedding, properties: ContextProperties) {
    this.options = options;
    this.embedding = embedding;
    this.contents = new Contents(embedding);
    this.language = new XlangLanguage(embedding);
    this.files = new OdxFiles(options.sources, embedding);
    this.#properties = properties;
    this.#standIns = new Set(options.standIns);
  }

  /** Whether a call on this type might never return. */
  isUserCode({ name, isFromSource, kind }: Type): boolean {
    if (kind === "null" || kind === "array" || kind === "missing") return false;
    const isOurs =
      /^(System\.(?!Data\.|Threading\.|Text\.RegularExpressions\.|Xml\.Xsl\.)|Microsoft\.XLANGs\.(?!BaseTypes\.Party$))/.test(
        name,
      );
    return isFromSource || !isOurs || this.#standIns.has(name);
  }

  property(name: string, namespace: string, at: Place): Property {
    const found = candidatesFor(name, namespace)
      .map((candidate) => this.#properties.find(candidate, at.file))
      .find(Boolean);
    if (!found) throw missing("context property", name, at);
    return found;
  }

  /** The full name of a map or a pipeline, if the application has a file for it. */
  fullNameOf(
    kind: "map" | "pipeline" | "schema",
    name: string,
    namespace: string,
    { file = "" }: Place,
  ): string | undefined {
    const { sources } = this.options;
    const found = candidatesFor(name, namespace).flatMap((candidate) => {
      const path = sources.findType(kind, candidate, file);
      return path === undefined ? [] : [{ candidate, isListed: sources.typeOf(path) !== undefined }];
    });
    return (found.find(({ isListed }) => isListed) ?? found.at(-1))?.candidate;
  }

  messageKind(syntax: TypeSyntax, namespace: string): MessageKind {
    const defined = this.files.find("messagetype", this.embedding.typeText(syntax), namespace, syntax.at.file!);
    if (!defined)
      return { isMultiPart: false, parts: [{ name: "body", index: 0, ...this.#content(syntax, namespace) }] };
    const parts = defined.syntax.parts
      .toSorted((a, b) => Number(b.isBody) - Number(a.isBody))
      .map(({ name, type }, index) => ({ name, index, ...this.#content(type, defined.namespace) }));
    return { isMultiPart: true, parts };
  }

  #content(syntax: TypeSyntax, namespace: string): Omit<PartKind, "name" | "index"> {
    const name = this.embedding.typeText(syntax);
    if (name === anySchema) return { type: undefined, documents: [], messageTypes: [] };
    const documents = name.startsWith("System.") ? undefined : this.#documents(name, namespace, syntax.at);
    if (documents) return { type: undefined, documents, messageTypes: documents.map(({ messageType }) => messageType) };
    const { value: type } = this.embedding.findType(syntax, namespace);
    if (!type) throw missing("schema, message type or class", name, syntax.at);
    const faults = this.embedding.objects.faultsIn(type, syntax.at);
    if (faults.length > 0) throw new Refusal(faults);
    const root = type.name === xmlDocument || elementOf(type) ? undefined : this.embedding.objects.rootOf(type);
    const messageType = root ? messageTypeOf(root.namespace, root.name) : elementOf(type);
    return { type, documents: [], messageTypes: messageType === undefined ? [] : [messageType] };
  }

  /** A schema's roots, or the one that `Schema.Root` names. */
  #documents(name: string, namespace: string, at: Place): readonly DocumentType[] | undefined {
    const dot = name.lastIndexOf(".");
    const readings = [
      { schemaName: name, root: "" },
      { schemaName: name.slice(0, Math.max(dot, 0)), root: name.slice(dot + 1) },
    ];
    for (const { schemaName, root } of readings.filter((reading) => reading.schemaName !== "")) {
      const fullName = schemaName.startsWith("BTS.")
        ? schemaName
        : this.fullNameOf("schema", schemaName, namespace, at);
      if (fullName === undefined) continue;
      const { value: schema, findings } = this.options.loader.resolve(fullName, at.file!);
      if (!schema && schemaName.startsWith("BTS.")) continue;
      if (!schema) throw unusable("schema", fullName, findings, at);
      const isNamed = ({ root: element }: DocumentType): boolean =>
        root === "" || root === element?.info.rootTypeName || root === element?.name.replace(/[^\p{L}\d_]/gu, "_");
      if (schema.documents.some(isNamed)) return schema.documents.filter(isNamed);
    }
    return undefined;
  }
}
