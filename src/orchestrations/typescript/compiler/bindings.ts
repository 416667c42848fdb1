import type { Identifier, Node, Program } from "@babel/types";
import { bare, childrenOf, isFunction, isLoop, isMember, type NodeOf } from "./syntax.ts";

/** One declared name. */
export interface Binding {
  readonly id: Identifier;
  /** What declares it: a declarator, a function, a class, an import's specifier or a `catch`. */
  readonly declaration: Node;
  readonly scope: Node;
  readonly isConstant: boolean;
  /** The module that it is imported from. */
  readonly from?: string;
}

export interface Mention {
  readonly id: Identifier;
  readonly binding: Binding;
  readonly role: "declares" | "reads" | "writes";
}

interface Scope {
  readonly node: Node;
  readonly names: Map<string, Binding>;
  readonly outer: Scope | undefined;
}

const opensScope = (node: Node): boolean =>
  isLoop(node) || /^(BlockStatement|SwitchStatement|CatchClause|StaticBlock|ClassExpression)$/.test(node.type);

/** Which declaration each identifier of a file refers to. */
export class Bindings {
  readonly #mentions: Mention[] = [];
  readonly #byId = new Map<Node, Binding>();
  readonly #byScope = new Map<Node, Binding[]>();
  readonly #seen: { id: Identifier; role: Mention["role"]; scope: Scope }[] = [];

  constructor(program: Program) {
    const top = { node: program, names: new Map(), outer: undefined };
    for (const statement of program.body) this.#visit(statement, top);
    for (const { id, role, scope } of this.#seen.splice(0)) {
      let found: Scope | undefined = scope;
      while (found && !found.names.has(id.name)) found = found.outer;
      const binding = found?.names.get(id.name);
      if (!binding) continue;
      this.#mentions.push({ id, binding, role });
      this.#byId.set(id, binding);
    }
    this.#mentions.sort((a, b) => a.id.start! - b.id.start!);
  }

  /** Undefined for a global, and for what is not an identifier. */
  of(node: Node): Binding | undefined {
    return this.#byId.get(bare(node));
  }

  declaredIn(scope: Node): readonly Binding[] {
    return this.#byScope.get(scope) ?? [];
  }

  within({ start, end }: Pick<Node, "start" | "end">): Mention[] {
    const firstFrom = (position: number): number => countBefore(this.#mentions, ({ id }) => id.start! < position);
    return this.#mentions.slice(firstFrom(start!), firstFrom(end!));
  }

  /** What a constant was initialized with, or else the expression itself. */
  valueOf(node: Node, depth = 0): Node {
    const { declaration, isConstant, id } = this.of(node) ?? {};
    const isPlain = isConstant && declaration?.type === "VariableDeclarator" && declaration.id === id;
    return isPlain && declaration.init && depth < 10 ? this.valueOf(declaration.init, depth + 1) : bare(node);
  }

  #visit(node: Node, outer: Scope): void {
    const scope = opensScope(node) || isFunction(node) ? { node, names: new Map(), outer } : outer;
    const declare = (pattern: Node | null | undefined, home: Scope, declaration = node, details = {}): void => {
      if (pattern) this.#pattern(pattern, scope, (id) => this.#declare(id, home, declaration, details));
    };
    const assign = (pattern: Node): void =>
      this.#pattern(pattern, scope, (id) => this.#seen.push({ id, role: "writes", scope }));
    const handled: (Node | null | undefined)[] = [];

    if (node.type === "Identifier") this.#seen.push({ id: node, role: "reads", scope });
    else if (node.type === "ImportDeclaration") {
      for (const each of node.specifiers) declare(each.local, scope, each, { from: node.source.value });
      return;
    } else if (node.type === "VariableDeclaration") {
      let home = scope;
      while (node.kind === "var" && home.outer && !isFunction(home.node)) home = home.outer;
      for (const each of node.declarations) {
        declare(each.id, home, each, { isConstant: node.kind === "const" });
        if (each.init) this.#visit(each.init, scope);
      }
      return;
    } else if (node.type === "CatchClause") declare((handled[0] = node.param), scope);
    else if (node.type === "AssignmentExpression") assign((handled[0] = node.left));
    else if (node.type === "UpdateExpression") assign((handled[0] = node.argument));
    else if (isLoop(node) && "left" in node && node.left.type !== "VariableDeclaration")
      assign((handled[0] = node.left));
    else if (isMember(node) && !node.computed) handled.push(node.property);
    else if ("label" in node) handled.push(node.label);

    if ("id" in node) declare(handled[handled.push(node.id) - 1], node.type.endsWith("Declaration") ? outer : scope);
    if ("key" in node && !("computed" in node && node.computed)) handled.push(node.key);
    if (isFunction(node)) for (const each of node.params) declare(handled[handled.push(each) - 1], scope);
    for (const child of childrenOf(node)) if (!handled.includes(child)) this.#visit(child, scope);
  }

  #declare(id: Identifier, scope: Scope, declaration: Node, details: Partial<Binding>): void {
    this.#seen.push({ id, role: "declares", scope });
    if (scope.names.has(id.name)) return;
    const binding = { id, declaration, scope: scope.node, isConstant: false, ...details };
    scope.names.set(id.name, binding);
    if (!this.#byScope.get(scope.node)?.push(binding)) this.#byScope.set(scope.node, [binding]);
  }

  /** Gives each name that a pattern binds, and visits the expressions in it. */
  #pattern(pattern: Node, scope: Scope, found: (id: Identifier) => void): void {
    const node = bare(pattern);
    if (node.type === "Identifier") found(node);
    else if (node.type === "AssignmentPattern") {
      this.#pattern(node.left, scope, found);
      this.#visit(node.right, scope);
    } else if (node.type === "ObjectProperty") {
      if (node.computed) this.#visit(node.key, scope);
      this.#pattern(node.value, scope, found);
    } else if (isMember(node)) this.#visit(node, scope);
    else for (const child of childrenOf(node as NodeOf<"ObjectPattern">)) this.#pattern(child, scope, found);
  }
}

/** How many items at the start of a sorted list pass the test. */
export function countBefore<T>(sorted: readonly T[], isBefore: (item: T) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(sorted[middle]!)) low = middle + 1;
    else high = middle;
  }
  return low;
}
