import type { XmlElement } from "../../xml/index.ts";
import { addressProperty, settingsOf } from "../engine/ports.ts";
import { Data } from "../engine/values.ts";
import type { Port, Receive, Shape } from "../model.ts";
import { correlate, usesOf } from "./correlations.ts";
import type { Operation, Payload } from "./definitions.ts";
import { faultIn, language, raise, type FaultReply, type Parts } from "./faults.ts";
import { invalid, listed } from "./names.ts";
import { addressed } from "./partner-links.ts";
import { decode, encode, faultInReply, messageOf } from "./payloads.ts";
import type { Site } from "./site.ts";
import { gather, rootIn, scatter } from "./transfers.ts";

/** The call itself, without the handlers that an invoke may have. */
export function compileCall(element: XmlElement, site: Site): Shape {
  const { link, operation } = addressed(element, "partner", site);
  const { name, input, output, action } = operation;
  if (!output && (element.attribute("outputVariable") ?? listed(element, "fromPart")[0]))
    invalid(element, `The operation ${name} is one-way, so nothing comes back.`, name);
  const role = output ? "request" : "one-way";
  const port = link.outbound.get(role)!;
  const content = gather(element, "inputVariable", input.type, site);
  const uses = usesOf(element, input.type, site);
  const send: Shape = {
    ...site.traced(element),
    kind: "send",
    port,
    operation: name,
    role,
    initializes: [],
    follows: [],
    message(env) {
      const { isDynamic, writes } = settingsOf(env, port);
      if (isDynamic && !writes[addressProperty]) raise("uninitializedPartnerRole", `${link.name} has no address yet.`);
      const parts = content(env);
      correlate(uses, env, parts, site);
      const message = messageOf(encode(input, parts));
      if (action !== undefined) message.context.write("WCF.Action", action);
      return message;
    },
  };
  const wake = uses.length > 0 && site.signal(element, () => {});
  return site.sequence(element, [send, wake, output && compileResponse(element, operation, output, port, site)]);
}

function compileResponse(element: XmlElement, operation: Operation, output: Payload, port: Port, site: Site): Shape {
  const { schemas } = site.build.definitions;
  const uses = usesOf(element, output.type, site, "response");
  const keep = scatter(element, "outputVariable", output.type, site);
  const held = site.allocate();
  const receive: Receive = {
    ...site.label(element),
    kind: "receive",
    port,
    boundPort: port.settings.name,
    operation: operation.name,
    role: "response",
    activates: false,
    filter: [[]],
    initializes: [],
    follows: [],
    // An instance that is suspended for what is refused here calls again when it is resumed.
    refuse(env, reply): FaultReply | undefined {
      const { tree } = site.documents(env);
      let fault;
      try {
        const root = rootIn(reply, env, site);
        fault = root === undefined ? undefined : faultInReply(operation, reply, tree, root, schemas);
        if (!fault) env.values[held] = new Data(decode(output, tree, root, schemas));
      } catch (error) {
        fault = faultIn(language.caught(error));
      }
      return fault && { kind: "fault", name: fault.name.local, message: fault.reason, reply, fault };
    },
    accept: () => () => undefined,
  };
  const accept = site.signal(element, (env) => {
    const parts = (env.values[held] as Data<Parts>).content;
    correlate(uses, env, parts, site);
    keep(env, parts);
    env.values[held] = null;
  });
  return site.sequence(element, [receive, accept]);
}
