import { unescape } from "node:querystring";
import { escapeRegExp, WaybillError } from "../../base/index.ts";

const variable = /\{(\*?)([^{}=]+)(?:=([^{}]*))?\}/g;

/** A path and query with `{variables}`, as WCF's UriTemplate has them: `{name=default}`, and `{*rest}` or `*` at the end. */
export class UrlTemplate {
  /** As they are written. */
  readonly variables: readonly string[];
  /** Of two that match, the lower wins: segment by segment, a literal beats a variable, and that a wildcard. */
  readonly rank: string;
  readonly #path: string;
  readonly #search: string;
  readonly #pattern: RegExp;
  readonly #inPath: readonly RegExpExecArray[];
  readonly #query: readonly (readonly [name: string, value?: string])[];

  constructor(text: string) {
    if (/[{}#]/.test(text.replace(variable, ""))) {
      const message = "A path has no #, and each { in it starts a variable such as {id}.";
      throw new WaybillError("rest.bad-template", { message });
    }
    const [path = "", query = ""] = text.trim().split(/\?(.*)/s);
    const segments = path.split("/").filter(Boolean);
    this.variables = [...text.matchAll(variable)].map((found) => found[2]!);
    this.#path = encodeLiterals(path.replace(/^\//, ""));
    this.#search = encodeLiterals(query);
    this.#inPath = [...path.matchAll(variable)];
    this.#pattern = new RegExp(`^${segments.map(patternOf).join("")}/?$`, "i");
    this.#query = query
      .split("&")
      .filter(Boolean)
      .map((pair) => pair.split(/=(.*)/s) as [string, string?]);
    const kinds = segments.map((each) =>
      /^\{?\*/.test(each) ? 3 : /^\{[^}]*\}$/.test(each) ? 2 : each.includes("{") ? 1 : 0,
    );
    const literals = this.#query.filter(([, value = ""]) => !value.includes("{")).length;
    this.rank = `${kinds.join("")} ${9 - Math.min(literals, 9)}`;
  }

  /** The values of its variables, if a URL under the location's route matches. Those of the query may be absent. */
  match(path: string, query: string): Map<string, string> | undefined {
    const found = this.#pattern.exec(path);
    if (!found) return undefined;
    const values = new Map<string, string>();
    for (const [at, [, , name, fallback]] of this.#inPath.entries()) {
      const value = found[at + 1] === undefined ? fallback : unescape(found[at + 1]!);
      if (value !== undefined) values.set(name!, value);
    }
    if (this.#query.length === 0) return values;
    const given = new Map([...new URLSearchParams(query)].map(([name, value]) => [name.toLowerCase(), value]));
    for (const [name, written = ""] of this.#query) {
      const value = given.get(name.toLowerCase());
      const [own] = written.matchAll(variable);
      if (!own && value?.toLowerCase() !== unescape(written).toLowerCase()) return undefined;
      if (own && (value ?? own[3]) !== undefined) values.set(own[2]!, (value ?? own[3])!);
    }
    return values;
  }

  /** The path and query under `base`. A value stays within its own segment or parameter. */
  expand(base: URL, valueOf: (name: string) => string | undefined): string {
    const { pathname, search } = base;
    const path = this.#path === "" ? pathname : `${pathname.replace(/\/$/, "")}/${fill(this.#path, valueOf, true)}`;
    return this.#search === ""
      ? path + search
      : `${path}${search ? `${search}&` : "?"}${fill(this.#search, valueOf, false)}`;
  }
}

function fill(template: string, valueOf: (name: string) => string | undefined, inPath: boolean): string {
  return template.replace(variable, (_, wildcard: string, name: string, fallback?: string) => {
    const value = valueOf(name) ?? fallback;
    if (value === undefined) throw badValue(name, "has no value");
    const encode = (piece: string): string => {
      if (inPath && /^\.{0,2}$/.test(piece)) throw badValue(name, "is empty or only dots");
      return encodeURIComponent(piece.replace(/\p{Cs}/gu, "\uFFFD"));
    };
    return wildcard ? value.split("/").map(encode).join("/") : encode(value);
  });
}

/** Spaces and letters outside ASCII, outside variables. */
function encodeLiterals(text: string): string {
  return text.replace(/\{[^}]*\}|[^!-~]+/g, (found) => (found.startsWith("{") ? found : encodeURIComponent(found)));
}

function patternOf(segment: string): string {
  if (segment === "*") return "(?:/.*)?";
  if (segment.startsWith("{*")) return "(?:/(.*))?";
  if (/^\{[^{}]*=[^{}]*\}$/.test(segment)) return "(?:/([^/]+))?";
  // A variable ends at the first character of the literal that follows it, so matching never backtracks far.
  const [first = "", ...literals] = encodeLiterals(segment).split(/\{[^}]*\}/);
  const rest = literals.map((literal, at) =>
    at === literals.length - 1
      ? `([^/]+)${escapeRegExp(literal)}`
      : `([^/${escapeRegExp(literal.slice(0, 1))}]+)${escapeRegExp(literal)}`,
  );
  return `/${escapeRegExp(first)}${rest.join("")}`;
}

function badValue(name: string, why: string): WaybillError {
  return new WaybillError("rest.bad-variable", {
    message: `The variable {${name}} of the URL ${why}.`,
    hint: "Promote or write its context property before the message reaches the port.",
    symbol: name,
  });
}
