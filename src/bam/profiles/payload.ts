import { closeSync, openSync, readSync } from "node:fs";
import { KiB, WaybillError, type Limits } from "../../base/index.ts";
import type { FileBody, Part } from "../../messages/index.ts";
import { compilePath, FieldReader, type Field } from "../../pipelines/index.ts";
import { parseSteps } from "../../schemas/index.ts";
import { Token, XmlReader } from "../../xml/index.ts";
import type { Point } from "./point.ts";

/** The texts of some fields of a message, by their paths. */
export type Payload = Readonly<Record<string, string>>;

const chunkBytes = 64 * KiB;

/** Streams XML for the fields that some points name, and no further than it must. What is not XML has no fields. */
export class PayloadReader {
  readonly #fields: readonly Field[];

  constructor(points: readonly Point[]) {
    const sources = points.flatMap(({ mappings }) => mappings.map(({ source }) => source));
    const paths = new Set(sources.flatMap((source) => (source.kind === "payload" ? source.path : [])));
    this.#fields = [...paths].map((xpath) => {
      const steps = parseSteps(xpath);
      const source = { xpath, steps };
      return { source, path: compilePath(steps), label: xpath, property: undefined, key: xpath };
    });
  }

  get isIdle(): boolean {
    return this.#fields.length === 0;
  }

  async read(part: Part, limits: Limits): Promise<Payload> {
    if (part.body.bytes) return this.readAtHand(part, limits);
    const scan = new Scan(this.#fields, part, limits);
    for await (const chunk of part.body.chunks()) if (!scan.take(chunk)) break;
    return scan.finish();
  }

  /** For a body that is in memory or in a file, as those of a running orchestration are. */
  readAtHand(part: Part, limits: Limits): Payload {
    const scan = new Scan(this.#fields, part, limits);
    if (part.body.bytes) return scan.finish(part.body.bytes);
    const file = openSync((part.body as FileBody).path, "r");
    try {
      for (let isWanted = true; isWanted;) {
        const chunk = Buffer.allocUnsafe(chunkBytes);
        const length = readSync(file, chunk);
        isWanted = length > 0 && scan.take(chunk.subarray(0, length));
      }
    } finally {
      closeSync(file);
    }
    return scan.finish();
  }
}

class Scan {
  readonly #reader: XmlReader;
  readonly #fields: FieldReader;
  #isOver = false;

  constructor(fields: readonly Field[], { charset }: Part, limits: Limits) {
    this.#reader = new XmlReader({ limits, dtd: "parse", charset });
    this.#fields = new FieldReader(fields, 1);
  }

  /** False once no more is wanted. */
  take(chunk: Buffer): boolean {
    this.#advance(() => this.#reader.write(chunk));
    return !this.#isOver;
  }

  finish(last?: Buffer): Payload {
    if (!this.#isOver) this.#advance(() => this.#reader.finish(last));
    return this.#fields.texts();
  }

  #advance(feed: () => void): void {
    const reader = this.#reader;
    try {
      feed();
      for (let token; !this.#isOver && (token = reader.next()) !== Token.NeedInput && token !== Token.EndOfDocument;) {
        const isOtherType = !this.#fields.take(reader, token) && reader.depth === 1;
        this.#isOver = isOtherType || this.#fields.wanted === 0;
      }
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error;
      this.#isOver = true;
    }
  }
}
