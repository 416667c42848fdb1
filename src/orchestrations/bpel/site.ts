import { findingOf, Refusal, WaybillError, withinStack, type Finding, type Sources } from "../../base/index.ts";
import type { XmlElement } from "../../xml/index.ts";
import type { CorrelationSet, Env, Expression, Handler, Label, Scope, Shape } from "../model.ts";
import type { VariableName } from "../orchestration.ts";
import type { Definitions, MessageType, Property } from "./definitions.ts";
import type { Documents, StepDocuments } from "./documents.ts";
import { activitiesIn } from "./grammar.ts";
import { invalid, named, type Version } from "./names.ts";
import type { PartnerLink, Ports } from "./partner-links.ts";
import type { Waiter } from "./rivals.ts";

export interface Variable {
  readonly name: string;
  readonly index: number;
  readonly type: MessageType;
}

export interface Correlation extends CorrelationSet {
  readonly definitions: readonly Property[];
}

/** What is common to the whole of one process while it is compiled. */
export interface Build {
  readonly process: XmlElement;
  readonly version: Version;
  readonly sources: Sources;
  readonly definitions: Definitions;
  readonly ports: Ports;
  readonly findings: Finding[];
  readonly waiters: Waiter[];
  readonly names: VariableName[];
  /** Stylesheets and validators that are still being compiled. */
  readonly pending: Promise<unknown>[];
  readonly documents: StepDocuments;
  readonly compileActivity: (element: XmlElement, site: Site) => Shape;
  shapeCount: number;
  variableCount: number;
  runsUserCode: boolean;
}

/** What an activity has from those around it. Links and message exchanges go by the variables that hold their state. */
export interface Surroundings {
  readonly variables: ReadonlyMap<string, Variable>;
  readonly partnerLinks: ReadonlyMap<string, PartnerLink>;
  readonly correlations: ReadonlyMap<string, Correlation>;
  /** The default one has the name "". */
  readonly exchanges: ReadonlyMap<string, number>;
  readonly links: ReadonlyMap<string, number>;
  readonly suppressesJoinFailure?: boolean | undefined;
  readonly exitsOnStandardFault?: boolean | undefined;
  /** A fault in another branch can stop it. */
  readonly isConcurrent?: boolean;
  /** In a fault handler: the variable that holds the fault. */
  readonly fault?: number | undefined;
  /** In a handler: the ids of the scopes that it can compensate, by name, unless a scope of its own is in the way. */
  readonly compensable?: Compensable | "hidden" | undefined;
  /** Takes the scopes that stand directly in the current one. */
  readonly children?: Compensable["scopes"];
  /** In an isolated scope: takes the variables that are used. */
  readonly uses?: Set<number> | undefined;
}

export interface Compensable {
  readonly hasWork: boolean;
  readonly scopes: Map<string, number>;
}

/** A place in a process: the names that can be used there, and the means to make shapes for it. */
export class Site {
  readonly build: Build;
  readonly around: Surroundings;

  constructor(build: Build, around: Surroundings) {
    this.build = build;
    this.around = around;
  }

  with(changes: Partial<Surroundings>): Site {
    return new Site(this.build, { ...this.around, ...changes });
  }

  /** A new variable of the model. */
  allocate(): number {
    return this.build.variableCount++;
  }

  declare(name: string, type: MessageType): Site {
    const index = this.allocate();
    this.build.names.push({ name, index });
    return this.with({ variables: new Map(this.around.variables).set(name, { name, index, type }) });
  }

  variable(name: string, at: XmlElement): Variable {
    const variable = named(this.around.variables, name, "variable", at);
    this.around.uses?.add(variable.index);
    return variable;
  }

  documents(env: Env): Documents {
    return this.build.documents.of(env);
  }

  warn(at: XmlElement, code: string, message: string): void {
    this.build.findings.push({ code: `bpel.${code}`, kind: "warning", message, ...at.place });
  }

  /** Reports what is wrong with one part, so that the rest is still checked. */
  attempt(at: XmlElement, compile: () => Shape): Shape {
    try {
      return withinStack("The activity", at, compile);
    } catch (error) {
      this.build.findings.push(...findingsOf(error, at));
      return this.sequence(at, []);
    }
  }

  /** The one activity that an element holds. */
  body(parent: XmlElement): Shape {
    const [activity] = activitiesIn(parent, this.build.version);
    return this.build.compileActivity(activity ?? invalid(parent, `<${parent.local}> needs an activity.`), this);
  }

  /** For a shape that is only a part of the element's. */
  label(at: XmlElement): Label {
    return { id: this.build.shapeCount++, name: at.attribute("name") ?? at.local, at: at.place, isTraced: false };
  }

  traced(at: XmlElement): Label {
    return { ...this.label(at), isTraced: true };
  }

  action(at: XmlElement, run: Expression<unknown>): Shape {
    return { ...this.label(at), kind: "action", run };
  }

  /** An action that other branches may be waiting for. */
  signal(at: XmlElement, run: Expression<unknown>): Shape {
    return { ...this.label(at), kind: "action", run, signals: true };
  }

  sequence(at: XmlElement, parts: readonly (Shape | false | undefined)[]): Shape {
    const shapes = parts.filter((part) => part !== false && part !== undefined);
    return shapes.length === 1 ? shapes[0]! : { ...this.label(at), kind: "sequence", shapes };
  }

  when(at: XmlElement, when: Expression<boolean>, body: Shape, otherwise?: Shape): Shape {
    const branches = [{ when, body }, ...(otherwise ? [{ when: () => true, isElse: true, body: otherwise }] : [])];
    return { ...this.label(at), kind: "decide", branches };
  }

  loop(at: XmlElement, when: Expression<boolean>, body: Shape): Shape {
    return { ...this.label(at), kind: "loop", when, body, mayYield: true };
  }

  /** A scope of the variables that have been allocated since `from`. */
  block(at: XmlElement, from: number, body: Shape, handlers: readonly Handler[] = []): Scope {
    const variables = { from, to: this.build.variableCount };
    const plain = { transaction: undefined, deadline: undefined, shares: undefined };
    return { ...this.label(at), kind: "scope", variables, body, handlers, ...plain };
  }

  /** Rounds side by side. The first variable since `from` holds a round's number, and each has its own of them all. */
  rounds(at: XmlElement, from: number, count: Expression<number>, body: Shape): Shape {
    const variables = Array.from({ length: this.build.variableCount - from }, (_, place) => from + place);
    return { ...this.label(at), kind: "each", count, concurrency: () => Infinity, variables, body };
  }
}

export function findingsOf(error: unknown, at?: XmlElement): readonly Finding[] {
  if (error instanceof Refusal) return error.findings;
  if (!(error instanceof WaybillError)) throw error;
  return [findingOf(at && error.file === undefined ? error.at(at.place) : error)];
}
