import type { Node } from "@babel/types";
import type { StepLabel } from "../blueprint.ts";
import type { Block } from "./block.ts";
import { spliced, type Span } from "./source-file.ts";
import { bare, childrenOf, isFunctionLiteral, isMember, rootOf, type FlowCall, type NodeOf } from "./syntax.ts";
import type { Code, Variable } from "./variables.ts";

/** Adds the steps of a call to a block, and gives its value. */
export type LowerCall = (call: FlowCall, block: Block) => Code;

/** A part of an expression that is evaluated by itself. */
interface Operand {
  readonly node: Node;
  /** How its value is kept across a later wait, and then put back. */
  readonly form?: "shorthand" | "elements" | "properties";
}

const goesOnIf: Readonly<Record<string, string>> = { "&&": "", "||": "!", "??": "null == " };

/** Takes the waits out of expressions, keeping the order in which JavaScript evaluates them. */
export class Expressions {
  readonly #lowerCall: LowerCall;

  constructor(lowerCall: LowerCall) {
    this.#lowerCall = lowerCall;
  }

  /** Adds to the block all that must come first, and gives what is left of the expression. */
  value(node: Node, block: Block): Code {
    const { survey } = block.draft;
    if (!survey.waitsIn(node)) return [node];
    const call = survey.calls.get(node);
    if (call) return this.#lowerCall(call, block);
    switch (node.type) {
      case "AwaitExpression":
        return this.value(node.argument, block);
      case "LogicalExpression":
        if (!survey.waitsIn(node.right)) break;
        return this.#logical(node, node.operator, this.value(node.left, block), [], block);
      case "ConditionalExpression": {
        if (!survey.waitsIn(node.consequent) && !survey.waitsIn(node.alternate)) break;
        const result = block.temporary(node);
        const arm = (value: Node) => (inner: Block) => void inner.assign(result, this.value(value, inner));
        const label = block.draft.file.label(node, `${block.draft.file.excerpt(node.test)}?`);
        branch(node, label, this.value(node.test, block), [arm(node.consequent), arm(node.alternate)], block);
        return [result];
      }
      case "AssignmentExpression":
        return this.#assignment(node, block);
      default:
    }
    return spliced(node, this.#inOrder(operandsOf(node, block), block, false));
  }

  /** The values of some expressions, with commas between them. */
  list(nodes: readonly Node[], block: Block): Code {
    const operands = nodes.map((node) => elementOf(node, "elements"));
    return this.#inOrder(operands, block, false).flatMap(([, code], place) => [
      nodes[place]!.type === "SpreadElement" ? "...(" : "(",
      ...code,
      "),",
    ]);
  }

  /** An operand that comes before a wait is evaluated before it. */
  #inOrder(operands: readonly Operand[], block: Block, isWaitAhead: boolean): [Span, Code][] {
    const { survey } = block.draft;
    const lastWait = isWaitAhead ? operands.length : operands.findLastIndex(({ node }) => survey.waitsIn(node));
    return operands.map(({ node, form }, place) => {
      const value = this.value(node, block);
      if (place >= lastWait || (isSettled(node, block) && (form ?? "shorthand") === "shorthand")) return [node, value];
      const copy = { elements: ["[...(", ...value, ")]"], properties: ["{...(", ...value, ")}"], shorthand: value };
      const kept = block.keep(node, form ? copy[form] : value);
      return [node, form === "shorthand" ? [`${block.draft.file.excerpt(node)}: `, kept] : [kept]];
    });
  }

  #logical(node: Node & { right: Node }, operator: string, left: Code, target: Code, block: Block): Code {
    const result = block.keep(node, left);
    const right = (inner: Block): void =>
      void inner.assign(result, [...target, "(", ...this.value(node.right, inner), ")"]);
    branch(node, block.draft.file.label(node), [goesOnIf[operator]!, result], [right], block);
    return [result];
  }

  #assignment(node: NodeOf<"AssignmentExpression">, block: Block): Code {
    const left = bare(node.left);
    if (!isMember(left) && block.draft.survey.waitsIn(left)) throw unsplittable(left, block);
    const target = isMember(left) ? spliced(left, this.#inOrder(operandsOf(left, block), block, true)) : [left];
    const operator = node.operator.slice(0, -1);
    if (operator in goesOnIf) return this.#logical(node, operator, target, [...target, " = "], block);
    const before = operator === "" ? [] : [block.keep(left, target), ` ${operator} `];
    return ["(", ...target, " = ", ...before, "(", ...this.value(node.right, block), "))"];
  }
}

