import { bodyOf, mainBody, withBodyPart } from "../messages/index.ts";
import { headOf, wholeText } from "./bodies.ts";
import { badSettings, standardComponent } from "./component.ts";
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
      const [engine, { addPolicyTrace, contextFact, factsOf, startsLikeJson }] = await Promise.all([
        workshop.rules(),
        import("../rules/index.ts"),
      ]);
      const policy = engine.policy({ name: name!, version });
      const isJson = startsLikeJson(await headOf(mainBody(message), 1024));
      const given = isJson
        ? Buffer.from(await wholeText(message.parts[0], run.limits.treeBytes))
        : await readXml(message, run);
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
