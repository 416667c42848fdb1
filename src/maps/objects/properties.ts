import { objectPropertiesOf, type ComplexType, type ObjectProperty } from "../../schemas/index.ts";

const known = new WeakMap<ComplexType, ReadonlyMap<string, ObjectProperty>>();

/** The properties of a type's object by key, worked out once. */
export function propertiesOf(type: ComplexType): ReadonlyMap<string, ObjectProperty> {
  let properties = known.get(type);
  if (!properties) known.set(type, (properties = new Map(objectPropertiesOf(type).map((each) => [each.key, each]))));
  return properties;
}
