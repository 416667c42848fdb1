// The declarations that a policy's text needs, gathered as its rules are written.
import { shortPath } from "../facts/xml-paths.ts";
import { type Field, type Variable, variableKey } from "../model.ts";
import { toLocalPath, withPrefixes } from "./paths.ts";
import { keywords, wordForm } from "./tokens.ts";

interface NamedFact {
  readonly name: string;
  readonly variable: Variable;
  /** By type and path. */
  readonly fields: Map<string, { readonly name: string; readonly field: Field }>;
}

export const quoted = (text: string): string => JSON.stringify(text);

/** Bare if it is words with dots between them. */
export function nameText(name: string): string {
  return name.split(".").every((word) => wordForm.test(word) && !keywords.has(word)) ? name : quoted(name);
}

export class Names {
  readonly #facts = new Map<string, NamedFact>();
  readonly #prefixes = new Map<string, string>();

  fact(variable: Variable): string {
    return this.#named(variable).name;
  }

  field(field: Field): string {
    const { name, fields } = this.#named(field.fact);
    if (field.fact.kind === "class" && field.type === "object") return `${name}.${field.path}`;
    const key = `${field.type} ${field.path}`;
    if (!fields.has(key)) {
      const wanted = field.name ?? lastWord(shortPath(field.path)) ?? "value";
      fields.set(key, { name: unique(wordForm.test(wanted) ? wanted : wordOf(wanted), fields.values()), field });
    }
    return `${name}.${fields.get(key)!.name}`;
  }

  xpath(path: string): string {
    return withPrefixes(path, (uri) => {
      if (!this.#prefixes.has(uri)) this.#prefixes.set(uri, `ns${this.#prefixes.size + 1}`);
      return this.#prefixes.get(uri)!;
    });
  }

  /** Paragraphs that declare all that has been named. */
  declarations(): string[] {
    const facts = [...this.#facts.values()].map(({ name, variable, fields }) => {
      const lines = [...fields.values()].map(({ name: own, field }) => {
        const path = this.#path(variable, field.path);
        const type = field.type === "DateTime" ? "datetime" : field.type;
        return `  ${own}: ${type}${path === `at ${quoted(own)}` ? "" : ` ${path}`}`;
      });
      return [`fact ${name}: ${this.#kind(variable)}`, ...lines].join("\n");
    });
    const namespaces = Array.from(this.#prefixes, ([uri, prefix]) => `namespace ${prefix} = ${quoted(uri)}`);
    return [namespaces.join("\n"), ...facts].filter(Boolean);
  }

  variables(): Variable[] {
    return [...this.#facts.values()].map(({ variable }) => variable);
  }

  #named(variable: Variable): NamedFact {
    const key = variableKey(variable);
    if (!this.#facts.has(key)) {
      const word =
        variable.name ??
        wordOf(lastWord(titleOf(variable)) ?? "document").replace(/^\p{Lu}(?!\p{Lu})/u, (first) => first.toLowerCase());
      const name = unique(keywords.has(word) ? `${word}Fact` : word, this.#facts.values());
      this.#facts.set(key, { name, variable, fields: new Map() });
    }
    return this.#facts.get(key)!;
  }

  #kind(variable: Variable): string {
    switch (variable.kind) {
      case "xml": {
        const type = variable.documentType === undefined ? "" : `${quoted(variable.documentType)} `;
        return `xml ${type}${this.#path(variable, variable.selector)}`;
      }
      case "class":
        return `class ${nameText(variable.className)}`;
      case "object":
        return `object ${nameText(variable.typeName)}`;
      case "row":
        return `row ${quoted(variable.dataSet)} ${quoted(variable.table)}`;
    }
  }

  #path({ kind }: Variable, path: string): string {
    const local = kind === "xml" ? toLocalPath(path) : path;
    return local === undefined ? `xpath ${quoted(this.xpath(path))}` : `at ${quoted(local)}`;
  }
}

function titleOf(variable: Variable): string {
  if (variable.kind === "xml") return shortPath(variable.selector);
  return variable.kind === "class" ? variable.className : variable.kind === "row" ? variable.table : variable.typeName;
}

function lastWord(path: string): string | undefined {
  return path
    .replace(/\[.*?\]/g, "")
    .match(/[\p{L}_][\p{L}\p{N}_ -]*/gu)
    ?.at(-1);
}

function wordOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}_]/gu, "_").replace(/^(?=\p{N}|$)/u, "_");
}

function unique(wanted: string, named: Iterable<{ readonly name: string }>): string {
  const taken = new Set(Array.from(named, ({ name }) => name));
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = wanted + count;
  return name;
}
