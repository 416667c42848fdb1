const globalNames = "Array Boolean Date Error Function Map Number Object Promise Record Set String Symbol".split(" ");

/** The exported types of one TypeScript module. Each is declared once, under a name of its own. */
export class Declarations {
  readonly #names = new Map<unknown, string>();
  readonly #taken = new Set(globalNames);
  readonly #bodies: (readonly [name: string, body: () => string])[] = [];

  /** The name for `source`. Its body is built later, so a type may refer to itself. */
  declare(source: unknown, wanted: string, body: (name: string) => string): string {
    const known = this.#names.get(source);
    if (known !== undefined) return known;
    const stem = pascalCase(wanted);
    let name = stem;
    for (let number = 2; this.#taken.has(name); number++) name = `${stem}${number}`;
    this.#taken.add(name);
    this.#names.set(source, name);
    this.#bodies.push([name, () => body(name)]);
    return name;
  }

  module(): string {
    const declarations = ["// Made by `waybill schema types`. Change the schema, not this file."];
    for (const [name, body] of this.#bodies) {
      const type = body();
      const isObject = /^\{\n(?: .*\n)*\}$/.test(type);
      declarations.push(isObject ? `export interface ${name} ${type}` : `export type ${name} = ${type};`);
    }
    return `${declarations.join("\n\n")}\n`;
  }
}

export interface Member {
  readonly key: string;
  readonly type: string;
  readonly optional: boolean;
  readonly comment?: string | undefined;
}

/** `others` is the type of any further properties. */
export function objectType(members: readonly Member[], others?: string): string {
  const lines = members.flatMap(({ key, type, optional, comment }) => [
    ...(comment ? [`/** ${comment.replace(/\s+/g, " ").replaceAll("*/", "*\\/").trim()} */`] : []),
    `${/^[A-Za-z_$][\w$]*$/.test(key) ? key : JSON.stringify(key)}${optional ? "?" : ""}: ${type};`,
  ]);
  if (others !== undefined) lines.push(`[other: string]: ${others};`);
  return lines.length === 0 ? "Record<string, never>" : `{\n${lines.join("\n").replace(/^/gm, "  ")}\n}`;
}

export function unionOf(types: readonly string[]): string {
  return [...new Set(types)].join(" | ") || "never";
}

/** In brackets if an operator could otherwise tear it apart. */
export function operand(type: string): string {
  return / [|&] /.test(type) ? `(${type})` : type;
}

function pascalCase(text: string): string {
  const words = text.match(/[\p{ID_Continue}]+/gu) ?? [];
  const name = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
  return /^\p{ID_Start}/u.test(name) ? name : `Type${name}`;
}
