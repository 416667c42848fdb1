/** XML that is all on one line, laid out for reading. Any other text comes back as it is. */
export function indented(text: string): string {
  const xml = text.trim();
  // A declaration may have a line to itself.
  if (!xml.startsWith("<") || xml.split("\n", 3).length > 2 || /<!\[CDATA\[|<!--/.test(xml)) return text;
  const beforeStartTag = /(?<=>)\s*(?=<[^/])/;
  const betweenEndTags = /(?<=<\/[^<>]*>|\/>)\s*(?=<\/)/;
  let depth = 0;
  const lines = xml
    .split(beforeStartTag)
    .flatMap((part) => part.split(betweenEndTags))
    .map((line) => {
      const count = (pattern: RegExp): number => line.match(pattern)?.length ?? 0;
      const change = count(/<[^/?!]/g) - count(/<\/|\/>/g);
      const own = depth + Math.min(0, change);
      depth += change;
      return "  ".repeat(Math.min(40, Math.max(0, own))) + line;
    });
  return lines.join("\n");
}
