import { closeSync, openSync, readSync } from "node:fs";

export type SniffedKind = "bindings" | "policy" | "vocabulary" | "bam";

const headBytes = 16 * 1024;
const rootForm = /^[^<]{0,3}\s*(?:<\?[^>]*>\s*|<!--(?:(?!-->)[^])*-->\s*)*<(?:[\w.-]+:)?([\w.-]+)/;

/** Some artifacts have no file name of their own, and go by their root element. */
export function maySniff(path: string): boolean {
  return /\.(xml|bindings?|bindinginfo)$/i.test(path) || isRulesText(path);
}

export function isRulesText(path: string): boolean {
  return /\.rules$/i.test(path);
}

export function sniff(content: Buffer): SniffedKind | undefined {
  // Only ASCII matters here, and this reads it from UTF-16 too.
  const head = content.toString("latin1", 0, headBytes).replaceAll("\0", "");
  switch (rootForm.exec(head)?.[1]) {
    case "BindingInfo":
      return "bindings";
    case "BAMDefinition":
      return "bam";
    case "brl":
      return /<(vocabulary|ruleset)\s/.exec(head)?.[1] === "vocabulary" ? "vocabulary" : "policy";
    default:
      return undefined;
  }
}

/** Reads only the file's beginning. A file that has gone, or may not be read, is of no kind. */
export function sniffFile(file: string): SniffedKind | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r");
    const head = Buffer.allocUnsafe(headBytes);
    const start = head.subarray(0, readSync(descriptor, head));
    if (!isRulesText(file)) return sniff(start);
    return /^\W*(policy|vocabulary)\s/m.exec(start.toString("latin1").replace(/#.*|\0/g, ""))?.[1] === "vocabulary"
      ? "vocabulary"
      : "policy";
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
