import type { XmlName } from "../../../xml/index.ts";

/** Markup that is encoded once, and then copied four bytes at a time. */
export class Markup {
  /** In bytes of UTF-8. */
  readonly length: number;
  readonly words: Int32Array;

  constructor(text: string) {
    this.length = Buffer.byteLength(text);
    const bytes = Buffer.alloc(4 * Math.ceil(this.length / 4));
    bytes.write(text);
    this.words = Int32Array.from({ length: bytes.length / 4 }, (_, word) => bytes.readInt32LE(4 * word));
  }
}

/** The two tags of an element that has no attributes. */
export class Tags {
  readonly name: XmlName;
  readonly start: Markup;
  readonly end: Markup;

  constructor(name: XmlName) {
    this.name = name;
    this.start = new Markup(`<${name.qualified}>`);
    this.end = new Markup(`</${name.qualified}>`);
  }
}
