// Messages as they travel: the content of a SOAP body.
import { bodyOf, Context, type Message } from "../../messages/index.ts";
import { escapeAttribute, escapeText, type XmlNode, type XmlTree } from "../../xml/index.ts";
import { soleElementOf, wholeValue, type MessageType, type Operation, type Payload } from "./definitions.ts";
import { describeFault, ownFault, Raised, type Fault, type FaultData, type Parts } from "./faults.ts";
import { childNamed, elementsIn, elementXml, renamedXml, xmlOf } from "./markup.ts";
import { keyOf, namespaces, type QName } from "./names.ts";
import type { SchemaSet } from "./schema-set.ts";

export const faultNameKey = "BTS.FaultName";

export function messageOf(xml: string): Message {
  return { context: new Context(), parts: [{ name: "body", body: bodyOf(xml), contentType: "text/xml" }] };
}

/** The root of the body. Undefined if the body is empty. */
export function rootOf({ type, wrapper }: Payload): QName | undefined {
  return wrapper ?? soleElementOf(type);
}

export function encode({ type, wrapper }: Payload, parts: Parts): string {
  if (!wrapper) return Object.values(parts).join("");
  const accessors = Array.from(type.parts, ([local, content]) =>
    content.type ? parts[local] : elementXml({ namespace: "", local }, parts[local]),
  );
  return elementXml(wrapper, accessors.join(""));
}

export function decode(payload: Payload, tree: XmlTree, root: XmlNode | undefined, schemas: SchemaSet): Parts {
  const { type, wrapper } = payload;
  const refuse = (what: string): never => {
    throw new Raised(ownFault("invalidMessage", `The message ${what}, so it is not a ${type.key}.`));
  };
  const parts = Array.from(type.parts, ([name, content]) => {
    if (root === undefined) return refuse("is empty");
    const holder = wrapper ? (childNamed(tree, root, name) ?? refuse(`has no part ${name}`)) : undefined;
    if (content.type) return [name, renamedXml(tree, holder ?? root, content.root)];
    const element = holder === undefined ? root : (elementsIn(tree, holder)[0] ?? refuse(`has an empty ${name}`));
    if (!schemas.substitutes(tree.name(element), content.root)) refuse(`holds ${keyOf(tree.name(element))}`);
    return [name, xmlOf(tree, element)];
  });
  return Object.fromEntries(parts) as Parts;
}

export function faultDataOf(type: MessageType, parts: Parts): FaultData {
  const element = soleElementOf(type);
  return { messageType: type.key, element: element && keyOf(element), parts };
}

/** A SOAP fault. The adapter gives it in the caller's version. */
export function faultXml(fault: Fault, tellsReason: boolean): string {
  const { namespace, local } = fault.name;
  const code = namespace ? `<faultcode xmlns:f="${escapeAttribute(namespace)}">f:${local}` : `<faultcode>${local}`;
  const reason = `<faultstring>${escapeText(tellsReason ? describeFault(fault) : local)}</faultstring>`;
  const detail = fault.data ? `<detail>${Object.values(fault.data.parts).join("")}</detail>` : "";
  return elementXml({ namespace: namespaces.soap, local: "Fault" }, `${code}</faultcode>${reason}${detail}`);
}

/** The fault that a reply is, if it is one: a SOAP fault, or only the detail of one. */
export function faultInReply(
  { faults, name: operation }: Operation,
  { context }: Message,
  tree: XmlTree,
  root: XmlNode,
  schemas: SchemaSet,
): Fault | undefined {
  const { local, namespace } = tree.name(root);
  const isSoap = local === "Fault" && /soap\/envelope\/$|soap-envelope$/.test(namespace);
  const given = context.text(faultNameKey);
  if (!isSoap && given === undefined && context.read("WCF.IsFault") !== true) return undefined;
  const inside = (parent: XmlNode | undefined, ...locals: string[]): XmlNode | undefined =>
    isSoap && parent !== undefined ? childNamed(tree, parent, ...locals) : undefined;
  const [holder, text] = [inside(root, "detail", "Detail"), inside(root, "faultstring", "Reason")];
  const detail = isSoap ? holder && elementsIn(tree, holder)[0] : root;
  const reason = `${operation} was answered with a fault. ${text ? tree.text(text).trim().slice(0, 300) : ""}`.trim();

  if (detail !== undefined) {
    const { namespace: space, local: name } = tree.name(detail);
    const element = keyOf(tree.name(detail));
    const holds = ({ parts }: MessageType): boolean =>
      parts.size === 1 && [...parts.values()].some((content) => keyOf(content.root) === element);
    const fitting = faults.filter(({ type }) => holds(type));
    const said = given ?? (text && tree.text(text).trim());
    const declared = fitting.find((fault) => fault.name.local === said) ?? fitting[0];
    if (declared) {
      const parts = decode({ type: declared.type, wrapper: undefined }, tree, detail, schemas);
      return { name: declared.name, reason, data: faultDataOf(declared.type, parts) };
    }
    const data = { messageType: undefined, element, parts: { [wholeValue]: xmlOf(tree, detail) } };
    return { name: { namespace: space, local: name }, reason, data };
  }
  const outer = inside(root, "Code");
  const code = inside(root, "faultcode") ?? inside(inside(outer, "Subcode") ?? outer, "Value") ?? root;
  const [, prefix = "", name = "Server"] = /^\s*(?:([\w.-]+):)?([\w.-]+)\s*$/.exec(tree.text(code)) ?? [];
  return { name: { namespace: tree.resolvePrefix(code, prefix) ?? "", local: name }, reason };
}
