// The code of a shape, for people to read.
import { isCode } from "./shape-names.ts";
import { nodesIn, type Block, type Statement } from "./syntax.ts";

/** Of the shape that begins at `block[place]`. The shapes inside it have code of their own, so it leaves those out. */
export function shapeCode(block: Block, place: number, isShape: (syntax: Statement) => boolean): string | undefined {
  const first = block[place]!;
  const inside = [...nodesIn(first)].slice(1) as Statement[];
  if (inside.some((node) => typeof node.text === "function" && isShape(node))) return conditionsOf(first);
  // The designer's own statements follow an activating receive, and are no part of it.
  if (!isCode(first)) return first.text?.();
  const end = block.findIndex((statement, index) => index > place && isShape(statement));
  const statements = block.slice(place, end < 0 ? undefined : end);
  return statements.map(({ text }) => text?.()).join("\n");
}

function conditionsOf(syntax: Statement): string | undefined {
  if (syntax.kind === "while") return `while ${syntax.whenText()}`;
  if (syntax.kind !== "if") return undefined;
  return syntax.branches.flatMap(({ whenText }) => (whenText ? `if ${whenText()}` : [])).join("\nelse ");
}
