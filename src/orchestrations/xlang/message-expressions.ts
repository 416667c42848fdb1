import { didYouMean, type Place } from "../../base/index.ts";
import type { Expression, Hosted, Operation, Type } from "../../dotnet/index.ts";
import type { HeldMessage } from "../engine/values.ts";
import type { Env } from "../model.ts";
import { elementOf, xlangException, xlangMessage, xlangPart, xmlDocument } from "./contents.ts";
import type { Deferring, Reading } from "./expressions.ts";
import { baseTypes } from "./library.ts";
import { blankMessage, contentTypeKey, MessageView, PartView, type PartKind } from "./message-view.ts";
import { refusal, undeclared, type Refusal } from "./refusal.ts";
import { lookUp, use, type MessageSymbol, type Site } from "./site.ts";
import { pathOf } from "./syntax.ts";

export interface PartAt {
  readonly symbol: MessageSymbol;
  readonly part: PartKind;
}

export function viewer(symbol: MessageSymbol, { build }: Site): (env: Env) => MessageView {
  const { contents } = build.toolkit;
  return ({ values, run }) => {
    const message = values[symbol.index] as HeldMessage | null | undefined;
    if (!message) throw xlangException("XLANGsException", `The message ${symbol.name} has not been constructed.`);
    return new MessageView(message, symbol, contents, run.limits);
  };
}

export function unconstructed({ name }: MessageSymbol, { at }: { at: Place }): Refusal {
  const message = `${name} can be changed only inside a Construct Message shape that lists it. Move this into one.`;
  return refusal("outside-construct", message, at, name);
}

/** Notes that an expression reads a message, or changes one that is there already. */
export function touch(symbol: MessageSymbol, syntax: Expression, isChanged: boolean, site: Site): void {
  if (isChanged && !site.constructing?.includes(symbol)) throw unconstructed(symbol, syntax);
  use(site, symbol, syntax.at);
}

function messageAt(syntax: Expression, site: Site): MessageSymbol | undefined {
  const symbol = syntax.kind === "name" ? lookUp(site, syntax.name) : undefined;
  return symbol?.sort === "message" ? symbol : undefined;
}

/** `m.part`, or a message that has only one. */
export function partAt(syntax: Expression, site: Site): PartAt | undefined {
  const symbol = messageAt(syntax.kind === "member" ? syntax.target : syntax, site);
  if (!symbol || symbol.kind.isMultiPart !== (syntax.kind === "member")) return undefined;
  const part = symbol.kind.parts.find(({ name }) => syntax.kind !== "member" || name === syntax.name);
  if (part) return { symbol, part };
  const { name, at } = syntax as Expression & { kind: "member" };
  const known = symbol.kind.parts.map((each) => each.name);
  throw undeclared(`The message ${symbol.name} has no part named ${name}.`, name, known, at);
}

/** A message, a part or a distinguished field. */
export function messageExpression(syntax: Expression, isAssigned: boolean, reading: Reading): Hosted | undefined {
  const { site } = reading;
  const found = partAt(syntax, site);
  const symbol = found?.symbol ?? messageAt(syntax, site);
  if (!symbol) return fieldExpression(syntax, isAssigned, site);
  if (isAssigned) {
    reading.assigns.add(symbol);
    if (!site.constructing?.includes(symbol)) throw unconstructed(symbol, syntax);
  } else use(site, symbol, syntax.at);

  const { embedding, contents } = site.build.toolkit;
  const [messageType, partType] = [embedding.get(xlangMessage), embedding.get(xlangPart)];
  const isWhole = syntax.kind === "name";
  const { index, type: own } = found?.part ?? { index: 0, type: undefined };
  const view = viewer(symbol, site);
  const readAs = (type: Type): Operation | undefined => {
    if (type === messageType) return isWhole ? view : undefined;
    if (type === partType) return (env: Env) => new PartView(view(env), index);
    const read =
      type !== own && (elementOf(type) || type.name === "System.IO.Stream") ? undefined : contents.readerFor(type);
    if (!read || reading.lends !== symbol) return read && ((env: Env) => read(view(env).part(index), env.run.limits));
    reading.defers = true;
    return (env: Deferring) => {
      const lent = read(view(env).part(index), env.run.limits);
      env.afterwards.push(() => new PartView(view(env), index).load(lent, type));
      return lent;
    };
  };
  const writeFrom = (type: Type): Operation | undefined => {
    if (isWhole && type === messageType) return (env: Env, source: MessageView) => view(env).become(source.message);
    if (isWhole && type.kind === "null") return (env: Env) => view(env).become(blankMessage(symbol.kind));
    // A part of XML or of a class takes no simple value, and a simple one takes no other.
    const simple = own && elementOf(own) ? own : undefined;
    if (!found || type.keyword === "void" || (elementOf(type) && !simple)) return undefined;
    if (!simple || !elementOf(type))
      return (env: Env, value: unknown) => new PartView(view(env), index).load(value, type);
    if (type !== simple && (type.keyword === "string" || simple.keyword === "string")) return undefined;
    const [from, to] = [embedding.textFormOf(type)!, embedding.textFormOf(simple)!];
    return (env: Env, value: unknown) => new PartView(view(env), index).load(to.parse(from.format(value)), simple);
  };
  const type = own && contents.readerFor(own) ? own : isWhole ? messageType : partType;
  const prefers = [...(isWhole ? [messageType] : []), partType, own ?? embedding.get(xmlDocument)];
  return { type, read: readAs(type)!, readAs, writeFrom, prefers };
}

