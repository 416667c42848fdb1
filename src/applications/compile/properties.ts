import { WaybillError } from "../../base/index.ts";
import {
  parseFilter,
  propertyKey,
  splitPropertyKey,
  systemProperties,
  type Filter,
  type FindProperty,
  type PropertyDefinition,
} from "../../messages/index.ts";
import { childOf, textOf } from "../settings/setting.ts";
import { distance } from "../sources/project-index.ts";
import { isSettingsFile } from "../settings/files.ts";
import type { Library } from "./library.ts";
import type { Unit } from "./unit.ts";

const system: ReadonlyMap<string, PropertyDefinition> = new Map(
  systemProperties.map((property) => [property.key, property]),
);

/** The properties of an application, by the names that settings give them. */
export class Properties {
  readonly #library: Library;

  constructor(library: Library) {
    this.#library = library;
  }

  get sensitive(): Set<string> {
    const all = [...systemProperties, ...(this.#library.schemasInUse?.catalog.properties ?? [])];
    return new Set(all.filter(({ sensitive }) => sensitive).map(({ key }) => key));
  }

  /** A name from waybill.yaml, a system property, `namespace#Name`, or a property schema's .NET name or bare name. */
  find(name: string, from: string): ReturnType<FindProperty> {
    const parts = splitPropertyKey(name);
    const key = propertyKey(parts.namespace, parts.name);
    const known = this.#library.declaredProperties.get(key) ?? system.get(key);
    if (known !== undefined) return known;

    const matches = (this.#library.schemas.propertiesByName.get(key) ?? []).toSorted(
      (a, b) => distance(from, a.path) - distance(from, b.path),
    );
    const keys = new Set(matches.map(({ property }) => property.key));
    if (keys.size > 1 && matches[0]!.property.name === key) {
      const message = `Several property schemas define ${name}. Write one of ${[...keys].join(", ")}.`;
      throw new WaybillError("filter.ambiguous-property", { message, symbol: name });
    }
    // In waybill.yaml an unknown name may be one that a component promotes. A binding file always means a schema's.
    if (matches.length > 0 || parts.namespace !== "" || isSettingsFile(from)) return matches[0]?.property ?? { key };
    throw new WaybillError("filter.unknown-property", {
      message: `No property schema in the application defines ${name}.`,
      hint: "Add the project that holds its schema, or give the port a `filter` in waybill.yaml.",
      symbol: name,
    });
  }

  filterOf(unit: Unit): Filter {
    const text = textOf(unit.setting, "filter");
    const setting = childOf(unit.setting, "filter");
    if (!text?.trim() || setting?.findings?.length) return [];
    const from = unit.placeOf("filter").file ?? "";
    try {
      return parseFilter(text, (name) => this.find(name, from));
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error;
      const { code, hint, symbol, column } = error;
      const message = setting?.filled ? error.message.replace(/, but found .*/, ".") : error.message;
      const where = code === "filter.syntax" ? `At character ${column} of the filter: ` : "";
      unit.add({
        code,
        kind: "invalid",
        message: [where + message, hint].filter(Boolean).join(" "),
        symbol,
        ...setting?.place,
      });
      return [];
    }
  }
}
