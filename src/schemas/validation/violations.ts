import type { ErrorDetail, XmlDocument, XmlElement } from "libxml2-wasm";
import { WaybillError } from "../../base/index.ts";

/** libxml2's wording, less the values that it quotes: an error is shown to people who may not read the body. */
const rewordings: readonly (readonly [RegExp, string])[] = [
  [/^Element '[^']*'(, attribute '[^']*')?: (\[facet '\w+'\] )?/, ""],
  [/^'.*' is not a valid value of the (?:local )?\w+ type/s, "The value is not of the type"],
  [/^The value is not of the type\./, "The value is not of its type."],
  // The value may itself hold a quote and any of these words, so it reaches to the last of them.
  [
    /^(The (?:actual |initial |QName )?value) '.*' (is (?:not|greater|less)|has|does not|must be|of the xsi:type) /s,
    "$1 $2 ",
  ],
  [/key-sequence \[.*\]/s, "key"],
  [/^Missing child element\(s\)\./, "An element is missing."],
  [/Expected is (one of )?\( (.*) \)/, "Expected $1$2"],
  [/^No matching global declaration .*/, "The schema has no root with this name and namespace."],
];

/** libxml2 cuts a message off at about 64,000 bytes, which may be inside the value. */
const longestWholeBytes = 63_900;

export function describeViolation(detail: ErrorDetail, document: XmlDocument): WaybillError {
  const [, subject = "", attribute] =
    /^Element '([^']*)'(?:, attribute '(?:\{[^}]*\})?([^']*)')?/.exec(detail.message) ?? [];
  const reworded = reword(detail.message);
  // Namespaces are noise, unless one is all that is wrong.
  const namespaceMatters =
    /Expected /.test(reworded) && reworded.split(/[\s,.}]+/).includes(withoutNamespaces(subject));
  const reason = namespaceMatters ? `${reworded} Found ${subject}.` : withoutNamespaces(reworded);
  const path = (detail.xpath && readablePath(document, detail.xpath)) || withoutNamespaces(subject);
  return new WaybillError("schema.invalid-document", {
    message: `${path}${attribute ? `/@${attribute}` : ""}${path && ": "}${reason}`,
    line: detail.line || undefined,
  });
}

function reword(message: string): string {
  if (Buffer.byteLength(message) <= longestWholeBytes)
    return rewordings.reduce((text, [from, to]) => text.replace(from, to), message.trim());
  const [, facet] = /^Element '[^']*'(?:, attribute '[^']*')?: \[facet '(\w+)'\]/.exec(message) ?? [];
  return facet ? `The value breaks the ${facet} of its type.` : "The content is not of its type.";
}

export function withoutNamespaces(text: string): string {
  return text.replace(/(?<=^|[\s'(])\{[^'{}\s]+\}(?=[\p{L}_])/gu, "");
}

/** libxml2 writes `*` for any element in a default namespace. */
function readablePath(document: XmlDocument, xpath: string): string {
  const anyPrefix = xpath.replace(/\/(@.*|text\(\).*)$/, "").replace(/\/([^/[:]+:[^/[]+)/g, "/*[name()='$1']");
  let path = "";
  for (let element = document.get(anyPrefix) as XmlElement | null; element; element = element.parent) {
    const namesakes = (axis: string): number =>
      Number(element!.eval(`count(${axis}-sibling::*[local-name()='${element!.name}'])`));
    const before = namesakes("preceding");
    path = `/${element.name}${before > 0 || namesakes("following") > 0 ? `[${before + 1}]` : ""}${path}`;
  }
  return path;
}
