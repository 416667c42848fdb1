import { listIndex } from "../runtime/collections.ts";
import { escapedCharacter, regexOptions, unsupportedInPattern } from "../runtime/regex-pattern.ts";
import { Group, Match, Regex } from "../runtime/regex.ts";
import { type BoundImplementation, bound, type Members, type TypeDefinition } from "../types/definition.ts";
import { each, optional, overloads } from "./members.ts";

const namespace = "System.Text.RegularExpressions";
const mostCached = 500;
const settings = ["RegexOptions options", "TimeSpan matchTimeout"];

/** Scripts name the same few patterns for every record, so each is translated once. */
function withRegexes(
  make: (regexOf: (pattern: string, options?: number) => Regex) => (...values: never[]) => unknown,
): BoundImplementation {
  return bound(() => {
    const cache = new Map<string, Regex>();
    const regexOf = (pattern: string, options = 0): Regex => {
      let regex = cache.get(pattern);
      if (regex?.options !== options) {
        if (cache.size === mostCached) cache.clear();
        cache.set(pattern, (regex = new Regex(pattern, options)));
      }
      return regex;
    };
    return make(regexOf) as () => unknown;
  });
}

function search(head: string, last: string, run: (regex: Regex, input: string, number?: number) => unknown): Members {
  return {
    ...optional(head, ["string! input"], [last], run),
    ...optional(
      `static ${head}`,
      ["string! input", "string! pattern"],
      settings,
      withRegexes(
        (regexOf) => (input: string, pattern: string, options?: number) => run(regexOf(pattern, options), input),
      ),
    ),
  };
}

const groupsOf = (match: Match): Group[] =>
  match.found ? [...match.regex.translated.groups.keys()].map((name) => match.group(name)!) : [match];
const escapedControls: Readonly<Record<string, string>> = { "\t": "t", "\n": "n", "\f": "f", "\r": "r" };

function collection(name: string, item: string, members: Members = {}): TypeDefinition {
  return {
    name: `${namespace}.${name}`,
    supertypes: ["ICollection"],
    members: {
      [`${item} this[int]`]: (self: Group[], index: number) => self[listIndex(index, self.length)],
      ...members,
    },
  };
}

export const regexTypes: readonly TypeDefinition[] = [
  {
    name: `${namespace}.Regex`,
    class: Regex,
    unsupportedIn: (parameter, text) => (parameter === "pattern" ? unsupportedInPattern(String(text)) : undefined),
    members: {
      ...optional(
        "new",
        ["string! pattern"],
        settings,
        withRegexes((regexOf) => regexOf),
      ),
      ...search("bool IsMatch", "int startat", (regex, input, start) => regex.match(input, start).found !== null),
      ...search("Match Match", "int startat", (regex, input, start) => regex.match(input, start)),
      ...search("MatchCollection Matches", "int startat", (regex, input, start) => regex.matches(input, start)),
      ...search("string[] Split", "int count", (regex, input, limit) => regex.split(input, limit)),
      ...each(["string! replacement", "MatchEvaluator! evaluator"], (replacement) => ({
        ...optional(
          "string Replace",
          ["string! input", replacement],
          ["int count", "int startat"],
          (self: Regex, input: string, by: string, limit?: number, start?: number) =>
            self.replace(input, by, limit, start),
        ),
        ...optional(
          "static string Replace",
          ["string! input", "string! pattern", replacement],
          settings,
          withRegexes(
            (regexOf) => (input: string, pattern: string, by: string, options?: number) =>
              regexOf(pattern, options).replace(input, by),
          ),
        ),
      })),
      "static string Escape(string! str)": (text: string) =>
        text.replace(/[\\*+?|{[()^$.# \t\n\f\r]/g, (character) => `\\${escapedControls[character] ?? character}`),
      "static string Unescape(string! str)": (text: string) =>
        text.replace(/\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|c[A-Za-z]|[0-7]{1,3}|[^])/g, escapedCharacter),
      "string[] GetGroupNames()": (self: Regex) => [...self.translated.groups.keys()],
      "RegexOptions Options": (self: Regex) => self.options,
    },
  },
  {
    name: `${namespace}.Capture`,
    members: {
      "string Value": (self: Group) => self.text ?? "",
      "int Index": (self: Group) => self.index,
      "int Length": (self: Group) => self.text?.length ?? 0,
    },
  },
  {
    name: `${namespace}.Group`,
    class: Group,
    supertypes: ["Capture"],
    members: { "bool Success": (self: Group) => self.text !== undefined, "string Name": (self: Group) => self.name },
  },
  {
    name: `${namespace}.Match`,
    class: Match,
    supertypes: ["Group"],
    members: {
      "GroupCollection Groups": (self: Match) => Object.assign(groupsOf(self), { match: self }),
      "Match NextMatch()": (self: Match) => self.next(),
      "string Result(string! replacement)": (self: Match, replacement: string) => self.expand(replacement),
    },
  },
  collection("MatchCollection", "Match"),
  collection(
    "GroupCollection",
    "Group",
    overloads(
      ["Group this[int]", "Group this[string]"],
      (self: { match: Match }, key: string | number) => self.match.group(key) ?? new Group("", undefined),
    ),
  ),
  { name: `${namespace}.RegexOptions`, values: regexOptions, isFlags: true },
];
