import type { Message } from "../../messages/index.ts";
import type { XmlElement } from "../../xml/index.ts";
import { returnAddressOf } from "../engine/receiving.ts";
import type { Receive, Shape } from "../model.ts";
import { correlate, usesOf, type Use } from "./correlations.ts";
import { raise } from "./faults.ts";
import { flag, invalid, nameIn, unsupported } from "./names.ts";
import { addressed, operationKey } from "./partner-links.ts";
import { decode, encode, faultNameKey, messageOf } from "./payloads.ts";
import { addRequest, lineOf, removeRequest } from "./requests.ts";
import { checkRivals, whileWaiting } from "./rivals.ts";
import type { Site } from "./site.ts";
import { gather, rootIn, scatter } from "./transfers.ts";

/** A message is taken before it is looked at, so that a fault in it can be caught and its sender answered. */
export interface Reception {
  readonly trigger: Receive;
  readonly accept: Shape;
}

export function compileReceive(element: XmlElement, site: Site): Shape {
  return whileWaiting(element, site, (isWaiting) => {
    const { trigger, accept } = compileReception(element, flag(element, "createInstance") ?? false, site, isWaiting);
    return site.sequence(element, [trigger, accept]);
  });
}

/** Of a `receive`, an `onMessage` or an `onEvent`. */
export function compileReception(element: XmlElement, activates: boolean, site: Site, isWaiting?: number): Reception {
  const { link, operation } = addressed(element, "own", site);
  const { ports, definitions } = site.build;
  const { input, output, name } = operation;
  const written = usesOf(element, input.type, site);
  // The engine initiates the sets of a start activity as it takes the message.
  const uses = written.map((use) => (activates && use.initiate === "yes" ? { ...use, initiate: "join" } : use));
  const follows = activates ? [] : routingOf(element, uses, site);
  const initializes = activates ? uses.filter(({ initiate }) => initiate === "join") : [];
  const keep = scatter(element, "variable", input.type, site);
  const line = output && lineOf(element, link.name, name, site);
  const held = site.allocate();
  const waiter = isWaiting === undefined || activates ? undefined : { isWaiting, link, operation: name, follows };
  if (waiter) site.build.waiters.push(waiter);

  const promoted = [...follows, ...initializes];
  ports.offer(
    link,
    operation,
    (documents, root) => {
      if (promoted.length === 0) return [];
      const parts = decode(input, documents.tree, root, definitions.schemas);
      return promoted.flatMap(({ set, valuesIn }) =>
        valuesIn(documents, parts).map((value, place): [string, string] => [set.properties[place]!, value]),
      );
    },
    element,
  );
  const trigger: Receive = {
    ...site.traced(element),
    kind: "receive",
    port: link.inbound,
    boundPort: link.inbound.settings.name,
    operation: name,
    role: output ? "request" : "one-way",
    keepsCaller: true,
    activates,
    filter: [[{ property: operationKey, operator: "==", type: "text", value: name }]],
    initializes: initializes.map(({ set }) => set),
    follows: follows.map(({ set }) => set),
    accept(env, message) {
      env.values[held] = message;
      return (property) => message.context.text(property) ?? "";
    },
  };
  const accept = site.signal(element, (env) => {
    const message = env.values[held] as Message;
    if (isWaiting !== undefined) env.values[isWaiting] = null;
    const earlier = line?.find(env);
    const caller = returnAddressOf(message);
    if (line && JSON.stringify(earlier?.caller) !== JSON.stringify(caller)) {
      addRequest(env, { ...line.of(env), caller });
      if (earlier) raise("conflictingRequest", `An earlier request for ${name} has had no reply.`);
    }
    const parts = decode(input, site.documents(env).tree, rootIn(message, env, site), definitions.schemas);
    if (waiter) checkRivals(waiter, env, parts, site);
    correlate(uses, env, parts, site);
    keep(env, parts);
    env.values[held] = null;
  });
  return { trigger, accept };
}

function starts(activity: XmlElement): boolean {
  return (activity.is("onMessage") ? activity.parent! : activity).attribute("createInstance") === "yes";
}

/** The correlations by which a message finds the instance that waits for it. */
function routingOf(element: XmlElement, uses: readonly Use[], { build }: Site): readonly Use[] {
  const following = uses.filter(({ initiate }) => initiate === "no");
  if (following.length > 0) return following;
  const initiating = build.process
    .descendants("correlation")
    .filter((each) => /yes|join/.test(each.attribute("initiate") ?? ""));
  const initiatedBy = (counts: (other: XmlElement) => boolean): Use[] =>
    uses.filter((use) =>
      initiating.some((other) => other !== use.element && other.attribute("set") === use.set.name && counts(other)),
    );
  const initiatedEarlier = initiatedBy((other) => other.line! < element.line! || starts(other.parent!.parent!));
  const initiated = initiatedEarlier.length > 0 ? initiatedEarlier : initiatedBy(() => true);
  if (initiated.length > 0) return initiated;
  const remedy = "No message could find its instance. Give it a correlation set that an earlier activity initiates.";
  return unsupported(element, `<${element.local}> with neither createInstance nor a correlation to follow`, remedy);
}

export function compileReply(element: XmlElement, site: Site): Shape {
  const { link, operation } = addressed(element, "own", site);
  const { name, output, faults } = operation;
  if (!output) return invalid(element, `The operation ${name} is one-way, so it has no reply.`, name);
  const faultName = nameIn(element, "faultName")?.local;
  const fault = faults.find((each) => each.name.local === faultName);
  if (faultName !== undefined && !fault)
    invalid(element, `The operation ${name} has no fault ${faultName}.`, faultName);
  const payload = fault ? { type: fault.type, wrapper: undefined } : output;
  const content = gather(element, "variable", payload.type, site);
  const uses = usesOf(element, payload.type, site);
  const line = lineOf(element, link.name, name, site);
  const send: Shape = {
    ...site.traced(element),
    kind: "send",
    port: link.inbound,
    operation: name,
    role: "response",
    initializes: [],
    follows: [],
    message(env) {
      if (!line.find(env)) raise("missingRequest", `No request for ${name} waits for a reply.`);
      const parts = content(env);
      correlate(uses, env, parts, site);
      const message = messageOf(encode(payload, parts));
      if (faultName !== undefined) message.context.write(faultNameKey, faultName);
      return message;
    },
    caller: (env) => line.find(env)!.caller,
  };
  return site.sequence(element, [send, site.signal(element, (env) => removeRequest(env, line.find(env)))]);
}
