import { localServices } from "../../base/index.ts";
import { bound, type Expression, type Hosted, type TypeDefinition } from "../../dotnet/index.ts";
import type { Context } from "../../messages/index.ts";
import { Data } from "../engine/values.ts";
import type { Env } from "../model.ts";
import { partyLookup, type PartyAlias, type RoleSend } from "../party-lookup.ts";
import { xlangException } from "./contents.ts";
import { missing, refusal, undeclared } from "./refusal.ts";
import { expectSymbol, type LinkSymbol, type PortSymbol, type Site } from "./site.ts";
import { pathOf, type Declaration } from "./syntax.ts";

interface LinkState {
  readonly source?: PartyAlias;
  readonly destination?: PartyAlias;
}

type Party = Data<PartyAlias>;

const baseTypes = "Microsoft.XLANGs.BaseTypes";
const partyType = `${baseTypes}.Party`;
const partyNamed = (alias: string): PartyAlias => ({ qualifier: "OrganizationName", alias });
const anonymous = partyNamed("s-1-5-7");

export const partyDefinition: TypeDefinition = {
  name: partyType,
  members: {
    "new(string! alias, string! qualifier)": (alias: string, qualifier: string): Party =>
      new Data({ alias, qualifier }),
    "string Alias": ({ content }: Party) => content.alias,
    "string Qualifier": ({ content }: Party) => content.qualifier,
    "string Name": bound(
      ({ services }) =>
        ({ content }: Party) =>
          services.call(partyLookup, content).name ?? content.alias,
    ),
  },
};

/** Makes a port of the link from a declaration, with the full name of its type. */
type MakePort = (declaration: Declaration, typeName: string, namespace: string) => PortSymbol;

/** A link has a port for each port type: it receives on those of the role that it implements, and sends on the other's. */
export function roleLink(syntax: Declaration, variable: number, site: Site, makePort: MakePort): LinkSymbol {
  const { build, service } = site;
  const { embedding, files } = build.toolkit;
  const [, typeName = "", roleName] = /^(.*)\.(.*)$/.exec(embedding.typeText(syntax.type)) ?? [];
  const type = files.find("servicelinktype", typeName, service.namespace, service.file.path);
  if (!type?.syntax.roles.some(({ name }) => name === roleName))
    throw missing("role", `${typeName}.${roleName}`, syntax.at);
  // It asks the node about parties.
  build.runsUserCode = true;

  const ports = type.syntax.roles.flatMap((role) =>
    role.portTypes.map((portType) => {
      const written = embedding.typeText(portType);
      // As BizTalk names it in a binding file.
      const name = `__${syntax.name}_${written.split(".").at(-1)}`;
      const receives = (role.name === roleName) === syntax.implements;
      return { role: role.name, port: makePort({ ...syntax, name, implements: receives }, written, type.namespace) };
    }),
  );
  const owner = service.fullName;
  const members = ports.map(({ role, port }, index) => {
    if (port.implements) return { port, send: undefined };
    const isFirst = ports.findIndex((other) => !other.port.implements) === index;
    const name = { owner, name: isFirst ? syntax.name : `${syntax.name}.${port.type.syntax.name}` };
    const twoWay = port.type.syntax.operations.some(({ response }) => response);
    build.ports.delete(`${owner} ${port.name}`);
    build.ports.set(`${owner} ${name.name}`, { ...name, direction: "send", twoWay, binding: "role" });
    return { port, send: { port: name, role, portType: port.type.fullName } };
  });
  return { sort: "role link", name: syntax.name, variable, members };
}

/** One end of a link, as a send or a receive uses it. */
export interface LinkEnd {
  readonly port: PortSymbol;
  /** What follows the port: an operation, and perhaps a fault. */
  readonly path: readonly string[];
  received(env: Env, context: Context): void;
  address(env: Env, context: Context): void;
}

/** `Link[PortType].Operation`. Undefined for any other expression. */
export function linkEnd(syntax: Expression, site: Site): LinkEnd | undefined {
  const path: string[] = [];
  let inner = syntax;
  for (; inner.kind === "member"; inner = inner.target) path.unshift(inner.name);
  if (inner.kind !== "index") return undefined;
  const link = expectSymbol(site, "role link", pathOf(inner.target)?.join(".") ?? "", syntax.at);
  const written = pathOf(inner.arguments[0]?.value ?? inner)?.join(".") ?? "";
  const member = link.members.find(({ port }) => `.${port.type.fullName}`.endsWith(`.${written}`));
  if (!member) {
    const known = link.members.flatMap(({ port: { type } }) => [type.syntax.name, type.fullName]);
    throw undeclared(`The role link ${link.name} has no port type ${written}.`, written, known, syntax.at);
  }
  site.build.used.push(link.variable);
  const send = member.send && { ...member.send, operation: path[0] ?? "" };
  return {
    port: member.port,
    path,
    received(env, context) {
      const id = context.text("BTS.SourcePartyID");
      if (id !== undefined && id !== anonymous.alias)
        env.values[link.variable] = new Data({ source: partyNamed(id), ...stateOf(env, link) });
    },
    address(env, context) {
      if (send) addressTo(link, send, stateOf(env, link), context, site);
    },
  };
}

function addressTo(link: LinkSymbol, send: RoleSend, state: LinkState, context: Context, { build }: Site): void {
  const { services = localServices([]) } = build.toolkit.options;
  const party = state.destination ?? state.source;
  const { name, address } = services.call(partyLookup, { ...(party ?? anonymous), send });
  if (address === undefined) {
    const fault =
      party === undefined
        ? "has no DestinationParty, and has received nothing from a party through a trusted host. Set it before the send"
        : name === undefined
          ? `finds no party with ${party.qualifier} "${party.alias}". Add one, then resume`
          : `cannot send ${send.operation} to "${name}". Give that party a send port for the role ${send.role}, then resume`;
    throw xlangException("InvalidPartyException", `The role link ${link.name} ${fault}.`);
  }
  for (const [key, value] of address) context.promote(key, value);
  if (party) context.write("BTS.DestinationParty", party.alias).write("BTS.DestinationPartyQualifier", party.qualifier);
}

/** `Link(SourceParty)` and `Link(DestinationParty)`. */
export function linkExpression(
  link: LinkSymbol,
  property: string,
  { at }: Expression,
  isAssigned: boolean,
  site: Site,
): Hosted {
  const isSource = property === `${baseTypes}.SourceParty`;
  if (!isSource && property !== `${baseTypes}.DestinationParty`)
    throw refusal("undeclared", `A role link has no ${property}. Use SourceParty or DestinationParty.`, at, property);
  if (isSource && isAssigned)
    throw refusal(
      "read-only",
      "SourceParty comes from party resolution, and cannot be set. Remove this.",
      at,
      property,
    );
  site.build.used.push(link.variable);
  return {
    type: site.build.toolkit.embedding.get(partyType),
    read(env: Env): Party {
      const { source, destination } = stateOf(env, link);
      return new Data((isSource ? source : (destination ?? source)) ?? anonymous);
    },
    write(env: Env, party: Party | null) {
      const state = stateOf(env, link);
      if (state.destination)
        throw xlangException("XLANGsException", `The DestinationParty of ${link.name} is set already.`);
      if (party) env.values[link.variable] = new Data({ ...state, destination: party.content });
    },
  };
}

function stateOf({ values }: Env, { variable }: LinkSymbol): LinkState {
  return (values[variable] as Data<LinkState> | null | undefined)?.content ?? {};
}
