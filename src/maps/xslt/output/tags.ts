import { Stamp } from "../../../base/index.ts";
import type { XmlName } from "../../../xml/index.ts";

/** The two tags of an element that has no attributes. */
export class Tags {
  readonly name: XmlName;
  readonly start: Stamp;
  readonly end: Stamp;

  constructor(name: XmlName) {
    this.name = name;
    this.start = new Stamp(`<${name.qualified}>`);
    this.end = new Stamp(`</${name.qualified}>`);
  }
}
