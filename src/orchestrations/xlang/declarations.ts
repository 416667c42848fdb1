import type { Expression, Type } from "../../dotnet/index.ts";
import type { Filter } from "../../messages/index.ts";
import type { FixedBinding, LogicalPort } from "../orchestration.ts";
import { pipelineTypes } from "./library.ts";
import { operationsOf } from "./port-operations.ts";
import { missing, refusal, valueOf } from "./refusal.ts";
import { roleLink } from "./role-links.ts";
import { recovering, type PortSymbol, type SetSymbol, type Site, type Symbol } from "./site.ts";
import { attributeOf, type Declaration } from "./syntax.ts";

const unsavedBases = ["System.Xml.XmlNode", "System.Xml.XmlNodeList", "System.Xml.XPath.XPathNavigator"];

/** Whether BizTalk could save a value of the type with an instance. */
export function isSerializable(type: Type): boolean {
  if (type.name === "System.Xml.XmlDocument") return true;
  if (
    type.name === `${pipelineTypes}.ReceivePipelineOutputMessages` ||
    unsavedBases.some((name) => type.ancestor(name))
  )
    return false;
  const declarations = type.kind === "class" ? type.parts.declarations : undefined;
  return (
    declarations?.some(({ attributes }) => attributes.some(({ name }) => /\bSerializable(Attribute)?$/.test(name))) ??
    true
  );
}

/** Adds a name to the innermost scope. */
export function define(site: Site, symbol: Symbol, at: Declaration["at"]): void {
  if (site.names.some((names) => names.has(symbol.name)))
    throw refusal(
      "name-in-use",
      `${symbol.name} is declared already, here or in an outer scope. Rename one of them.`,
      at,
      symbol.name,
    );
  site.names.at(-1)!.set(symbol.name, symbol);
}

/** Undefined if it is refused. */
export function declare(syntax: Declaration, site: Site, isParameter = false): Symbol | undefined {
  const { name, at } = syntax;
  const here = { ...site, shape: name };
  const index = site.build.variables++;
  const symbol = recovering(here, () => symbolFor(syntax, index, here, isParameter));
  if (symbol?.sort === "variable" || symbol?.sort === "message") site.build.named.push({ name, index });
  if (symbol?.sort === "correlation set") site.build.named.push({ name, index, correlates: symbol.set.properties });
  recovering(here, () => define(site, symbol ?? { sort: "broken", name }, at));
  return symbol;
}

function symbolFor(syntax: Declaration, index: number, site: Site, isParameter: boolean): Symbol {
  const { name, at } = syntax;
  const { toolkit } = site.build;
  const { namespace } = site.service;
  switch (syntax.kind) {
    case "message":
      return { sort: "message", name, index, kind: toolkit.messageKind(syntax.type, namespace) };
    case "correlation":
      return correlationSet(syntax, index, site);
    case "port":
      return port(syntax, index, site, isParameter);
    case "servicelink":
      return roleLink(syntax, index, site, (member, typeName, around) =>
        port(member, site.build.variables++, site, isParameter, typeName, around),
      );
    case "variable": {
      const type = valueOf(toolkit.embedding.findType(syntax.type, namespace));
      if (!site.atomic && !isSerializable(type)) {
        const message = `${type.name} is not serializable. Declare the variable in an atomic scope, or mark its class [Serializable].`;
        throw refusal("not-serializable", message, at, type.name);
      }
      return { sort: "variable", name, index, type, zero: toolkit.embedding.defaultOf(type, at) };
    }
  }
}

function correlationSet({ name, type, at }: Declaration, variable: number, { build, service }: Site): SetSymbol {
  const { toolkit } = build;
  const typeName = toolkit.embedding.typeText(type);
  const defined = toolkit.files.find("correlationtype", typeName, service.namespace, service.file.path);
  if (!defined) throw missing("correlation type", typeName, at);
  const properties = defined.syntax.properties.map((each) =>
    toolkit.property(toolkit.embedding.typeText(each), defined.namespace, at),
  );
  return {
    sort: "correlation set",
    name,
    properties,
    set: { name, variable, properties: properties.map(({ key }) => key) },
  };
}

function port(
  syntax: Declaration,
  variable: number,
  site: Site,
  isParameter: boolean,
  typeName = site.build.toolkit.embedding.typeText(syntax.type),
  namespace = site.service.namespace,
): PortSymbol {
  const { build, service } = site;
  const { embedding, files } = build.toolkit;
  const type = files.find("porttype", typeName, namespace, service.file.path);
  if (!type) throw missing("port type", typeName, syntax.at);
  const textOf = (argument: Expression | undefined): string | undefined =>
    argument?.kind === "typeof"
      ? embedding.typeText(argument.type)
      : argument?.kind === "literal"
        ? String(argument.value)
        : undefined;

  const direct = attributeOf(syntax, "DirectBinding")?.arguments;
  const [partnerService, partnerPort] = direct?.map(textOf) ?? [];
  const promotes: Record<string, string> = {};
  if (partnerService !== undefined && partnerPort !== undefined) {
    const partner = files.find("service", partnerService, service.namespace, service.file.path);
    Object.assign(promotes, {
      "BTS.PartnerService": partner?.fullName ?? partnerService,
      "BTS.PartnerPort": partnerPort,
    });
  }
  const name = { owner: service.fullName, name: syntax.name };
  if (!isParameter) {
    const fixed = fixedBinding(attributeOf(syntax, "PhysicalBinding")?.arguments.map(textOf) ?? [], syntax.implements);
    const binding: LogicalPort["binding"] = direct ? "direct" : syntax.isDynamic ? "dynamic" : (fixed ?? "later");
    const twoWay = type.syntax.operations.some(({ response }) => response);
    build.ports.set(`${name.owner} ${name.name}`, {
      ...name,
      direction: syntax.implements ? "receive" : "send",
      twoWay,
      binding,
      operations: syntax.implements && !direct ? operationsOf(type, site) : undefined,
    });
  }
  const filterFor = (operation: string): Filter[number] =>
    Object.entries(partnerPort === undefined ? {} : { ...promotes, "BTS.Operation": operation }).map(
      ([property, value]) => ({
        property,
        operator: "==",
        type: "text",
        value,
      }),
    );
  const notifies = attributeOf(syntax, "DeliveryNotification")?.arguments.some(
    (level) => "name" in level && level.name === "Transmitted",
  );
  const settings = { name, promotes, writes: {}, isDynamic: syntax.isDynamic, notifies: notifies === true };
  const isSelfCorrelating = direct?.some((mode) => mode.kind === "member" && mode.name === "On") === true;
  return {
    sort: "port",
    name: syntax.name,
    port: { variable, settings, isSelfCorrelating },
    type,
    implements: syntax.implements,
    boundPort: direct || isParameter ? undefined : name,
    filterFor,
    isParameter,
  };
}

/** The transport and its address, and then the receive pipeline, the send pipeline, or both in that order. */
function fixedBinding(list: readonly (string | undefined)[], receives: boolean): FixedBinding | undefined {
  const [transportType, address, first, second] = list;
  if (transportType === undefined || address === undefined) return undefined;
  const [receivePipeline, sendPipeline] = receives || second ? [first, second] : [undefined, first];
  return { transportType, address, receivePipeline, sendPipeline };
}
