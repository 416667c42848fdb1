/** XML that is all on one line, laid out for reading. Any other text comes back as it is. */
export function indented(text: string): string {
  const tags =
    /^\s*</.test(text) &&
    !/<!\[CDATA\[|<!--|>\s*\n\s*<.*>\s*\n\s*</.test(text) &&
    text.trim().split(/(?<=>)\s*(?=<[^/])|(?<=<\/[^<>]*>|\/>)\s*(?=<\/)/);
  if (!tags) return text;
  let depth = 0;
  const lines = tags.map((line) => {
    const count = (pattern: RegExp): number => line.match(pattern)?.length ?? 0;
    const change = count(/<[^/?!]/g) - count(/<\/|\/>/g);
    const own = depth + Math.min(0, change);
    depth += change;
    return "  ".repeat(Math.min(40, Math.max(0, own))) + line;
  });
  return lines.join("\n");
}
