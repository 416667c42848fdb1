import { describePlace } from "../../../base/index.ts";
import {
  shapesIn,
  type Delay,
  type Label,
  type Listen,
  type Process,
  type Receive,
  type Scope,
  type Send,
  type Shape,
  type ShapeOf,
} from "../../model.ts";
import type { ExportedContract, Lose } from "./contract.ts";
import { list, Names, plainName, tag, type Tag } from "./tags.ts";

const routingKeys = new Set(["BTS.MessageType", "BTS.Operation"]);
const opaqueKinds: Readonly<Partial<Record<Shape["kind"], string>>> = {
  action: "The code of an expression, an assignment, a transform or a throw.",
  task: "The work that it does outside the instance, and its retries.",
  suspend: "Suspending the instance, which BPEL cannot do.",
  start: "Starting another orchestration, which BPEL cannot do.",
  exit: "A break, continue or return, which BPEL does not have.",
};

/** Writes shapes as activities. What is compiled code becomes opaque, and is named as lost. */
export class ActivityWriter {
  readonly #contract: ExportedContract;
  readonly #lose: Lose;
  readonly #scopeNames = new Names<number>();
  /** The last `<invoke>` of each operation. */
  readonly #invokes = new Map<string, Tag>();
  /** The places of the shapes that the author wrote. An action that is only a part of one needs no activity. */
  readonly #written: ReadonlySet<string>;
  readonly #shapes: ReadonlyMap<number, Shape>;
  #latest: Tag | undefined;
  #isIsolated = false;

  constructor({ root }: Process, contract: ExportedContract, lose: Lose) {
    const all = shapesIn(root);
    this.#contract = contract;
    this.#lose = lose;
    this.#shapes = new Map(all.map((shape) => [shape.id, shape]));
    this.#written = new Set(all.filter(({ isTraced }) => isTraced).map(({ at }) => describePlace(at)));
  }

  /** As one activity. */
  activity(...shapes: readonly Shape[]): Tag {
    const tags = shapes.flatMap((shape) => this.#write(shape));
    return tags.length === 1 ? tags[0]! : (list("sequence", tags) ?? tag("empty"));
  }

  #write(shape: Shape): Tag[] {
    const tags = this.#tagsOf(shape);
    this.#latest = tags.at(-1) ?? this.#latest;
    return tags;
  }

