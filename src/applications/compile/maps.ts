import { didYouMean, WaybillError, type Compiled } from "../../base/index.ts";
import type { MapCompiler, MessageMap, MessageShape } from "../../maps/index.ts";
import { ssoTypes } from "../../sso/index.ts";
import { settingsFile } from "../settings/files.ts";
import { mapSchema } from "../settings/schema.ts";
import type { Setting } from "../settings/setting.ts";
import { mountOf } from "../sources/mounted-tree.ts";
import { kindOfFile } from "../sources/project-file.ts";
import { parseTypeName } from "../sources/project-index.ts";
import type { Library } from "./library.ts";
import { unitsOf, type Unit } from "./unit.ts";
import type { Verdicts } from "./verdicts.ts";

const compiledFile = /\.(btm|xslt?)$/i;

/** An application's maps: those that waybill.yaml names, and any .btm. The map compiler is loaded on first use. */
export class Maps {
  readonly #library: Library;
  /** Undefined for one that cannot run. */
  readonly #declared = new Map<string, MessageMap | undefined>();
  readonly #namesByPath = new Map<string, string>();
  #compiler: Promise<MapCompiler> | undefined;

  constructor(library: Library) {
    this.#library = library;
  }

  compiler(): Promise<MapCompiler> {
    const { sources, loader, userCode, settings, services, clock } = this.#library;
    return (this.#compiler ??= import("../../maps/index.ts").then(
      ({ MapCompiler }) =>
        new MapCompiler({
          sources,
          loader,
          standIns: userCode.standIns,
          settings,
          services,
          clock,
          moreTypes: () => this.#library.rules.types(),
          types: [...ssoTypes, ...this.#library.bam.streams.types],
        }),
    ));
  }

  async declare(settings: Setting, verdicts: Verdicts): Promise<void> {
    for (const unit of unitsOf(settings, "maps", "Map")) {
      const map = await this.#declare(unit);
      this.#declared.set(unit.name, verdicts.admit(unit) ? map : undefined);
    }
  }

  /** By its name under `maps`, its path or its .NET name. `from` is the file that names it. */
  async find(name: string, from: string, compiler?: MapCompiler): Promise<Compiled<MessageMap>> {
    const declared = this.#declared.get(name) ?? this.#declared.get(parseTypeName(name).fullName);
    if (declared !== undefined) return { value: declared, findings: [] };
    const { sources } = this.#library;
    const { fullName: symbol } = parseTypeName(name);
    const refuse = (code: string, message: string): Compiled<never> => ({
      value: undefined,
      findings: [{ code, kind: "invalid", message, symbol }],
    });
    if (this.#declared.has(symbol)) return refuse("map.cannot-run", `The map ${symbol} cannot run.`);
    const path = compiledFile.test(name) ? sources.findFile(name, from) : sources.findType("map", name, from);
    if (path !== undefined) return (compiler ?? (await this.compiler())).compile(path);

    const files = sources.paths().filter((file) => kindOfFile(file) === "map");
    const known = [
      ...this.#declared.keys(),
      ...files,
      ...files.flatMap((file) => sources.typeOf(file)?.fullName ?? []),
    ];
    const hint =
      didYouMean(symbol, known) ?? "Add the project that holds its .btm, or name it under `maps` in waybill.yaml.";
    return refuse("map.not-found", `There is no map ${symbol}. ${hint}`);
  }

  /** Its own maps: those that waybill.yaml names, and every other .btm. */
  list(): { name: string; path: string }[] {
    const { sources } = this.#library;
    const paths = new Set([
      ...this.#namesByPath.keys(),
      ...sources.paths().filter((file) => kindOfFile(file) === "map"),
    ]);
    return [...paths]
      .filter((path) => mountOf(path) === undefined)
      .map((path) => ({ path, name: this.#namesByPath.get(path) ?? sources.typeOf(path)?.fullName ?? path }));
  }

  /** The map in one of the sources: as `maps` declares it, or else as the file stands. */
  async byFile(path: string): Promise<Compiled<MessageMap>> {
    const name = this.#namesByPath.get(path);
    if (name !== undefined) return this.find(name, settingsFile);
    if (compiledFile.test(path)) return (await this.compiler()).compile(path);
    const message = "A module is a map once it is listed under `maps` in waybill.yaml, with `from` and `to`.";
    return { value: undefined, findings: [{ code: "map.not-declared", kind: "invalid", message, file: path }] };
  }

  async #declare(unit: Unit): Promise<MessageMap | undefined> {
    const { file, from, to } = unit.read(mapSchema) ?? {};
    if (file === undefined) return undefined;
    const path = this.#library.sources.findFile(file, settingsFile);
    if (path !== undefined) this.#namesByPath.set(path, unit.name);
    const source = from === undefined ? undefined : unit.attempt(["from"], () => this.#side(from));
    const target = to === undefined ? undefined : unit.attempt(["to"], () => this.#side(to));
    if (kindOfFile(file) === "map" && (from ?? to) !== undefined)
      unit.report("invalid", "map.has-types", "A .btm names its own schemas. Remove `from` and `to`.");
    else if (kindOfFile(file) !== "map" && (from === undefined || to === undefined))
      unit.report(
        "invalid",
        "settings.missing",
        "It needs `from` and `to`: the types of message that it takes and gives.",
      );

    const compiler = await this.compiler();
    if (compiledFile.test(file)) {
      const types = { source: source?.messageType, target: target?.messageType };
      if (path !== undefined) return unit.take(await compiler.compile(path, types), "file");
      unit.report("invalid", "file.missing", `There is no file ${file}.`, "file");
      return undefined;
    }
    const module = await this.#library.userCode.build(unit, "map", file);
    if (!module || !source || !target) return undefined;
    return unit.take(
      compiler.fromModule({ name: unit.name, file: module.path, load: module.load, source, target }),
      "file",
    );
  }

  /** By its name under `messages`, or a deployed schema's .NET name or message type. */
  #side(name: string): MessageShape {
    const { messages, schemas } = this.#library;
    const declared = messages.get(name);
    if (declared?.format === "json") return declared;
    const document =
      schemas.catalog.byMessageType(declared?.messageType ?? name) ?? schemas.catalog.byTypeName(name, settingsFile);
    if (document !== undefined) return { messageType: document.messageType, root: document.root, format: "xml" };
    throw new WaybillError("map.unknown-type", {
      message: `There is no message type ${name}.`,
      hint: didYouMean(name, messages.keys()) ?? "Declare it under `messages`.",
      symbol: name,
    });
  }
}
