import { KiB, WaybillError, type Limits } from "../../base/index.ts";
import type { TextEncoding } from "../../xml/index.ts";
import { fillersWithin } from "./blank-lines.ts";
import { compile, type Ending } from "./compiler.ts";
import { Input, starved } from "./input.ts";
import { Texts, type Program } from "./instructions.ts";
import {
  delimitersWithin,
  isLineEnd,
  membersOf,
  openingRecord,
  spellingsOf,
  widthIn,
  type FlatFile,
  type FlatRecord,
} from "./layout.ts";
import { Matcher } from "./matcher.ts";
import { describeMisfit } from "./misfit.ts";
import { Renderer } from "./renderer.ts";
import type { Transcoding } from "./transcoding.ts";

export interface FlatLayouts {
  readonly document: FlatFile;
  readonly header?: FlatFile | undefined;
  readonly trailer?: FlatFile | undefined;
  /** The input's own encoding. It beats the schema's code page, but not a byte order mark. */
  readonly charset?: string | undefined;
}

export interface FlatReadOptions extends FlatLayouts {
  /** The file may hold any number of documents, and a trailer. Otherwise it ends with its one document. */
  readonly split?: boolean | undefined;
  /** A document that does not fit comes as a `failed` piece, and reading goes on. */
  readonly recoverable?: boolean | undefined;
  readonly limits: Limits;
}

type Role = "header" | "document" | "trailer";

/** UTF-8 XML. A large document comes as several pieces. */
interface XmlPiece {
  readonly role: Role;
  readonly xml: Buffer;
  readonly last: boolean;
  /** The line that its document starts on. */
  readonly line: number;
  /** When reading is recoverable, the last piece of a document gives that document's own bytes. */
  readonly source: (() => Buffer) | undefined;
  readonly encoding: TextEncoding;
}

/** A bad document, as its own bytes. It voids the unfinished pieces before it. */
interface FailedPiece {
  readonly role: "failed";
  readonly error: WaybillError;
  readonly bytes: Buffer;
  readonly encoding: TextEncoding;
}

export type FlatPiece = XmlPiece | FailedPiece;

/** Reading stops to ask for more input, or to let `pieces` be taken. */
export type Wait = "input" | "pieces";

interface Part {
  readonly role: Role;
  readonly matcher: Matcher;
  readonly renderer: Renderer;
}

const piecesInBatch = 1_000;
const pieceBytes = 64 * KiB;
const programs = new WeakMap<FlatFile, Map<string, Program>>();

export function programFor(file: FlatFile, ending: Ending): Program {
  const compiled = programs.get(file) ?? new Map<string, Program>();
  const key = JSON.stringify([
    ending.more,
    ending.breaksUp,
    ending.followers.map(({ tag, tagOffset }) => [tag, tagOffset]),
  ]);
  const program = compiled.get(key) ?? compile(file, ending);
  programs.set(file, compiled.set(key, program));
  return program;
}

/** Reads a header, documents and a trailer out of one file. */
export class Interchange {
  pieces: FlatPiece[] = [];
  readonly #options: FlatReadOptions;
  readonly #transcoding: Transcoding;
  readonly #input = new Input();
  /** The start of what is being read. It is negative once that has been dropped. */
  #start = 0;
  /** The first position that must be kept. */
  #needed = 0;
  #active: Matcher | undefined;
  /** The line of `#start`. */
  #line = 1;

  constructor(options: FlatReadOptions, transcoding: Transcoding) {
    this.#options = options;
    this.#transcoding = transcoding;
  }

  /** How many bytes are held. Adding at least as many each time keeps the copying linear. */
  get held(): number {
    return this.#input.bytes.length - this.#needed;
  }

