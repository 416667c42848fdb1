import type { Place } from "../../../base/index.ts";
import { Program, type XmlElement } from "../../../xml/index.ts";
import type { ExtensionObject } from "../extensions.ts";
import type { Documents } from "../runtime/documents.ts";
import { type Findings, nameOf } from "./grammar.ts";
import { Settings } from "./settings.ts";

/** The arguments that every compiled template and attribute set starts with. `o` is the `Output`. */
export const contextArguments = "r, t, o, n, p, s";

export interface TemplateSymbol {
  readonly functionName: string;
  /** Expanded names. Each is one more argument, which is undefined if the caller does not give it. */
  readonly parameters: readonly string[];
}

/** What all the parts of one stylesheet's compilation share. Maps are by expanded name. */
export class Symbols {
  readonly program = new Program();
  readonly settings = new Settings();
  readonly findings: Findings;
  readonly documents: Documents;
  /** By namespace. The first that has a function is used. */
  readonly extensions: (namespace: string) => readonly ExtensionObject[];
  readonly templates = new Map<string, TemplateSymbol>();
  readonly globals = new Map<string, number>();
  /** Each gives the name of a function. */
  readonly attributeSets = new Map<string, string>();
  readonly keys = new Set<string>();
  readonly modes = new Map([["", 0]]);
  readonly places: Place[];
  /** How many calls of extension functions with effects have been compiled. */
  effectCount = 0;
  private readonly stateSites = new Map<unknown, number>();

  constructor(file: string, findings: Findings, documents: Documents, extensions: Symbols["extensions"]) {
    this.places = [{ file }];
    this.findings = findings;
    this.documents = documents;
    this.extensions = extensions;
  }

  modeOf(element: XmlElement): number {
    const name = element.attribute("mode") === undefined ? "" : nameOf(element, "mode");
    if (!this.modes.has(name)) this.modes.set(name, this.modes.size);
    return this.modes.get(name)!;
  }

  /** A statement that makes `element` the place of any error that follows. */
  mark(element: XmlElement): string {
    return `r.at = ${this.places.push(element.place) - 1};`;
  }

  /** An expression for what `create` makes once in each run. */
  state(create: (run: never) => unknown): string {
    if (!this.stateSites.has(create)) this.stateSites.set(create, this.stateSites.size);
    return `r.state(${this.stateSites.get(create)}, ${this.program.constant(create)})`;
  }

  /** An expression that throws. */
  fail(error: Error): string {
    return `(() => { throw ${this.program.constant(error)}; })()`;
  }

  /** An expression that calls a function of the runtime. */
  call(callee: unknown, ...args: readonly string[]): string {
    return `${this.program.constant(callee)}(${args.join(", ")})`;
  }
}
