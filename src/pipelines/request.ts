import type { Place, Services, Sources } from "../base/index.ts";
import type { MessageMap } from "../maps/index.ts";
import type { PropertyDefinition, PropertyType } from "../messages/index.ts";
import type { RuleEngine } from "../rules/index.ts";
import type { SchemaCatalog, SchemaLoader } from "../schemas/index.ts";
import type { ComponentClasses } from "./csharp/component-classes.ts";

/** Evaluates a user's module and gives its default export. It is called only where the component runs. */
export type ComponentLoader = () => Promise<unknown>;

/** The application that pipelines are compiled for. */
export interface PipelineEnvironment {
  readonly sources: Sources;
  readonly loader: SchemaLoader;
  readonly catalog: SchemaCatalog;
  /** Keys and certificates are read from here when first used, so that they never enter a bundle. */
  readonly baseFolder: string;
  /** Users' components, by their name in waybill.yaml or by the .NET class that they stand in for. */
  readonly components?: ReadonlyMap<string, ComponentLoader>;
  /** The components that are in the application's C#. See `loadComponentClasses`. */
  readonly classes?: ((catalog: SchemaCatalog) => ComponentClasses) | undefined;
  /** What those can ask of the node. */
  readonly services?: Services;
  readonly rules?: () => Promise<RuleEngine>;
}

/** Where something was configured. */
export interface Origin {
  /** The file. Relative paths and .NET names are resolved from it. */
  readonly from: string;
  /** The place of a value, by the keys that lead to it from the request. */
  readonly placeOf?: (keys: readonly (string | number)[]) => Place;
}

/** The pipeline of one port or location. */
export interface PipelineRequest extends Origin {
  /** A default pipeline, a .btp by .NET name or path, or a list of `name` and `{ name: settings }`. */
  readonly use: string | readonly unknown[];
  /** Overrides from YAML, by setting or by component. They win over `data`. */
  readonly settings?: Readonly<Record<string, unknown>> | undefined;
  /** Overrides from a binding file: the text of `ReceivePipelineData` or `SendPipelineData`. */
  readonly data?: string | undefined;
  /** The port's maps. They run after a receive pipeline, and before a send pipeline. */
  readonly maps?: readonly MessageMap[] | undefined;
}

/** An entry under `messages` in waybill.yaml. */
export interface MessageDeclaration extends Origin {
  readonly name: string;
  readonly type?: string | undefined;
  /** An .xsd, or a JSON Schema. */
  readonly schema?: string | undefined;
  /** Which root of the .xsd, if it has several. */
  readonly root?: string | undefined;
  /** Defaults to "json" with a .json schema, and otherwise to "xml". */
  readonly format?: "xml" | "json" | undefined;
  readonly promote?: Readonly<Record<string, string | PromotedPath>> | undefined;
}

export interface PromotedPath {
  readonly path: string;
  readonly type?: PropertyType | undefined;
}

export interface DeclaredType {
  readonly messageType: string;
  /** The promoted properties whose type is known. */
  readonly properties: readonly PropertyDefinition[];
}
