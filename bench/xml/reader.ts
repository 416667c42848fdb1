// Reads documents and picks out a few fields, beside saxes: node bench/run.mjs bench/xml/reader.ts
import { deepStrictEqual } from "node:assert";
import { SaxesParser } from "saxes";
import { Token, XmlReader } from "../../src/xml/index.ts";
import { microseconds, order, rounded } from "./measure.ts";

const chunkBytes = 64 * 1024;
const isWanted = (local: string): boolean => local === "Id" || local === "Region" || local === "Customer";

function withWaybill(document: Buffer): string[] {
  const reader = new XmlReader();
  const fields: string[] = [];
  let field: string | undefined;
  let fed = 0;
  for (let token = reader.next(); token !== Token.EndOfDocument; token = reader.next()) {
    if (token === Token.StartElement) {
      if (reader.depth === 2 && isWanted(reader.name.local)) field = "";
    } else if (token === Token.NeedInput) {
      const chunk = document.subarray(fed, (fed += chunkBytes));
      if (fed < document.length) reader.write(chunk);
      else reader.finish(chunk);
    } else if (field === undefined) continue;
    else if (token === Token.Text) field += reader.text();
    else if (token === Token.EndElement) {
      fields.push(field);
      field = undefined;
    }
  }
  return fields;
}

function withSaxes(document: Buffer): string[] {
  const parser = new SaxesParser({ xmlns: true });
  const fields: string[] = [];
  let field: string | undefined;
  let depth = 0;
  parser.on("opentag", ({ local }) => {
    if (++depth === 2 && isWanted(local)) field = "";
  });
  parser.on("text", (text) => {
    if (field !== undefined) field += text;
  });
  parser.on("closetag", () => {
    depth--;
    if (field !== undefined) fields.push(field);
    field = undefined;
  });
  parser.write(document.toString()).close();
  return fields;
}

const rewritten = (document: Buffer, rewrite: (text: string) => string): Buffer =>
  Buffer.from(rewrite(document.toString()));
const asBizTalkWrites = (text: string): string =>
  `<?xml version="1.0" encoding="utf-8"?>\r\n${text}`
    .replace(/<(\/?)(?=[A-Z])/g, "<$1ns0:")
    .replace("xmlns=", "xmlns:ns0=")
    .replaceAll("<ns0:Line>", '<ns0:Line unit="each" status="open">')
    .replaceAll("><", ">\r\n    <");

const orders = Array.from({ length: 64 }, (_, index) => order(24, index + 1));
const inputs = {
  "2 KB order": orders,
  "5 KB, prefixes, attributes, indented": orders.map((each) => rewritten(each, asBizTalkWrites)),
  "3 KB, Japanese text": orders.map((each) =>
    rewritten(each, (text) => text.replaceAll("SKU-", "ステンレス製の六角ボルト")),
  ),
  "5 MB order, in 64 KB chunks": [order(64_000)],
};
const rows = Object.entries(inputs).map(([input, documents]) => {
  deepStrictEqual(withWaybill(documents[0]), withSaxes(documents[0]));
  const [ours, theirs] = [withWaybill, withSaxes].map((read) =>
    microseconds(150, (count) => read(documents[count % documents.length])),
  );
  return { input, "Waybill µs": rounded(ours), "saxes µs": rounded(theirs), ratio: rounded(theirs / ours) };
});
console.table(rows);
