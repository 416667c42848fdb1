import type { Node } from "@babel/types";
import { didYouMean } from "../../../base/index.ts";
import type { Binding } from "./bindings.ts";
import type { SourceFile } from "./source-file.ts";
import {
  bare,
  childrenOf,
  isFunction,
  isFunctionLiteral,
  isTypeWrapper,
  memberName,
  type FlowCall,
  type FunctionLiteral,
} from "./syntax.ts";

/** The methods of `flow`, by how they are compiled. */
export interface Vocabulary {
  /** Those that become steps. */
  readonly steps: readonly string[];
  /** Those that are plain calls at run time. */
  readonly tools: readonly string[];
}

/** Their callbacks are parts of the orchestration's own body. */
const blocks = ["scope", "parallel", "each", "onCompensate"];
/** They become steps, but there is nothing to wait for. */
const declarations = ["correlate", "onCompensate"];

/** An argument that is a callback, or those among its options. */
function callbacksIn(node: Node): Node[] {
  if (node.type === "ObjectExpression") return node.properties.flatMap(callbacksIn);
  return node.type === "ObjectProperty" ? callbacksIn(node.value) : isFunctionLiteral(node) ? [node] : [];
}

/** Finds where one orchestration waits, and refuses each wait that could not be resumed. */
export class Survey {
  /** Calls that become steps. */
  readonly calls = new Map<Node, FlowCall>();
  /** Calls of tools. */
  readonly toolCalls: FlowCall[] = [];
  /** The callbacks that are parts of the body. */
  readonly blocks = new Set<Node>();
  readonly #waiting = new Set<Node>();
  readonly #file: SourceFile;
  readonly #flow: Binding | undefined;
  readonly #vocabulary: Vocabulary;
  readonly #path: Node[] = [];

  constructor(file: SourceFile, definition: FunctionLiteral, vocabulary: Vocabulary) {
    this.#file = file;
    this.#vocabulary = vocabulary;
    this.#flow = definition.params[0] && file.bindings.of(definition.params[0]);
    this.blocks.add(definition);
    this.#visit(definition, undefined);
  }

  waitsIn(node: Node | null | undefined): boolean {
    return this.#waiting.has(node!);
  }

  /** `callback` is the outermost function around the node that is not a part of the body. */
  #visit(node: Node, outer: Node | undefined): void {
    const callback = outer ?? (isFunction(node) && !this.blocks.has(node) ? node : undefined);
    this.#path.push(node);
    if (node.type === "Identifier" && node !== this.#flow?.id && this.#flow === this.#file.bindings.of(node))
      this.#file.recovering(() => this.#flow && this.#use(node, callback));
    if (!callback) this.#file.recovering(() => this.#checkBody(node));
    for (const child of childrenOf(node)) this.#visit(child, callback);
    this.#path.pop();
  }

  #checkBody(node: Node): void {
    const file = this.#file;
    if (node.type === "VariableDeclaration" && node.kind !== "let" && node.kind !== "const") {
      const remedy = node.kind === "var" ? "Write `let` or `const`." : "Move it into `flow.run`.";
      throw file.refusal("unsupported", node, `\`${node.kind}\` cannot be used in an orchestration's body. ${remedy}`);
    }
    const awaited = node.type === "AwaitExpression" ? bare(node.argument) : undefined;
    if (!awaited && !(node.type === "ForOfStatement" && node.await)) return;
    const callee = awaited?.type === "CallExpression" ? awaited.callee : undefined;
    if (callee?.type === "MemberExpression" && this.#flow && file.bindings.of(callee.object) === this.#flow) {
      if (this.#vocabulary.tools.includes(memberName(callee)!))
        throw file.refusal("foreign-wait", node, `${file.excerpt(callee)} does not wait. Remove \`await\`.`);
      return;
    }
    const remedy = {
      "Promise.all":
        "Write `await flow.parallel(() => …, () => …)` or `await flow.each(items, …)`, or put it inside `flow.run`.",
      "Promise.race": "Write `await flow.listen({ … })`, or put it inside `flow.run`.",
    }[callee ? file.excerpt(callee) : ""];
    const general = 'Write `await flow.run("What it does", () => …)` around other I/O, and `flow.delay` for a timer.';
    const message = `An orchestration can await only the methods of \`flow\`, as nothing else outlives a restart. ${remedy ?? general}`;
    throw file.refusal("foreign-wait", node, message);
  }

  #use(id: Node, callback: Node | undefined): void {
    const file = this.#file;
    const [call, member] = this.#path.slice(-3) as [Node, Node];
    const method = member.type === "MemberExpression" ? memberName(member) : undefined;
    const isCalled = call.type === "CallExpression" && call.callee === member;
    const { steps, tools } = this.#vocabulary;
    if (method !== undefined && tools.includes(method)) {
      if (isCalled) this.toolCalls.push({ method, node: call });
      return;
    }
    if (method !== undefined && !steps.includes(method)) {
      const hint = didYouMean(method, [...steps, ...tools]) ?? `It has ${[...steps, ...tools].join(", ")}.`;
      throw file.refusal("unknown-method", member, `\`flow\` has no ${method}. ${hint}`);
    }
    if (method === undefined || !isCalled) {
      const message =
        "`flow` cannot be stored or handed on. Call its methods here, or make the other function an `orchestration` and use `flow.call`.";
      throw file.refusal("escaping-flow", id, message);
    }
    if (callback) {
      const message = `flow.${method} stands inside a callback (line ${callback.loc!.start.line}), which cannot be resumed after a restart. Write a \`for…of\` loop, use \`flow.each\`, or make the function an \`orchestration\` and use \`flow.call\`.`;
      throw file.refusal("wait-in-callback", call, message);
    }
    this.calls.set(call, { method, node: call });
    if (blocks.includes(method)) for (const each of call.arguments.flatMap(callbacksIn)) this.blocks.add(each);
    for (const around of this.#path.slice(0, -2)) this.#waiting.add(around);
    if (!declarations.includes(method) && !this.#isAwaited())
      throw file.refusal(
        "not-awaited",
        call,
        `flow.${method} must be awaited where it is called. Write \`await\` before it, and use \`flow.parallel\` to do several things at once.`,
      );
  }

  #isAwaited(): boolean {
    const [parent, , listen] = this.#path
      .slice(0, -3)
      .filter((node) => !isTypeWrapper(node))
      .reverse();
    const isTrigger = parent!.type === "ObjectProperty" && this.calls.get(listen!)?.method === "listen";
    return isTrigger || /^(AwaitExpression|ReturnStatement|ArrowFunctionExpression)$/.test(parent!.type);
  }
}