  #tagsOf(shape: Shape): Tag[] {
    const named = nameOf(shape);
    switch (shape.kind) {
      case "sequence": {
        const inside = shape.shapes.flatMap((each) => this.#write(each));
        const isOnlyCode =
          inside.length === 0 && shape.isTraced && shapesIn(shape).some(({ kind }) => kind === "action");
        return isOnlyCode ? [this.#opaque(shape, opaqueKinds.action!)] : inside;
      }
      case "send":
        return [this.#send(shape)];
      case "receive":
        return shape.role === "response" ? this.#response(shape) : [this.#receive("receive", shape)];
      case "delay":
        return [tag("wait", named, this.#time(shape))];
      case "decide":
        return [this.#decide(shape)];
      case "loop":
        return [tag("while", named, this.#expression("condition", shape, "The condition."), this.activity(shape.body))];
      case "parallel":
        return [tag("flow", named, ...shape.shapes.map((each) => this.activity(each)))];
      case "each": {
        const last = this.#expression("finalCounterValue", shape, "The items of its rounds, and how many run at once.");
        const scope = tag("scope", {}, this.activity(shape.body));
        return [
          tag(
            "forEach",
            { ...named, counterName: "round", parallel: "yes" },
            tag("startCounterValue", {}, "1"),
            last,
            scope,
          ),
        ];
      }
      case "listen":
        return [this.#pick(shape)];
      case "scope":
        return this.#scope(shape);
      case "finally":
        return this.#finally(shape);
      case "compensate": {
        const target = shape.scope === undefined ? undefined : this.#scopeName(this.#shapes.get(shape.scope)!);
        return [tag(target ? "compensateScope" : "compensate", { ...named, target })];
      }
      case "terminate":
        this.#lose(shape, "The reason that it gives.");
        return [tag("exit", named)];
      default: {
        const isHelper = shape.kind === "action" && !shape.isTraced && this.#written.has(describePlace(shape.at));
        return isHelper ? [] : [this.#opaque(shape, opaqueKinds[shape.kind]!)];
      }
    }
  }

  #opaque(shape: Label, what: string): Tag {
    this.#lose(shape, what);
    return tag("opaqueActivity", nameOf(shape), tag("documentation", {}, describePlace(shape.at)));
  }

  #expression(name: string, shape: Label, what: string): Tag {
    this.#lose(shape, what);
    return tag(name, { opaque: "yes" });
  }

  #time(delay: Delay): Tag {
    return this.#expression("for", delay, "How long it waits.");
  }

  #send(shape: Send): Tag {
    const { attributes, variable, faultName, correlations } = this.#contract.exchange(shape);
    const common = { ...nameOf(shape), ...attributes };
    if (shape.role === "response")
      return tag("reply", { ...common, variable, faultName }, list("correlations", correlations));
    if (shape.role === "request") for (const each of correlations) each.attributes["pattern"] = "request";
    const invoke = tag("invoke", { ...common, inputVariable: variable }, list("correlations", correlations));
    this.#invokes.set(JSON.stringify(attributes), invoke);
    return invoke;
  }

  /** It becomes a part of the `<invoke>` of its request. */
  #response(shape: Receive): Tag[] {
    const { attributes, variable, correlations } = this.#contract.exchange(shape);
    const invoke = this.#invokes.get(JSON.stringify(attributes));
    if (!invoke) return [this.#opaque(shape, "Waiting for a response to a request that is sent elsewhere.")];
    if (invoke !== this.#latest)
      this.#lose(shape, "Going on between a request and its response. The invoke waits for it.");
    invoke.attributes["outputVariable"] = variable;
    for (const each of correlations) each.attributes["pattern"] = "response";
    const earlier = (invoke.content.pop() as Tag | undefined)?.content ?? [];
    if (earlier.length + correlations.length > 0)
      invoke.content.push(tag("correlations", {}, ...earlier, ...correlations));
    return [];
  }

  #receive(name: "receive" | "onMessage", shape: Receive, body?: Shape): Tag {
    const { attributes, variable, correlations } = this.#contract.exchange(shape);
    if (shape.filter.flat().some(({ property }) => !routingKeys.has(property))) this.#lose(shape, "Its filter.");
    const own = body ? {} : { ...nameOf(shape), createInstance: shape.activates ? "yes" : undefined };
    return tag(
      name,
      { ...own, ...attributes, variable },
      list("correlations", correlations),
      body && this.activity(body),
    );
  }

  #decide(shape: ShapeOf<"decide">): Tag {
    const [first, ...others] = shape.branches.map(({ isElse, body }, place) =>
      isElse && place > 0
        ? tag("else", {}, this.activity(body))
        : tag("elseif", {}, this.#expression("condition", shape, "The condition."), this.activity(body)),
    );
    return first ? tag("if", nameOf(shape), ...first.content, ...others) : tag("empty");
  }

  #pick(shape: Listen): Tag {
    const triggers = shape.branches.map(({ trigger }) => trigger).filter((trigger) => trigger.kind === "receive");
    if (shape.until || triggers.length === 0 || triggers.some(({ role }) => role === "response")) {
      const what = "What it listens for, as a pick takes only requests and alarms. Its branches are those of an if.";
      const branches = shape.branches.map(({ trigger, body }) => ({
        when: () => true,
        body: { ...shape, isTraced: false, kind: "sequence", shapes: [trigger, body] } as const,
      }));
      this.#lose(shape, what);
      return this.#decide({ ...shape, kind: "decide", branches });
    }
    const branches = shape.branches.map(({ trigger, body }) =>
      trigger.kind === "receive"
        ? this.#receive("onMessage", trigger, body)
        : tag("onAlarm", {}, this.#time(trigger), this.activity(body)),
    );
    const createInstance = triggers.some(({ activates }) => activates) ? "yes" : undefined;
    const inOrder = ["onMessage", "onAlarm"].flatMap((kind) => branches.filter(({ name }) => name === kind));
    return tag("pick", { ...nameOf(shape), createInstance }, ...inOrder);
  }

  #scopeName({ id, name }: Label): string {
    return this.#scopeNames.of(id, name);
  }

  #scope(shape: Scope): Tag[] {
    const { handlers, transaction, deadline, shares } = shape;
    const isRoot = this.#shapes.keys().next().value === shape.id;
    const isPlain = handlers.length === 0 && !deadline && !shares && !transaction?.compensation;
    if (isPlain && (isRoot || !(shape.isTraced || transaction))) return this.#write(shape.body);
    if (transaction?.atomic) this.#lose(shape, "That the scope is atomic. It is only isolated.");
    const isolates = shares !== undefined && !this.#isIsolated;
    if (isolates) this.#isIsolated = true;
    const body = this.activity(shape.body);
    if (handlers.length > 0) this.#lose(shape, "Which exceptions each of its handlers catches.");
    const catches = handlers.map((handler) => tag("catch", { faultName: "##opaque" }, this.activity(handler.body)));
    const alarm = deadline && this.#expression("for", shape, "The length of its time-out.");
    const timeout = tag("scope", {}, tag("throw", { faultName: "tns:timeout" }));
    const scope = tag(
      "scope",
      { name: this.#scopeName(shape), isolated: isolates ? "yes" : undefined },
      list("faultHandlers", catches),
      transaction?.compensation && tag("compensationHandler", {}, this.activity(transaction.compensation)),
      alarm && tag("eventHandlers", {}, tag("onAlarm", {}, alarm, timeout)),
      body,
    );
    if (isolates) this.#isIsolated = false;
    return [scope];
  }

  /** The cleanup is written once for each way in which the body can end. */
  #finally({ body, cleanup, onlyIfStopped }: ShapeOf<"finally">): Tag[] {
    const main = this.activity(body);
    const again = (): Tag => this.activity(cleanup);
    const onFault =
      !onlyIfStopped && tag("faultHandlers", {}, tag("catchAll", {}, tag("sequence", {}, again(), tag("rethrow"))));
    return [
      tag("scope", {}, onFault, tag("terminationHandler", {}, again()), main),
      ...(onlyIfStopped ? [] : [again()]),
    ];
  }
}

function nameOf({ name, isTraced }: Label): { name: string | undefined } {
  return { name: isTraced ? plainName(name) : undefined };
}
