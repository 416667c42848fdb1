import type { XmlElement } from "../xml/index.ts";
import type { Facets } from "./model.ts";
import { partsOf } from "./schema-file.ts";

type Writable<T> = { -readonly [Key in keyof T]: T[Key] };

/** The facets of an `xs:restriction`, laid over those that it inherits. */
export function restrictFacets(inherited: Facets, restriction: XmlElement): Facets {
  const facets: Writable<Facets> = { ...inherited };
  const enumeration: string[] = [];
  const alternatives: string[] = [];
  for (const node of partsOf(restriction)) {
    const { local: facet } = node;
    const value = node.attribute("value") ?? "";
    switch (facet) {
      case "enumeration":
        enumeration.push(value);
        break;
      case "pattern":
        alternatives.push(value);
        break;
      case "length":
        facets.minLength = facets.maxLength = Number(value);
        break;
      case "minLength":
      case "maxLength":
      case "totalDigits":
      case "fractionDigits":
        facets[facet] = Number(value);
        break;
      case "minInclusive":
      case "maxInclusive":
      case "minExclusive":
      case "maxExclusive":
        facets[facet] = value.trim();
    }
  }
  if (enumeration.length > 0) facets.enumeration = enumeration;
  if (alternatives.length > 0) facets.patterns = [...(inherited.patterns ?? []), alternatives.join("|")];
  return facets;
}
