import { XmlWriter } from "../../../xml/index.ts";

/** An element that is yet to be written. */
export interface Tag {
  readonly name: string;
  readonly attributes: Record<string, string | undefined>;
  readonly content: (Tag | string)[];
}

export function tag(
  name: string,
  attributes: Tag["attributes"] = {},
  ...content: readonly (Tag | string | false | undefined)[]
): Tag {
  return { name, attributes, content: content.filter((item) => item !== false && item !== undefined) };
}

/** Undefined if it would be empty, which BPEL does not allow. */
export function list(name: string, items: readonly Tag[]): Tag | undefined {
  return items.length > 0 ? tag(name, {}, ...items) : undefined;
}

export function tagsIn(root: Tag): Tag[] {
  return [root, ...root.content.flatMap((item) => (typeof item === "string" ? [] : tagsIn(item)))];
}

export function documentOf(root: Tag): string {
  const writer = new XmlWriter({ indent: "  " }).declaration();
  const write = ({ name, attributes, content }: Tag): void => {
    writer.start(name, attributes);
    for (const item of content)
      if (typeof item === "string") writer.text(item);
      else write(item);
    writer.end();
  };
  write(root);
  return `${writer.take()}\n`;
}

/** A name as XML allows it. It has no dots, as a variable's may not. */
export function plainName(name: string): string {
  return name.replace(/[^\p{L}\d_-]+/gu, "_").replace(/^(?![\p{L}_])/u, "_");
}

/** Gives each of some things a name of its own, as near to the one that it wants as can be. */
export class Names<Key> {
  readonly #names = new Map<Key, string>();
  readonly #taken = new Set<string>();

  of(key: Key, wanted: string): string {
    let name = this.#names.get(key);
    if (name !== undefined) return name;
    name = plainName(wanted);
    for (let count = 2; this.#taken.has(name); count++) name = `${plainName(wanted)}_${count}`;
    this.#taken.add(name);
    this.#names.set(key, name);
    return name;
  }
}
