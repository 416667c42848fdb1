// The calls of `flow` that become steps. To add one that runs an artifact, see ../runtime/operations.ts.
import type { Undoing } from "../blueprint.ts";
import { operations } from "../runtime/operations.ts";
import type { Node } from "@babel/types";
import { Arguments } from "./arguments.ts";
import type { Block } from "./block.ts";
import { ask, correlate, delay, listen, receive, reply, request, send } from "./exchanges.ts";
import { Expressions, unsplittable } from "./expressions.ts";
import { portIn } from "./ports.ts";
import { Statements } from "./statements.ts";
import type { FlowCall } from "./syntax.ts";
import { Variable, type Code } from "./variables.ts";

type Lower = (given: Arguments) => Code;

const expressions = new Expressions(lowerCall);
export const statements = new Statements(expressions);

const lowerings: Readonly<Record<string, Lower>> = {
  receive,
  send,
  request,
  ask,
  response: receive,
  reply,
  correlate,
  delay,
  listen: (given) => listen(given, (trigger) => new Arguments(trigger, given.block, expressions)),
  parallel,
  each: forEach,
  scope,
  onCompensate,
  compensate,
  run,
  call: invoke,
  start: invoke,
  suspend: halt,
  terminate: halt,
  ...Object.fromEntries(Object.keys(operations).map((name) => [name, operation])),
};

export const stepMethods: readonly string[] = Object.keys(lowerings);

const mayPrecedeActivation = ["correlate", "scope", "parallel"];

function lowerCall(call: FlowCall, block: Block): Code {
  try {
    return lowerings[call.method]!(new Arguments(call, block, expressions));
  } finally {
    block.draft.hasActed ||= !mayPrecedeActivation.includes(call.method);
  }
}

function parallel(given: Arguments): Code {
  const { block } = given;
  const { draft } = block;
  const branches = given
    .expect("branch, ...more")
    .map((node) => ({ node: given.callback(node!), result: given.result() }));
  const before = draft.hasActed;
  let after = before;
  const steps = branches.map(({ node, result }, place) => {
    draft.hasActed = before;
    const step = statements.body(node, draft.file.label(node, `branch ${place + 1}`), block, {
      result,
      isInParallel: true,
    });
    after ||= draft.hasActed;
    return step;
  });
  draft.hasActed = after;
  block.addStep({ ...given.label("Parallel"), kind: "parallel", steps }, given.needs);
  return [block.keep(given.call.node, ["[", ...branches.flatMap(({ result }) => [result, ","]), "]"])];
}

function forEach(given: Arguments): Code {
  const { block, call } = given;
  const { draft } = block;
  const [itemsNode, bodyNode, optionsNode] = given.expect("items, body, options?");
  const [callback, options] = [given.callback(bodyNode!, 2), given.options(optionsNode, ["name", "concurrency"])];
  const label = given.label(`For each of ${draft.file.excerpt(itemsNode!)}`, options);
  const items = given.value(itemsNode!);
  block.assign(items, ["[...", items, "]"]);
  const concurrency = options.has("concurrency") ? given.value(options.get("concurrency")!).slot : undefined;
  const results = block.keep(call.node, ["[]"]);
  const index = given.result();

  const round = block.inner(label, { isInLoop: true, isConditional: true, isInParallel: true });
  const result = round.temporary(call.node);
  const begin = (inner: Block): void =>
    statements.bind(callback.params, [items, "[", index, "], ", index], inner.declare(callback));
  round.addStep(statements.body(callback, label, round, { result }, begin));
  round.addCode([results, "[", index, "] = ", result]);
  const body = round.finish();
  const own = draft.saved.filter(({ born }) => born >= index.born).map(({ slot }) => slot!);
  block.addStep({ ...label, kind: "each", items: items.slot!, concurrency, own, body }, given.needs);
  return [results];
}

function scope(given: Arguments): Code {
  const { block } = given;
  const { draft } = block;
  const [name, callback, optionsNode] = given.expect("name, body, options?");
  const options = given.options(optionsNode, [
    "timeout",
    "atomic",
    "retries",
    "synchronized",
    "catch",
    "compensation",
    "compensates",
  ]);
  const label = given.label(given.text(name!));
  const isAtomic = given.flag(options.get("atomic"));
  if (isAtomic && block.around.isAtomic)
    throw given.refusal(given.call.node, "It is inside an atomic scope already. Remove `atomic`.", "atomic");
  const timeout = options.has("timeout") ? given.time(options.get("timeout")!).slot : undefined;
  const result = given.result();
  const start = ++draft.clock;
  const body = statements.body(given.callback(callback!), label, block, {
    result,
    isAtomic: isAtomic || block.around.isAtomic,
  });
  const outer = new Set(
    draft.file.bindings.within(callback!).flatMap(({ binding }) => draft.variables.get(binding) ?? []),
  );
  const shared = [...outer].filter(({ born }) => born < start).map((variable) => draft.slotOf(variable));
  const shares = isAtomic || given.flag(options.get("synchronized")) ? shared : undefined;
  if (isAtomic && options.has("catch"))
    throw given.refusal(
      options.get("catch")!,
      "An atomic scope cannot catch. Put a scope around it that does.",
      "atomic",
    );
  const handlers = [...given.options(options.get("catch"))].map(([type, node]) => {
    const [handler, error] = [given.callback(node, 1), given.result()];
    draft.usesDotNet ||= type !== "*";
    const begin = (inner: Block): void => statements.bind(handler.params, [error], inner.declare(handler));
    const step = statements.body(
      handler,
      draft.file.label(node, `catch ${type}`),
      block,
      { result, isConditional: true },
      begin,
    );
    return { type, error: error.slot!, body: step };
  });
  const compensation = options.has("compensation")
    ? undoing(options.get("compensation")!, label.name, given)
    : undefined;
  const [retries, compensates] = [
    given.flag(options.get("retries"), true),
    given.flag(options.get("compensates"), true),
  ];
  const details = { timeout, isAtomic, retries, compensates, shares, handlers, compensation };
  block.addStep({ ...label, kind: "scope", body, ...details }, given.needs);
  return [result];
}

