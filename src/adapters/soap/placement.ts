import { WaybillError } from "../../base/index.ts";
import { bodyOf, readBody, type Body, type Part } from "../../messages/index.ts";
import {
  compileXPath,
  decodeText,
  escapeText,
  findEncoding,
  NodeKind,
  parseElement,
  parseTree,
  type XmlNode,
  type XmlTree,
  type XPath,
} from "../../xml/index.ts";
import { openEnvelope } from "./envelopes.ts";
import { rewritten } from "./rewriting.ts";
import { between, copyElement, type Reading } from "./xml-copies.ts";

export const nodeEncodings = ["xml", "string", "base64", "hex"] as const;
type NodeEncoding = (typeof nodeEncodings)[number];

const encodedForms = { base64: /^[A-Za-z\d+/]*={0,2}$/, hex: /^[\da-f]*$/i };

export function partOf(xml: Body, name = "body"): Part {
  return { name, body: xml, contentType: "text/xml", charset: "utf-8" };
}

/** Finds the message in the element that a SOAP body holds. */
export class BodyPath {
  readonly #path: XPath;
  readonly #encoding: NodeEncoding;

  constructor(path: string, encoding: NodeEncoding) {
    this.#path = compileXPath(path);
    this.#encoding = encoding;
  }

  /** Undefined if nothing matches. */
  async find(content: Body, reading: Reading): Promise<Part | undefined> {
    if (content.size === 0) return undefined;
    const { limits } = reading;
    const body = bodyOf(await readBody(content, limits.treeBytes));
    const tree = parseTree(body.bytes!, { limits });
    const [node] = this.#path.nodes(tree);
    if (node === undefined) return undefined;
    const encoding = this.#encoding;
    if (encoding === "base64" || encoding === "hex") return { name: "body", body: decoded(tree.text(node), encoding) };
    if (encoding === "string" || tree.kind(node) > NodeKind.Element || tree.kind(node) === NodeKind.Attribute)
      return { name: "body", body: bodyOf(tree.text(node)), charset: "utf-8" };
    let before = elementsBefore(tree, node);
    return partOf(await copyElement({ body }, reading, () => (before-- === 0 ? "keep" : "enter")));
  }
}

function elementsBefore(tree: XmlTree, node: XmlNode): number {
  let count = 0;
  for (let earlier = 0; earlier < node; earlier++) if (tree.kind(earlier) === NodeKind.Element) count++;
  return count;
}

function decoded(text: string, encoding: "base64" | "hex"): Body {
  const digits = text.replace(/\s+/g, "");
  if (encodedForms[encoding].test(digits) && digits.length % (encoding === "hex" ? 2 : 4) === 0)
    return bodyOf(Buffer.from(digits, encoding));
  throw new WaybillError("soap.bad-encoding", {
    message: `The content at the body path is not ${encoding}.`,
    hint: "Correct the message, or the port's bodyEncoding.",
  });
}

/** XML with one `bts-msg-body` element, in whose place the message goes. */
export class Template {
  readonly #before: string;
  readonly #after: string;
  readonly #encoding: NodeEncoding;
  readonly #resetsDefault: boolean;

  constructor(xml: string) {
    const root = parseElement(xml, { dtd: "prohibit" });
    const [place, ...others] = [root, ...root.descendants()].filter(({ local }) => local === "bts-msg-body");
    const encoding = nodeEncodings.find((each) => each === (place?.attribute("encoding") ?? "xml").toLowerCase());
    if (!place || others.length > 0 || !encoding) {
      throw new WaybillError("soap.bad-template", {
        message: `A template must hold one <bts-msg-body>, with an encoding of ${nodeEncodings.join(", ")}.`,
      });
    }
    const mark = "<!---->";
    const [before, after] = rewritten(root, { replace: (each) => (each === place ? mark : undefined) }).split(mark);
    this.#before = before!;
    this.#after = after!;
    this.#encoding = encoding;
    this.#resetsDefault = Boolean(place.parent?.resolvePrefix(""));
  }

  async fill(part: Pick<Part, "body" | "charset">, reading: Reading): Promise<Body> {
    return between(this.#before, await this.#encode(part, reading), this.#after);
  }

  async #encode(part: Pick<Part, "body" | "charset">, reading: Reading): Promise<Body> {
    const encoding = this.#encoding;
    if (encoding === "xml")
      return (await openEnvelope(part, { ...reading, resetsDefault: this.#resetsDefault })).content;
    const bytes = await readBody(part.body, reading.limits.treeBytes);
    if (encoding === "string") return bodyOf(escapeText(decodeText(bytes, findEncoding(part.charset ?? "utf-8"))));
    return bodyOf(encoding === "hex" ? bytes.toString("hex").toUpperCase() : bytes.toString("base64"));
  }
}
