import { WaybillError } from "../../base/index.ts";
import { parseElement, type XmlElement } from "../../xml/index.ts";
import type { BindingOptions } from "../binding-options.ts";

/** An option that holds XML. */
export function xmlOption(options: BindingOptions, name: string): XmlElement | undefined {
  const text = options.text(name)?.trim();
  try {
    return text ? parseElement(text, { dtd: "prohibit" }) : undefined;
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
    options.invalid(name, "well-formed XML");
    return undefined;
  }
}

/** The `<binding>` element of a WCF-Custom port. */
export function bindingConfiguration(options: BindingOptions): XmlElement | undefined {
  return xmlOption(options, "BindingConfiguration");
}

/** .NET's `d.hh:mm:ss.fff` as a duration in settings. Other text is left as it is, for the settings to refuse. */
export function timeSpan(text: string | undefined): string | undefined {
  if (/^\s*infinite\s*$/i.test(text ?? "")) return "24d";
  const parts = /^\s*(?:(\d+)\.)?(\d+):(\d+)(?::(\d+(?:\.\d+)?))?\s*$/.exec(text ?? "");
  if (!parts) return text;
  const [days, hours, minutes, seconds] = parts.slice(1).map((part) => Number(part ?? 0));
  // A timer holds no more than 24 days.
  return `${Math.min(((days! * 24 + hours!) * 60 + minutes!) * 60 + seconds!, 24 * 86_400)}s`;
}

/** An element of WCF's configuration, which may be absent. As with options, whatever is never read is reported. */
export class Configuration {
  readonly #element: XmlElement | undefined;
  readonly #attributes = new Set(["name"]);
  readonly #children = new Map<string, Configuration>();
  readonly #ignored = new Set<string>();

  constructor(element: XmlElement | undefined) {
    this.#element = element;
  }

  get isPresent(): boolean {
    return this.#element !== undefined;
  }

  text(attribute: string): string | undefined {
    this.#attributes.add(attribute);
    return this.#element?.attribute(attribute)?.trim() || undefined;
  }

  flag(attribute: string): boolean | undefined {
    const text = this.text(attribute);
    return text === undefined ? undefined : text.toLowerCase() === "true";
  }

  child(name: string): Configuration {
    if (!this.#children.has(name)) this.#children.set(name, new Configuration(this.#element?.child(name)));
    return this.#children.get(name)!;
  }

  /** Accepts attributes and whole children that have no bearing on what is sent. */
  ignore(names: string): this {
    for (const name of names.split(/\s+/)) this.#ignored.add(name);
    return this;
  }

  /** Reports what was never read, as a part of the option. */
  finish(options: BindingOptions, path: string): void {
    const refuse = (name: string): void => options.unsupported(`${path}/${name}`, "Remove it from the binding.");
    for (const { local } of this.#element?.attributes ?? [])
      if (!this.#attributes.has(local) && !this.#ignored.has(local)) refuse(`@${local}`);
    for (const { local } of this.#element?.children ?? []) {
      if (this.#ignored.has(local)) continue;
      if (this.#children.has(local)) this.child(local).finish(options, `${path}/${local}`);
      else refuse(local);
    }
  }
}