function onCompensate(given: Arguments): Code {
  const [name, callback] = given.expect("name, undo");
  const label = given.label(given.text(name!));
  given.block.addStep(
    { ...label, isTraced: false, kind: "compensation", ...undoing(callback!, label.name, given) },
    given.needs,
  );
  return ["undefined"];
}

/** Its body sees variables as a closure would: those of a loop as they were in its round, and others as they are. */
function undoing(callback: Node, name: string, given: Arguments): Undoing {
  const { block } = given;
  const { draft } = block;
  const used = new Set(draft.usesIn([callback]).map(({ variable }) => variable));
  const copied = [...used].filter(({ isInLoop }) => isInLoop);
  for (const variable of used) if (!variable.isInLoop) variable.lastUse = Infinity;
  const sources = copied.map((variable) => draft.slotOf(variable));
  const copies = copied.map(({ at, binding, set }) => {
    const copy = new Variable(at, binding, true, draft.clock);
    const slot = draft.slotOf(copy);
    return Object.assign(copy, { set: set && { ...set, slot } });
  });
  const install = (variables: Variable[]): void =>
    variables.forEach((each) => draft.variables.set(each.binding!, each));
  install(copies);
  const around = { result: undefined, isConditional: true, isAtomic: false };
  const body = statements.body(given.callback(callback), given.label(`Compensate ${name}`), block, around);
  install(copied);
  const kept = copies.map(({ slot }, place) => ({ from: sources[place]!, to: slot! }));
  given.needs.push(...copied);
  return { body: { ...body, isTraced: true }, kept };
}

function compensate(given: Arguments): Code {
  const target = given.text(given.expect("name?")[0]);
  given.block.addStep({ ...given.label("Compensate"), kind: "compensate", target });
  return ["undefined"];
}

function run(given: Arguments): Code {
  const { block } = given;
  const { draft } = block;
  const [name, work, options] = given.expect("name, work, options?");
  const label = given.label(given.text(name!));
  const waiting = [work, options].find((node) => draft.survey.waitsIn(node));
  if (waiting) throw unsplittable(waiting, block);
  const assigned = draft.file.bindings
    .within(work!)
    .find(({ role, binding }) => role === "writes" && draft.variables.has(binding));
  if (assigned) {
    const message = `The work of flow.run may be repeated, so it cannot assign to ${assigned.id.name}. Return the value, and assign the result of \`await flow.run(…)\`.`;
    throw given.refusal(assigned.id, message, "assignment-in-run");
  }
  const result = given.result();
  const code = draft.addExpression(["[(", work!, "), (", options ?? "undefined", ")]"]);
  block.addStep({ ...label, kind: "task", code, result: result.slot! }, given.needs);
  return [result];
}

function invoke(given: Arguments): Code {
  const { block, call } = given;
  const [target] = given.expect("orchestration, ...inputs");
  const callee = given.orchestration(target!);
  const inputs = given.list(call.node.arguments.slice(1)).slot!;
  const ports = call.node.arguments.slice(1).map((each) => portIn(each, given) ?? null);
  const name = typeof callee === "string" ? callee : block.draft.file.excerpt(target!);
  block.draft.usesDotNet ||= typeof callee === "string";
  // An import that nothing used would be left out of the build.
  const code = block.draft.addExpression([target!]);
  if (call.method === "start") {
    block.addStep({ ...given.label(`Start ${name}`), kind: "start", callee, inputs, ports }, given.needs);
    return ["undefined"];
  }
  const result = given.result();
  block.addStep(
    { ...given.label(`Call ${name}`), kind: "call", callee, code, inputs, ports, result: result.slot! },
    given.needs,
  );
  return [result];
}

function halt(given: Arguments): Code {
  const kind = given.call.method as "suspend" | "terminate";
  const reason = given.value(given.expect("reason")[0]!).slot!;
  given.block.addStep({ ...given.label(kind === "suspend" ? "Suspend" : "Terminate"), kind, reason }, given.needs);
  return ["undefined"];
}

function operation(given: Arguments): Code {
  const { method, node } = given.call;
  const { usage, verb } = operations[method]!;
  const artifact = given.text(given.expect(usage)[0]!);
  const inputs = given.list(node.arguments.slice(1)).slot!;
  const result = given.result();
  const step = { kind: "operation", operation: method, artifact, inputs, result: result.slot! } as const;
  given.block.addStep({ ...given.label(`${verb} ${artifact}`), ...step }, given.needs);
  return [result];
}
