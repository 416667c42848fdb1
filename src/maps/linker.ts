import {
  describeError,
  findingOf,
  localServices,
  WaybillError,
  type Compiled,
  type Finding,
  type Sources,
} from "../base/index.ts";
import { loadDotNet, type DotNet, type DotNetOptions, type OpenDotNet, type TypeDefinition } from "../dotnet/index.ts";
import { customFunctoidPrefix, functoidNamespace, lookupId, standInNamespace } from "./functoids/catalog.ts";
import { findRowThrough, withDatabaseFunctions, type FindRow } from "./functoids/database.ts";
import { standardFunctions } from "./functoids/library.ts";
import { asStandIn, classStandIn, functoidStandIn, isTypeDefinition, type StandIns } from "./stand-ins.ts";
import { extensionOfClass, xpathTypes, type ExtensionFunction, type ExtensionObject } from "./xslt/index.ts";

export interface LinkerOptions {
  readonly sources: Sources;
  readonly standIns?: StandIns;
  /** What C# reads through `ConfigurationManager`. */
  readonly settings?: DotNetOptions["settings"];
  /** The .NET faces of other folders. */
  readonly types?: DotNetOptions["types"];
  /** Those that are worth loading only once there is C# to run. */
  readonly moreTypes?: () => Promise<readonly TypeDefinition[]>;
  readonly services?: DotNetOptions["services"];
  readonly clock?: DotNetOptions["clock"];
}

/** The code outside itself that a stylesheet calls. */
export interface Needs {
  /** .NET class names, by the namespace that is bound to each. */
  readonly classes: ReadonlyMap<string, string>;
  /** The ids of its custom functoids, and that of Database Lookup if it has one. */
  readonly functoids: ReadonlySet<string>;
}

/** Finds what stylesheets call: standard functoids, C# in the application, and users' stand-ins in TypeScript. */
export class Linker {
  readonly #options: LinkerOptions;
  #dotNet: Promise<DotNet> | undefined;

  /** `dotNet` is for maps that share their statics with other code. */
  constructor(options: LinkerOptions, dotNet?: Promise<DotNet>) {
    this.#options = options;
    this.#dotNet = dotNet;
  }

  /** One for the application, so that a helper class has the same static fields in all of its maps. */
  dotNet(): Promise<DotNet> {
    return (this.#dotNet ??= this.openDotNet({}));
  }

  /** By namespace. What is missing is a finding at the place of each call, and none if it is never called. */
  async link({ classes, functoids }: Needs, file: string): Promise<Map<string, ExtensionObject>> {
    const standIns = new Map<string, Compiled<object>>();
    for (const id of functoids) standIns.set(id, await this.#standIn(id));
    const custom = (id: string, inputCount: number): Compiled<ExtensionFunction> => {
      const { value, findings } = standIns.get(id) ?? { findings: [] };
      return {
        value: value && functoidStandIn(id, value),
        findings: value ? [] : orElse(findings, { ...missingFunctoid(id), inputCount }),
      };
    };
    const extensions = new Map<string, ExtensionObject>([
      [functoidNamespace, this.#library(standIns.get(lookupId))],
      [
        standInNamespace,
        { has: () => true, compile: (name, count) => custom(name.slice(customFunctoidPrefix.length), count) },
      ],
    ]);
    for (const [namespace, className] of classes) extensions.set(namespace, await this.#class(className, file));
    return extensions;
  }

  #library(lookup: Compiled<object> | undefined): ExtensionObject {
    const { value: standIn, findings = [] } = lookup ?? {};
    const findRow = (standIn as FindRow | undefined) ?? findRowThrough(this.#options.services ?? localServices([]));
    const library = withDatabaseFunctions(standardFunctions, findRow);
    if (findings.length === 0) return library;
    return {
      has: (name) => library.has(name),
      compile: (name, count) =>
        name === "DatabaseLookup" ? { value: undefined, findings } : library.compile(name, count),
    };
  }

  async #class(className: string, file: string): Promise<ExtensionObject> {
    const standIn = await this.#standIn(className);
    if (standIn.value && !isTypeDefinition(standIn.value)) return classStandIn(className, standIn.value);
    const found = (await this.dotNet()).findClass(className, { file });
    const methods = found.value && standIn.findings.length === 0 ? extensionOfClass(found.value) : undefined;
    const unreadable = [...standIn.findings, ...found.findings.filter(({ kind }) => kind !== "needs-code")];
    return {
      has: () => true,
      compile(name, count) {
        if (methods?.has(name)) return methods.compile(name, count);
        const symbol = `${className}.${name}`;
        const message = `The application has no source for ${symbol}. Add its C# project, or supply it in TypeScript under "standIns" in waybill.yaml with the key ${className}.`;
        return {
          value: undefined,
          findings: orElse(unreadable, {
            code: "map.missing-code",
            kind: "needs-code",
            message,
            symbol,
            inputCount: count,
          }),
        };
      },
    };
  }

  /** It is loaded now, so that a missing method is a finding and not a failed message. */
  async #standIn(key: string): Promise<Compiled<object>> {
    const load = this.#options.standIns?.get(key);
    try {
      return { value: load && asStandIn(key, await load()), findings: [] };
    } catch (error) {
      const message = `The stand-in for ${key} fails as it loads: ${describeError(error)}`;
      const known =
        error instanceof WaybillError ? error : new WaybillError("map.bad-stand-in", { message, symbol: key });
      return { value: undefined, findings: [findingOf(known)] };
    }
  }

  /** The application's C# and stand-ins, with statics of their own. */
  async openDotNet(options: Parameters<OpenDotNet>[0]): Promise<DotNet> {
    return (await this.loadDotNet())(options);
  }

  /** The same in two steps, for a caller that cannot wait when it needs them. */
  async loadDotNet(): Promise<OpenDotNet> {
    const { sources, standIns, settings, services, clock, types: given = [] } = this.#options;
    const loaded = await Promise.all([...(standIns?.keys() ?? [])].map((key) => this.#standIn(key)));
    const ours = [...xpathTypes(), ...given, ...((await this.#options.moreTypes?.()) ?? [])];
    const users = loaded.map(({ value }) => value).filter(isTypeDefinition);
    const open = await loadDotNet();
    return ({ types = [], log }) =>
      open({ sources, settings, services, clock, log, types: [...ours, ...types, ...users] });
  }
}

function orElse(findings: readonly Finding[], otherwise: Finding): readonly Finding[] {
  return findings.length > 0 ? findings : [otherwise];
}

function missingFunctoid(id: string): Finding {
  const message = `Its code is in an assembly, not in the map. Supply it in TypeScript, under "standIns" in waybill.yaml with the key ${id}.`;
  return { code: "map.custom-functoid", kind: "needs-code", message, symbol: id };
}
