import fc from "fast-check";
import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { WaybillError } from "../../base/index.ts";
import { xmlnsNamespace } from "../index.ts";
import { Events, eventsOf, expanded, inChunks } from "../test-support/events.ts";

function saxesEventsOf(xml: string): string[] {
  const parser = new SaxesParser({ xmlns: true });
  const events = new Events();
  let depth = 0;
  parser.on("opentag", ({ uri, local, attributes }) => {
    depth++;
    const plain = Object.values(attributes).filter((attribute) => attribute.uri !== xmlnsNamespace);
    events.start(
      expanded(uri, local),
      plain.map((each) => `${expanded(each.uri, each.local)}=${each.value}`),
    );
  });
  parser.on("closetag", () => depth-- && events.lines.push(">"));
  parser.on("text", (text) => depth > 0 && events.text(text));
  parser.on("cdata", (text) => events.text(text));
  parser.on("comment", (text) => events.lines.push(`!${text}`));
  parser.on("processinginstruction", ({ target, body }) => events.lines.push(`?${target} ${body}`));
  parser.write(xml).close();
  return events.lines;
}

const joined = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((all) => all.join(""));
const plain = ["a", " ", "\t", "\n", "\r", "\r\n", "é", "€", "😀", "] ", "]] ", ">"];
const references = ["&amp;", "&lt;", "&gt;", "&quot;", "&apos;", "&#13;", "&#x1F600;"];
const name = fc.constantFrom("a", "ab", "abcd", "abcde", "p:a", "q:a", "é", "a-b.c", "quite_a_long_name");
const attributes = fc
  .uniqueArray(fc.tuple(fc.oneof(name, fc.constantFrom("xmlns", "xmlns:q")), joined(...plain, ...references, "'")), {
    maxLength: 3,
    selector: ([key]) => key,
  })
  .map((all) =>
    all.map(([key, value]) => ` ${key}="${key.startsWith("xmlns") ? `urn:${value.length}` : value}"`).join(""),
  );
const { content } = fc.letrec<{ element: string; content: string }>((tie) => ({
  element: fc
    .tuple(name, attributes, fc.option(tie("content")))
    .map(([tag, list, inner]) => (inner === null ? `<${tag}${list}/>` : `<${tag}${list}>${inner}</${tag} >`)),
  content: fc
    .array(
      fc.oneof(
        { maxDepth: 3 },
        joined(...plain, ...references),
        joined(...plain, "<", "&").map((text) => `<![CDATA[${text}]]]>`),
        joined(...plain, "- ", "<").map((text) => `<!--${text}-->`),
        joined(...plain, "? ").map((text) => `<?pi x${text}?>`),
        tie("element"),
      ),
      { maxLength: 4 },
    )
    .map((all) => all.join("")),
}));
const document = content.map((inner) => `<?xml version="1.0"?>\n<r xmlns:p="urn:p" xmlns:q="urn:q">${inner}</r>\n`);

test("agrees with saxes, with the input split at every byte", () => {
  const agrees = (xml) => {
    const expected = JSON.stringify(saxesEventsOf(xml));
    const bytes = Buffer.from(xml);
    const splits = Array.from(bytes, (_, at) => [bytes.subarray(0, at), bytes.subarray(at)]);
    return [inChunks(bytes, 1), ...splits].every((chunks) => JSON.stringify(eventsOf(chunks)) === expected);
  };
  fc.assert(fc.property(document, agrees), { seed: 1, numRuns: 100 });
});

test("accepts a damaged document exactly when saxes does", () => {
  const damage = fc.constantFrom("", "<", ">", "&", '"', "/", "]]>", "--", "=", " ", "\u0001", "\uFFFF", "x");
  const outcome = (read) => {
    try {
      return read();
    } catch (error) {
      return error instanceof WaybillError || /^\d+:\d+:/.test(error.message) ? "refused" : error;
    }
  };
  const agrees = (xml, place, inserted, removed) => {
    const at = xml.indexOf('urn:q">') + (place % (xml.length - xml.indexOf('urn:q">')));
    const damaged = Buffer.from(xml.slice(0, at) + inserted + xml.slice(at + removed));
    // saxes trims the name of a namespace, which the standard does not allow.
    fc.pre(!/xmlns[:\w]*="(\s|[^"]*\s")/.test(damaged.toString()));
    const expected = outcome(() => saxesEventsOf(damaged.toString()));
    for (const size of [3, damaged.length]) expect(outcome(() => eventsOf(inChunks(damaged, size)))).toEqual(expected);
  };
  fc.assert(fc.property(document, fc.nat(), damage, fc.nat(2), agrees), { seed: 2, numRuns: 600 });
});
