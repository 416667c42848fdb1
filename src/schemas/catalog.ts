import { groupBy, nearestTo, WaybillError, type Sources } from "../base/index.ts";
import { classNameOf } from "./properties.ts";
import type { DocumentType, Promotion, Schema, SchemaProperty } from "./schema.ts";

/** A message type from waybill.yaml. */
export interface DeclaredType {
  readonly messageType: string;
  readonly promotions: readonly Promotion[];
  /** The root of a schema that it stands for, if it names one. */
  readonly document?: DocumentType | undefined;
}

/** The first collation takes 8 ms, and few applications have two versions. */
function newerFirst(a: Schema, b: Schema): number {
  const [first, second] = [a.dotNet?.version ?? "", b.dotNet?.version ?? ""];
  return first === second ? 0 : second.localeCompare(first, "en", { numeric: true });
}

/** The deployed schemas of an application. */
export class SchemaCatalog {
  readonly properties: readonly SchemaProperty[];
  readonly #propertyFiles: ReadonlyMap<SchemaProperty, string>;
  readonly #sources: Sources | undefined;
  readonly #byMessageType: ReadonlyMap<string, DocumentType[]>;
  readonly #bySchemaName: Map<string, DocumentType[]>;
  /** What `byMessageType` has settled on. A declaration settles its type from the start. */
  readonly #chosen = new Map<string, DocumentType>();

  /** `sources` decides between projects that define the same .NET name. */
  constructor(schemas: Iterable<Schema> = [], sources?: Sources) {
    const all = [...new Set(schemas)];
    this.#sources = sources;
    this.properties = all.flatMap((schema) => schema.properties);
    this.#propertyFiles = new Map(all.flatMap(({ properties, path }) => properties.map((one) => [one, path])));
    const newestFirst = all.sort(newerFirst);
    const documents = newestFirst.flatMap((schema) => schema.documents);
    this.#byMessageType = groupBy(documents, ({ messageType }) => messageType);
    this.#bySchemaName = groupBy(documents, ({ schema }) => schema?.dotNet?.fullName ?? "");
    this.#bySchemaName.delete("");
  }

  /** Every deployed type, in every version. */
  get documents(): DocumentType[] {
    return [...new Set([...this.#chosen.values(), ...[...this.#byMessageType.values()].flat()])];
  }

  /** Deploys a type from waybill.yaml. Its promotions are added to those of its schema, if one is deployed. */
  declare({ messageType, promotions, document }: DeclaredType): DocumentType {
    const deployed = document ?? this.byMessageType(messageType) ?? withoutSchema(messageType);
    const kept = deployed.promotions.filter(
      (old) => !promotions.some(({ property }) => property.key === old.property.key),
    );
    const declared = { ...deployed, promotions: [...kept, ...promotions] };
    this.#chosen.set(messageType, declared);
    return declared;
  }

  /** The highest version. Throws if different schemas define the type. */
  byMessageType(messageType: string): DocumentType | undefined {
    const chosen = this.#chosen.get(messageType);
    if (chosen) return chosen;
    const candidates = this.#byMessageType.get(messageType) ?? [];
    // A root that one schema includes from another is still one definition.
    const isHome = ({ schema, root }: DocumentType): boolean => schema?.path === root?.place.file;
    const definitions = candidates.some(isHome) ? candidates.filter(isHome) : candidates;
    const names = new Set(definitions.map(({ typeName, root }) => typeName ?? root?.place.file));
    if (names.size > 1) {
      throw new WaybillError("schema.ambiguous", {
        message: `Several schemas define the message type ${messageType}: ${[...names].join(", ")}.`,
        hint: "Remove all but one, or name the one to use in the pipeline's document schemas.",
      });
    }
    if (definitions[0]) this.#chosen.set(messageType, definitions[0]);
    return definitions[0];
  }

  /** By .NET name, which may be assembly-qualified. The name of a schema with several roots gives its first. */
  byTypeName(name: string, from?: string): DocumentType | undefined {
    return this.allByTypeName(name, from)[0];
  }

  /** The same, but the name of a schema with several roots gives them all. */
  allByTypeName(name: string, from?: string): DocumentType[] {
    const [typeName = "", assembly, ...details] = name.split(",").map((part) => part.trim());
    const [schemaName = "", rootName] = typeName.split("+");
    const version = details.find((detail) => detail.startsWith("Version="))?.slice("Version=".length);
    const nearest = from === undefined ? undefined : this.#sources?.findType("schema", schemaName, from);
    const preferences: ((document: DocumentType) => boolean)[] = [
      ({ schema }) => schema?.dotNet?.assembly === assembly,
      (document) => document.version === version,
      ({ schema }) => schema?.path === nearest,
    ];
    const isNamed = ({ root }: DocumentType): boolean => rootName === undefined || classNameOf(root!) === rootName;
    let found = this.#bySchemaName.get(schemaName)?.filter(isNamed) ?? [];
    for (const preferred of preferences) if (found.some(preferred)) found = found.filter(preferred);
    return found.filter(({ schema }) => schema === found[0]?.schema).map((document) => this.#asDeclared(document));
  }

  /** By .NET name or by key. Where several schemas define it, the one nearest to the file `from` wins. */
  property(name: string, from?: string): SchemaProperty | undefined {
    const found = this.properties.filter(({ dotNetName, key }) => dotNetName === name || key === name);
    return (from === undefined ? found : nearestTo(from, found, (one) => this.#propertyFiles.get(one)))[0];
  }

  #asDeclared(document: DocumentType): DocumentType {
    const chosen = this.#chosen.get(document.messageType);
    return chosen && chosen.root === document.root ? chosen : document;
  }
}

function withoutSchema(messageType: string): DocumentType {
  return {
    messageType,
    typeName: undefined,
    strongName: undefined,
    version: undefined,
    schema: undefined,
    root: undefined,
    promotions: [],
    distinguished: [],
    bodyPath: undefined,
  };
}
