// The statements of Expression, Message Assignment and Transform shapes.
import type { Expression } from "../../dotnet/index.ts";
import { pipelineTypes } from "../xlang/library.ts";
import { partAt, type PartAt } from "../xlang/message-expressions.ts";
import { pipelineType } from "../xlang/pipeline-calls.ts";
import { nodesIn, pathOf, type StatementOf } from "../xlang/syntax.ts";
import { isSameKind, type Draft } from "./draft.ts";
import { content, fieldAt, inCSharp, isXPath, portSettingAt, propertyAt, text, value } from "./expressions.ts";
import type { Local } from "./locals.ts";
import { call, quoted, type Line } from "./text.ts";

/** A new value for a message. Several in a row are written as one chain. */
export interface Edit {
  readonly message: Local;
  /** Without it, the links start from the message as it is. */
  readonly start?: string | undefined;
  readonly links: readonly string[];
}

const manager = `${pipelineTypes}.XLANGPipelineManager`;
const levels: Readonly<Record<string, string>> = { Error: "error", Warning: "warn", FailureAudit: "warn" };

export function typeNameOf({ is }: Local): string {
  return is.sort === "message" ? is.typeName : "";
}

function typeConstant(message: Local, draft: Draft): string {
  return draft.constant(typeNameOf(message), "Type");
}

/** The message `source`, with the type of another. */
export function retyped(source: string, own: string, wanted: string, draft: Draft): string {
  return own === wanted
    ? source
    : `${source.startsWith("await ") ? `(${source})` : source}.as(${draft.constant(wanted, "Type")})`;
}

/** `endChain` is called before anything that needs the earlier edits to have been written. */
export function action(syntax: Expression, draft: Draft, endChain: () => void): Edit | Line[] {
  const plain =
    syntax.kind === "assign" && syntax.operator === ""
      ? assignment(syntax, draft)
      : syntax.kind === "call"
        ? invocation(syntax, draft)
        : undefined;
  if (plain) return plain;
  endChain();
  const changed = changedBy(syntax, draft);
  return assignAll(changed, inCSharp(syntax, draft, { changed }), draft);
}

/** From a call that gives nothing, one value or a list. */
export function assignAll(locals: readonly Local[], code: string, draft: Draft): Line[] {
  if (locals.length <= 1) return [locals[0] ? draft.assign(locals[0], code) : `${code};`];
  for (const local of locals) draft.blank.delete(local);
  return [`[${locals.map((local) => draft.read(local.hoist())).join(", ")}] = ${code};`];
}

/** What a statement may give a value to. A helper can change a message that is being constructed, if it is handed it. */
function changedBy(syntax: Expression, draft: Draft): Local[] {
  const rootOf = (inner: Expression): Expression =>
    isXPath(inner) ? rootOf(inner.arguments[0]!.value) : "target" in inner ? rootOf(inner.target) : inner;
  const isConstructed = (inner: Expression): boolean =>
    draft.site.constructing?.some(({ name }) => inner.kind === "name" && name === inner.name) === true;
  const holdsItself = (inner: Expression): boolean => {
    const { is } = draft.localAt(inner) ?? {};
    return isConstructed(inner) || (is?.sort === "variable" && is.type.kind === "struct" && is.type.isFromSource);
  };
  const targets = [...nodesIn(syntax)].flatMap((node): Expression[] => {
    if (node.kind === "assign") {
      const root = rootOf(node.target);
      return node.target.kind === "name" || isXPath(node.target) || holdsItself(root) ? [root] : [];
    }
    if (!("arguments" in node) || "service" in node || isXPath(node)) return [];
    const passed = node.arguments.filter(
      ({ passing, value: given }) =>
        passing !== "value" ||
        (/^(name|member)$/.test(given.kind) && !fieldAt(given, draft) && isConstructed(rootOf(given))),
    );
    const owner =
      node.kind === "call" && node.target.kind === "member" && !fieldAt(node.target.target, draft)
        ? [rootOf(node.target)].filter(holdsItself)
        : [];
    return [...passed.map((each) => rootOf(each.value)), ...owner];
  });
  return [...new Set(targets.flatMap((each) => draft.localAt(each) ?? []))];
}

