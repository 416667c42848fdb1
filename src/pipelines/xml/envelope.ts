import { WaybillError } from "../../base/index.ts";
import { locate, type DocumentType, type Step } from "../../schemas/index.ts";
import { escapeAttribute, Token, type XmlReader } from "../../xml/index.ts";
import { FieldReader, fieldsOf, labelOf } from "./fields.ts";
import { compilePath, Match, PathCursor, type Path } from "./paths.ts";

const bodyPaths = new WeakMap<readonly Step[], Path>();

/** An envelope that is being read. */
export class Envelope {
  readonly type: DocumentType;
  readonly outer: Envelope | undefined;
  /** Where it starts in the input, which tells it from the others. */
  readonly offset: number;
  readonly depth: number;
  readonly fields: FieldReader;
  /** The depth of its body element while that is open, or else 0. */
  bodyDepth = 0;
  /** How many of its fields had not come when its body began. */
  wantedAtBody: number | undefined;
  readonly #bodySteps: readonly Step[];
  readonly #body: PathCursor;
  #namespaces = new Map<string, string>();
  #declarations = "";
  #sawLookalike = false;

  constructor(type: DocumentType, bodySteps: readonly Step[], reader: XmlReader, outer: Envelope | undefined) {
    this.type = type;
    this.outer = outer;
    this.offset = reader.startOffset;
    this.depth = reader.depth;
    this.fields = new FieldReader(fieldsOf(type), reader.depth);
    this.#bodySteps = bodySteps;
    if (!bodyPaths.has(bodySteps)) bodyPaths.set(bodySteps, compilePath(bodySteps));
    this.#body = new PathCursor(bodyPaths.get(bodySteps)!);
  }

  /** Takes a start tag that is the envelope's own. False says that its content is of no interest. */
  enter(reader: XmlReader): boolean {
    const hasFields = this.fields.take(reader, Token.StartElement);
    const level = reader.depth - this.depth;
    const match = this.#body.enter(reader.name, level);
    if (match === Match.Arrived) {
      this.bodyDepth = reader.depth;
      this.wantedAtBody ??= this.fields.wanted;
      this.#namespaces = reader.namespaces();
      this.#declarations = declarationsOf(this.#namespaces);
    } else if (match === Match.None && reader.name.local === this.#bodySteps[level]?.name) this.#sawLookalike = true;
    return hasFields || match !== Match.None;
  }

  /** What the current start tag must declare to keep its namespaces outside the envelope. */
  declarationsFor(reader: XmlReader): string {
    const own = reader.declaredNamespaces();
    if (own.length === 0) return this.#declarations;
    return declarationsOf([...this.#namespaces].filter(([prefix]) => !own.some((one) => one.prefix === prefix)));
  }

  /** Without this, an envelope whose body is misnamed would pass as an empty one, and its documents be lost. */
  requireBody(): void {
    if (this.wantedAtBody !== undefined) return;
    const node = this.type.root && locate(this.type.root, this.#bodySteps)?.node;
    if (node?.kind === "element" && node.minOccurs === 0 && !this.#sawLookalike) return;
    throw new WaybillError("pipeline.no-envelope-body", {
      message: `The envelope ${this.type.messageType} has nothing at its body path, ${labelOf(this.#bodySteps)}.`,
      hint: `Check the ${this.#sawLookalike ? "namespace" : "name"} of that element against the schema's body_xpath.`,
    });
  }
}

function declarationsOf(namespaces: Iterable<[prefix: string, uri: string]>): string {
  let text = "";
  for (const [prefix, uri] of namespaces) text += ` xmlns${prefix && ":"}${prefix}="${escapeAttribute(uri)}"`;
  return text;
}
