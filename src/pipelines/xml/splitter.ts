import { isBadInput, WaybillError } from "../../base/index.ts";
import { messageTypeOf } from "../../messages/index.ts";
import type { DocumentType } from "../../schemas/index.ts";
import { isBlank, Token, utf8, type XmlName, type XmlReader } from "../../xml/index.ts";
import { Envelope } from "./envelope.ts";
import { FieldReader, fieldsOf } from "./fields.ts";

export interface SplitRules {
  /** The schema of a root element, or undefined if it may pass without one. Throws if it may not. */
  typeOf(messageType: string, outer: DocumentType | undefined): DocumentType | undefined;
  /** Otherwise an envelope is a document like any other. */
  readonly opensEnvelopes: boolean;
  readonly recoverable: boolean;
}

export interface SplitListener {
  /** The next bytes of the current document, unless it is a stretch of the input. */
  add?(piece: Buffer): void;
  closed?(envelope: Envelope): void;
}

export interface Identity {
  readonly messageType: string;
  readonly type: DocumentType | undefined;
  /** Why it has no type, in a recoverable interchange. */
  readonly error: WaybillError | undefined;
}

export interface FoundDocument {
  readonly identity: Identity;
  readonly envelope: Envelope | undefined;
  readonly fields: FieldReader | undefined;
  readonly depth: number;
  /** Where it starts in the input, if it is a stretch of that. Otherwise it was copied, and this is -1. */
  readonly start: number;
  /** Where it ends in the input, as UTF-8. */
  end: number;
}

/** Finds the documents in XML, opening envelopes and picking out fields, in one pass over a reader. */
export class Splitter {
  sawRoot = false;
  readonly #reader: XmlReader;
  readonly #rules: SplitRules;
  readonly #listener: SplitListener;
  #envelope: Envelope | undefined = undefined;
  #document: FoundDocument | undefined = undefined;
  /** A document that is the whole input waits here until the rest proves to be well-formed. */
  #sole: FoundDocument | undefined = undefined;
  /** The depth of the element whose content is being passed over, or 0. */
  #skipping = 0;
  /** Instructions and comments that belong to the next document. */
  #prolog: Buffer[] | undefined = undefined;
  #prologStart = -1;
  #sawDoctype = false;
  #last: { name: XmlName; envelope: Envelope | undefined; identity: Identity } | undefined = undefined;

  constructor(reader: XmlReader, rules: SplitRules, listener: SplitListener) {
    this.#reader = reader;
    this.#rules = rules;
    this.#listener = listener;
  }

  /** The next complete document. Undefined when the reader needs input, or is at the end. */
  next(): FoundDocument | undefined {
    const reader = this.#reader;
    for (;;) {
      const token = this.#skipping > 0 ? reader.skipToEndOf(this.#skipping) : reader.next();
      if (token === Token.NeedInput) return this.#pass(reader.takeCopy());
      this.#skipping = 0;
      if (token === Token.EndOfDocument) {
        const sole = this.#sole;
        this.#sole = undefined;
        return sole;
      }
      const document = this.#document;
      if (!document) this.#between(token);
      else if (!this.#within(document, token)) continue;
      else if (document.envelope) return document;
      else this.#sole = document;
    }
  }

  /** True once the document has ended. */
  #within(document: FoundDocument, token: Token): boolean {
    const reader = this.#reader;
    const { fields, depth } = document;
    const interesting = fields?.take(reader, token);
    if (reader.depth >= depth) {
      if (!fields?.wanted) this.#skipping = depth;
      else if (!interesting) this.#skipping = reader.depth;
      return false;
    }
    document.end = reader.endOffset;
    if (document.start < 0) this.#pass(reader.stopCopy());
    this.#document = undefined;
    return true;
  }

  #between(token: Token): void {
    const reader = this.#reader;
    const envelope = this.#envelope;
    const parentDepth = token === Token.StartElement ? reader.depth - 1 : reader.depth;
    const amongDocuments = envelope ? envelope.bodyDepth === parentDepth && parentDepth > 0 : !this.sawRoot;
    if (token === Token.StartElement) {
      if (amongDocuments) this.#begin(envelope);
      else if (!envelope!.enter(reader)) this.#skipping = reader.depth;
    } else if (token === Token.EndElement) this.#leave(envelope!);
    else if (!amongDocuments) envelope?.fields.take(reader, token);
    else if (token === Token.Text || token === Token.CData) this.#refuseText();
    else if (token === Token.Doctype) this.#sawDoctype = true;
    else if (token === Token.ProcessingInstruction || (token === Token.Comment && !envelope)) {
      if (!this.#prolog) this.#prologStart = reader.startOffset;
      (this.#prolog ??= []).push(reader.buffer.subarray(reader.start, reader.end));
    }
  }

  #begin(envelope: Envelope | undefined): void {
    const reader = this.#reader;
    const prolog = this.#prolog;
    this.#prolog = undefined;
    this.sawRoot = true;
    const identity = this.#identify(envelope);
    const { type } = identity;
    if (type?.bodyPath && this.#rules.opensEnvelopes) {
      this.#envelope = new Envelope(type, type.bodyPath, reader, envelope);
      this.#envelope.enter(reader);
      return;
    }
    let start = -1;
    if (!envelope && !type) start = 0;
    else if (!envelope && !this.#sawDoctype && reader.encoding === utf8)
      start = prolog ? this.#prologStart : reader.startOffset;
    else if (this.#listener.add) {
      if (prolog) this.#pass(prolog);
      reader.startCopy(envelope?.declarationsFor(reader));
    }
    const wanted = type && fieldsOf(type);
    const fields = wanted?.length ? new FieldReader(wanted, reader.depth) : undefined;
    this.#document = { identity, envelope, fields, depth: reader.depth, start, end: -1 };
    this.#within(this.#document, Token.StartElement);
  }

  #identify(envelope: Envelope | undefined): Identity {
    const { name } = this.#reader;
    if (this.#last?.name === name && this.#last.envelope === envelope) return this.#last.identity;
    const messageType = messageTypeOf(name.namespace, name.local);
    try {
      const identity = { messageType, type: this.#rules.typeOf(messageType, envelope?.type), error: undefined };
      this.#last = { name, envelope, identity };
      return identity;
    } catch (error) {
      if (!isBadInput(error)) throw error;
      const placed = error.at(this.#reader.place());
      if (!envelope || !this.#rules.recoverable) throw placed;
      return { messageType, type: undefined, error: placed };
    }
  }

  #leave(envelope: Envelope): void {
    const { depth } = this.#reader;
    envelope.fields.take(this.#reader, Token.EndElement);
    this.#prolog = undefined;
    if (depth < envelope.bodyDepth) envelope.bodyDepth = 0;
    if (depth >= envelope.depth) return;
    envelope.requireBody();
    this.#listener.closed?.(envelope);
    this.#envelope = envelope.outer;
  }

  #refuseText(): void {
    const { buffer, valueStart, valueEnd } = this.#reader;
    let at = valueStart;
    while (at < valueEnd && buffer[at]! <= 0x20) at++;
    if (at === valueEnd || isBlank(this.#reader.text())) return;
    throw new WaybillError("pipeline.leftover-data", {
      message: `The body of the envelope ${this.#envelope?.type.messageType} holds text that belongs to no document.`,
      hint: "Remove the text. If it is a document that was escaped, send it as elements.",
      ...this.#reader.place(),
    });
  }

  #pass(pieces: readonly Buffer[]): undefined {
    for (const piece of pieces) this.#listener.add?.(piece);
    return undefined;
  }
}
