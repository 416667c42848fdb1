import { groupBy, type Finding, type Sources } from "../../../base/index.ts";
import { decodeText } from "../../../xml/index.ts";
import { namespaceOf } from "../../sources/project-index.ts";
import { headOf, propertyName, quoted, type Stub } from "./stub.ts";
import { usesOf, type Use } from "./uses.ts";

/** What each C# type arrives as, and what is returned for it. */
const typeScriptTypes: ReadonlyMap<string, readonly [string, string]> = new Map([
  ["string", ["string | null", "string | null"]],
  ["bool", ["boolean", "boolean"]],
  ["int", ["number", "number"]],
  ["double", ["number", "number"]],
  ["long", ["bigint", "bigint | number"]],
  ["decimal", ["{ toString(): string; toNumber(): number }", "string | number"]],
  ["DateTime", ['Record<"year" | "month" | "day" | "hour" | "minute" | "second", number>', "Date"]],
  ["void", ["void", "void"]],
]);

const memberOf = (symbol: string): string => symbol.slice(symbol.lastIndexOf(".") + 1);
const isConstructor = ({ message }: Finding): boolean => /\bnew [\w.]+(\(.*\))? is not in/.test(message);

function classNeededBy(finding: Finding): string | undefined {
  const { code, symbol } = finding;
  if (symbol === undefined || !/^[\p{L}_][\p{L}\w.+]*$/u.test(symbol)) return undefined;
  if (code === "csharp.missing-type" || (code === "csharp.missing-member" && isConstructor(finding))) return symbol;
  return /^(map\.missing-code|(csharp|rules)\.missing-(code|member))$/.test(code) ? namespaceOf(symbol) : undefined;
}

export function functoidStubs(findings: readonly Finding[]): Stub[] {
  const byId = groupBy(
    findings.filter(({ code }) => code === "map.custom-functoid"),
    ({ symbol }) => symbol!,
  );
  return [...byId].map(([id, own]) => ({
    collection: "standIns",
    key: id,
    text: `${headOf(`the custom functoid ${id}`, own)}
import { notWritten } from "waybill";

export default function functoid(${inputsOf(own)}): string {
  return notWritten(${quoted(`Functoid ${id}`)});
}
`,
  }));
}

export function classStubs(findings: readonly Finding[], sources: Sources): Stub[] {
  return [...groupBy(findings, classNeededBy)].flatMap(([name, own]) => {
    if (name === undefined) return [];
    const isForMaps = own.every(({ code }) => code === "map.missing-code");
    const text = `${headOf(`the .NET class ${name}`, own)}\n${isForMaps ? methodsForMaps(own) : definition(name, own, sources)}`;
    return { collection: "standIns", key: name, text };
  });
}

/** A map passes text. Inputs that only some calls give are optional. */
function inputsOf(calls: readonly Finding[]): string {
  const counts = calls.map(({ inputCount = 0 }) => inputCount);
  const optional = (place: number): string => (place < Math.min(...counts) ? "" : "?");
  return Array.from({ length: Math.max(...counts) }, (_, place) => `input${place + 1}${optional(place)}: string`).join(
    ", ",
  );
}

function methodsForMaps(calls: readonly Finding[]): string {
  const methods = [...groupBy(calls, ({ symbol }) => symbol!)].map(
    ([symbol, own]) => `  ${propertyName(memberOf(symbol))}(${inputsOf(own)}): string {
    return notWritten(${quoted(symbol)});
  },`,
  );
  return `import { notWritten } from "waybill";\n\nexport default {\n${methods.join("\n")}\n};\n`;
}

function definition(name: string, findings: readonly Finding[], sources: Sources): string {
  const inCode = findings.filter(({ code }) => code.startsWith("csharp."));
  const found = [...new Set(inCode.flatMap(({ file }) => file ?? []))].flatMap((file) =>
    usesOf(name, codeIn(file, sources)),
  );
  const uses = findings.flatMap((finding): Use[] => {
    if (finding.code === "csharp.missing-type") return found;
    const member = isConstructor(finding) ? "new" : memberOf(finding.symbol!);
    const seen = found.filter((use) => use.name === member);
    const listed = /\(([^()]*)\) is not in/
      .exec(finding.message)?.[1]
      ?.replaceAll("…", "object")
      .split(", ")
      .filter(Boolean);
    const parameters = listed ?? Array.from({ length: finding.inputCount ?? 0 }, () => "string");
    const guess = { name: member, isStatic: finding.code !== "csharp.missing-member", parameters, result: "string" };
    return listed || seen.length === 0 ? [{ ...guess, ...seen[0], parameters }] : seen;
  });
  // C# has no overloads that differ only in their result, and a call may ignore one.
  const overloads = groupBy(uses, ({ name: member, parameters, sets }) => [member, parameters?.join(), sets].join(" "));
  const members = [...overloads.values()].map((same) =>
    memberText(name, same.find(({ result }) => result !== "void") ?? same[0]!),
  );
  const body =
    members.length > 0 ? members : [memberText(name, { name: "new", isStatic: true, parameters: [], result: name })];
  const imports = [
    "notWritten",
    ...(body.some((member) => member.includes("Ref<")) ? ["type Ref"] : []),
    "type TypeDefinition",
  ];
  return `// Each key is a C# signature, as far as the calls show it. Correct those that are wrong.
import { ${imports.join(", ")} } from "waybill";

export default {
  name: ${quoted(name.includes(".") ? name : `*.${name}`)},
  members: {
${body.join("\n")}
  },
} satisfies TypeDefinition;
`;
}

function codeIn(file: string, sources: Sources): string {
  const text = decodeText(sources.read(file));
  // A map's scripts stand in its XML.
  return /\.(btm|xslt?)$/i.test(file)
    ? Array.from(text.matchAll(/<!\[CDATA\[([^]*?)\]\]>/g), ([, script]) => script).join("\n")
    : text;
}

function memberText(className: string, { name, isStatic, parameters, result, sets }: Use): string {
  const arriving = (type: string): string => {
    const referred = /^(?:out|ref) (.*)/.exec(type)?.[1];
    return referred ? `Ref<${arriving(referred)}>` : (typeScriptTypes.get(type)?.[0] ?? "unknown");
  };
  const list = parameters ? `(${parameters.join(", ")})` : "";
  const signature =
    name === "new" ? `new${list}` : `${isStatic ? "static " : ""}${sets ? "set " : ""}${result} ${name}${list}`;
  const values = (sets ? [result] : (parameters ?? [])).map((type, place) => `value${place + 1}: ${arriving(type)}`);
  const returned = name === "new" ? "object" : sets ? "void" : (typeScriptTypes.get(result)?.[1] ?? "unknown");
  const what = name === "new" ? `new ${className}` : `${className}.${name}`;
  return `    ${quoted(signature)}: (${[...(isStatic ? [] : ["self: object"]), ...values].join(", ")}): ${returned} =>
      notWritten(${quoted(what)}),`;
}
