import { WaybillError, type FindingKind } from "../../base/index.ts";
import { parseElement, xsiNamespace, type XmlElement } from "../../xml/index.ts";
import { Placed } from "../settings/setting.ts";

/** A child that is present and not `xsi:nil`. */
export function part(element: XmlElement | undefined, name: string): XmlElement | undefined {
  const child = element?.child(name);
  return child?.attribute("nil", xsiNamespace) === "true" ? undefined : child;
}

export function parts(element: XmlElement | undefined, collection: string, name: string): XmlElement[] {
  return part(element, collection)?.childrenNamed(name) ?? [];
}

export function text(element: XmlElement | undefined, name: string): string | undefined {
  return part(element, name)?.text.trim() || undefined;
}

export function isTrue(written: string | undefined): boolean {
  return /^(true|1)$/i.test(written ?? "");
}

/** The text of a child with its place, as it is or as `convert` makes it. The settings' schema checks it. */
export function value(
  element: XmlElement | undefined,
  name: string,
  convert = (written: string): unknown => written,
): Placed | undefined {
  const written = text(element, name);
  return written === undefined ? undefined : new Placed(convert(written), part(element, name)!.place);
}

/** Something that cannot be honoured. An overlay lifts the refusal by replacing the setting, or removing it with `null`. */
export function refusal(element: XmlElement, kind: FindingKind, code: string, message: string): Placed {
  return new Placed(undefined, element.place, [{ code, kind, message, ...element.place }]);
}

/** XML that stands inside an element: as elements in a master file, and otherwise escaped as text, at times twice. */
export function embedded(holder: XmlElement): XmlElement | undefined {
  if (holder.children.length > 0) return holder.children[0];
  const written = holder.text.trim();
  if (written === "") return undefined;
  try {
    return parseElement(written.startsWith("&lt;") ? parseElement(`<x>${written}</x>`).text : written);
  } catch (cause) {
    if (!(cause instanceof WaybillError)) throw cause;
    // The parser's message may quote a password.
    const message = `The XML inside ${holder.local} is malformed, at its line ${cause.line}, column ${cause.column}.`;
    throw new WaybillError("bindings.malformed", { message, ...holder.place });
  }
}

/** Whatever `read` gives or, if it throws one of our errors, a setting that carries the error. */
export function orRefusal<T>(element: XmlElement, read: () => T): T | Placed {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
    return refusal(element, "invalid", error.code, error.message);
  }
}