function assignment(
  { target, value: source }: Expression & { kind: "assign" },
  draft: Draft,
): Edit | Line[] | undefined {
  if (changedBy(source, draft).length > 0) return undefined;
  const local = draft.localAt(target) ?? portSettingAt(target, draft);
  if (local?.is.sort === "variable") return [draft.assign(local, value(source, draft, local.is.type))];
  if (local?.is.sort === "messages") return pipelineMessages(local, source, draft);
  const list = source.kind === "member" && source.name === "Current" ? draft.localAt(source.target) : undefined;
  if (local && list?.is.sort === "messages") return current(list, list.is.cursor!, local, draft);
  const other = draft.localAt(source);
  if (local && other?.is.sort === "message")
    return {
      message: local,
      start: retyped(draft.read(other), typeNameOf(other), typeNameOf(local), draft),
      links: [],
    };
  if (local && source.kind === "literal" && source.type === "null")
    return { message: local, start: call("flow.message", typeConstant(local, draft)), links: [] };

  const edit = (message: Local, method: string, ...inputs: string[]): Edit => ({
    message,
    links: [call(`.${method}`, ...inputs)],
  });
  const part = partAt(target, draft.site);
  const type = draft.typeOf(source);
  if (part) {
    const isXml = /^System\.Xml\.Xml(Document|Node)$/.test(type?.name ?? "") && !isXPath(source);
    const given = content(source, draft) ?? (isXml ? value(source, draft) : undefined);
    return given === undefined ? undefined : filling(part, given, draft);
  }
  const field = fieldAt(target, draft);
  if (field) return edit(field.local, "withField", quoted(field.path), value(source, draft, draft.typeOf(target)));
  const property = propertyAt(target, draft);
  if (property?.name === "*")
    return edit(
      property.local,
      "withProperties",
      draft.read(draft.localAt((source as Expression & { kind: "call" }).target) ?? refuseCopy(source, draft)),
    );
  if (property) {
    const isTyped = draft.bridge.property(property.name)!.builtIn !== undefined;
    if (!isTyped && !/^(string|int|bool)$/.test(type?.keyword ?? "")) return undefined;
    const given = value(source, draft, isTyped ? draft.typeOf(target) : undefined);
    return edit(property.local, "withProperties", `{ ${quoted(property.name)}: ${given} }`);
  }
  const subject =
    isXPath(target) && type?.keyword === "string" && !partAt(source, draft.site)
      ? target.arguments.map((each) => each.value)
      : [];
  const message = draft.localAt(subject[0]);
  return message?.is.sort === "message"
    ? edit(message, "withXPath", value(subject[1]!, draft, "string"), value(source, draft))
    : undefined;
}

function refuseCopy(source: Expression, draft: Draft): never {
  throw draft.refusal("Only the properties of a whole message can be copied.", source.at);
}

function filling({ symbol, part }: PartAt, given: string, draft: Draft): Edit {
  const message = draft.locals.get(symbol.name)!;
  if (symbol.kind.isMultiPart) return { message, links: [call(".withPart", quoted(part.name), given)] };
  if (!draft.blank.has(message)) return { message, links: [call(".withBody", given)] };
  return { message, start: call("flow.message", typeConstant(message, draft), given), links: [] };
}

function pipelineName(syntax: Expression | undefined, at: Expression["at"], draft: Draft): string {
  const name =
    syntax?.kind === "typeof" && pipelineType(draft.setting.toolkit.embedding.typeText(syntax.type), at, draft.site);
  if (!name) throw draft.refusal("The pipeline is chosen as it runs, and TypeScript must name it.", at);
  return draft.constant(name, "Pipeline");
}

function wholeMessage(syntax: Expression | undefined, at: Expression["at"], draft: Draft): Local {
  const local = draft.localAt(syntax);
  if (local?.is.sort !== "message") throw draft.refusal("Only a whole message can be converted here.", at);
  return local;
}

function current(list: Local, cursor: Local, message: Local, draft: Draft): Edit {
  return {
    message,
    start: `${draft.read(list)}[${draft.read(cursor)}]!.as(${typeConstant(message, draft)})`,
    links: [],
  };
}

function pipelineMessages(list: Local, source: Expression, draft: Draft): Line[] | undefined {
  const restart = list.is.sort === "messages" && list.is.cursor ? [draft.assign(list.is.cursor.hoist(), "-1")] : [];
  if (source.kind === "new" || source.kind === "literal") return [draft.assign(list, "[]"), ...restart];
  const [owner = "", method] = (source.kind === "call" && pathOf(source.target)) || [];
  if (method === "GetEnumerator")
    return [draft.assign(list, `[...${draft.read(draft.locals.get(owner)!)}]`), ...restart];
  if (source.kind !== "call" || pathOf(source.target)?.join(".") !== `${manager}.ExecuteReceivePipeline`)
    return undefined;
  const [pipeline, message] = source.arguments.map((each) => each.value);
  const inputs = [pipelineName(pipeline, source.at, draft), draft.read(wholeMessage(message, source.at, draft))];
  return [draft.assign(list, call("await flow.disassemble", ...inputs)), ...restart];
}

