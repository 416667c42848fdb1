/** As on Windows, `*.*` also matches a name without a dot. */
function symbolsOf(mask: string): string[] {
  return Array.from(mask === "*.*" ? "*" : mask.toLowerCase());
}

/** Whether one name could match both patterns. Wildcards in `right` count only if `bothWild`. */
function meet(left: readonly string[], right: readonly string[], bothWild: boolean): boolean {
  // reached[j]: what has been read of `left` can spell the same text as the first j symbols of `right`.
  let reached = new Uint8Array(right.length + 1);
  reached[0] = 1;
  for (let i = 0; ; i++) {
    const next = new Uint8Array(right.length + 1);
    for (let j = 0; j <= right.length; j++) {
      if (!reached[j]) continue;
      const [a, b] = [left[i], right[j]];
      if (a === "*" || (bothWild && b === "*")) {
        next[j] = 1;
        if (b !== undefined) reached[j + 1] = 1;
      } else if (b !== undefined && (a === b || a === "?" || (bothWild && b === "?"))) next[j + 1] = 1;
    }
    if (i === left.length) return reached[right.length] === 1;
    reached = next;
  }
}

/** Tests names against a mask with `*` and `?`, in any letter case. */
export function maskMatcher(mask: string): (name: string) => boolean {
  const symbols = symbolsOf(mask);
  const ending = /^\*([^*?]*)$/.exec(symbols.join(""))?.[1];
  if (ending !== undefined) return (name) => name.toLowerCase().endsWith(ending);
  return (name) => meet(symbols, Array.from(name.toLowerCase()), false);
}

/**
 * While they write a file, rsync puts a dot before its name and WinSCP puts `.filepart` after it. Such a name needs a mask
 * that says so.
 */
export function wantedBy(mask: string): (name: string) => boolean {
  const matches = maskMatcher(mask);
  const marks = [/^\./, /\.filepart$/i].filter((mark) => !mark.test(mask));
  return (name) => matches(name) && !marks.some((mark) => mark.test(name));
}

export function compareMasks(left: string, right: string): "same" | "overlapping" | "apart" {
  const [a, b] = [symbolsOf(left), symbolsOf(right)];
  if (a.join("") === b.join("")) return "same";
  return meet(a, b, true) ? "overlapping" : "apart";
}
