import type { Adapter } from "../../adapters/index.ts";
import { localServices, systemClock, type Place, type Sources } from "../../base/index.ts";
import type { NamedDatabase } from "../../databases/index.ts";
import { systemProperties, type FindProperty } from "../../messages/index.ts";
import { loadComponentClasses, PipelineCompiler, type PipelineEnvironment } from "../../pipelines/index.ts";
import { SchemaLoader } from "../../schemas/index.ts";
import { ConfiguredServices } from "../../sso/index.ts";
import { BamFiles } from "../bam/bam-files.ts";
import type { Modules } from "../modules/modules.ts";
import { Orchestrations } from "../orchestrations/orchestrations.ts";
import { messageSchema } from "../settings/schema.ts";
import { childOf, entriesOf, type Setting } from "../settings/setting.ts";
import type { FileTree } from "../sources/file-tree.ts";
import { sniff } from "../sources/sniff.ts";
import { declaredDatabases } from "./databases.ts";
import { deploySchemas, type DeployedSchemas } from "./deployed-schemas.ts";
import { Maps } from "./maps.ts";
import { Rules } from "./rules.ts";
import { unitsOf, type Unit } from "./unit.ts";
import { UserCode, type CodeHost } from "./user-code.ts";
import type { Verdicts } from "./verdicts.ts";

interface Holdings {
  readonly sources: Sources;
  readonly modules: Modules;
  readonly baseFolder: string;
  readonly sniff?: FileTree["sniff"];
}

export interface DeclaredMessage {
  readonly messageType: string;
  readonly format: "xml" | "json";
}

/** The schemas, message types, pipelines, maps and orchestrations of an application. No schema is read until something needs one. */
export class Library {
  readonly sources: Sources;
  readonly loader: SchemaLoader;
  readonly services: ConfiguredServices;
  readonly clock: CodeHost["clock"];
  readonly userCode: UserCode;
  readonly maps: Maps;
  readonly rules: Rules;
  readonly bam: BamFiles;
  readonly orchestrations = new Orchestrations(this);
  /** What is under `settings`, for C# to read. */
  readonly settings = new Map<string, string>();
  readonly databases: NamedDatabase[] = [];
  /** By their names under `messages`. */
  readonly messages = new Map<string, DeclaredMessage>();
  readonly declaredProperties = new Map<string, ReturnType<FindProperty>>();
  /** The settings of the applications that it refers to, whose ports it may use. */
  referenced: Setting = { value: null, place: {} };
  /** The built-in ones and the user's, once they are loaded. */
  adapters: readonly Adapter[] | undefined;
  readonly #baseFolder: string;
  #schemas: DeployedSchemas | undefined;
  #pipelines: PipelineCompiler | undefined;
  #classes: PipelineEnvironment["classes"];
  #isDeclared = false;

  constructor({ sources, modules, baseFolder, sniff: known }: Holdings, host: CodeHost = {}) {
    this.sources = sources;
    this.loader = new SchemaLoader(sources);
    this.services = new ConfiguredServices(host.services ?? localServices([]), host.clock ?? systemClock);
    this.clock = host.clock;
    this.userCode = new UserCode(modules, host);
    this.maps = new Maps(this);
    const kindOf = known ?? ((path: string) => sniff(sources.read(path)));
    this.rules = new Rules(this, kindOf);
    this.bam = new BamFiles(this, kindOf);
    this.#baseFolder = baseFolder;
  }

  get schemas(): DeployedSchemas {
    return (this.#schemas ??= deploySchemas(this.sources, this.loader));
  }

  /** `schemas`, if anything has needed them. */
  get schemasInUse(): DeployedSchemas | undefined {
    return this.#schemas;
  }

  isSensitive(key: string): boolean {
    return [...systemProperties, ...this.schemas.catalog.properties].some((one) => one.sensitive && one.key === key);
  }

  get pipelines(): PipelineCompiler {
    return (this.#pipelines ??= new PipelineCompiler({
      sources: this.sources,
      loader: this.loader,
      catalog: this.schemas.catalog,
      baseFolder: this.#baseFolder,
      components: this.userCode.components,
      classes: this.#classes,
      services: this.services,
      rules: () => this.rules.engine(),
    }));
  }

  /** Takes in the modules, message types and maps of waybill.yaml, once however many choices of bindings share it. */
  async declare(settings: Setting, verdicts: Verdicts): Promise<void> {
    if (this.#isDeclared) return;
    this.#isDeclared = true;
    for (const [name, text] of textsIn(childOf(settings, "settings"))) this.settings.set(name, text);
    for (const [name, values] of entriesOf(childOf(settings, "sso"))) this.services.declare(name, textsIn(values));
    this.databases.push(...declaredDatabases(settings, verdicts));
    await this.userCode.declare(settings, verdicts);
    await this.loadComponentClasses();
    for (const unit of unitsOf(settings, "messages", "Message")) {
      this.#declareMessage(unit);
      verdicts.admit(unit);
    }
    await this.maps.declare(settings, verdicts);
  }

  /** Pipelines compile without waiting, so the C# compiler is loaded beforehand if one of them might need it. */
  async loadComponentClasses(): Promise<void> {
    const has = (pattern: RegExp): boolean => this.sources.paths().some((path) => pattern.test(path));
    if (has(/\.btp$/i) && has(/\.cs$/i))
      this.#classes = await loadComponentClasses(await (await this.maps.compiler()).loadDotNet());
  }

  #declareMessage(unit: Unit): void {
    const message = unit.read(messageSchema);
    if (message === undefined) return;
    const { promote = {}, schema = "", format = /\.json$/i.test(schema) ? "json" : "xml" } = message;
    const from = unit.placeOf("schema").file ?? "";
    const placeOf = (keys: readonly PropertyKey[]): Place => unit.placeOf(...keys);
    const declared = unit.take(this.pipelines.declare({ ...message, name: unit.name, from, placeOf }), "schema");
    if (declared) this.messages.set(unit.name, { messageType: declared.messageType, format });

    // With no type, a filter compares as its constant does: `Total > 100` as a number.
    const isNew = (key: string): boolean => !this.declaredProperties.has(key) && !this.schemas.catalog.property(key);
    const untyped = Object.keys(promote)
      .filter(isNew)
      .map((key) => ({ key }));
    for (const property of [...untyped, ...(declared?.properties ?? [])])
      this.declaredProperties.set(property.key, property);
  }
}

function textsIn(mapping: Setting | undefined): Map<string, string> {
  const entries = [...entriesOf(mapping)];
  return new Map(entries.flatMap(([name, { value }]) => (typeof value === "object" ? [] : [[name, String(value)]])));
}