function invocation(syntax: Expression & { kind: "call" }, draft: Draft): Edit | Line[] | undefined {
  const { at } = syntax;
  const inputs = syntax.arguments.map((each) => each.value);
  const [first, second, third] = inputs;
  const [root = "", method] = pathOf(syntax.target) ?? [];
  const name = pathOf(syntax.target)?.join(".") ?? "";
  const list = draft.locals.get(root);
  if (list?.is.sort === "messages") {
    const { cursor } = list.is;
    if (method === "Add") return [`${draft.read(list)}.push(${draft.read(wholeMessage(first, at, draft))});`];
    if (method === "MoveNext" && cursor) return [`${draft.read(cursor.hoist())}++;`];
    if (method !== "GetCurrent" || !cursor) return undefined;
    return current(list, cursor, wholeMessage(first, at, draft), draft);
  }
  if (name === `${manager}.ExecuteSendPipeline` && draft.localAt(second)) {
    const message = wholeMessage(third, at, draft);
    const made = call("await flow.assemble", pipelineName(first, at, draft), draft.read(draft.localAt(second)!));
    return { message, start: retyped(made, "", typeNameOf(message), draft), links: [] };
  }

  const isText = (each: Expression | undefined): boolean =>
    each !== undefined && draft.typeOf(each)?.keyword === "string";
  if (changedBy(syntax, draft).length > 0) return undefined;
  if (/^System\.(Console|Diagnostics\.(Trace|Debug))\.Write(Line)?$/.test(name) && inputs.length === 1 && isText(first))
    return [`${call("flow.log.debug", "{}", text(first!, draft))};`];
  const level = third ? pathOf(third)?.join(".").replace("System.Diagnostics.EventLogEntryType.", "") : "Information";
  const isEntry =
    name === "System.Diagnostics.EventLog.WriteEntry" && inputs.length <= 3 && isText(first) && isText(second);
  if (!isEntry || !/^(Information|Error|Warning|\w+Audit)$/.test(level ?? "")) return undefined;
  return [
    `${call(`flow.log.${levels[level!] ?? "info"}`, `{ source: ${value(first!, draft)} }`, text(second!, draft))};`,
  ];
}

export function transform(syntax: StatementOf<"transform">, draft: Draft, write: (edit: Edit) => Line): Edit | Line[] {
  const { name, map } = draft.setting.maps.get(syntax) ?? {};
  if (!map) throw draft.refusal("The map is chosen as it runs, and TypeScript must name it.", syntax.at);
  const inputs = [draft.constant(name!, "Map"), ...syntax.sources.map((each) => content(each, draft))];
  const targets = syntax.targets.map((each) => partAt(each, draft.site)!);
  if (targets.length > 1) {
    const results = draft.names.variable("results");
    const made = `const ${results} = ${call("await flow.transformAll", ...inputs)};`;
    return [made, ...targets.map((target, place) => write(filling(target, `${results}[${place}]`, draft)))];
  }
  const [made, { symbol }] = [call("await flow.transform", ...inputs), targets[0]!];
  const message = draft.locals.get(symbol.name)!;
  if (symbol.kind.isMultiPart || !draft.blank.has(message)) return filling(targets[0]!, made, draft);
  const { typeName = "" } = draft.setting.toolkit.options.catalog.byMessageType(map.targetTypes[0] ?? "") ?? {};
  const hasItsType =
    typeName.includes(".") && isSameKind(draft.bridge.messageKind(typeName.replace("+", ".")), symbol.kind);
  return { message, start: hasItsType ? made : retyped(made, "", typeNameOf(message), draft), links: [] };
}

export function editLine({ message, start, links }: Edit, draft: Draft): Line {
  const own = (): string =>
    draft.blank.has(message) ? call("flow.message", typeConstant(message, draft)) : draft.read(message);
  const first = start ?? own();
  const head = links.length > 0 && first.startsWith("await ") ? `(${first})` : first;
  const isShort = links.length <= 1 && (head + links.join("")).length < 96;
  return draft.assign(
    message,
    head + links.map((link) => (isShort ? link : `\n${link}`.replace(/\n/g, "\n  "))).join(""),
  );
}
