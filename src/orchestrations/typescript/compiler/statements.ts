import type { Node } from "@babel/types";
import type { Step, StepLabel } from "../blueprint.ts";
import type { Block, Surroundings } from "./block.ts";
import { frame } from "./draft.ts";
import { branch, unsplittable, type Expressions } from "./expressions.ts";
import { isLoop, isTypeOnly, leaves, type FunctionLiteral, type NodeOf } from "./syntax.ts";
import { Variable, type Code } from "./variables.ts";

type Loop = NodeOf<`${"For" | "ForOf" | "ForIn" | "While" | "DoWhile"}Statement`>;

/** Turns a statement that waits or jumps into steps. Any other stays as it is written. */
export class Statements {
  readonly #expressions: Expressions;

  constructor(expressions: Expressions) {
    this.#expressions = expressions;
  }

  /** The body of an orchestration, or of a callback that is a part of one. `begin` adds what comes before it. */
  body(
    { body }: FunctionLiteral,
    label: StepLabel,
    outer: Block,
    around: Partial<Surroundings> & Pick<Surroundings, "result">,
    begin?: (block: Block) => void,
  ): Step {
    const mark = outer.draft.marks++;
    const block = outer.inner(label, { ...around, targets: new Map([["return", mark]]) });
    begin?.(block);
    if (body.type !== "BlockStatement") this.#give(body, block);
    else {
      // A body in a loop that gives nothing this time must not give what it gave before.
      if (around.result && outer.around.isInLoop) block.assign(around.result, ["undefined"]);
      this.#fill(body, block, body.body.at(-1));
    }
    return block.finish(mark);
  }

  /** Declares parameters, or the variable of a `catch`, with the values that `given` lists. */
  bind(parameters: readonly Node[], given: Code, block: Block): void {
    const mentions = parameters.flatMap((each) => block.draft.file.bindings.within(each));
    const own = mentions.filter(({ role, binding }) => role === "declares" && block.draft.variables.has(binding));
    const names = own.map(({ id }) => id.name).join(", ");
    const list = parameters.flatMap((each) => [each, ","]).slice(0, -1);
    if (parameters.length > 0) block.addCode([`let [${names}] = ((`, ...list, `) => [${names}])(`, ...given, ");"]);
  }

  /** A `return` that is `last` needs no jump. */
  #fill(node: Node, block: Block, last?: Node): void {
    if (node.type === "BlockStatement") block.declare(node);
    for (const each of node.type === "BlockStatement" ? node.body : [node])
      block.draft.file.recovering(() => this.#statement(each, block, [], each === last));
  }

