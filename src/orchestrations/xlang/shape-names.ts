// Which statements begin a shape. The designer marks those, but it also writes others, and people add more by hand.
import type { Place } from "../../base/index.ts";
import { designerId, type Block, type Definition, type ScopeSyntax, type Statement } from "./syntax.ts";

/** The statements with no mark that go by the name of the shape before them. */
type Continuation = "code" | "first values" | "none";

/** The name of each shape, by its first statement. `designed` has the names in the designer, by id. */
export function shapeNamesOf(
  service: ScopeSyntax,
  designed: ReadonlyMap<string, string>,
): ReadonlyMap<Statement, string> {
  const names = new Map<Statement, string>();
  const visit = (block: Block, atStart: Continuation): void => {
    let continuation = atStart;
    for (const statement of block) {
      if (designed.size > 0 && continues(statement, continuation)) continue;
      const id = designerId(statement);
      const name = id === undefined ? undefined : designed.get(id);
      names.set(statement, name ?? `${statement.kind} at line ${statement.at.line}`);
      const isDesigned = designed.size > 0 && isMarked(statement);
      const activates = statement.kind === "receive" && statement.activates;
      continuation = isDesigned && isCode(statement) ? "code" : activates ? "first values" : "none";
      if (continuation === "code" || (isDesigned && isCallRules(statement))) continue;
      if (isDesigned && statement.kind === "construct") visit(statement.body, "code");
      else visitAll(blocksIn(statement), statement.kind === "scope");
    }
  };
  const visitAll = (blocks: readonly Block[], isScope: boolean): void => {
    // The designer gives variables their first values where a scope's body starts, or after an activating receive.
    for (const [place, block] of blocks.entries()) visit(block, isScope && place === 0 ? "first values" : "none");
  };
  visitAll(blocksOfScope(service), true);
  return names;
}

/** The shape that began last before a place. If none has, the name of the definition. */
export function shapeNameAt(place: Place, definition: Definition, designed: ReadonlyMap<string, string>): string {
  const order = (a: Place, b: Place): number => a.line! - b.line! || a.column! - b.column!;
  const shapes = definition.kind === "service" ? [...shapeNamesOf(definition, designed)] : [];
  const before = shapes.filter(([{ at }]) => order(at, place) < 0).sort(([a], [b]) => order(a.at, b.at));
  return before.at(-1)?.[1] ?? definition.name;
}

/** Whether one Expression or Message Assignment shape can hold all of it. */
export function isCode(statement: Statement): boolean {
  return (
    ["expression", "transform", "if", "while", "block"].includes(statement.kind) &&
    blocksIn(statement).every((block) => block.every((inner) => continues(inner, "code")))
  );
}

function isMarked(statement: Statement): boolean {
  return designerId(statement) !== undefined;
}

function continues(statement: Statement, continuation: Continuation): boolean {
  if (continuation === "none" || isMarked(statement)) return false;
  if (continuation === "code") return isCode(statement);
  return statement.kind === "expression" && statement.value.kind === "assign" && statement.value.target.kind === "name";
}

/** The designer writes that shape as a scope, with a variable of its own for the policy. */
function isCallRules(statement: Statement): boolean {
  return (
    statement.kind === "scope" &&
    statement.declarations.some(({ name }) => /^policy_\d+__$/.test(name)) &&
    !statement.body.some(isMarked)
  );
}

function blocksOfScope({ body, catches, compensation = [] }: ScopeSyntax): Block[] {
  return [body, ...catches.map((clause) => clause.body), compensation];
}

function blocksIn(statement: Statement): readonly Block[] {
  switch (statement.kind) {
    case "scope":
      return blocksOfScope(statement);
    case "if":
      return statement.branches.map(({ body }) => body);
    case "listen":
      return statement.branches.map(({ trigger, body }) => [trigger, ...body]);
    case "parallel":
      return statement.tasks;
    default:
      return "body" in statement ? [statement.body] : [];
  }
}
