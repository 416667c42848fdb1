import { WaybillError } from "../base/index.ts";

const outsideClass =
  /\\[pP]\{[^}]*\}|\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\[^]|\(\?(?::|<\w+>)?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|[^]/uy;
const insideClass = /\\[pP]\{[^}]*\}|\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\[^]|-\[|[^]/uy;
const classEscape = /^\\([sSiIcCdDwW]|[pP]\{.*)$/;
/** It forbids something at the start of the value, from a place that is past the start. */
const pastTheStart = /(?<=[^(|^?*])\(\?!\^[^()|]*\)/g;
const leadingLookahead = /^\^?\(\?(?:!\^?(\\\W|[^\\.()[\]|])|=\^?([^()|]*))\)/;

/**
 * A pattern as .NET takes it, in strict XSD. .NET allows anchors, lazy quantifiers, any escaped symbol and
 * lookaheads. A value must match all of the result: a leading lookahead becomes a pattern of its own, after the first.
 */
export function strictPatterns(pattern: string): string[] {
  const [lookahead, forbidden, required = ""] = leadingLookahead.exec(pattern) ?? [];
  if (lookahead === undefined) return [rewrite(pattern.replace(pastTheStart, ""), pattern)];
  const rest = pattern.slice(lookahead.length);
  if (hasAlternatives(rest)) throw unsupported(pattern, "(?");
  const start =
    forbidden === undefined ? `${required}${required.endsWith("$") ? "" : "[\\s\\S]*"}` : `([^${forbidden}][\\s\\S]*)?`;
  return [...strictPatterns(rest), rewrite(start, pattern)];
}

function hasAlternatives(pattern: string): boolean {
  let outermost = pattern.replace(/\\[^]|\[(?:\\[^]|[^\]\\])*\]/g, "");
  while (/\([^()]*\)/.test(outermost)) outermost = outermost.replace(/\([^()]*\)/g, "");
  return outermost.includes("|");
}

function rewrite(source: string, pattern: string): string {
  const written: string[] = [];
  let depth = 0;
  for (let at = 0; at < source.length;) {
    const form = depth === 0 ? outsideClass : insideClass;
    form.lastIndex = at;
    const [token] = form.exec(source)!;
    const previous = written.at(-1) ?? "";
    at += token.length;
    if (token.startsWith("\\")) written.push(rewriteEscape(token, pattern));
    else if (depth === 0) written.push(rewriteOperator(token, pattern));
    else if (token === "-") {
      const next = source.slice(at, at + 2);
      const spans = !/^(-?\[|\^|-)$/.test(previous) && written.at(-2) !== "-" && !classEscape.test(previous);
      written.push(spans && !next.startsWith("]") && !classEscape.test(next) ? "-" : "\\-");
    } else written.push(token === "[" || (token === "^" && !/^-?\[$/.test(previous)) ? `\\${token}` : token);
    if (token === "-[" || (token === "[" && depth === 0)) depth++;
    else if (token === "]" && depth > 0) depth--;
  }
  return written.join("");
}

function rewriteOperator(token: string, pattern: string): string {
  if (token === "(?") throw unsupported(pattern, token);
  if (token === "^" || token === "$") return "";
  if (token === "{" || token === "}" || token === "]") return `\\${token}`;
  return token.startsWith("(") ? "(" : token.replace(/(?<=.)\?$/, "");
}

function rewriteEscape(token: string, pattern: string): string {
  if (classEscape.test(token) || /^\\[nrt]$/.test(token)) return token;
  if (/^\\[AzZ]$/.test(token)) return "";
  if (/^\\[a-zA-Z\d]$/.test(token)) throw unsupported(pattern, token);
  const code = token.length > 3 ? Number.parseInt(token.slice(2), 16) : token.codePointAt(1)!;
  // XML cannot carry the controls, so a range that starts among them starts at the first that it can.
  const character = String.fromCodePoint(
    code < 0x20 && code !== 0x0a && code !== 0x0d ? (code < 0x0d ? 0x09 : 0x0d) : Math.min(code, 0xfffd),
  );
  return /[\\|.?*+(){}\-[\]^]/.test(character) ? `\\${character}` : character;
}

function unsupported(pattern: string, token: string): WaybillError {
  return new WaybillError("schema.unsupported-pattern", {
    message: `The pattern ${pattern} uses ${token}, which XSD does not have.`,
    hint: "Rewrite it without lookarounds, back references, word boundaries or inline options.",
  });
}
