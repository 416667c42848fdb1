export interface SqlToken {
  readonly kind: "space" | "text" | "name" | "parameter" | "word" | "number" | "sign";
  readonly written: string;
}

// With the flag `u`, or with greedy loops over alternatives, a text of megabytes would exhaust the stack.
const letters = String.raw`A-Za-z\u00c0-\uffff`;
const tokenForm = new RegExp(
  [
    String.raw`(?<space>\s+|--.*|/\*[^]*?(?:\*/|$))`,
    String.raw`(?<text>[Ee]'(?:[^'\\]|\\[^]|'')*'|[Nn]?(?:'[^]*?')+|(?<tag>\$(?:[A-Za-z_]\w*)?\$)[^]*?(?:\k<tag>|$))`,
    // A bracket after a name or another bracket is one of PostgreSQL's subscripts.
    String.raw`(?<name>"(?:[^"]|"")*"|(?<![\w)\]])\[[${letters}_#](?:[^\]]|\]\])*\])`,
    String.raw`(?<parameter>(?<!@)@[${letters}_][${letters}\d_]*)`,
    String.raw`(?<word>[${letters}_][${letters}\d_$]*)`,
    String.raw`(?<number>\d+(?:\.\d+)?)`,
    String.raw`(?<sign><>|<=|>=|!=|\|\||[^])`,
  ].join("|"),
  "g",
);

const kinds = ["space", "text", "name", "parameter", "word", "number", "sign"] as const;

/** Put together again, the tokens are the text. */
export function tokensOf(text: string): SqlToken[] {
  return Array.from(text.matchAll(tokenForm), ({ 0: written, groups }) => ({
    kind: kinds.find((kind) => groups![kind] !== undefined)!,
    written,
  }));
}

/** A word, or a name or a text without its quotes. */
export function unquoted({ kind, written }: SqlToken): string {
  if (kind !== "name" && kind !== "text") return written;
  const closer = written.at(-1)!;
  return written
    .replace(/^[Nn]?./, "")
    .slice(0, -1)
    .replaceAll(closer + closer, closer);
}

/** The names of a command's `@parameters`, each once. */
export function parametersIn(text: string): string[] {
  return [...new Set(tokensOf(text).flatMap(({ kind, written }) => (kind === "parameter" ? written.slice(1) : [])))];
}

export interface QualifiedName {
  readonly schema?: string | undefined;
  readonly name: string;
}

/** `Orders`, `dbo.Orders`, `[dbo].[Order Details]` or `Shop..Orders`. A database's name in front is dropped. */
export function parseName(text: string): QualifiedName {
  const parts = [""];
  for (const token of tokensOf(text.trim())) {
    if (token.written === ".") parts.push("");
    else parts[parts.length - 1] += token.kind === "name" ? unquoted(token) : token.written;
  }
  return { schema: parts.at(-2) || undefined, name: parts.at(-1)! };
}
