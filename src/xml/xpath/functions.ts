import { WaybillError } from "../../base/index.ts";
import { asNodes, type Code, type CodeType, contextNode, conversions, type Program, Uses, usesOf } from "./code.ts";

/** How a function is compiled. */
export interface FunctionDefinition {
  readonly parameters: readonly CodeType[];
  readonly result: CodeType;
  /** The fewest arguments, if not all are needed. */
  readonly required?: number;
  /** The last parameter may repeat. */
  readonly variadic?: boolean;
  /** With no argument, it takes the context node. */
  readonly defaultsToContext?: boolean;
  readonly uses?: number;
  /** `js` holds the arguments, converted to the parameters' types. */
  emit(js: readonly string[], args: readonly Code[], program: Program): string;
}

export function emitCall(name: string, definition: FunctionDefinition, given: readonly Code[], program: Program): Code {
  const { parameters, result, variadic, defaultsToContext, required = parameters.length } = definition;
  const args = given.length === 0 && defaultsToContext ? [contextNode] : given;
  if (args.length < required || (args.length > parameters.length && !variadic)) {
    const range = variadic ? " or more" : required < parameters.length ? ` to ${parameters.length}` : "";
    throw new WaybillError("xpath.arguments", {
      message: `${name}() takes ${required}${range} argument${required === 1 && !range ? "" : "s"}, not ${args.length}.`,
      hint: "Correct the call.",
      symbol: name,
    });
  }
  const js = args.map((arg, index) => conversions[parameters[index] ?? parameters.at(-1)!](arg));
  return { js: definition.emit(js, args, program), type: result, uses: usesOf(args) | (definition.uses ?? 0) };
}

export function defineFunction(
  parameters: readonly CodeType[],
  result: CodeType,
  emit: FunctionDefinition["emit"],
  traits?: Partial<FunctionDefinition>,
): FunctionDefinition {
  return { parameters, result, emit, ...traits };
}

const define = defineFunction;
const orContext = { defaultsToContext: true };
const calls = (name: string) => (js: readonly string[]) => `${name}(${js.join(", ")})`;
const same = ([js]: readonly string[]): string => js!;
const namePart = (part: string): FunctionDefinition =>
  define(["node"], "string", ([node]) => `nameOf(t, ${node}).${part}`, orContext);

export const coreFunctions: ReadonlyMap<string, FunctionDefinition> = new Map(
  Object.entries({
    last: define([], "number", () => "s", { uses: Uses.Size }),
    position: define([], "number", () => "p", { uses: Uses.Position }),
    count: define(["nodes"], "number", (_, [nodes]) => nodes!.count ?? `${asNodes(nodes!)}.length`),
    id: define(["any"], "nodes", ([ids]) => `elementsWithIds(t, n, ${ids})`, { uses: Uses.Node }),
    "local-name": namePart("local"),
    "namespace-uri": namePart("namespace"),
    name: namePart("qualified"),
    string: define(["string"], "string", same, orContext),
    concat: define(["string", "string"], "string", (js) => `(${js.join(" + ")})`, { variadic: true }),
    "starts-with": define(["string", "string"], "boolean", ([text, start]) => `${text}.startsWith(${start})`),
    contains: define(["string", "string"], "boolean", ([text, part]) => `${text}.includes(${part})`),
    "substring-before": define(["string", "string"], "string", calls("substringBefore")),
    "substring-after": define(["string", "string"], "string", calls("substringAfter")),
    substring: define(["string", "number", "number"], "string", calls("substring"), { required: 2 }),
    "string-length": define(["string"], "number", ([text]) => `${text}.length`, orContext),
    "normalize-space": define(["string"], "string", calls("normalizeSpace"), orContext),
    translate: define(["string", "string", "string"], "string", calls("translate")),
    boolean: define(["boolean"], "boolean", same),
    not: define(["boolean"], "boolean", ([value]) => `(!${value})`),
    true: define([], "boolean", () => "true"),
    false: define([], "boolean", () => "false"),
    lang: define(["string"], "boolean", ([language]) => `isInLanguage(t, n, ${language})`, { uses: Uses.Node }),
    number: define(["number"], "number", same, orContext),
    sum: define(["nodes"], "number", ([nodes], _, program) => program.remembered(nodes!, "sum(t, n)")),
    floor: define(["number"], "number", calls("Math.floor")),
    ceiling: define(["number"], "number", calls("Math.ceil")),
    round: define(["number"], "number", calls("Math.round")),
  }),
);
