import { WaybillError, type Limits } from "../../base/index.ts";
import { bodyOf, type Body, type Part } from "../../messages/index.ts";
import { escapeAttribute, type XmlElement } from "../../xml/index.ts";
import { typeOf, type QName } from "./envelopes.ts";
import type { Parameter } from "./operations.ts";
import { partOf } from "./placement.ts";
import { contentOf, elementOf, rewritten } from "./rewriting.ts";
import { declaration } from "./xml-copies.ts";

/** Each child of a method's element is a part of the message, as with BizTalk's SOAP adapter. */
export async function unwrap(wrapper: Body, parameters: readonly Parameter[], limits: Limits): Promise<Part[]> {
  if (wrapper.size === 0) return [partOf(wrapper)];
  const { children } = await elementOf({ body: wrapper }, limits);
  const parts = children.map((child) => {
    const parameter = parameters.find(({ element }) => element.local === child.local);
    const xml = !parameter
      ? rewritten(child)
      : parameter.root
        ? renamed(child, parameter.root)
        : contentOf(child).trim();
    return partOf(bodyOf(xml), parameter?.name ?? child.local);
  });
  return parts.length > 0 ? parts : [partOf(bodyOf(""))];
}

/** Parts go to parameters by their names where those agree, and otherwise in order. With none known, they go as they are. */
export async function wrap(
  wrapper: QName,
  parts: readonly Part[],
  parameters: readonly Parameter[] | undefined,
  limits: Limits,
): Promise<Body> {
  const documents: { name: string; root: XmlElement }[] = [];
  for (const part of parts.filter(({ body }) => body.size > 0))
    documents.push({ name: part.name, root: await elementOf(part, limits) });
  if (documents.length === 1 && typeOf(documents[0]!.root) === typeOf(wrapper) && !parameters?.some(isRoot(wrapper)))
    return bodyOf(rewritten(documents[0]!.root));
  if (!parameters) return bodyOf(element(wrapper, documents.map(({ root }) => rewritten(root)).join("")));

  const others = documents.filter(({ name }) => !parameters.some((parameter) => parameter.name === name));
  const values = parameters.map((parameter) => {
    const root = (documents.find(({ name }) => name === parameter.name) ?? others.shift())?.root;
    if (root === undefined) return "";
    return parameter.root ? renamed(root, parameter.element) : element(parameter.element, rewritten(root));
  });
  if (others.length === 0 || parameters.length === 0) return bodyOf(element(wrapper, values.join("")));
  throw new WaybillError("soap.too-many-parts", {
    message: `${wrapper.local} has no parameter for the message's part ${others[0]!.name}.`,
    hint: `Send one part for each of ${parameters.map(({ name }) => name).join(", ")}.`,
  });
}

const isRoot =
  (name: QName) =>
  ({ root }: Parameter): boolean =>
    root !== undefined && typeOf(root) === typeOf(name);

function renamed(source: XmlElement, name: QName): string {
  if (typeOf(source) === typeOf(name)) return rewritten(source);
  const prefixes = [...source.namespaces()].filter(([prefix]) => prefix !== "" && prefix !== "w");
  const rest = [
    // Without attributes, whose names or values might need them, the children declare their own.
    ...(source.attributes.length > 0 ? prefixes.map(([prefix, namespace]) => declaration(prefix, namespace)) : []),
    ...source.attributes.map(({ qualified, value }) => ` ${qualified}="${escapeAttribute(value)}"`),
  ];
  return element(name, contentOf(source), rest.join(""));
}

/** It declares no default namespace, so what stands inside keeps its own. */
function element({ namespace, local }: QName, xml: string, attributes = ""): string {
  const name = namespace ? `w:${local}` : local;
  return `<${name}${namespace && declaration("w", namespace)}${attributes}>${xml}</${name}>`;
}
