import { WaybillError, type Place } from "../../base/index.ts";
import { findEncoding } from "../../xml/index.ts";
import { anyType } from "../built-in-types.ts";
import {
  elementsIn,
  textTypeOf,
  type Annotation,
  type Attribute,
  type ComplexType,
  type Element,
  type Particle,
  type Type,
} from "../model.ts";
import { annotationsOf } from "../schema-file.ts";
import type { DocumentType, Schema } from "../schema.ts";
import { DateFormat } from "./date-format.ts";
import { headingsIn } from "./headings.ts";
import { delimitersWithin, type FlatField, type FlatFile, type FlatNode, type FlatRecord } from "./layout.ts";

const layouts = new WeakMap<Element, FlatFile>();
const longestDelimiter = 100;
const deepestNesting = 100;
// A type that is used twice at each level doubles the layout with each.
const mostNodes = 200_000;

/** The layout that a root's annotations describe. Throws if they describe none. */
export function flatFileOf({
  schema,
  root,
  messageType,
}: Pick<DocumentType, "schema" | "root" | "messageType">): FlatFile {
  if (schema?.kind !== "flat-file" || root === undefined) {
    throw new WaybillError("flat-file.not-flat", {
      message: `${messageType} has no flat-file schema.`,
      hint: 'Use a schema whose schemaInfo has standard="Flat File". `waybill schema infer` makes one from a sample.',
      file: schema?.path,
    });
  }
  const layout = layouts.get(root) ?? readLayout(schema, root);
  layouts.set(root, layout);
  return layout;
}

function readLayout(schema: Schema, element: Element): FlatFile {
  const { info } = schema;
  const root = new LayoutReader(info).root(element);
  const delimiters = delimitersWithin(root);
  const endsEarly = flag(info.allow_early_termination, false);
  const letterCase = info.case?.toLowerCase().replace(/case$/, "");
  return {
    root,
    encoding: Number(info.codepage) > 0 ? findEncoding(info.codepage!) : undefined,
    countsBytes: flag(info.count_positions_by_byte ?? info.count_positions_by_bytes, false),
    greedy: info.parser_optimization !== "complexity",
    suppressesEmptyNodes: flag(info.suppress_empty_nodes, false),
    generatesEmptyNodes: flag(info.generate_empty_nodes, true),
    endsEarly,
    omitsOptionalFields: endsEarly && flag(info.early_terminate_optional_fields, false),
    breaksUpInfixRoot: flag(info.allow_message_breakup_of_infix_root, false),
    skipsEmptyRows: flag(info.skip_empty_rows, false),
    letterCase: letterCase === "upper" || letterCase === "lower" ? letterCase : undefined,
    restricted: restrictedCharacters(schema),
    anyLineEnd: ["\r\n", "\n", "\r"].filter((lineEnd) => delimiters.includes(lineEnd)).length < 2,
  };
}

class LayoutReader {
  readonly #defaults: Annotation;
  readonly #open = new Set<Type>();
  #nodes = 0;

  constructor(defaults: Annotation) {
    this.#defaults = defaults;
  }

  root(element: Element): FlatRecord {
    const root = this.#element(element, false);
    if (root.kind === "record") return root;
    throw badLayout(element.place, `The root "${element.name}" is a field.`, "Make it a record that holds the field.");
  }

