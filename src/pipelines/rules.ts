import { bodyOf, mainBody, type Message, withBodyPart } from "../messages/index.ts";
import { headOf, wholeText } from "./bodies.ts";
import { badSettings, standardComponent } from "./component.ts";
import type { PipelineRun } from "./pipeline.ts";
import { text } from "./settings.ts";
import { converter } from "./step.ts";
import { readXml } from "./xml/reading.ts";

/** Runs a policy on each message. Its facts are the body, the context, and the tables that the policy names. */
export const rulesComponent = standardComponent({
  name: "rules",
  direction: "either",
  settings: { policy: text(), version: text(), type: text() },
  create({ policy: name, version, type }, workshop) {
    if (name === undefined) workshop.lacks("rules needs `policy`: the name of the policy to run.");
    if (version !== undefined && !/^\d+\.\d+$/.test(version))
      throw badSettings(`The version ${version} is not two numbers.`, 'Write it in quotes: version: "1.0".');

    const step = converter(async (message, run) => {
      const [engine, { addPolicyTrace, contextFact, factsOf }] = await Promise.all([
        workshop.rules(),
        import("../rules/index.ts"),
      ]);
      const policy = engine.policy({ name: name!, version });
      const given = await contentOf(message, run);
      const { facts, content } = factsOf({ content: given, type }, policy);
      const context = message.context.clone();
      const trace = engine.executeConnected(policy, [...facts, contextFact(context)]).trace();
      addPolicyTrace(context, trace);
      const changed = content();
      const result = { ...message, context };
      return changed === given ? result : withBodyPart(result, { body: bodyOf(changed), charset: "utf-8" });
    });
    return { ...step, isUserCode: true, promotes: "unknown" };
  },
});

async function contentOf(message: Message, run: PipelineRun): Promise<Buffer> {
  const isJson = /^[^\w<]*[[{]/.test((await headOf(mainBody(message), 1024)).toString("latin1"));
  return isJson ? Buffer.from(await wholeText(message.parts[0], run.limits.treeBytes)) : readXml(message, run);
}
