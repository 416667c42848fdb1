// Expressions become plain TypeScript wherever that means exactly the same.
import type { Expression, Type } from "../../dotnet/index.ts";
import type { Env } from "../model.ts";
import { compileValue } from "../xlang/expressions.ts";
import { baseTypes } from "../xlang/library.ts";
import { partAt } from "../xlang/message-expressions.ts";
import { lookUp } from "../xlang/site.ts";
import { nodesIn, pathOf } from "../xlang/syntax.ts";
import { csharp, rankOf } from "./csharp.ts";
import type { Draft } from "./draft.ts";
import type { Local } from "./locals.ts";
import { inTemplate, quoted } from "./text.ts";

type Of<Kind extends Expression["kind"]> = Expression & { kind: Kind };

interface Code {
  readonly text: string;
  /** That of its loosest operator, if it has one. */
  readonly rank?: number;
}

const units = Object.entries({ d: 86_400e3, h: 3_600e3, m: 60e3, s: 1e3, ms: 1 });
const isNumber = (type: Type | undefined): boolean => type?.keyword === "int" || type?.keyword === "double";
const within = ({ text, rank }: Code, least = Infinity): string =>
  rank !== undefined && rank < least ? `(${text})` : text;

/** With `as`, it is converted to that type. */
export function value(syntax: Expression, draft: Draft, as?: Type | string): string {
  return codeOf(syntax, draft, typeof as === "string" ? draft.setting.toolkit.embedding.get(as) : as).text;
}

/** Text that is never null. */
export function text(syntax: Expression, draft: Draft): string {
  const code = codeOf(syntax, draft, draft.setting.toolkit.embedding.get("string"));
  return isNullable(syntax, draft) ? `${within(code)} ?? ""` : code.text;
}

export function time(syntax: Expression, draft: Draft): string {
  const isConstant = [...nodesIn(syntax)].every((node) => node.kind !== "name" || node.name === "System");
  const isSpan = syntax.kind === "new" || (syntax.kind === "call" && pathOf(syntax.target)?.[1] === "TimeSpan");
  const reads = [...nodesIn(syntax)].some((node) => node.kind === "member" && !/^(TimeSpan|From\w+)$/.test(node.name));
  if (!isConstant || !isSpan || reads || draft.typeOf(syntax)?.name !== "System.TimeSpan") return value(syntax, draft);
  const ms = draft.setting.toolkit.embedding.instantOf(compileValue(syntax, draft.site).evaluate({} as Env), 0);
  const [unit, size = 1] = units.find(([, each]) => ms >= each && ms % each === 0) ?? [];
  return unit ? `"${ms / size}${unit}"` : String(ms);
}

export function inCSharp(syntax: Expression, draft: Draft, details?: Parameters<typeof csharp>[3]): string {
  return csharp(syntax, draft, (inner) => outside(inner, draft), details);
}

/** A message, or one of its parts as a message. */
export function content(syntax: Expression, draft: Draft): string | undefined {
  const found = partAt(syntax, draft.site);
  const message = found && draft.read(draft.locals.get(found.symbol.name)!);
  return found && syntax.kind === "member" ? `${message}.part(${quoted(found.part.name)})!` : message;
}

function isNullable(syntax: Expression, draft: Draft): boolean {
  const { is } = draft.localAt(syntax) ?? {};
  if (is) return is.sort !== "variable" || is.isNullable;
  return (
    !isSurelyText(syntax) &&
    !fieldAt(syntax, draft) &&
    !propertyAt(syntax, draft) &&
    !isMessageOfException(syntax, draft)
  );
}