function fieldExpression(syntax: Expression, isAssigned: boolean, site: Site): Hosted | undefined {
  const names: string[] = [];
  let found: PartAt | undefined;
  for (let inner = syntax; inner.kind === "member" && !found; inner = inner.target) {
    names.unshift(inner.name);
    found = partAt(inner.target, site);
  }
  if (!found || found.part.type) return undefined;
  const { symbol, part } = found;
  const written = names.join(".");
  const fields = part.documents
    .flatMap(({ distinguished }) => distinguished)
    .map((field) => ({
      field,
      path: field.steps
        .slice(field.steps.length > 1 ? 1 : 0)
        .map(({ name }) => name)
        .join("."),
    }));
  const field = fields.find(({ path }) => path === written)?.field;
  if (!field && fields.some(({ path }) => written.startsWith(`${path}.`))) return undefined;
  if (!field) {
    // The last names may be members of the field's value.
    const paths = fields.map(({ path }) => path);
    const hint = names.map((_, last) => didYouMean(names.slice(0, last + 1).join("."), paths)).findLast(Boolean);
    const message = `${written} is not a distinguished field of ${symbol.name}. Distinguish it in the schema, or use xpath().${hint ? ` ${hint}` : ""}`;
    throw refusal("not-distinguished", message, syntax.at, `${symbol.name}.${written}`);
  }
  touch(symbol, syntax, isAssigned, site);
  const { contents } = site.build.toolkit;
  const { type, parse, format } = contents.formOf(field.builtIn);
  const view = viewer(symbol, site);
  const absent = (): unknown => xlangException("XPathUpdateException", `The message ${symbol.name} has no ${written}.`);
  const read = (env: Env): unknown => {
    const text = view(env).field(part.index, field);
    if (text === undefined) throw absent();
    return parse(text);
  };
  const write = (env: Env, value: unknown): void => {
    if (!view(env).replace(part.index, contents.pathOf(field), format(value))) throw absent();
  };
  return { type, read, write: isAssigned ? write : undefined };
}

/** `m(Property)`, `m(*)` and `Property exists m`. */
export function contextExpression(syntax: Expression, isAssigned: boolean, { site }: Reading): Hosted | undefined {
  const isTest = syntax.kind === "binary" && syntax.operator === "exists";
  if (!isTest && (syntax.kind !== "call" || syntax.arguments.length !== 1)) return undefined;
  const [owner, named] =
    syntax.kind === "binary" ? [syntax.right, syntax.left] : [syntax.target, syntax.arguments[0]!.value];
  const [found, name] = [partAt(owner, site), pathOf(named)?.join(".")];
  const symbol = found?.symbol ?? messageAt(owner, site);
  if (!symbol || name === undefined) return undefined;
  touch(symbol, syntax, isAssigned, site);
  const { toolkit } = site.build;
  const { embedding, contents } = toolkit;
  const view = viewer(symbol, site);
  if (name === "*") {
    const type = embedding.get(xlangMessage);
    const copy = (env: Env, source: MessageView): void => view(env).copyContext(source);
    return { type, read: view, writeFrom: (given) => (given === type ? copy : undefined) };
  }
  const isOfPart = name.startsWith(`${baseTypes}.`) || (owner.kind === "member" && name.startsWith("MIME."));
  const index = found?.part.index ?? 0;
  const part = (env: Env): PartView => new PartView(view(env), index);
  if (isOfPart && !isTest) return partProperty(name, part, isAssigned, syntax.at, site);

  const property = toolkit.property(name, site.service.namespace, named.at);
  const valueIn =
    isOfPart || property.base === "PartContextPropertyBase"
      ? (env: Env) => part(env).property(property.key) ?? undefined
      : (env: Env) => view(env).property(property.key);
  if (isTest) return { type: embedding.get("bool"), read: (env: Env) => valueIn(env) !== undefined };
  const { type, parse } = contents.formOf(property.builtIn);
  const read = (env: Env): unknown => {
    const value = valueIn(env);
    if (value !== undefined) return parse(String(value));
    throw xlangException(
      "MissingPropertyException",
      `There is no value associated with the property '${name}' in the message.`,
    );
  };
  const writeFrom =
    (given: Type): Operation =>
    (env: Env, value: unknown) =>
      view(env).setProperty(property, value, given, index);
  if (!isAssigned) return { type, read };
  return property.builtIn === undefined
    ? { type, read, writeFrom, prefers: [type] }
    : { type, read, write: writeFrom(type) };
}

function partProperty(
  name: string,
  partOf: (env: Env) => PartView,
  isAssigned: boolean,
  at: Place,
  site: Site,
): Hosted {
  const { embedding } = site.build.toolkit;
  if (name === `${baseTypes}.Size`)
    return { type: embedding.get("uint"), read: (env: Env) => partOf(env).part.body.size };
  if (name.startsWith(baseTypes) && name !== contentTypeKey)
    throw refusal("unsupported", `A message's ${name} is not supported. Remove it.`, at, name, "unsupported");
  const write = (env: Env, value: string | null): void => partOf(env).setProperty(name, value);
  return {
    type: embedding.get("string"),
    read: (env: Env) => partOf(env).property(name),
    write: isAssigned ? write : undefined,
  };
}
