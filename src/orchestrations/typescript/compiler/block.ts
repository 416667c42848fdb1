import type { Node } from "@babel/types";
import type { Slot, Step, StepLabel, StepOf } from "../blueprint.ts";
import { frame, type Draft } from "./draft.ts";
import { Variable, type Code, type Use } from "./variables.ts";

/** What the statements around a block mean for it. */
export interface Surroundings {
  /** Marks by where a jump leads: `return`, `break`, `continue`, or one of the last two with a label. */
  readonly targets: ReadonlyMap<string, number>;
  /** Takes what `return` gives. */
  readonly result: Variable | undefined;
  readonly isInLoop: boolean;
  /** It may not run, or may run more than once. */
  readonly isConditional: boolean;
  readonly isInParallel: boolean;
  readonly isAtomic: boolean;
}

interface Statement {
  readonly code: Code;
  readonly uses: readonly Use[];
  readonly label: StepLabel;
  readonly end: number;
}

type Item = Statement | { readonly step: Step; readonly end: number };

/** Statements and steps in a row, with the variables that are declared among them. It becomes a sequence. */
export class Block {
  readonly draft: Draft;
  readonly around: Surroundings;
  /** For the code that is added next. */
  label: StepLabel;
  readonly #name: StepLabel;
  readonly #items: Item[] = [];
  readonly #own: Variable[] = [];

  constructor(draft: Draft, around: Surroundings, label: StepLabel) {
    this.draft = draft;
    this.around = around;
    this.label = this.#name = { ...label, isTraced: false };
  }

  inner(label: StepLabel, changes: Partial<Surroundings> = {}): Block {
    return new Block(this.draft, { ...this.around, ...changes }, label);
  }

  /** Takes over the names that a scope of the source declares. */
  declare(scope: Node, except?: Node): this {
    for (const binding of this.draft.file.bindings.declaredIn(scope))
      if (binding.id !== except) this.draft.variables.set(binding, this.#add(binding.id, binding));
    return this;
  }

  /** A variable for a value that the source does not name. */
  temporary(at: Node): Variable {
    const variable = this.#add(at, undefined);
    this.draft.slotOf(variable);
    return variable;
  }

  #add(at: Node, binding: Variable["binding"]): Variable {
    const variable = new Variable(at, binding, this.around.isInLoop, this.draft.clock++);
    this.#own.push(variable);
    return variable;
  }

  addCode(code: Code): void {
    this.#items.push({ code, uses: this.draft.usesIn(code), label: this.label, end: ++this.draft.clock });
  }

  assign(variable: Variable, value: Code): Variable {
    this.addCode([`${frame}.set(${this.draft.slotOf(variable)}, (`, ...value, "));"]);
    return variable;
  }

  /** Evaluates an expression now, for later. */
  keep(at: Node, value: Code): Variable {
    return this.assign(this.temporary(at), value);
  }

  /** `needs` are the variables that must keep their values until the step is over. */
  addStep(step: Step, needs: readonly (Variable | undefined)[] = []): void {
    for (const variable of needs) if (variable) this.draft.slotOf(variable);
    this.#items.push({ step, end: ++this.draft.clock });
  }

  /** Each statement becomes a step, and a variable is forgotten after its last use. */
  finish(mark?: number): StepOf<"sequence"> {
    const spans = this.#localSpans();
    const steps: Step[] = [];
    let living = this.#own;
    for (let first = 0, last = 0; first < this.#items.length; first = ++last) {
      const item = this.#items[first]!;
      for (let at = first; at <= last; at++) last = Math.max(last, this.#reach(at, spans));
      const statements = this.#items.slice(first, last + 1) as Statement[];
      const code = "step" in item ? undefined : this.#piece(statements, spans);
      const isOver = ({ lastUse }: Variable): boolean => lastUse <= this.#items[last]!.end;
      const forgets = living.filter(isOver).flatMap(({ slot }): Slot[] => (slot === undefined ? [] : [slot]));
      living = living.filter((variable) => !isOver(variable));
      if ("step" in item) steps.push(item.step);
      const label = "step" in item ? { ...labelOf(item.step), isTraced: false } : item.label;
      if (code !== undefined || forgets.length > 0) steps.push({ ...label, kind: "code", code, forgets });
    }
    return { ...this.#name, kind: "sequence", steps, mark };
  }

  /** The variables that no step comes between the uses of, with the places of their first and last. They are never saved. */
  #localSpans(): Map<Variable, [number, number]> {
    const spans = new Map<Variable, [number, number]>();
    const candidates = new Set(this.#own.filter(({ slot }) => slot === undefined));
    let lastStep = -1;
    for (const [place, item] of this.#items.entries()) {
      if ("step" in item) lastStep = place;
      for (const { variable } of "uses" in item ? item.uses : []) {
        const first = spans.get(variable)?.[0] ?? place;
        if (first < lastStep) candidates.delete(variable);
        if (candidates.has(variable)) spans.set(variable, [first, place]);
        else spans.delete(variable);
      }
    }
    return spans;
  }

  /** The last item that must be in one piece with this one. */
  #reach(place: number, spans: ReadonlyMap<Variable, [number, number]>): number {
    const [item, next] = [this.#items[place]!, this.#items[place + 1]];
    if ("step" in item) return place;
    const isContinued = next !== undefined && "label" in next && next.label === item.label;
    return Math.max(place + Number(isContinued), ...item.uses.map(({ variable }) => spans.get(variable)?.[1] ?? 0));
  }

  #piece(statements: readonly Statement[], spans: ReadonlyMap<Variable, unknown>): number {
    const code = statements.flatMap((statement) => [...statement.code, "\n;"]);
    const uses = statements.flatMap((statement) => statement.uses);
    return this.draft.addPiece(
      code,
      uses,
      new Set(uses.map(({ variable }) => variable).filter((one) => spans.has(one))),
    );
  }
}

function labelOf({ name, line, column, isTraced }: StepLabel): StepLabel {
  return { name, line, column, isTraced };
}
