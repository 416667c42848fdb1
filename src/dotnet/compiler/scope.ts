import type { Body, Expression, Statement, TypeSyntax } from "../syntax/tree.ts";
import type { Implementation } from "../types/definition.ts";
import type { Names } from "../types/names.ts";
import type { Registry } from "../types/registry.ts";
import type { Member, Type } from "../types/type.ts";
import { attempt, Fault, firstMissing, invalid, missingType } from "./faults.ts";
import type { Linker, Unit } from "./linker.ts";
import { type Meaning, type Operand, type Storage, type Value, value, variable } from "./values.ts";

/** The parts of the compiler, which call one another through this. */
export interface Compiler {
  readonly registry: Registry;
  readonly linker: Linker;
  /** The variables of a language that embeds C#. */
  hostNames?(): string[];
  meaning(syntax: Expression, scope: Scope, isCalled?: boolean): Meaning;
  operand(syntax: Expression, scope: Scope): Operand;
  statement(syntax: Statement, scope: Scope): string;
  /** The inside of a function, whose parameters `scope` holds. */
  body(syntax: Body, scope: Scope): string;
  /** The function of a method written in C#. */
  method(member: Member): Unit;
  field(member: Member, receiver: Value | undefined, scope: Scope): Storage | Value;
  /** The JavaScript class of a type written in C#. */
  allocator(type: Type): Unit;
  /** Has no code of its own, and uses all that `XmlSerializer` would call for a type. */
  serialized(type: Type): Unit;
  /** The property by which an object finds its own version of a virtual member, if it is one. */
  slot(member: Member, user: Unit): string | undefined;
}

/** One function being compiled. */
export interface Frame {
  /** Undefined while a lambda's result is being inferred from `returned`. */
  readonly result: Type | undefined;
  readonly returned: Operand[];
  readonly hasSelf: boolean;
  /** The locals that are passed by reference somewhere, and so live in a `Ref`. */
  readonly referenced: ReadonlySet<string>;
  /** A lambda is tried against each overload, so its faults are thrown and not recorded. */
  readonly isTrial: boolean;
  readonly temporaries: string[];
}

/** What the syntax around a place lets it do. */
export interface Surroundings {
  readonly isChecked?: boolean;
  /** What stands before `?.`, or the object being initialised. */
  readonly receiver?: Value;
  /** The exception that `throw;` throws. */
  readonly caught?: string;
  readonly loop?: string;
  readonly canBreak?: boolean;
  readonly yields?: Type;
  readonly switch?: { readonly label: string; readonly subject: Value };
}

export class Scope {
  readonly compiler: Compiler;
  readonly unit: Unit;
  readonly names: Names;
  readonly frame: Frame;
  readonly around: Surroundings;
  private readonly parent: Scope | undefined;
  /** A local whose declaration failed holds that fault, so that it is reported once. */
  private locals = new Map<string, Meaning | Fault>();
  private declared: string[] = [];

  constructor(compiler: Compiler, unit: Unit, names: Names, frame: Frame, around: Surroundings = {}, parent?: Scope) {
    this.compiler = compiler;
    this.unit = unit;
    this.names = names;
    this.frame = frame;
    this.around = around;
    this.parent = parent;
  }

  get registry(): Registry {
    return this.compiler.registry;
  }

  /** Compiles a JavaScript block, which declares the locals that are made inside it. */
  block(around: Surroundings, compile: (scope: Scope) => string): string {
    const scope = new Scope(this.compiler, this.unit, this.names, this.frame, { ...this.around, ...around }, this);
    const code = compile(scope);
    return `{${scope.declarations()}${code}}`;
  }

  /** The same block in other surroundings. */
  with(around: Surroundings): Scope {
    const scope = new Scope(
      this.compiler,
      this.unit,
      this.names,
      this.frame,
      { ...this.around, ...around },
      this.parent,
    );
    scope.locals = this.locals;
    scope.declared = this.declared;
    return scope;
  }

  /** The scope of a lambda or local function. */
  inner(result: Type | undefined, isTrial: boolean): Scope {
    const frame = { ...this.frame, result, isTrial, returned: [], temporaries: [] };
    return new Scope(this.compiler, this.unit, this.names, frame, { isChecked: this.around.isChecked }, this);
  }