/** By its form alone. */
export function isSurelyText(syntax: Expression): boolean {
  if (syntax.kind === "literal") return syntax.type !== "null";
  if (syntax.kind === "binary") return syntax.operator === "+";
  const name = pathOf(syntax.kind === "call" ? syntax.target : syntax)?.join(".") ?? "";
  const path = syntax.kind === "call" ? syntax.arguments[1]?.value : undefined;
  if (name === "xpath") return path?.kind === "literal" && /^\s*string\s*\(/.test(String(path.value));
  return /^System\.String\.(Empty|Format|Concat)$/.test(name);
}

function codeOf(syntax: Expression, draft: Draft, as?: Type): Code {
  const type = draft.typeOf(syntax);
  const isReference = type && as && !type.isValueType && (type.kind === "null" || type.ancestors.includes(as));
  const isFlexible = isXPath(syntax) || partAt(syntax, draft.site) !== undefined;
  const fits =
    !as || as === type || (type?.keyword === "int" && as.keyword === "double") || (isReference && !isFlexible);
  if (fits) return plain(syntax, type, draft) ?? { text: inCSharp(syntax, draft) };
  const path = isXPath(syntax) && as.keyword === "int" ? syntax.arguments[1]!.value : undefined;
  const isCount = path?.kind === "literal" && /^\s*count\s*\((?!.*(\bdiv\b|\d\.\d)).*\)\s*$/s.test(String(path.value));
  return (isCount ? plain(syntax, type, draft) : undefined) ?? { text: inCSharp(syntax, draft, { as }) };
}

export function isXPath(syntax: Expression): syntax is Of<"call"> {
  return syntax.kind === "call" && syntax.target.kind === "name" && syntax.target.name === "xpath";
}

function plain(syntax: Expression, type: Type | undefined, draft: Draft): Code | undefined {
  switch (syntax.kind) {
    case "literal":
      if (syntax.type === "string") return { text: quoted(syntax.value as string) };
      return /^(int|double|bool|null)$/.test(syntax.type) ? { text: String(syntax.value) } : undefined;
    case "name": {
      const local = draft.localAt(syntax);
      return local?.is.sort === "variable" ? { text: draft.read(local) } : undefined;
    }
    case "member":
      return member(syntax, draft);
    case "call":
      return invocation(syntax, type, draft);
    case "unary": {
      const isPlain =
        syntax.operator === "!"
          ? type?.keyword === "bool"
          : syntax.operator === "-" &&
            syntax.operand.kind === "literal" &&
            isNumber(type) &&
            syntax.operand.value !== 0;
      return isPlain ? { text: syntax.operator + within(codeOf(syntax.operand, draft)) } : undefined;
    }
    case "binary":
      return binary(syntax, type, draft);
    default:
      return undefined;
  }
}

/** A distinguished field, with the name of its part if the message has several. */
export function fieldAt(syntax: Expression, draft: Draft): { local: Local; path: string } | undefined {
  const [root = "", ...steps] = pathOf(syntax) ?? [];
  const symbol = lookUp(draft.site, root);
  if (symbol?.sort !== "message") return undefined;
  const { isMultiPart, parts } = symbol.kind;
  const fields = (isMultiPart ? parts.find(({ name }) => name === steps[0]) : parts[0])?.documents.flatMap(
    ({ distinguished }) => distinguished,
  );
  const path = steps.slice(isMultiPart ? 1 : 0).join(".");
  const isField = fields?.some(
    (field) =>
      field.steps
        .slice(field.steps.length > 1 ? 1 : 0)
        .map(({ name }) => name)
        .join(".") === path,
  );
  return isField ? { local: draft.locals.get(root)!, path: steps.join(".") } : undefined;
}

/** `m(Property)`, unless that is a property of a part. */
export function propertyAt(syntax: Expression, draft: Draft): { local: Local; name: string } | undefined {
  if (syntax.kind !== "call" || syntax.arguments.length !== 1) return undefined;
  const [local, name] = [draft.localAt(syntax.target), pathOf(syntax.arguments[0]!.value)?.join(".")];
  if (local?.is.sort !== "message" || name === undefined || name.startsWith(`${baseTypes}.`)) return undefined;
  return { local, name: name === "*" ? name : draft.propertyName(name, syntax.at) };
}

/** The variable that stands for the address or the transport of a dynamic port. */
export function portSettingAt(syntax: Expression, draft: Draft): Local | undefined {
  if (syntax.kind !== "call" || syntax.target.kind !== "name" || syntax.arguments.length !== 1) return undefined;
  return draft.locals.get(`${syntax.target.name} ${pathOf(syntax.arguments[0]!.value)?.join(".")}`);
}

function outside(syntax: Expression, draft: Draft): { name: string; code: string } | undefined {
  const setting = portSettingAt(syntax, draft);
  if (setting) return { name: setting.name, code: draft.read(setting) };
  const asked = syntax.kind === "call" && syntax.arguments.length === 1 && pathOf(syntax.arguments[0]!.value);
  const isId = asked && asked.join(".") === `${baseTypes}.InstanceId`;
  return isId ? { name: "ownInstanceId", code: "flow.instanceId" } : undefined;
}

function isMessageOfException(syntax: Expression, draft: Draft): boolean {
  const { is } = (syntax.kind === "member" && syntax.name === "Message" && draft.localAt(syntax.target)) || {};
  return is?.sort === "variable" && is.type.ancestor("System.Exception") !== undefined && !draft.overridesMessage;
}

function member(syntax: Of<"member">, draft: Draft): Code | undefined {
  if (pathOf(syntax)?.join(".") === "System.String.Empty") return { text: '""' };
  if (isMessageOfException(syntax, draft)) return { text: `${draft.read(draft.localAt(syntax.target)!)}.message` };
  const field = fieldAt(syntax, draft);
  return field && { text: `${draft.read(field.local)}.field(${quoted(field.path)})` };
}

function invocation(syntax: Of<"call">, type: Type | undefined, draft: Draft): Code | undefined {
  const { target } = syntax;
  const [first, second] = syntax.arguments.map((each) => each.value);
  const known = outside(syntax, draft);
  if (known) return { text: known.code };
  const property = propertyAt(syntax, draft);
  if (property) return { text: `${draft.read(property.local)}.requiredProperty(${quoted(property.name)})` };
  if (isXPath(syntax)) {
    const cast = { string: "String", double: "Number", bool: "Boolean" }[type?.keyword ?? ""];
    const source = cast && content(first!, draft);
    return source ? { text: `${cast}(${source}.xpath(${value(second!, draft)}))` } : undefined;
  }
  const list = target.kind === "member" ? draft.localAt(target.target) : undefined;
  if (list?.is.sort === "messages" && list.is.cursor && target.kind === "member" && target.name === "MoveNext")
    return { text: `++${draft.read(list.is.cursor.hoist())} < ${draft.read(list)}.length`, rank: rankOf("<") };

  const name = pathOf(target)?.join(".");
  if (name === "System.String.IsNullOrEmpty")
    return { text: `!${within(codeOf(first!, draft, draft.setting.toolkit.embedding.get("string")))}` };
  const isToString = target.kind === "member" && target.name === "ToString" && !first;
  const written = isToString ? target.target : name === "System.Convert.ToString" && !second ? first : undefined;
  const keyword = written && draft.typeOf(written)?.keyword;
  if (keyword === "string" && !isNullable(written!, draft)) return codeOf(written!, draft);
  return keyword === "int" ? { text: `String(${value(written!, draft)})` } : undefined;
}

function binary(syntax: Of<"binary">, type: Type | undefined, draft: Draft): Code | undefined {
  const { left, operator, right } = syntax;
  if (operator === "exists") {
    const local = draft.localAt(right);
    const name = quoted(draft.propertyName(pathOf(left)!.join("."), left.at));
    return local && { text: `${draft.read(local)}.property(${name}) !== undefined`, rank: rankOf("!=") };
  }
  if (operator === "+" && type?.keyword === "string") return { text: `\`${pieces(syntax, draft)}\`` };
  const types = [draft.typeOf(left), draft.typeOf(right)];
  const areAll = (...keywords: string[]): boolean =>
    types.every((each) => keywords.includes(each?.keyword ?? each?.kind ?? ""));
  const rank = rankOf(operator);
  const joined = (written = operator): Code => ({
    text: `${within(codeOf(left, draft), rank)} ${written} ${within(codeOf(right, draft), rank + 1)}`,
    rank,
  });
  // The type checker would hold a flag to its first value, as it does not follow what a callback assigns.
  if (/^[=!]=$/.test(operator) && areAll("bool") && right.kind === "literal")
    return right.value === (operator === "==") ? codeOf(left, draft) : { text: `!${within(codeOf(left, draft))}` };
  if (/^[=!]=$/.test(operator))
    return areAll("string", "null") || areAll("bool") || types.every(isNumber) ? joined(`${operator}=`) : undefined;
  if (operator === "&&" || operator === "||") return areAll("bool") ? joined() : undefined;
  if (!types.every(isNumber)) return undefined;
  if (/^[<>]=?$/.test(operator) || (type?.keyword === "double" && /^[-+*/]$/.test(operator))) return joined();
  if (operator === "*") return { text: `Math.imul(${value(left, draft)}, ${value(right, draft)})` };
  if (operator !== "+" && operator !== "-") return undefined;
  // An int wraps. Counting by one is left as people write it.
  const isStep = right.kind === "literal" && right.value === 1;
  return isStep ? joined() : { text: `(${joined().text}) | 0`, rank: rankOf("|") };
}

/** The inside of a template. C# joins a null as nothing, and formats all but text and `int` in its own way. */
function pieces(syntax: Expression, draft: Draft): string {
  const keyword = draft.typeOf(syntax)?.keyword;
  if (syntax.kind === "binary" && syntax.operator === "+" && keyword === "string")
    return (pieces(syntax.left, draft) + "\0" + pieces(syntax.right, draft))
      .replace(/\$\0\{/g, "\\${")
      .replaceAll("\0", "");
  if (syntax.kind === "literal" && keyword === "string") return inTemplate(syntax.value as string);
  if (keyword === "string" || keyword === "int") {
    const code = keyword === "int" ? value(syntax, draft) : text(syntax, draft);
    return `\${${code.replace(/^String\((\w+)\)( \?\? "")?$/, "$1")}}`;
  }
  const nothing = { kind: "literal", type: "string", value: "", at: syntax.at } as const;
  return `\${${inCSharp({ kind: "binary", operator: "+", left: nothing, right: syntax, at: syntax.at }, draft)}}`;
}
