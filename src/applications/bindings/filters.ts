import { WaybillError } from "../../base/index.ts";
import type { XmlElement } from "../../xml/index.ts";
import { Placed } from "../settings/setting.ts";
import { embedded, orRefusal, part } from "./elements.ts";

export const operatorsByCode = ["==", "<", "<=", ">", ">=", "!=", "exists"];

/** The `Filter` of a send port or group, in the language of waybill.yaml. */
export function filterOf(owner: XmlElement): Placed | undefined {
  const holder = part(owner, "Filter");
  if (holder === undefined) return undefined;
  return orRefusal(holder, () => {
    const root = holder.child("Group") ? holder : embedded(holder);
    const groups = (root?.childrenNamed("Group") ?? []).map((group) => group.childrenNamed("Statement").map(testOf));
    const written = groups.filter((tests) => tests.length > 0).map((tests) => tests.join(" and "));
    return new Placed(written.join(" or ") || undefined, holder.place);
  });
}

function testOf(statement: XmlElement): string {
  const property = statement.attribute("Property")?.trim() ?? "";
  const operator = operatorsByCode[Number(statement.attribute("Operator") || NaN)];
  if (!/^[^\s()=!<>&|"']+$/.test(property) || operator === undefined) {
    const message = `The filter's statement about "${property}" needs a Property, and an Operator from 0 to 6.`;
    throw new WaybillError("bindings.bad-filter", { message });
  }
  if (operator === "exists") return `${property} exists`;
  return `${property} ${operator} "${(statement.attribute("Value") ?? "").replaceAll('"', '""')}"`;
}
