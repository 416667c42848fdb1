import type { Token } from "./lexer.ts";

/**
 * The "{" whose "}" was most likely left out, if there are too few. Each later "}" then closes the block inside its
 * own, so it is the first that is closed further left than its line begins.
 */
export function unclosedBrace(tokens: readonly Token[], text: string): Token | undefined {
  const open: { token: Token; indent: number }[] = [];
  let suspect: Token | undefined;
  let [indent, previousEnd] = [0, 0];
  for (const token of tokens) {
    const gap = text.slice(previousEnd, token.start);
    if (gap.includes("\n")) indent = gap.length - gap.lastIndexOf("\n") - 1;
    previousEnd = token.end;
    if (token.kind !== "symbol") continue;
    if (token.text === "{") open.push({ token, indent });
    const closed = token.text === "}" ? open.pop() : undefined;
    if (closed && indent < closed.indent) suspect ??= closed.token;
  }
  return open.length > 0 ? (suspect ?? open.at(-1)!.token) : undefined;
}
