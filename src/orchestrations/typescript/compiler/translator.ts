import type { CallExpression, Node } from "@babel/types";
import { findingOf, isBadInput, withinStack, type Compiled, type Finding } from "../../../base/index.ts";
import type { Blueprint, Blueprints, Translator } from "../blueprint.ts";
import { isDotNetName } from "../runtime/kit.ts";
import { toolNames } from "../runtime/tools.ts";
import { constantText } from "./arguments.ts";
import { Block } from "./block.ts";
import { statements, stepMethods } from "./calls.ts";
import { Draft } from "./draft.ts";
import { SourceFile, spliced, type Text } from "./source-file.ts";
import { Survey } from "./survey.ts";
import { checkCorrelations, checkSurvivors } from "./survivors.ts";
import { bare, childrenOf, isFunctionLiteral, memberName, rootOf, type FunctionLiteral } from "./syntax.ts";
import { isTame } from "./tameness.ts";

const usage = "Write it at the top of its file, as `export default orchestration(async (flow) => { … })`.";

/** Compiles the orchestrations in the files of one module, as its builder comes to them. */
export class ModuleTranslator implements Translator {
  readonly #blueprints: Blueprint[] = [];
  readonly #findings: Finding[] = [];
  readonly #tameFiles = new Set<string>();