  #element(element: Element, inPositional: boolean): FlatField | FlatRecord {
    const { type, name, place } = element;
    if (type.kind === "simple" || type === anyType) return this.#field(element, inPositional);
    if (type.text === undefined) return this.#record(element, type, inPositional);
    if (type.attributes.length === 0) return this.#field(element, inPositional);
    throw unsupported(place, `"${name}" has both text and attributes.`, "Make the text a field of the record.");
  }

  #record(element: Element, type: ComplexType, inPositional: boolean): FlatRecord {
    const { name, namespace, minOccurs, maxOccurs, info, place } = element;
    if (this.#open.has(type)) throw unsupported(place, `"${name}" contains itself.`, "Spell out each level.");
    if (this.#open.size === deepestNesting)
      throw unsupported(place, `Records nest more than ${deepestNesting} deep at "${name}".`, "Use fewer levels.");
    const positional = info.structure === "positional";
    if (inPositional && !positional) {
      const hint = 'Set structure="positional" on it, or make its parent delimited.';
      throw badLayout(place, `The delimited record "${name}" is inside a positional one.`, hint);
    }
    this.#open.add(type);
    const children = this.#children(type, positional, place);
    this.#open.delete(type);

    const tag = info.tag_name ?? "";
    const order = info.child_order === "default" ? this.#defaults.default_child_order : info.child_order;
    const setting = (key: string): string => (positional ? "" : (this.#characters(info, key, place) ?? ""));
    const delimiter = setting("child_delimiter");
    return {
      kind: "record",
      name,
      namespace,
      minOccurs,
      maxOccurs,
      positional,
      tag,
      tagOffset: positional ? count(info, "tag_offset", place) : 0,
      headings: !positional && flag(info.tag_is_headings, false) ? headingsIn(tag, delimiter) : [],
      delimiter,
      order: order === "prefix" || order === "infix" || order === "postfix" ? order : tag === "" ? "infix" : "prefix",
      repeatingDelimiter: setting("repeating_delimiter"),
      escape: setting("escape_char"),
      preservesEmpty: flag(info.preserve_delimiter_for_empty_data, true),
      suppressesTrailing: flag(info.suppress_trailing_delimiters, false),
      children,
    };
  }

  /** Elements keep the order of the schema. `sequence_number` says where each attribute stands among them. */
  #children({ content, attributes }: ComplexType, positional: boolean, place: Place): FlatNode[] {
    const numberOf = (node: Particle | Attribute): number =>
      Number((node.kind === "attribute" ? node : elementsIn(node)[0])?.info.sequence_number ?? 0);
    const ordered: (Particle | Attribute)[] = content ? unwrapped(content) : [];
    for (const attribute of attributes) {
      const number = numberOf(attribute);
      const next = ordered.findIndex((node) => numberOf(node) > number || (number === 0 && node.kind !== "attribute"));
      ordered.splice(next < 0 ? ordered.length : next, 0, attribute);
    }
    return ordered.flatMap((node) => this.#node(node, positional, place));
  }

  #node(node: Particle | Attribute, positional: boolean, place: Place): FlatNode[] {
    if (++this.#nodes > mostNodes) {
      const message = `The layout has more than ${mostNodes.toLocaleString("en-US")} records and fields.`;
      throw unsupported(place, message, "Let a record repeat, rather than naming each use of its type.");
    }
    if (node.kind === "attribute") return [this.#field(node, positional)];
    const { minOccurs, maxOccurs } = node;
    if (maxOccurs === 0 || (node.kind === "any" && minOccurs === 0)) return [];
    if (node.kind === "any") throw unsupported(place, "xs:any has no form in a flat file.", "Declare the fields.");
    if (node.kind === "element") return [this.#element(node, positional)];
    const children = node.particles.flatMap((particle) => this.#node(particle, positional, place));
    return children.length === 0
      ? []
      : [{ kind: node.kind === "choice" ? "choice" : "sequence", children, minOccurs, maxOccurs }];
  }

  #field(node: Element | Attribute, positional: boolean): FlatField {
    const { name, namespace, info, place } = node;
    const length = positional ? count(info, "pos_length", place) : 0;
    if (positional && info.pos_length === undefined) {
      throw badLayout(place, `The positional field "${name}" has no length.`, "Set its pos_length.");
    }
    const type = textTypeOf(node.type);
    const primitive = (type?.memberTypes?.[0] ?? type)?.primitive ?? "string";
    const schemaPad =
      this.#defaults.pad_char_type === "none" ? "" : this.#characters({ pad_char_type: "default" }, "pad_char", place);
    const ownPad = this.#characters({ pad_char_type: info.pad_char ? "char" : undefined, ...info }, "pad_char", place);
    return {
      kind: "field",
      name,
      namespace,
      attribute: node.kind === "attribute",
      minOccurs: node.kind === "attribute" ? Number(node.required) : node.minOccurs,
      maxOccurs: node.kind === "attribute" ? 1 : node.maxOccurs,
      pad: info.pad_char_type === "none" ? "" : (ownPad ?? schemaPad ?? " "),
      wrap: positional ? "" : (this.#characters(info, "wrap_char", place) ?? ""),
      rightJustified: info.justification === "right",
      numeric: ["decimal", "float", "double"].includes(primitive),
      offset: positional ? count(info, "pos_offset", place) : 0,
      length,
      minLength: count(info, "min_length_with_pad", place),
      dates: info.datetime_format ? DateFormat.of(info.datetime_format, primitive, place) : undefined,
      fallback: node.fixed ?? node.default ?? "",
    };
  }

  /** A delimiter or special character, which `<key>_type` says how to read. */
  #characters(info: Annotation, key: string, place: Place): string | undefined {
    const inherited = info[`${key}_type`] === "default";
    const type = inherited ? (this.#defaults[`${key}_type`] ?? "char") : info[`${key}_type`];
    const written = inherited ? this.#defaults[`default_${key}`] : info[key];
    if (!written || (type !== "char" && type !== "hex")) return undefined;
    if (type === "hex" && !/^\s*(0x[\da-f]{1,4}\s*)+$/i.test(written)) {
      throw badLayout(place, `${key}="${written}" is not hexadecimal.`, "Write it like 0xD 0xA.");
    }
    const text = type === "hex" ? String.fromCharCode(...written.match(/0x[\da-f]+(?!x)/gi)!.map(Number)) : written;
    const longest = key.endsWith("_char") ? 1 : longestDelimiter;
    if (text.length <= longest) return text;
    throw badLayout(place, `${key} has ${text.length} characters.`, `It may have ${longest}.`);
  }
}

/** Without the sequences that only hold things together. */
function unwrapped(particle: Particle): Particle[] {
  const plain = particle.minOccurs === 1 && particle.maxOccurs === 1;
  return plain && (particle.kind === "sequence" || particle.kind === "all")
    ? particle.particles.flatMap(unwrapped)
    : [particle];
}

function flag(value: string | undefined, otherwise: boolean): boolean {
  return value === undefined ? otherwise : /^(true|yes|1)$/i.test(value);
}

function count(info: Annotation, key: string, place: Place): number {
  const written = info[key]?.trim() || "0";
  if (/^\d{1,8}$/.test(written)) return Number(written);
  throw badLayout(place, `${key}="${written}" is not a count.`, "Give a whole number, 0 or more.");
}

function restrictedCharacters({ file }: Schema): RegExp | undefined {
  const intervals = annotationsOf(file.node, "schemaInfo", "restrictedCharacterRanges").flatMap((node) =>
    node.descendants("interval"),
  );
  const ranges = intervals.map((interval) => {
    const [start = NaN, end = NaN] = ["start", "end"].map((key) => {
      const written = interval.attribute(key) ?? "";
      return /^\D$/u.test(written) ? written.codePointAt(0) : Number(written || NaN);
    });
    if (start >= 0 && start <= end && end <= 0x10ffff) return `\\u{${start.toString(16)}}-\\u{${end.toString(16)}}`;
    throw badLayout(interval.place, "This is not a range of characters.", 'Write it like start="0x00" end="0x1F".');
  });
  return ranges.length === 0 ? undefined : new RegExp(`[${ranges.join("")}]`, "u");
}

function badLayout(place: Place, message: string, hint: string): WaybillError {
  return new WaybillError("flat-file.bad-layout", { message, hint, ...place });
}

function unsupported(place: Place, message: string, hint: string): WaybillError {
  return new WaybillError("flat-file.unsupported", { message, hint, ...place });
}
