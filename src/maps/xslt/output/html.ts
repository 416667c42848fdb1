import { escapes } from "./byte-writer.ts";

const setOf = (names: string): ReadonlySet<string> => new Set(names.split(" "));

export const emptyElements = setOf("area base basefont br col frame hr img input isindex link meta param");
export const unescapedElements = setOf("script style");
/** White space around these is not rendered, so indentation may go there. */
export const blockElements = setOf(
  "address area base basefont blockquote body caption center col colgroup dd dir div dl dt fieldset form frame " +
    "frameset h1 h2 h3 h4 h5 h6 head hr html isindex legend li link menu meta noframes noscript ol optgroup option p " +
    "param pre style table tbody td tfoot th thead title tr ul",
);
export const booleanAttributes = setOf(
  "checked compact declare defer disabled ismap multiple nohref noresize noshade nowrap readonly selected",
);
const uriAttributes = setOf("action archive background cite classid codebase data href longdesc profile src usemap");

export const htmlAttributeEscapes = escapes({ '"': "&quot;" });

/** All the escaping of an attribute's value but that of `htmlAttributeEscapes`. */
export function htmlAttributeValue(name: string, value: string): string {
  const escaped = value.replace(/&(?!\{)/g, "&amp;");
  return uriAttributes.has(name) ? escaped.replace(/[\x80-\u{10FFFF}]+/gu, encodeURIComponent) : escaped;
}
