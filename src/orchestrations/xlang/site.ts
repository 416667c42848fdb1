import type { Finding, Place } from "../../base/index.ts";
import type { Type } from "../../dotnet/index.ts";
import type { Filter } from "../../messages/index.ts";
import type { Property } from "../../pipelines/index.ts";
import type { CorrelationSet, Label, Port, Shape } from "../model.ts";
import type { LogicalPort, PortName, VariableName } from "../orchestration.ts";
import type { RoleSend } from "../party-lookup.ts";
import type { MessageKind } from "./message-view.ts";
import type { Defined } from "./odx-files.ts";
import { inShape, Refusal, refusal, undeclared } from "./refusal.ts";
import { shapeNamesOf } from "./shape-names.ts";
import { designerId, type Block, type DefinitionOf, type Marked, type Statement } from "./syntax.ts";
import type { Toolkit } from "./toolkit.ts";

type Named<Sort extends string, Fields> = { readonly sort: Sort; readonly name: string } & Readonly<Fields>;

export type VariableSymbol = Named<"variable", { index: number; type: Type; zero: () => unknown }>;
export type MessageSymbol = Named<"message", { index: number; kind: MessageKind }>;
export type SetSymbol = Named<"correlation set", { set: CorrelationSet; properties: readonly Property[] }>;
export type PortSymbol = Named<
  "port",
  {
    port: Port;
    type: Defined<DefinitionOf<"porttype">>;
    implements: boolean;
    boundPort: PortName | undefined;
    /** What its receives test beside the type of the message. */
    filterFor: (operation: string) => Filter[number];
    /** Its binding is that of whichever port is passed. */
    isParameter: boolean;
  }
>;

export type LinkSymbol = Named<
  "role link",
  {
    variable: number;
    members: readonly { readonly port: PortSymbol; readonly send: Omit<RoleSend, "operation"> | undefined }[];
  }
>;

export type Symbol =
  | LinkSymbol
  | VariableSymbol
  | MessageSymbol
  | SetSymbol
  | PortSymbol
  | Named<"transaction", { index: number }>
  /** Its declaration has been refused. */
  | Named<"broken", unknown>;

/** What compiling one orchestration, with those that it calls, adds up to. */
export class Build {
  readonly toolkit: Toolkit;
  readonly findings: Finding[] = [];
  readonly ports = new Map<string, LogicalPort>();
  /** Maps that are still compiling. */
  readonly pending: Promise<unknown>[] = [];
  /** The orchestrations that it starts, and where. */
  readonly started = new Map<string, { target: Site["service"]; site: Site; at: Place }>();
  readonly shapeNames = new Map<Site["service"], ReadonlyMap<Statement, string>>();
  /** How the statements that hold others get at the compiler of them all. */
  readonly lowerBlock: (block: Block, at: Place, site: Site) => Shape;
  /** The numbers of the variables that the shapes so far have used. */
  readonly used: number[] = [];
  readonly named: VariableName[] = [];
  /** The variables of the correlation sets that are its parameters, and of those that it passes in a call. */
  readonly givenSets = new Set<number>();
  readonly lentSets = new Set<number>();
  /** Is told of each statement, before it is compiled. */
  observe: ((statement: Statement, site: Site) => void) | undefined;
  runsUserCode = false;
  shapes = 0;
  variables = 0;

  constructor(toolkit: Toolkit, lowerBlock: Build["lowerBlock"]) {
    this.lowerBlock = lowerBlock;
    this.toolkit = toolkit;
  }
}

/** What is known on the way to a statement. */
export interface Flow {
  /** The variables and messages that surely have a value. Undefined where nothing can get to. */
  assigned: Set<Symbol> | undefined;
  /** Something has happened, so it is too late to activate. */
  hasActed: boolean;
}

export interface TransactionSite {
  readonly name: string;
  /** The ids of the transactions directly inside it. */
  readonly inner: Map<string, number>;
  /** A compensate shape needs those. */
  isAskedFor: boolean;
}

/** Where a statement stands. */
export interface Site {
  readonly build: Build;
  readonly service: Defined<DefinitionOf<"service">>;
  /** The orchestrations that have called this one. */
  readonly callers: readonly string[];
  /** From the outermost scope. */
  readonly names: readonly Map<string, Symbol>[];
  readonly flow: Flow;
  /** The name of the shape. */
  readonly shape: string;
  readonly transaction?: TransactionSite | undefined;
  /** The nearest scope may hold transactions. */
  readonly isLongRunning?: boolean;
  readonly isSynchronized?: boolean;
  /** What the atomic scope has sent and received, each as `send x` or `receive x`. */
  readonly atomic?: Set<string> | undefined;
  /** A variable here holds what cannot be saved. */
  readonly isPinned?: boolean;
  readonly isInParallel?: boolean;
  /** The variable that holds the exception being handled. */
  readonly handling?: number | undefined;
  readonly mayCompensate?: boolean;
  readonly constructing?: readonly MessageSymbol[];
}

