import { groupBy } from "../../base/index.ts";
import { isBlank, xsiNamespace, type XmlElement } from "../../xml/index.ts";
import { xsdTypeOf } from "./value-type.ts";
import { XsdWriter, type Attributes } from "./xsd-writer.ts";

/** All the elements of other namespaces go by this key, and become one wildcard. */
const foreign = "*";

export function xmlSchemaOf(root: XmlElement): string {
  const xsd = new XsdWriter();
  const { namespace } = root;
  const qualified = namespace !== "" && root.children.some((child) => child.namespace === namespace);
  const keyOf = (node: { namespace: string; local: string }): string =>
    node.namespace === "" || node.namespace === namespace ? `${node.namespace} ${node.local}` : foreign;

  /** Declares the element of which `instances` are all the occurrences in one place. */
  function declare(instances: readonly XmlElement[], placement: Attributes): void {
    const isNil = (element: XmlElement): boolean => /^(true|1)$/.test(element.attribute("nil", xsiNamespace) ?? "");
    const valued = instances.filter((element) => !isNil(element));
    const nillable = instances.some((element) => element.attribute("nil", xsiNamespace) !== undefined);
    const head = { name: instances[0]!.local, ...placement, nillable: nillable ? "true" : undefined };
    const attributes = groupBy(
      instances.flatMap((element) => element.attributes.filter((each) => each.namespace !== xsiNamespace)),
      keyOf,
    );
    const declareAttributes = (): void => {
      for (const [key, all] of attributes) {
        if (key === foreign) continue;
        const type = xsd.typeName(xsdTypeOf(all.map(({ value }) => value)));
        const form = all[0]!.namespace === "" ? undefined : "qualified";
        xsd.node("attribute", {
          name: all[0]!.local,
          type,
          form,
          use: all.length === instances.length ? "required" : undefined,
        });
      }
      if (attributes.has(foreign)) xsd.node("anyAttribute", { namespace: "##other", processContents: "lax" });
    };

    if (valued.some(({ children }) => children.length > 0)) {
      const mixed = valued.some(({ content }) => content.some((item) => typeof item === "string" && !isBlank(item)));
      return xsd.node("element", head, () => {
        xsd.node("complexType", { mixed: mixed ? "true" : undefined }, () => {
          declareChildren(valued);
          declareAttributes();
        });
      });
    }
    const type = xsd.typeName(xsdTypeOf(valued.map(({ text }) => text)));
    if (attributes.size === 0) return xsd.node("element", { ...head, type });
    const withText = (): void =>
      xsd.node("simpleContent", {}, () => xsd.node("extension", { base: type }, declareAttributes));
    xsd.node("element", head, () =>
      xsd.node("complexType", {}, valued.some(({ text }) => text !== "") ? withText : declareAttributes),
    );
  }

  function declareChildren(parents: readonly XmlElement[]): void {
    const byKey = groupBy(
      parents.flatMap(({ children }) => children),
      keyOf,
    );
    const lists = parents.map(({ children }) => children.map(keyOf));
    const order = commonOrder(lists);
    const tallies = lists.map((keys) => groupBy(keys, (key) => key));
    xsd.node(order ? "sequence" : "choice", order ? {} : { minOccurs: "0", maxOccurs: "unbounded" }, () => {
      for (const key of order ?? byKey.keys()) {
        const minOccurs = order && tallies.some((tally) => !tally.has(key)) ? "0" : undefined;
        const maxOccurs = order && tallies.some((tally) => (tally.get(key)?.length ?? 0) > 1) ? "unbounded" : undefined;
        const children = byKey.get(key)!;
        const inNamespace = children[0]!.namespace !== "";
        const form = inNamespace === qualified ? undefined : inNamespace ? "qualified" : "unqualified";
        if (key === foreign) xsd.node("any", { namespace: "##other", processContents: "lax", minOccurs, maxOccurs });
        else declare(children, { form, minOccurs, maxOccurs });
      }
    });
  }

  return xsd.schema(namespace, { elementFormDefault: qualified ? "qualified" : undefined }, () => declare([root], {}));
}

/** An order that every list keeps, with each key's repeats together, if there is one. */
function commonOrder(lists: readonly (readonly string[])[]): string[] | undefined {
  const before = new Map<string, Set<string>>();
  for (const keys of lists) {
    for (const [index, key] of keys.entries()) {
      if (!before.has(key)) before.set(key, new Set());
      if (index > 0 && keys[index - 1] !== key) before.get(key)!.add(keys[index - 1]!);
    }
  }
  const order = new Set<string>();
  const firstReady = (): string | undefined => {
    for (const [key, earlier] of before) if ([...earlier].every((other) => order.has(other))) return key;
    return undefined;
  };
  for (let next = firstReady(); next !== undefined; next = firstReady()) {
    order.add(next);
    before.delete(next);
  }
  return before.size === 0 ? [...order] : undefined;
}
