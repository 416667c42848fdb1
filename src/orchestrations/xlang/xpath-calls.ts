import { WaybillError } from "../../base/index.ts";
import type { Expression, Hosted, Operation, Type } from "../../dotnet/index.ts";
import { bodyOf, type Part } from "../../messages/index.ts";
import { isNodeSet, mayBeQuadratic, parseTree, toText, type XPathValue } from "../../xml/index.ts";
import type { Env } from "../model.ts";
import { xlangException, xmlDocument, type Contents } from "./contents.ts";
import type { Reading } from "./expressions.ts";
import { partAt, touch, viewer } from "./message-expressions.ts";
import { MessageView, PartView } from "./message-view.ts";
import { refusal } from "./refusal.ts";
import { lookUp, report, use, type Site } from "./site.ts";

/** What `xpath()` works on: a part, or a variable that holds XML. */
interface Subject {
  part(env: Env): Part;
  replace(env: Env, xpath: string, content: unknown): boolean;
}

const typesByResult: Readonly<Record<string, string>> = { string: "string", number: "double", boolean: "bool" };

function subjectOf(syntax: Expression, isAssigned: boolean, site: Site): Subject {
  const found = partAt(syntax, site);
  if (found) {
    touch(found.symbol, syntax, isAssigned, site);
    const [view, { index }] = [viewer(found.symbol, site), found.part];
    return {
      part: (env) => view(env).part(index),
      replace: (env, xpath, content) => view(env).replace(index, xpath, content),
    };
  }
  const symbol = syntax.kind === "name" ? lookUp(site, syntax.name) : undefined;
  if (symbol?.sort !== "variable" || !symbol.type.ancestor("System.Xml.XmlNode"))
    throw refusal("xpath-subject", "xpath() works on a message, a part or an XmlDocument. Name one first.", syntax.at);
  use(site, symbol, syntax.at);
  const { objects } = site.build.toolkit.embedding;
  const bytesOf = ({ values }: Env): Buffer => objects.bytesOf(values[symbol.index] ?? null) ?? Buffer.alloc(0);
  return {
    part: (env) => ({ name: symbol.name, body: bodyOf(bytesOf(env)) }),
    replace(env, xpath, content) {
      const changed = objects.replace(bytesOf(env), xpath, content);
      if (changed) env.values[symbol.index] = objects.documentOf(changed);
      return changed !== undefined;
    },
  };
}

/** The type of an XPath's result does not depend on the document, so any will tell it. */
function resultTypeOf(path: Expression, site: Site): string {
  if (path.kind !== "literal") return "object";
  try {
    const result = site.build.toolkit.contents.xpath(String(path.value)).evaluate(parseTree("<a/>"));
    return typesByResult[typeof result] ?? "object";
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
    // BizTalk builds it too, and fails only if the statement is reached.
    report(site, refusal("bad-xpath", `This will throw when it runs. ${error.message}`, path.at, undefined, "warning"));
    return "object";
  }
}

function readerAs(type: Type, subject: Subject, contents: Contents): Operation | undefined {
  const { embedding } = contents;
  const treeOf = (env: Env): ReturnType<Contents["treeOf"]> => contents.treeOf(subject.part(env), env.run.limits);
  const select = (env: Env, xpath: string): { list: unknown; first: unknown } =>
    embedding.objects.select(contents.bytesOf(subject.part(env), env.run.limits), xpath);
  if (type.keyword === "object") {
    return (env: Env, xpath: string) => {
      const result = contents.xpath(xpath).evaluate(treeOf(env));
      if (isNodeSet(result)) return select(env, xpath).list;
      return typeof result === "number" ? embedding.box(result, embedding.get("double")) : result;
    };
  }
  const form = embedding.textFormOf(type);
  if (form) {
    return (env: Env, xpath: string) => {
      const tree = treeOf(env);
      const result: XPathValue = contents.xpath(xpath).evaluate(tree);
      if (isNodeSet(result) && result.length === 0 && type.acceptsNull) return null;
      return typeof result === "number" && type.keyword === "double" ? result : form.parse(toText(tree, result));
    };
  }
  if (type.name === "System.Xml.XmlNodeList") return (env: Env, xpath: string) => select(env, xpath).list;
  if (type.name !== xmlDocument && type.ancestor("System.Xml.XmlNode"))
    return (env: Env, xpath: string) => select(env, xpath).first;
  const read = type.name === "System.IO.Stream" ? undefined : contents.readerFor(type);
  if (!read) return undefined;
  return (env: Env, xpath: string) => {
    const bytes = embedding.objects.bytesOf(select(env, xpath).first);
    return bytes ? read({ name: "", body: bodyOf(bytes) }, env.run.limits) : null;
  };
}

export function xpathExpression(syntax: Expression, isAssigned: boolean, { site }: Reading): Hosted | undefined {
  if (syntax.kind !== "call" || syntax.target.kind !== "name" || syntax.target.name !== "xpath") return undefined;
  const [source, path, extra] = syntax.arguments.map(({ value }) => value);
  if (!source || !path || extra)
    throw refusal("xpath-subject", "xpath() takes a message and a path. Give it those two.", syntax.at);
  const { embedding, contents } = site.build.toolkit;
  const { objects } = embedding;
  const subject = subjectOf(source, isAssigned, site);
  const type = embedding.get(resultTypeOf(path, site));
  site.build.runsUserCode ||= path.kind !== "literal" || mayBeQuadratic(String(path.value));
  const readAs = (wanted: Type): Operation | undefined => readerAs(wanted, subject, contents);

  const contentOf = (value: unknown, given: Type, { run }: Env): unknown => {
    const part = value instanceof PartView ? value.part : value instanceof MessageView ? value.part(0) : undefined;
    if (part) return objects.documentOf(contents.bytesOf(part, run.limits));
    if (value === null) return "";
    const actual = given.keyword === "object" ? embedding.typeOf(value) : given;
    if (actual.name === "System.Xml.XmlNodeList") return value;
    const text = embedding.textFormOf(actual)?.format(embedding.unbox(value));
    return text ?? objects.documentOf(contents.bodyFrom(value, actual).bytes!);
  };
  const writeFrom =
    (given: Type): Operation =>
    (env: Env, value: unknown, xpath: string) => {
      if (subject.replace(env, xpath, contentOf(value, given, env))) return;
      throw xlangException("XPathUpdateException", `Nothing is at ${xpath}, and xpath() creates no nodes.`);
    };
  return { type, operands: [{ syntax: path, type: embedding.get("string") }], read: readAs(type)!, readAs, writeFrom };
}
