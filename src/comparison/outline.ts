// XML, JSON and flat text as one kind of tree, without what the rules leave out.
import { defaultLimits as limits, describeError, WaybillError } from "../base/index.ts";
import { startsLikeXml } from "../schemas/index.ts";
import { parseElement, type XmlElement } from "../xml/index.ts";
import { Rules, type RuleOptions } from "./rules.ts";

export interface Item {
  /** An element's local name, `@attribute`, a JSON key, `line` or `field`. */
  readonly name: string;
  readonly namespace: string;
  readonly value: string;
  readonly children: readonly Item[];
  /** Its place among its siblings matters. */
  readonly isOrdered: boolean;
  /** The same for items that do not differ. */
  readonly hash: number;
}

export interface Outline {
  readonly format: "XML" | "JSON" | "text";
  readonly root: Item;
  /** Why what begins as XML is read as text. */
  readonly fault?: string;
}

const jsonToken = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;
const delimiters = [",", ";", "\t", "|", "*", "+"];
const quarters = [1, 2 ** 16, 2 ** 32, 2 ** 48];

/** Two FNV-1a hashes, joined into the 53 bits that a number holds. */
export function hashOf(text: string, hashes: readonly number[] = []): number {
  let low = 0x811c9dc5 | 0;
  let high = 0x2545f491;
  // Each of the hashes counts as four characters. To write out their digits would be slow.
  for (let at = -4 * hashes.length; at < text.length; at++) {
    const code = at < 0 ? (hashes[~at >> 2]! / quarters[at & 3]!) & 0xffff : text.charCodeAt(at);
    low = Math.imul(low ^ code, 0x01000193);
    high = Math.imul(high ^ code, 0x5bd1e995);
    high ^= high >>> 15;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

export class Outliner {
  readonly #rules: Rules;

  constructor(options: RuleOptions) {
    this.#rules = new Rules(options);
  }

  read(bytes: Buffer): Outline {
    const rootOf = (children: Item[]): Item => this.#item("", "", children)!;
    if (!startsLikeXml(bytes)) {
      const json = parseJson(bytes);
      return json ? { format: "JSON", root: this.#json(json, "", "")! } : this.#text(bytes);
    }
    try {
      return { format: "XML", root: rootOf(present([this.#element(parseElement(bytes, { limits }), "")])) };
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error;
      return { ...this.#text(bytes), fault: describeError(error) };
    }
  }

  #item(
    path: string,
    text: string,
    children: Item[] = [],
    { namespace = "", isOrdered = true } = {},
  ): Item | undefined {
    if (path !== "" && this.#rules.ignores(path)) return undefined;
    const name = path.slice(path.lastIndexOf("/") + 1);
    const value = this.#rules.masked(text);
    const [ordered, unordered]: [number[], number[]] = [[], []];
    for (const child of children) (child.isOrdered ? ordered : unordered).push(child.hash);
    const inner = children.length === 0 ? ordered : [ordered.length, ...ordered, ...unordered.sort((a, b) => a - b)];
    const hash = hashOf(`${children.length} ${namespace} ${name} ${value}`, inner);
    return { name, namespace, value, children, isOrdered, hash };
  }

  #element(element: XmlElement, outer: string): Item | undefined {
    const path = `${outer}/${element.local}`;
    const attributes = element.attributes.map(({ local, namespace, value }) => {
      // A type is named with a prefix, and prefixes do not count.
      const isTypeName = local === "type" && namespace.endsWith("XMLSchema-instance");
      const text = isTypeName ? withoutPrefix(value, element) : value;
      return this.#item(`${path}/@${local}`, text, [], { namespace, isOrdered: false });
    });
    const text = element.content.filter((each) => typeof each === "string").join("");
    const children = present([...attributes, ...element.children.map((child) => this.#element(child, path))]);
    const isIndentation = element.children.length > 0 && text.trim() === "";
    return this.#item(path, isIndentation ? "" : text, children, { namespace: element.namespace });
  }

  /** The items of an array are all named `item`. */
  #json(value: unknown, path: string, key: string): Item | undefined {
    const placing = { isOrdered: key === "" };
    if (typeof value !== "object" || value === null) return this.#item(path, String(value), [], placing);
    if (Array.isArray(value))
      return this.#item(path, "[]", present(value.map((each) => this.#json(each, `${path}/item`, ""))), placing);
    const members = Object.entries(value).map(([quoted, member]) =>
      this.#json(member, `${path}/${quoted.slice(1, -1).replaceAll("/", "%2F")}`, quoted),
    );
    return this.#item(path, "{}", present(members), placing);
  }

  /** Each byte is one character, so that any code page compares exactly. */
  #text(bytes: Buffer): Outline {
    const lines = bytes.toString("latin1").split(/(?<=\n|\r(?!\n)|~(?![\r\n]))/);
    const items = lines.map((line) => {
      const [, text = "", ending = ""] = /^(.*?)(\r?\n|\r|)$/s.exec(line)!;
      const counts = delimiters.map((each) => text.split(each).length);
      const delimiter = delimiters[counts.indexOf(Math.max(...counts))]!;
      const fields = text.split(delimiter).map((field, place) => this.#item(`/line/field${place + 1}`, field));
      const more = [
        this.#item("/line/@delimiter", fields.length > 1 ? delimiter : ""),
        this.#item("/line/@ending", ending),
      ];
      return this.#item("/line", "", present([...fields, ...more]));
    });
    return { format: "text", root: this.#item("", "", present(items))! };
  }
}

function withoutPrefix(qualified: string, element: XmlElement): string {
  const [, prefix = "", name] = /^(?:(.*):)?(.*)$/s.exec(qualified)!;
  return `{${element.resolvePrefix(prefix)}}${name}`;
}

function present(items: readonly (Item | undefined)[]): Item[] {
  return items.filter((item) => item !== undefined);
}

/** Each number stays the text that it was written as, and each string keeps its quotes. */
function parseJson(bytes: Buffer): object | undefined {
  if (!/^(\xef\xbb\xbf)?\s*[[{]/.test(bytes.toString("latin1", 0, 400))) return undefined;
  const quoted = (token: string): string => (token.startsWith('"') ? `"\\"${token.slice(1, -1)}\\""` : `"${token}"`);
  try {
    return JSON.parse(new TextDecoder().decode(bytes).replace(jsonToken, quoted)) as object;
  } catch {
    return undefined;
  }
}
