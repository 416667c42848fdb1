const unit = (code: number): string => `\\u${code.toString(16).padStart(4, "0")}`;

/**
 * Rewrites a pattern for the `v` flag as one that needs no flag. .NET sees a character such as an emoji as two
 * surrogates, and JavaScript does so only without the flag, where there is no `\p` either.
 */
export function byCodeUnits(source: string, flags: string): string {
  const sets = new Map<string, string>();
  let result = "";
  let set = "";
  let depth = 0;
  for (const [token] of source.matchAll(/\\[upP]\{[^}]*\}|\\?[^]/g)) {
    depth += Number(token === "[") - Number(token === "]");
    if (depth > 0) set += token;
    else if (token === "]" || /^\\p/i.test(token)) {
      set += token;
      if (!sets.has(set)) sets.set(set, spelledOut(set, flags));
      result += sets.get(set)!;
      set = "";
    } else if (token.startsWith("\\u")) {
      result += String.fromCodePoint(parseInt(token.slice(3), 16)).replace(/[^]/g, (half) => unit(half.charCodeAt(0)));
    } else result += token;
  }
  return result;
}

function spelledOut(set: string, flags: string): string {
  const pattern = new RegExp(set, flags);
  const has = (code: number): boolean => code <= 0xffff && pattern.test(String.fromCharCode(code));
  let ranges = "";
  for (let code = 0; code <= 0xffff; code++) {
    const first = code;
    while (has(code)) code++;
    if (code > first) ranges += `${unit(first)}-${unit(code - 1)}`;
  }
  return `[${ranges}]`;
}