  translate(path: string, text: string): string | undefined {
    if (!/\borchestration\b/.test(text) || !/["']waybill["']/.test(text)) return undefined;
    try {
      return withinStack("The module", { file: path }, () => this.#translate(path, text));
    } catch (error) {
      if (!isBadInput(error)) throw error;
      this.#findings.push(findingOf(error));
      return undefined;
    }
  }

  #translate(path: string, text: string): string | undefined {
    const file = this.#parse(path, text);
    if (!file) return undefined;
    const surveys = new Map<Node, Survey>();
    const replacements: [Node, Text][] = [];
    for (const call of definitionsIn(file.program, file)) {
      file.recovering(() => {
        const [names, body] = [namesOf(call, file), bodyOf(call, file)];
        const survey = new Survey(file, body, { steps: stepMethods, tools: toolNames });
        const draft = new Draft(file, survey, body);
        surveys.set(call, survey);
        if (file.findings.length === 0) this.#blueprints.push(blueprintOf(body, names, draft));
        const pieces = draft.pieces.flatMap((piece) => [...piece, ",\n"]);
        replacements.push([
          call,
          ["({ code: [\n", ...pieces, `], classes: () => [${classesIn(body, file).join(", ")}] })`],
        ]);
      });
    }
    this.#findings.push(...file.findings);
    if (isTame(file, surveys)) this.#tameFiles.add(path);
    return file.findings.length > 0 ? undefined : file.print(spliced({ start: 0, end: text.length }, replacements));
  }

  finish(entry: string, imports: Blueprints["imports"]): Compiled<Blueprints> {
    const findings = [...this.#findings];
    // Files are read in any order, and a deployment is named by its content.
    const all = this.#blueprints.toSorted((a, b) => Number(a.file > b.file) - Number(a.file < b.file));
    if (findings.length === 0 && !all.some(({ file, names }) => file === entry && names.includes("default"))) {
      const message = `Its default export is not an orchestration. Import \`orchestration\` from "waybill". ${usage}`;
      findings.push({ code: "flow.definition", kind: "invalid", message, file: entry, line: 1 });
    }
    const files = [entry, ...Object.values(imports).flatMap((each) => Object.values(each))];
    const value = { entry, all, imports, isTame: files.every((path) => this.#tameFiles.has(path)) };
    return { value: findings.length > 0 ? undefined : value, findings };
  }

  #parse(file: string, text: string): SourceFile | undefined {
    try {
      return new SourceFile(file, text);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      const { line, column } = (error as SyntaxError & { loc: { line: number; column: number } }).loc;
      const message = error.message.replace(/\.? \(\d+:\d+\)$/, ".");
      this.#findings.push({ code: "module.build", kind: "invalid", message, file, line, column: column + 1 });
      return undefined;
    }
  }
}

function definitionsIn(node: Node, file: SourceFile): CallExpression[] {
  if (node.type === "CallExpression") {
    const { from, declaration } = file.bindings.of(rootOf(node.callee)) ?? {};
    const imported =
      declaration?.type === "ImportSpecifier" ? file.excerpt(declaration.imported) : memberName(node.callee);
    if (from === "waybill" && imported === "orchestration") return [node];
  }
  return childrenOf(node).flatMap((child) => definitionsIn(child, file));
}

function bodyOf(call: CallExpression, file: SourceFile): FunctionLiteral {
  const [body, extra] = call.arguments;
  if (!isFunctionLiteral(body) || body.generator || extra) throw file.refusal("definition", call, usage);
  const [flow] = body.params;
  if (flow && flow.type !== "Identifier")
    throw file.refusal("escaping-flow", flow, "`flow` cannot be taken apart. Name it, and call its methods on it.");
  return body;
}

function namesOf(call: CallExpression, file: SourceFile): string[] {
  const { program, bindings } = file;
  const constants = bindings.declaredIn(program).filter(({ id }) => bindings.valueOf(id) === call);
  const isDefault = program.body.some(
    (each) => each.type === "ExportDefaultDeclaration" && bindings.valueOf(bare(each.declaration)) === call,
  );
  if (constants.length === 0 && !isDefault) throw file.refusal("definition", call, usage);
  return [...constants.map(({ id }) => id.name), ...(isDefault ? ["default"] : [])];
}

function blueprintOf(definition: FunctionLiteral, names: readonly string[], draft: Draft): Blueprint {
  const { file, survey, inputs, result } = draft;
  const label = file.label(definition, "body");
  const around = { isInLoop: false, isConditional: false, isInParallel: false, isAtomic: false };
  const outside = new Block(draft, { ...around, targets: new Map(), result }, label);
  const [flow, ...parameters] = definition.params;
  const body = statements.body(definition, label, outside, { result }, (block) =>
    statements.bind(parameters, ["...(", inputs, " ?? [])"], block.declare(definition, flow)),
  );
  for (const { id, binding, role } of file.bindings.within(definition))
    if (role === "writes" && binding.isConstant)
      file.report("syntax", id, `${id.name} is a constant. Declare it with \`let\`.`);
  checkSurvivors(definition, draft);
  checkCorrelations(definition, draft);
  const messageTypes = survey.toolCalls.flatMap(({ method, node }) => {
    const type = method === "message" && node.arguments[0] ? constantText(node.arguments[0], file) : undefined;
    return type === undefined ? [] : [{ ...file.label(node), type }];
  });
  const csharp = survey.toolCalls.flatMap(({ method, node }) => {
    if (method !== "csharp") return [];
    const code = node.arguments[0] && constantText(node.arguments[0], file);
    if (code === undefined)
      file.report(
        "not-constant",
        node,
        "The C# must be known at deployment. Write it in quotes, and pass values to it.",
      );
    return code === undefined ? [] : [{ ...file.label(node), code }];
  });
  const usesDotNet =
    draft.usesDotNet ||
    messageTypes.some(({ type }) => isDotNetName(type)) ||
    survey.toolCalls.some(({ method }) => method === "csharp" || method === "exception");
  const variables = draft.saved.map(({ binding, at, set }) => ({
    name: binding?.id.name,
    line: at.loc!.start.line,
    properties: set?.properties,
  }));
  return { file: file.path, names, body, isActivated: draft.isActivated, variables, messageTypes, csharp, usesDotNet };
}

/** The names after `new` and `instanceof` that belong to the module. */
function classesIn(node: Node, file: SourceFile): string[] {
  const isTest = node.type === "BinaryExpression" && node.operator === "instanceof";
  const named = isTest ? node.right : node.type === "NewExpression" ? node.callee : undefined;
  const isPath = named !== undefined && /^[\w$.]+$/.test(file.excerpt(named));
  const own = isPath && file.bindings.of(rootOf(named))?.scope === file.program ? [file.excerpt(named)] : [];
  return [...new Set([...own, ...childrenOf(node).flatMap((child) => classesIn(child, file))])];
}
