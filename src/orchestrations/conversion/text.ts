// The text of generated TypeScript.

/** A list is indented. A function is asked only when the whole file is known, and may give nothing. */
export type Line = string | Line[] | (() => string | undefined);

const reserved = `flow port orchestration error arguments eval undefined await async break case catch class const continue
  debugger default delete do else enum export extends false finally for function if implements import in instanceof
  interface let new null package private protected public return static super switch this throw true try typeof var void
  while with yield ref out exists checked unchecked bool byte char decimal double float int long object sbyte short
  string uint ulong ushort xpath is as Math Number String Boolean Error Date Object Array Port AnyMessage DotNetValue`;

export function rendered(lines: readonly Line[], indent = ""): string {
  const texts = lines.map((line) => {
    if (Array.isArray(line)) return rendered(line, `${indent}  `);
    const text = typeof line === "string" ? line : line();
    return text === undefined ? "" : `${text.replace(/^(?=.)/gm, indent)}\n`;
  });
  return texts.join("");
}

/** In the quotes that need the fewest escapes. */
export function quoted(text: string): string {
  const json = JSON.stringify(text);
  if (!text.includes('"')) return json;
  const inner = json.slice(1, -1).replace(/\\(.)/g, (whole, next) => (next === '"' ? '"' : whole));
  return !text.includes("'") ? `'${inner}'` : /`|\$\{/.test(text) ? json : `\`${inner}\``;
}

export function inTemplate(text: string): string {
  return JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\(.)|`|\$\{/g, (whole, next) => (next === '"' ? '"' : next ? whole : `\\${whole}`));
}

export function comment(text: string): string {
  return `// ${text.replace(/\s+/g, " ").trim()}`.trimEnd();
}

/** An object of the entries that have a value, or nothing if none has. */
export function options(entries: Readonly<Record<string, string | false | undefined>>): string | undefined {
  const given = Object.entries(entries).flatMap(([key, value]) =>
    value ? (key === value ? key : `${key}: ${value}`) : [],
  );
  return given.length > 0 ? `{ ${given.join(", ")} }` : undefined;
}

export function call(target: string, ...inputs: (string | undefined)[]): string {
  const given = inputs.filter((input) => input !== undefined);
  const isLong = given.length > 1 && given.join().length > 96;
  return isLong
    ? `${target}(\n${given.map((input) => `${input.replace(/^/gm, "  ")},\n`).join("")})`
    : `${target}(${given.join(", ")})`;
}

/** Gives out identifiers, each once. */
export class Names {
  readonly #taken = new Set(reserved.split(/\s+/));

  /** `Rcv_PO` gives `rcvPO`, and `POInput` gives `poInput`. With a `kind`, that is tried as an ending before a number is. */
  variable(wanted: string, kind = ""): string {
    return this.#free(
      joined(wanted).replace(/^\p{Lu}+?(?=\p{Lu}\p{Ll}|\P{Lu}|$)/u, (start) => start.toLowerCase()),
      kind,
    );
  }

  constant(wanted: string, kind: string): string {
    return this.#free(
      joined(wanted).replace(/^./, (first) => first.toUpperCase()),
      kind,
    );
  }

  #free(wanted: string, kind: string): string {
    const stem = /^\p{L}/u.test(wanted) ? wanted : `_${wanted}`;
    let name = this.#taken.has(stem) ? stem + kind : stem;
    for (let count = 2; this.#taken.has(name); count++) name = `${stem}${kind}${count}`;
    this.#taken.add(name);
    return name;
  }
}

function joined(name: string): string {
  const words = name.split(/[^\p{L}\d]+/u).filter(Boolean);
  return words.map((word, place) => (place > 0 ? word[0]!.toUpperCase() + word.slice(1) : word)).join("");
}
