// Nothing declares a class whose assembly is missing, so its members are read off the code that uses it.

export interface Use {
  /** `new` for a constructor. */
  readonly name: string;
  readonly isStatic: boolean;
  /** C# types. Undefined for a property. */
  readonly parameters: readonly string[] | undefined;
  readonly result: string;
  /** It assigns to the property. */
  readonly sets?: boolean;
}

const aliases: ReadonlyMap<string, string> = new Map(
  Object.entries({
    String: "string",
    Int32: "int",
    Int64: "long",
    Boolean: "bool",
    Double: "double",
    Decimal: "decimal",
    Object: "object",
    DateTime: "DateTime",
  }),
);
const keywords: ReadonlySet<string> = new Set(aliases.values());
const notCode =
  /#if __DESIGNER_DATA[^]*?^[ \t]*#endif|\/\*[^]*?\*\/|\/\/.*|@"(?:[^"]|"")*"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'/gm;
const declaration =
  /(?<![\w.])(?!(?:return|new|else|out|ref|in|as|is|throw|case|using)\b)([A-Za-z_][\w.]*(?:\[\])?)\s+([A-Za-z_]\w*)\s*(?=[=;,)])/g;

/** The uses of a class in C# or XLANG/s. A type that the code does not show is `object` going in, and `string` coming out. */
export function usesOf(className: string, source: string): Use[] {
  const code = source.replace(notCode, (skipped) =>
    /^@?"/.test(skipped) ? '""' : skipped.startsWith("'") ? "c_" : " ",
  );
  const types = new Map(Array.from(code.matchAll(declaration), ([, type, name]) => [name!, plainType(type!)]));
  const isOwn = (written: string): boolean =>
    `.${className}`.endsWith(`.${written}`) || written.endsWith(`.${className}`);
  const typeOf = (expression: string): string | undefined => {
    if (/^""(\s*\+|$)|\+\s*""$|\.ToString\(\)$/.test(expression)) return "string";
    if (/^-?\d+(\.\d+)?$/.test(expression)) return expression.includes(".") ? "double" : "int";
    return /^(true|false)$/.test(expression) ? "bool" : types.get(expression);
  };
  const parameterOf = (argument: string): string => {
    const [, passing = "", expression] = /^((?:out|ref)\s+)?(.*)$/s.exec(argument)!;
    const type = typeOf(expression!) ?? "object";
    return passing ? `${passing.trim()} ${type}` : keywords.has(type) ? type : "object";
  };

  return [...code.matchAll(/(\bnew\s+)?\b([A-Za-z_][\w.]*)\s*(\()?/g)].flatMap((match): Use | [] => {
    const [whole, isNew, chain, isCall] = match;
    const steps = chain!.split(".");
    const start = match.index + whole.length;
    const [list, end] = isCall ? argumentsAt(code, start) : [undefined, start];
    if (isOwn(chain!))
      return isNew ? { name: "new", isStatic: true, parameters: list?.map(parameterOf) ?? [], result: className } : [];
    const isInstance = steps.length > 1 && types.has(steps[0]!) && isOwn(types.get(steps[0]!)!);
    const at = isInstance ? 1 : steps.findIndex((_, place) => place > 0 && isOwn(steps.slice(0, place).join(".")));
    if (at < 0 || isNew || !steps[at]) return [];
    const member = { name: steps[at], isStatic: !isInstance };
    if (at < steps.length - 1) return { ...member, parameters: undefined, result: "string" };
    const before = code.slice(Math.max(0, match.index - 200), match.index);
    const after = code.slice(end, end + 200);
    const assigned = isCall ? undefined : /^\s*=(?!=)\s*([^;]*)/.exec(after)?.[1];
    if (assigned !== undefined)
      return { ...member, parameters: undefined, result: parameterOf(assigned.trim()), sets: true };
    return { ...member, parameters: list?.map(parameterOf), result: resultBetween(before, after, types) };
  });
}

function plainType(written: string): string {
  return aliases.get(written.replace(/^System\./, "")) ?? (written === "var" ? "string" : written);
}

/** The arguments of the call whose bracket has just opened, and where it ends. */
function argumentsAt(code: string, start: number): [string[], number] {
  const list = [""];
  let end = start;
  for (let depth = 0; end < code.length; end++) {
    const character = code[end]!;
    if ("([{".includes(character)) depth++;
    else if (")]}".includes(character) && depth-- === 0) break;
    if (character === "," && depth === 0) list.push("");
    else list[list.length - 1] += character;
  }
  return [list.map((argument) => argument.trim()).filter(Boolean), end + 1];
}

function resultBetween(before: string, after: string, types: ReadonlyMap<string, string>): string {
  if (/^\s*;/.test(after)) {
    if (/(^|[;{}\]]|\belse|\))\s*$/.test(before)) return "void";
    const target = /(\w+)\s*=\s*$/.exec(before)?.[1];
    return (target && types.get(target)) ?? "string";
  }
  const isCondition = /(\b(if|while)\s*\(|&&|\|\||!)\s*$/.test(before) && /^\s*(\)|&&|\|\|)/.test(after);
  return isCondition ? "bool" : "string";
}
