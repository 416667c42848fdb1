// libxml2 builds an automaton for each type, in time that grows with the cube of the particles that may come next.
import { WaybillError } from "../../base/index.ts";
import type { XmlElement } from "../../xml/index.ts";

const mostOptionalInARow = 2_000;

/** The parts of a node, less those that only repeat others. Throws for a sequence that would take minutes. */
export function affordableParts(node: XmlElement, parts: readonly XmlElement[]): readonly XmlElement[] {
  if (node.local === "choice") return [...new Map(parts.map((one) => [keyOf(one), one])).values()];
  if (node.local !== "sequence") return parts;
  const kept = parts.filter((_, index) => !isThirdLikeWildcard(parts, index));
  let run = 0;
  for (const part of kept) {
    run = isOptional(part) ? run + 1 : 0;
    if (run > mostOptionalInARow) throw tooManyOptional(node);
  }
  return kept;
}

function keyOf(part: XmlElement): unknown {
  return part.children.length > 0 ? part : JSON.stringify([part.local, part.attributes, [...part.namespaces()]]);
}

function isOptional(part: XmlElement): boolean {
  return part.attribute("minOccurs")?.trim() === "0";
}

/** Two are already ambiguous, which libxml2 will say. */
function isThirdLikeWildcard(parts: readonly XmlElement[], index: number): boolean {
  const part = parts[index]!;
  if (index < 2 || part.local !== "any" || !isOptional(part)) return false;
  return parts.slice(index - 2, index).every((before) => keyOf(before) === keyOf(part));
}

function tooManyOptional(sequence: XmlElement): WaybillError {
  return new WaybillError("schema.too-large", {
    message: `The sequence has more than ${mostOptionalInARow.toLocaleString("en-US")} optional elements in a row.`,
    hint: "Make it an xs:all or a repeating xs:choice, or gather its fields in records.",
    ...sequence.place,
  });
}