  /** Puts a function's own declarations before its code. */
  finish(code: string): string {
    const { temporaries } = this.frame;
    return `{${temporaries.length > 0 ? `let ${temporaries.join()};` : ""}${this.declarations()}${code}}`;
  }

  private declarations(): string {
    return this.declared.length > 0 ? `let ${this.declared.join()};` : "";
  }

  find(name: string): Meaning | undefined {
    const found = this.locals.get(name);
    if (found instanceof Fault) throw found;
    return found ?? this.parent?.find(name);
  }

  variableNames(): string[] {
    return [...this.locals.keys(), ...(this.parent?.variableNames() ?? this.compiler.hostNames?.() ?? [])];
  }

  define(name: string, meaning: Meaning | Fault): void {
    this.locals.set(name, meaning);
  }

  /** Makes a local variable, which starts as `initial`. */
  declare(name: string, type: Type, initial = "null", isReferenced = this.frame.referenced.has(name)): Storage {
    const local = this.compiler.linker.newName("v");
    this.declared.push(`${local}=${isReferenced ? `{value:${initial}}` : initial}`);
    return this.bind(name, type, local, isReferenced);
  }

  /** Makes a parameter, and gives its JavaScript name. */
  parameter(name: string, type: Type, isRef: boolean): string {
    const local = this.compiler.linker.newName("v");
    if (!isRef && this.frame.referenced.has(name)) this.declare(name, type, local);
    else this.bind(name, type, local, isRef);
    return local;
  }

  private bind(name: string, type: Type, local: string, isRef: boolean): Storage {
    const storage = isRef
      ? { ...variable(type, [], () => `${local}.value`), ref: local }
      : variable(type, [], () => local);
    this.define(name, storage);
    return storage;
  }

  temporary(): string {
    const name = this.compiler.linker.newName("t");
    this.frame.temporaries.push(name);
    return name;
  }

  /** Compiles one statement. A fault is recorded, so that the next statement is checked too. */
  recovering(compile: () => string): string {
    const result = this.frame.isTrial ? compile() : attempt(compile);
    if (typeof result === "string") return result;
    this.unit.findings.push(result.finding);
    return "";
  }

  type(syntax: TypeSyntax): Type {
    const type = this.names.resolve(syntax);
    const absent = firstMissing([type]);
    if (absent) throw this.missing(absent.name);
    return type;
  }

  missing(name: string): Fault {
    const error = name
      .split(".")
      .map((part) => this.registry.sources.syntaxErrorFor(part))
      .find(Boolean);
    if (!error) return missingType(name);
    const fault = new Fault("invalid", error.code, `${error.message} ${error.hint}`, name);
    fault.place = { file: error.file, line: error.line, column: error.column };
    return fault;
  }

  operand(syntax: Expression): Operand {
    return this.compiler.operand(syntax, this);
  }

  value(syntax: Expression): Value {
    return typed(this.operand(syntax));
  }

  get self(): Value {
    if (!this.frame.hasSelf) throw invalid("A static member has no instance to use here.");
    return value(this.names.owner!, "self", true);
  }

  refer(existing: unknown): string {
    return this.compiler.linker.refer(existing);
  }

  /** Code that calls a function of the runtime. */
  call(implementation: Implementation, ...operands: readonly string[]): string {
    return `${this.refer(implementation)}(${operands.join()})`;
  }

  constant(type: Type, constant: unknown): Value {
    return { ...value(type, this.refer(constant), constant !== null), constant };
  }

  /** Works out an operation on constants now. One that throws is left to throw when it runs. */
  folded(result: Value, ...operands: readonly Value[]): Value {
    if (operands.some((operand) => operand.constant === undefined)) return result;
    const constant = this.compiler.linker.run(`try{return ${result.code}}catch{}`);
    return constant === undefined ? result : this.constant(result.type, constant);
  }
}

export function typed(operand: Operand): Value {
  if (operand.kind === "value") return operand;
  throw invalid("This expression has no type of its own.");
}

export function newFrame(
  result: Type | undefined,
  hasSelf: boolean,
  referenced: ReadonlySet<string> = new Set(),
): Frame {
  return { result, hasSelf, referenced, returned: [], isTrial: false, temporaries: [] };
}
