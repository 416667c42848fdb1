import { blocks, type Finding, type Place, type Sources } from "../../base/index.ts";
import type { FindProperty } from "../../messages/index.ts";
import { PipelineCompiler } from "../../pipelines/index.ts";
import { SchemaCatalog, SchemaLoader, type Schema, type SchemaProperty } from "../../schemas/index.ts";
import type { Modules, UserModule } from "../modules/modules.ts";
import { messageSchema, moduleSchema } from "../settings/schema.ts";
import type { Setting } from "../settings/setting.ts";
import { kindOfFile } from "../sources/project-file.ts";
import { unitsOf, type Unit } from "./unit.ts";
import type { Verdicts } from "./verdicts.ts";

export interface PropertyInSchema {
  readonly property: SchemaProperty;
  readonly path: string;
}

interface Holdings {
  readonly sources: Sources;
  readonly modules: Modules;
  readonly baseFolder: string;
}

interface Deployed {
  readonly catalog: SchemaCatalog;
  readonly pipelines: PipelineCompiler;
  readonly propertiesByName: ReadonlyMap<string, readonly PropertyInSchema[]>;
}

/** The schemas, message types and pipelines that ports draw on. Nothing is read until a port needs it. */
export class Library {
  readonly declaredProperties = new Map<string, ReturnType<FindProperty>>();
  /** Warnings about schemas that no port names, but that a message might have needed. */
  readonly warnings: Finding[] = [];
  readonly userModules: { readonly kind: string; readonly module: UserModule }[] = [];
  readonly #components = new Map<string, UserModule["load"]>();
  readonly #modules: Modules;
  readonly #sources: Sources;
  readonly #schemas: SchemaLoader;
  readonly #baseFolder: string;
  #deployed: Deployed | undefined;

  constructor({ sources, modules, baseFolder }: Holdings, schemas: SchemaLoader) {
    this.#modules = modules;
    this.#sources = sources;
    this.#schemas = schemas;
    this.#baseFolder = baseFolder;
  }

  get pipelines(): PipelineCompiler {
    return this.#deploy().pipelines;
  }

  get loadedProperties(): readonly SchemaProperty[] {
    return this.#deployed?.catalog.properties ?? [];
  }

  /** By key, .NET name or bare name. */
  schemaPropertiesNamed(name: string): readonly PropertyInSchema[] {
    return this.#deploy().propertiesByName.get(name) ?? [];
  }

  /** Takes in the modules and message types of waybill.yaml. Call it before anything else. */
  async declare(settings: Setting, verdicts: Verdicts): Promise<void> {
    await this.#buildModules(settings, verdicts);
    this.#declareMessages(settings, verdicts);
  }

  async #buildModules(settings: Setting, verdicts: Verdicts): Promise<void> {
    const build = async (unit: Unit, kind: string, into: Map<string, UserModule["load"]>): Promise<void> => {
      const path = unit.read(moduleSchema);
      const module = path === undefined ? undefined : unit.take(await this.#modules.compile(path));
      if (module !== undefined) {
        into.set(unit.name, module.load);
        this.userModules.push({ kind, module });
      }
      verdicts.admit(unit);
    };
    await Promise.all(
      unitsOf(settings, "components", "Component").map((unit) => build(unit, "component", this.#components)),
    );
  }

  #declareMessages(settings: Setting, verdicts: Verdicts): void {
    for (const unit of unitsOf(settings, "messages", "Message")) {
      const message = unit.read(messageSchema);
      const from = unit.placeOf("schema").file ?? "";
      const placeOf = (keys: readonly PropertyKey[]): Place => unit.placeOf(...keys);
      const declared =
        message && unit.take(this.pipelines.declare({ ...message, name: unit.name, from, placeOf }), "schema");
      for (const key of Object.keys(message?.promote ?? {})) {
        // With no type, a filter compares as its constant does: `Total > 100` as a number.
        if (!this.declaredProperties.has(key) && !this.#deploy().catalog.property(key))
          this.declaredProperties.set(key, { key });
      }
      for (const property of declared?.properties ?? []) this.declaredProperties.set(property.key, property);
      verdicts.admit(unit);
    }
  }

  #deploy(): Deployed {
    if (this.#deployed !== undefined) return this.#deployed;
    const schemas = this.#deployedSchemas();
    const catalog = new SchemaCatalog(schemas, this.#sources);
    const propertiesByName = new Map<string, PropertyInSchema[]>();
    for (const { properties, path } of schemas) {
      for (const property of properties) {
        for (const name of new Set([property.key, property.name, property.dotNetName ?? property.key]))
          propertiesByName.set(name, [...(propertiesByName.get(name) ?? []), { property, path }]);
      }
    }
    const environment = {
      sources: this.#sources,
      loader: this.#schemas,
      catalog,
      baseFolder: this.#baseFolder,
      components: this.#components,
    };
    return (this.#deployed = { catalog, propertiesByName, pipelines: new PipelineCompiler(environment) });
  }

  /** Every schema in the folder, except a stray copy of one that a project lists. */
  #deployedSchemas(): Schema[] {
    const paths = this.#sources.paths().filter((path) => kindOfFile(path) === "schema");
    const schemas = paths.flatMap((path) => {
      const { value, findings } = this.#schemas.load(path);
      const fault = findings.find(blocks);
      if (fault !== undefined)
        this.warnings.push({ ...fault, kind: "warning", message: `Schema ${path} is left out. ${fault.message}` });
      return value ?? [];
    });
    const typesOf = ({ documents }: Schema): string[] => documents.map(({ messageType }) => messageType);
    const listed = new Set(schemas.filter(({ dotNet }) => dotNet).flatMap(typesOf));
    return schemas.filter((schema) => schema.dotNet || !typesOf(schema).some((type) => listed.has(type)));
  }
}
