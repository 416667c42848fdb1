/** HTML or SVG. Only `markup` makes it, so whatever else is put in a page is text. */
export class Markup {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  toString(): string {
    return this.#text;
  }
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

export function markup(literal: TemplateStringsArray, ...contents: readonly Content[]): Markup {
  return new Markup(String.raw({ raw: literal }, ...contents.map(written)));
}

function written(content: Content): string {
  if (content instanceof Markup) return content.toString();
  if (typeof content === "object") return content.map(written).join("");
  if (content === undefined || content === false) return "";
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