/** A step that runs its first arm if the test holds, and otherwise its second, if it has one. */
export function branch(
  at: Node,
  label: StepLabel,
  test: Code,
  arms: readonly ((inner: Block) => void)[],
  block: Block,
): void {
  const choice: Variable = block.keep(at, ["(", ...test, ") ? 0 : 1"]);
  const branches = arms.map((fill, upTo) => {
    const inner = block.inner({ ...label, name: upTo === 0 ? "then" : "else" }, { isConditional: true });
    fill(inner);
    return { upTo, body: inner.finish() };
  });
  block.addStep({ ...label, kind: "decide", choice: choice.slot!, branches }, [choice]);
}

export function unsplittable(node: Node, { draft }: Block): Error {
  const message = "A wait cannot stand at this place. Await it in a statement before this one, and use its value here.";
  return draft.file.refusal("unsupported", node, message);
}

/** Whether it has the same value after a wait as before. What the module holds is not the instance's to save. */
function isSettled(expression: Node, { draft }: Block): boolean {
  const node = bare(expression);
  if (isFunctionLiteral(node) || /^(String|Numeric|Boolean|Null|BigInt|RegExp)Literal$/.test(node.type)) return true;
  if (node.type === "Identifier" && draft.variableOf(node)) return draft.variableOf(node)!.binding!.isConstant;
  const mentionsVariable = draft.file.bindings.within(node).some(({ binding }) => draft.variables.has(binding));
  return rootOf(node).type === "Identifier" && !mentionsVariable;
}

function elementOf(node: Node, form: Operand["form"]): Operand {
  return node.type === "SpreadElement" ? { node: node.argument, form } : { node };
}

function operandsOf(node: Node, block: Block): Operand[] {
  const { survey } = block.draft;
  // A function cannot be saved, so a method is looked up after the wait, on the object that it had before.
  const calleeOf = (callee: Node): Operand[] =>
    isMember(callee) ? operandsOf(callee, block) : callee.type === "Identifier" ? [] : [{ node: callee }];
  switch (node.type) {
    case "OptionalMemberExpression":
    case "MemberExpression":
      if (node.type !== "MemberExpression" && survey.waitsIn(node.property)) throw unsplittable(node.property, block);
      return [{ node: node.object }, ...(node.computed ? [{ node: node.property }] : [])];
    case "OptionalCallExpression":
    case "CallExpression":
    case "NewExpression": {
      const waiting = node.arguments.find((each) => survey.waitsIn(each));
      if (waiting && node.type === "OptionalCallExpression") throw unsplittable(waiting, block);
      return [...calleeOf(node.callee), ...node.arguments.map((each) => elementOf(each, "elements"))];
    }
    case "TaggedTemplateExpression":
      return [...calleeOf(node.tag), ...operandsOf(node.quasi, block)];
    case "TemplateLiteral":
      return node.expressions.map((each) => ({ node: each }));
    case "ObjectExpression":
      return node.properties.flatMap((property): Operand[] => {
        if (property.type === "SpreadElement") return [elementOf(property, "properties")];
        const key = property.computed ? [{ node: property.key }] : [];
        if (property.type === "ObjectMethod") return key;
        return [...key, { node: property.value, form: property.shorthand ? "shorthand" : undefined }];
      });
    default:
      if (node.type === "ClassExpression") throw unsplittable(node, block);
      return childrenOf(node).map((each) => elementOf(each, "elements"));
  }
}