const mostShapes = 50_000;

export function lookUp({ names }: Site, name: string): Symbol | undefined {
  const found = names.findLast((each) => each.has(name))?.get(name);
  if (found?.sort === "broken") throw new Refusal([]);
  return found;
}

export function symbolsAt({ names }: Site): Symbol[] {
  return names.flatMap((symbols) => [...symbols.values()]);
}

export function expectSymbol<Sort extends Symbol["sort"]>(
  site: Site,
  sort: Sort,
  name: string,
  at: Place,
): Extract<Symbol, { sort: Sort }> {
  const found = lookUp(site, name);
  if (found?.sort === sort) return found as Extract<Symbol, { sort: Sort }>;
  const known = symbolsAt(site).flatMap((symbol) => (symbol.sort === sort ? symbol.name : []));
  throw undeclared(`No ${sort} named ${name} is declared here.`, name, known, at, "Declare it, or correct the name.");
}

export function isAssigned({ flow }: Site, symbol: Symbol): boolean {
  return flow.assigned?.has(symbol) ?? true;
}

/** Notes that a statement reads a variable or a message. */
export function use(site: Site, symbol: VariableSymbol | MessageSymbol, at: Place): void {
  site.build.used.push(symbol.index);
  if (isAssigned(site, symbol)) return;
  // The statement that constructs it may be one that was refused.
  if (site.build.findings.length > 0 && site.constructing?.some((each) => each === symbol)) return;
  const remedy = symbol.sort === "message" ? "Receive or construct it" : "Give it a value";
  throw refusal(
    "unassigned",
    `${symbol.name} may have no value here. ${remedy} first, on every path.`,
    at,
    symbol.name,
  );
}

export function assign(site: Site, symbol: VariableSymbol | MessageSymbol): void {
  site.build.used.push(symbol.index);
  site.flow.assigned?.add(symbol);
}

/** A site on a path of its own. */
export function forked(site: Site, changes?: Partial<Site>): Site {
  return { ...site, ...changes, flow: { ...site.flow, assigned: site.flow.assigned && new Set(site.flow.assigned) } };
}

/** Goes on after `one` of the paths has run, or `all` of them. */
export function join({ flow }: Site, paths: readonly Site[], ran: "one" | "all"): void {
  const sets = paths.flatMap((path) => path.flow.assigned ?? []);
  const any = sets.flatMap((set) => [...set]);
  const isReached = ran === "one" ? sets.length > 0 : sets.length === paths.length;
  if (paths.length === 0) return;
  flow.assigned = isReached
    ? new Set(ran === "all" ? any : any.filter((symbol) => sets.every((set) => set.has(symbol))))
    : undefined;
  flow.hasActed = paths.some((path) => path.flow.hasActed);
}

/** The name that the designer gave to the shape that starts at this syntax. */
export function designerName({ service }: Pick<Site, "service">, syntax: Marked): string | undefined {
  const id = designerId(syntax);
  return id === undefined ? undefined : service.file.shapeNames().get(id);
}

export function shapeNamesAt({ build, service }: Site): ReadonlyMap<Statement, string> {
  if (!build.shapeNames.has(service))
    build.shapeNames.set(service, shapeNamesOf(service.syntax, service.file.shapeNames()));
  return build.shapeNames.get(service)!;
}

export function labelFor({ build, shape }: Site, at: Place, isTraced = false): Label {
  if (build.shapes >= mostShapes) {
    const message = `With those that it calls, the orchestration has over ${mostShapes} shapes. Start some of them instead.`;
    throw refusal("too-large", message, at, undefined, "unsupported");
  }
  return { id: build.shapes++, name: shape, at, isTraced };
}

/** Compiles one statement or declaration. A refusal is recorded, so that the next is checked too. */
export function recovering<T>(site: Site, compile: () => T): T | undefined {
  try {
    return compile();
  } catch (error) {
    report(site, error);
    return undefined;
  }
}

export function report({ build, shape }: Site, error: unknown, findings = build.findings): void {
  if (!(error instanceof Refusal) || error.findings[0]?.code === "xlang.too-large") throw error;
  findings.push(...error.findings.map((finding) => ({ ...finding, message: inShape(shape, finding.message) })));
}
