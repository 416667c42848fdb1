import type { Node } from "@babel/types";
import { resultSlot, type CodeIndex, type Slot } from "../blueprint.ts";
import type { Binding } from "./bindings.ts";
import type { SourceFile, Text } from "./source-file.ts";
import type { Survey } from "./survey.ts";
import type { FunctionLiteral } from "./syntax.ts";
import { Variable, type Code, type Use } from "./variables.ts";

export const frame = "$$frame";

/** One orchestration while it is being compiled: its variables, and its pieces of code. */
export class Draft {
  readonly file: SourceFile;
  readonly survey: Survey;
  readonly definition: FunctionLiteral;
  /** A name that is not here is left to JavaScript: it belongs to the module, or to one piece of code. */
  readonly variables = new Map<Binding, Variable>();
  /** By slot. */
  readonly saved: Variable[] = [];
  readonly inputs: Variable;
  readonly result: Variable;
  readonly pieces: Text[] = [];
  /** Counts the statements and steps so far. */
  clock = 0;
  /** Counts the steps that an exit can name. */
  marks = 0;
  /** Something has been done that an activating receive must come before. */
  hasActed = false;
  isActivated = false;
  usesDotNet = false;
  readonly #flowName: string;

  constructor(file: SourceFile, survey: Survey, definition: FunctionLiteral) {
    this.file = file;
    this.survey = survey;
    this.definition = definition;
    const [flow] = definition.params;
    this.#flowName = flow?.type === "Identifier" ? flow.name : "$$flow";
    this.inputs = new Variable(definition, undefined, false, -1);
    this.result = new Variable(definition, undefined, false, -1);
    this.slotOf(this.inputs);
    this.saved[(this.result.slot = resultSlot)] = this.result;
  }

  variableOf(node: Node): Variable | undefined {
    return this.variables.get(this.file.bindings.of(node)!);
  }

  /** Saves the variable with the instance, until the next step or statement is over. */
  slotOf(variable: Variable): Slot {
    variable.lastUse = Math.max(variable.lastUse, this.clock + 1);
    return this.#place(variable);
  }

  #place(variable: Variable): Slot {
    return (variable.slot ??= this.saved.push(variable) - 1);
  }

  /** Notes that the next statement uses these variables. */
  usesIn(code: Code): Use[] {
    const uses = code.flatMap((part): Use[] => {
      if (typeof part === "string") return [];
      if (part instanceof Variable) return [{ variable: part, role: "reads" }];
      return this.file.bindings.within(part).flatMap(({ binding, role }) => {
        const variable = this.variables.get(binding);
        return variable ? [{ variable, role }] : [];
      });
    });
    for (const { variable } of uses) variable.lastUse = Math.max(variable.lastUse, this.clock + 1);
    return uses;
  }

  /**
   * Makes a function of some statements. It takes the saved variables that they use from the frame under their own
   * names, and puts back those that they declare or assign, so the author's text stays as it is.
   */
  addPiece(code: Code, uses: readonly Use[], locals: ReadonlySet<Variable> = new Set()): CodeIndex {
    const named = uses.filter(({ variable }) => variable.binding && !locals.has(variable));
    const those = (...roles: Use["role"][]): Set<Variable> =>
      new Set(named.filter(({ role }) => roles.includes(role)).map(({ variable }) => variable));
    const declared = those("declares");
    const given = (all: Set<Variable>): Variable[] => [...all].filter((variable) => !declared.has(variable));
    const load = (variable: Variable): string =>
      `${variable.binding!.isConstant ? "const" : "let"} ${variable.binding!.id.name} = ${this.#get(variable)};`;
    const store = (variable: Variable): string =>
      `${frame}.set(${this.#place(variable)}, ${variable.binding!.id.name});`;
    const piece = [
      `(${frame}, ${this.#flowName}) => {`,
      ...given(those("reads", "writes")).map(load),
      "try {\n",
      ...code.map((part) => (part instanceof Variable ? this.#get(part) : part)),
      "\n;",
      ...[...declared].map(store),
      "} finally {",
      ...given(those("writes")).map(store),
      "}}",
    ];
    return this.pieces.push(piece) - 1;
  }

  /** A function that gives the value of an expression each time that its step asks. */
  addExpression(code: Code): CodeIndex {
    return this.addPiece(["return (", ...code, ");"], this.usesIn(code));
  }

  #get(variable: Variable): string {
    return `${frame}.get(${this.#place(variable)})`;
  }
}
