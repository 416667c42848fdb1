import { blocks, didYouMean, nearest, WaybillError } from "../base/index.ts";
import { splitMessageType, type Context } from "../messages/index.ts";
import type { DocumentType, SchemaCatalog, SchemaLoader } from "../schemas/index.ts";
import type { JsonType } from "./json/json-type.ts";
import type { PipelineEnvironment } from "./request.ts";

/** The message types that an application's pipelines know: its deployed schemas, and what waybill.yaml declares. */
export class MessageTypes {
  readonly catalog: SchemaCatalog;
  /** By their names under `messages`. */
  readonly declared = new Map<string, DocumentType>();
  readonly json = new Map<string, JsonType>();
  readonly #loader: SchemaLoader;

  constructor({ catalog, loader }: PipelineEnvironment) {
    this.catalog = catalog;
    this.#loader = loader;
  }

  /** The roots that a setting names: by a name under `messages`, a .NET name, a path or a message type. */
  named(name: string, from: string): readonly DocumentType[] {
    const declared = this.declared.get(name);
    if (declared) return [declared];
    const deployed = this.catalog.allByTypeName(name, from);
    if (deployed.length > 0) return deployed;
    const [location = name, root] = name.split(/(?<=\.xsd)#/i);
    const { value: schema, findings } = this.#loader.resolve(location, from);
    const wanted = root ?? /\+([^,]+)/.exec(name)?.[1];
    const roots = schema?.documents.filter((document) => wanted === undefined || document.root?.name === wanted) ?? [];
    const withDeclarations = [...this.declared.values()];
    if (roots.length > 0) return roots.map((one) => withDeclarations.find(({ root }) => root === one.root) ?? one);
    const byType = this.catalog.byMessageType(name);
    if (byType) return [byType];

    const symbol = name.split(",")[0]!;
    const fault = findings.find((finding) => blocks(finding) && finding.file !== from);
    if (fault) {
      const message = `The schema ${symbol} cannot be used. ${fault.file}: ${fault.message}`;
      throw new WaybillError("pipeline.bad-schema", { message, symbol });
    }
    const known = [...this.declared.keys(), ...this.catalog.documents.flatMap(({ typeName }) => typeName ?? [])];
    const hint = didYouMean(symbol, known) ?? "Add the project that holds it, or give the path of its .xsd.";
    const message = schema ? `The schema ${location} has no such root.` : `There is no schema ${symbol}.`;
    throw new WaybillError("pipeline.schema-not-found", { message, hint, symbol });
  }

  /** The schema that a property of the message names, if it has that property. */
  namedBy(context: Context, key: string): DocumentType | undefined {
    const name = context.text(key);
    if (!name) return undefined;
    const found = this.declared.get(name) ?? this.catalog.byTypeName(name);
    if (found) return found;
    throw new WaybillError("pipeline.schema-not-found", {
      message: `The property ${key} names the schema ${name.split(",")[0]}, which is not deployed.`,
      hint: "Deploy that schema, then resume the message.",
    });
  }

  /** The deployed schema of a type. Where several define it, the message's context may say which it means. */
  deployed(messageType: string, context: Context): DocumentType | undefined {
    try {
      return this.catalog.byMessageType(messageType);
    } catch (error) {
      const meant = ["XMLNORM.DocumentSpecName", "BTS.SchemaStrongName"]
        .flatMap((key) => this.catalog.allByTypeName(context.text(key) ?? ""))
        .find((document) => document.messageType === messageType);
      if (meant) return meant;
      throw error;
    }
  }

  /** The schema of a type, from among those `listed` if there are any. Throws if there is none. */
  require(messageType: string, listed: readonly DocumentType[], context: Context): DocumentType {
    const found =
      listed.length > 0 ? listed.find((one) => one.messageType === messageType) : this.deployed(messageType, context);
    if (!found) throw this.unknown(messageType, listed);
    return found;
  }

  unknown(messageType: string, listed: readonly DocumentType[]): WaybillError {
    const known = (listed.length > 0 ? listed : this.catalog.documents).map((document) => document.messageType);
    const rootOf = (type: string): string => splitMessageType(type).local;
    const shown = messageType.slice(0, 300);
    const near = known.find((type) => rootOf(type) === rootOf(messageType)) ?? nearest(shown, known);
    const fault = listed.length > 0 ? "is not among the schemas that the pipeline lists" : "has no deployed schema";
    const remedy =
      listed.length > 0 ? "add its schema to the list" : 'declare it under "messages" or deploy its schema';
    return new WaybillError("pipeline.unknown-type", {
      message: `The message type ${shown} ${fault}.${near ? ` The nearest known type is ${near}.` : ""}`,
      hint: `Correct the root element and its namespace, or ${remedy}.`,
      symbol: shown,
    });
  }
}