  #nested(node: Node, label: StepLabel, outer: Block, changes: Partial<Surroundings> = {}, mark?: number): Step {
    const block = outer.inner(label, changes);
    this.#fill(node, block);
    return block.finish(mark);
  }

  #statement(node: Node, block: Block, labels: readonly string[], isLast = false): void {
    const { file, survey } = block.draft;
    if (isTypeOnly(node) || node.type === "EmptyStatement") return;
    const isPlain = !survey.waitsIn(node) && !leaves(node);
    block.label = file.label(node, undefined, isPlain);
    if (isPlain) return block.addCode([node]);
    if (isLoop(node)) return this.#loop(node, block, labels);
    const value = (expression: Node): Code => this.#expressions.value(expression, block);
    switch (node.type) {
      case "ExpressionStatement":
        return this.#evaluate(node.expression, block);
      case "VariableDeclaration":
        for (const { id, init } of node.declarations) {
          if (survey.waitsIn(id)) throw unsplittable(id, block);
          const code = init ? value(init) : ["undefined"];
          if (!block.draft.variableOf(id)?.set) block.addCode([`${node.kind} `, id, " = (", ...code, ");"]);
        }
        return;
      case "ThrowStatement":
        return block.addCode(["throw (", ...value(node.argument), ");"]);
      case "ReturnStatement":
        if (node.argument) this.#give(node.argument, block);
        else if (block.around.result) block.assign(block.around.result, ["undefined"]);
        return isLast ? undefined : exit("return", file.label(node), block);
      case "BreakStatement":
      case "ContinueStatement":
        return exit(
          [node.type === "BreakStatement" ? "break" : "continue", node.label?.name].join(" ").trim(),
          file.label(node),
          block,
        );
      case "BlockStatement":
        return block.addStep(this.#nested(node, block.label, block));
      case "IfStatement": {
        const arms = [node.consequent, node.alternate ?? []]
          .flat()
          .map((arm) => (inner: Block) => this.#fill(arm, inner));
        return branch(node.test, file.label(node, `if (${file.excerpt(node.test)})`), value(node.test), arms, block);
      }
      case "LabeledStatement": {
        const mark = block.draft.marks++;
        const inner = block.inner(block.label, targeting(block, [[`break ${node.label.name}`, mark]]));
        this.#statement(node.body, inner, [...labels, node.label.name]);
        return block.addStep(inner.finish(mark));
      }
      case "SwitchStatement":
        return this.#switch(node, block);
      case "TryStatement":
        return this.#try(node, block);
      default:
        throw unsplittable(node, block);
    }
  }

  #evaluate(expression: Node, block: Block): void {
    const code = this.#expressions.value(expression, block);
    const isSpent = code.length === 1 && (code[0] instanceof Variable || code[0] === "undefined");
    if (!isSpent) block.addCode(["(", ...code, ");"]);
  }

  #give(expression: Node, block: Block): void {
    const { result } = block.around;
    if (result) block.assign(result, this.#expressions.value(expression, block));
    else this.#evaluate(expression, block);
  }

  #loop(node: Loop, outer: Block, labels: readonly string[]): void {
    const { draft } = outer;
    const { file, survey } = draft;
    const head = node.type === "DoWhileStatement" ? `do … while (${file.excerpt(node.test)})` : undefined;
    const label = file.label(node, head ?? file.excerpt({ start: node.start, end: node.body.start }));
    const [whole, once] = [draft.marks++, draft.marks++];
    const continues = ["continue", ...labels.map((name) => `continue ${name}`)];
    const jumps = targeting(outer, [["break", whole], ...continues.map((jump): [string, number] => [jump, once])]);
    const setup = outer.inner(label, { isInLoop: true });
    const round = setup.inner(label, { ...jumps, isConditional: true });
    const leaveUnless = (test: Node): void => {
      const fails = ["!(", ...this.#expressions.value(test, round), ")"];
      const check = file.label(test, `unless (${file.excerpt(test)})`);
      branch(test, check, fails, [(inner) => exit("break", file.label(test, "break"), inner)], round);
    };

    let when: Code | undefined;
    if ("left" in node) when = this.#iterate(node, setup, round.declare(node));
    else if (node.type === "ForStatement" && node.init) {
      setup.declare(node);
      if (node.init.type === "VariableDeclaration") this.#statement(node.init, setup, []);
      else this.#evaluate(node.init, setup);
    }
    const test = "test" in node ? node.test : undefined;
    if (test && !head && survey.waitsIn(test)) leaveUnless(test);
    else if (test && !head) when = [test];
    round.addStep(this.#nested(node.body, label, round, {}, once));
    if (node.type === "ForStatement" && node.update) this.#evaluate(node.update, round);
    if (head) leaveUnless(test!);
    const body = round.finish();
    setup.addStep({ ...label, kind: "loop", when: when && draft.addExpression(when), body, mark: whole });
    outer.addStep(setup.finish());
  }

  /** An iterator cannot be saved, so anything but an array is copied to one first. Gives the loop's test. */
  #iterate(node: NodeOf<"ForOfStatement" | "ForInStatement">, setup: Block, round: Block): Code {
    if (setup.draft.survey.waitsIn(node.left)) throw unsplittable(node.left, setup);
    const listing =
      node.type === "ForOfStatement"
        ? "((all) => Array.isArray(all) ? all : [...all])("
        : "((all) => { const keys = []; for (const key in all) keys.push(key); return keys; })(";
    const items = setup.keep(node.right, [listing, "(", ...this.#expressions.value(node.right, setup), "))"]);
    const index = setup.keep(node, ["0"]);
    const next = [node.left, " = ", items, "[", index, "]"];
    round.addCode(node.left.type === "VariableDeclaration" ? next : ["(", ...next, ")"]);
    round.assign(index, [index, " + 1"]);
    return [index, " < ", items, ".length"];
  }

  /** JavaScript's own `switch` finds the case. Each then runs if it is that one or a later one, until one breaks. */
  #switch(node: NodeOf<"SwitchStatement">, outer: Block): void {
    const { draft } = outer;
    const { file } = draft;
    const waiting = node.cases.find(({ test }) => draft.survey.waitsIn(test));
    if (waiting) throw unsplittable(waiting, outer);
    const mark = draft.marks++;
    const label = file.label(node, `switch (${file.excerpt(node.discriminant)})`);
    const block = outer.inner(label, targeting(outer, [["break", mark]]));
    const choice = block.keep(node, [String(node.cases.length)]);
    const value = this.#expressions.value(node.discriminant, block);
    const cases = node.cases.flatMap(({ test }, place) => [
      ...(test ? ["case (", test, "):"] : ["default:"]),
      `${frame}.set(${choice.slot}, ${place}); break;`,
    ]);
    block.addCode(["switch (", ...value, ") {", ...cases, "}"]);
    block.declare(node);
    let names: string[] = [];
    for (const [upTo, each] of node.cases.entries()) {
      names.push(each.test ? `case ${file.excerpt(each.test)}` : "default");
      if (each.consequent.length === 0) continue;
      const inner = block.inner(file.label(each, names.join(", ")), { isConditional: true });
      const branchLabel = inner.label;
      for (const statement of each.consequent) file.recovering(() => this.#statement(statement, inner, []));
      const branches = [{ upTo, body: inner.finish() }];
      const own = { ...branchLabel, name: `${label.name} ${branchLabel.name}`, isTraced: true };
      block.addStep({ ...own, kind: "decide", choice: choice.slot!, branches }, [choice]);
      names = [];
    }
    outer.addStep(block.finish(mark));
  }

  #try(node: NodeOf<"TryStatement">, block: Block): void {
    const { file } = block.draft;
    const { handler: clause, finalizer } = node;
    const label = file.label(node, "try");
    let step = this.#nested(node.block, label, block);
    if (clause) {
      const inner = block.inner(file.label(clause, "catch"), { isConditional: true }).declare(clause);
      const error = inner.temporary(clause);
      this.bind(clause.param ? [clause.param] : [], [error], inner);
      inner.addStep(this.#nested(clause.body, inner.label, inner));
      step = { ...label, kind: "try", body: step, error: error.slot!, handler: inner.finish() };
    }
    if (finalizer) {
      const cleanup = this.#nested(finalizer, file.label(finalizer, "finally"), block, { isConditional: true });
      step = { ...label, name: "try … finally", kind: "finally", body: step, cleanup };
    }
    block.addStep(step);
  }
}

function targeting({ around }: Block, added: readonly [string, number][]): Pick<Surroundings, "targets"> {
  return { targets: new Map([...around.targets, ...added]) };
}

function exit(jump: string, label: StepLabel, block: Block): void {
  block.addStep({ ...label, kind: "exit", mark: block.around.targets.get(jump)! });
}