  add(chunks: readonly Buffer[], final: boolean): void {
    this.#checkSize(this.held);
    // One byte stays behind, to tell whether a line has just ended.
    const dropped = Math.max(0, this.#needed - 1);
    this.#input.advance(dropped, chunks, final);
    this.#active?.shift(dropped);
    this.#start -= dropped;
    this.#needed -= dropped;
  }

  *read(): Generator<Wait, void> {
    const { header, document, trailer, split = false, recoverable = false } = this.#options;
    const input = this.#input;
    if (header) {
      const part = this.#part("header", header, { more: true, breaksUp: true, followers: [] });
      const error = yield* this.#attempt(part, false);
      if (error) throw error;
    }
    const openers = openersOf(document, trailer);
    const breaksUp = document.breaksUpInfixRoot || trailer !== undefined;
    const body = this.#part("document", document, { more: split, breaksUp, followers: recoverable ? openers : [] });
    const last = trailer && this.#part("trailer", trailer, { more: false, breaksUp: false, followers: [] });
    // A trailer without a tag may look like any line, so it is taken only for what is not a document.
    const trailerFirst = trailer !== undefined && openingRecord(trailer.root) !== undefined;

    for (let first = header === undefined; first || !input.final || this.#start < input.bytes.length; first = false) {
      if (last && trailerFirst && (yield* this.#fits(last))) return;
      const error = yield* this.#attempt(body, recoverable);
      if (error) {
        if (last && !trailerFirst && this.#start >= 0 && (yield* this.#fits(last))) return;
        if (!recoverable) throw error;
        const { matcher } = body;
        this.#setAside(
          error,
          matcher.matched && matcher.at > this.#start ? matcher.at : yield* this.#resume(matcher, openers),
        );
      }
      if (this.pieces.length >= piecesInBatch) yield "pieces";
    }
  }

  #part(role: Role, file: FlatFile, ending: Ending): Part {
    const program = programFor(file, ending);
    const matcher = new Matcher(program, this.#input, widthIn(this.#transcoding.encoding, file));
    return { role, matcher, renderer: new Renderer(program, this.#input) };
  }

  #begin(matcher: Matcher): void {
    this.#line = this.#input.countTo(this.#start);
    matcher.start(this.#start);
  }

  /** Reads the trailer if it is here. Nothing of it is given out before it is known to fit. */
  *#fits({ role, matcher, renderer }: Part): Generator<Wait, boolean> {
    this.#begin(matcher);
    for (let outcome = matcher.run(); outcome !== "matched"; outcome = matcher.run()) {
      if (outcome === "failed") return false;
      if (outcome === "starved") yield* this.#more(this.#start, matcher);
    }
    matcher.drain(renderer);
    if (renderer.error) throw renderer.error;
    this.#give(role, renderer.take(), true);
    return true;
  }

  /** Reads one header or document and moves past it, or says why that cannot be done. */
  *#attempt({ role, matcher, renderer }: Part, keepsInput: boolean): Generator<Wait, WaybillError | undefined> {
    const input = this.#input;
    this.#begin(matcher);
    let outcome = matcher.run();
    for (; outcome === "paused" || outcome === "starved"; outcome = matcher.run()) {
      matcher.drain(renderer);
      if (renderer.error && !keepsInput) return renderer.error;
      this.#checkSize(renderer.size);
      if (renderer.size >= pieceBytes) this.#give(role, renderer.take(), false);
      const small = matcher.at - this.#start < pieceBytes;
      if (outcome === "starved") yield* this.#more(keepsInput || small ? this.#start : matcher.needed, matcher);
      else yield "pieces";
    }
    const moved = matcher.at > this.#start || role === "header" || matcher.at === input.bytes.length;
    if (outcome === "matched" && moved) matcher.drain(renderer);
    const error = outcome === "matched" && moved ? renderer.error : this.#misfit(matcher);
    if (error === undefined) {
      this.#give(role, renderer.take(), true, keepsInput ? this.#sourceUpTo(matcher.at) : undefined);
      this.#start = matcher.at;
    } else renderer.reset();
    return error;
  }

  #misfit({ program, furthest, misfits }: Matcher): WaybillError {
    return describeMisfit(program.file, this.#input, furthest, misfits);
  }

  /** Finds where the next document may begin, after one that did not fit. */
  *#resume(matcher: Matcher, openers: readonly FlatRecord[]): Generator<Wait, number> {
    const input = this.#input;
    const boundary = new Texts(boundariesOf(matcher.program.file));
    const tags = openers.map(({ tag, tagOffset }) => ({ texts: new Texts([tag]), tagOffset }));
    const opensAt = (at: number): boolean =>
      tags.length === 0 || tags.some(({ texts, tagOffset }) => texts.lengthAt(input.bytes, at + tagOffset) > 0);
    const reach = matcher.program.reach + boundary.longest;
    const least = matcher.furthest - this.#start;
    let size = Math.max(0, least - boundary.longest);
    for (let found = false; !found;) {
      while (!input.final && this.#start + size + reach >= input.bytes.length)
        yield* this.#more(this.#start, undefined);
      const length = boundary.lengthAt(input.bytes, this.#start + size);
      size += length || 1;
      const at = this.#start + size;
      found = at >= input.bytes.length || (length > 0 && size >= least && opensAt(at));
    }
    const { file } = matcher.program;
    const fillers = new Texts(fillersWithin(file.root, file));
    for (; ; yield* this.#more(this.#start, undefined)) {
      const next = input.afterBlankLines(this.#start + size, fillers);
      const ends = next === starved ? undefined : input.endsAt(next);
      if (ends !== undefined) return ends ? input.bytes.length : this.#start + size;
    }
  }

  #setAside(error: WaybillError, end: number): void {
    this.pieces.push({ role: "failed", error, bytes: this.#sourceUpTo(end)(), encoding: this.#transcoding.encoding });
    this.#start = end;
  }

  #sourceUpTo(end: number): () => Buffer {
    const [{ bytes }, start, transcoding] = [this.#input, this.#start, this.#transcoding];
    return () => transcoding.original(bytes.subarray(start, end));
  }

  *#more(needed: number, active: Matcher | undefined): Generator<Wait, void> {
    this.#needed = needed;
    this.#active = active;
    yield "input";
  }

  #give(role: Role, xml: Buffer, last: boolean, source?: () => Buffer): void {
    this.pieces.push({ role, xml, last, line: this.#line, source, encoding: this.#transcoding.encoding });
  }

  #checkSize(bytes: number): void {
    const { treeBytes } = this.#options.limits;
    if (bytes <= treeBytes) return;
    throw new WaybillError("limit.too-large", {
      message: `More than ${treeBytes.toLocaleString("en-US")} bytes would have to be held to read one record.`,
      hint: "Check the file's delimiters and closing quotes, or raise limits.treeBytes in waybill.yaml.",
      ...this.#input.placeAt(this.#needed),
    });
  }
}

/** The tags that mark where a document of several kinds of record ends, as the next one or the trailer opens. */
function openersOf(document: FlatFile, trailer: FlatFile | undefined): FlatRecord[] {
  const { root } = document;
  const openers = [root, ...(trailer ? [trailer.root] : [])].map(openingRecord);
  const structured = membersOf(root).length > 1 || root.tag !== "";
  return structured && openers.every((record) => record !== undefined) ? openers : [];
}

/** What stands between one document and the next. */
function boundariesOf(file: FlatFile): string[] {
  const { root } = file;
  const parts = root.delimiter !== "" && (root.order === "postfix" || file.breaksUpInfixRoot);
  return spellingsOf(delimitersWithin(root).find(isLineEnd) ?? (parts ? root.delimiter : "\n"), file);
}
