import { sampleOf } from "../../src/schemas/sample/sample.ts";
import type { Side } from "../../src/maps/btm/sides.ts";
import { parseElement, XmlWriter, type XmlElement } from "../../src/xml/index.ts";

const variety = 20;
const textOf = (element: XmlElement): string => new XmlWriter().copy(element, []).take().replace(/>\s+</g, "><");

/** A sample of a map's source, grown to about `bytes` by repeating the largest of its outermost repeating records. */
export function inputOf({ schema, root }: Side, bytes: number): Buffer {
  const samples = Array.from({ length: variety }, (_, seed) =>
    parseElement(sampleOf(schema, root.declaration as never, seed + 1)),
  );
  const pathOf = (element: XmlElement): string => `${element.parent ? pathOf(element.parent) : ""}/${element.local}`;
  const [first] = samples;
  const repeating = first.descendants().filter((element) => element.parent!.childrenNamed(element.local).length > 1);
  const [record] = repeating.toSorted((one, other) => textOf(other).length - textOf(one).length);
  if (!record) throw new Error("Nothing in the map's source repeats, so it has no large input.");
  const records = samples
    .flatMap((sample) => sample.descendants(record.local).filter((each) => pathOf(each) === pathOf(record)))
    .map(textOf);

  const document = new XmlWriter().copy(first).take().replace(/>\s+</g, "><");
  const at = document.indexOf(textOf(record));
  let added = "";
  for (let count = 0; document.length + added.length < bytes; count++) added += records[count % records.length];
  return Buffer.from(document.slice(0, at) + added + document.slice(at));
}
