import { bodyOf, Context } from "../../../messages/index.ts";
import { factsOf, objectFact, type Policy, textSample } from "../../../rules/index.ts";
import type { Kit } from "./kit.ts";
import { MessageValue } from "./message.ts";
import type { Operation } from "./operations.ts";

interface Given {
  readonly facts: readonly unknown[];
  readonly changed: () => unknown;
}

/** `flow.rules`. The policy need not be deployed yet, as it has a life of its own. */
export const rulesOperation: Operation = {
  usage: "policy, fact, ...more",
  verb: "Call rules",
  async link(title, _from, kit) {
    const [, name = title, version] = /^(.+) (\d+\.\d+)$/.exec(title) ?? [];
    const engine = await kit.surroundings.rules();
    const run = async (inputs: unknown[]): Promise<unknown[]> => {
      const policy = engine.policy({ name, version });
      const given = inputs.map((input) =>
        input instanceof MessageValue ? messageFacts(input, policy, kit) : objectFacts(input),
      );
      engine.executeConnected(
        policy,
        given.flatMap(({ facts }) => facts),
      );
      return given.map(({ changed }) => changed());
    };
    return { value: { runsUserCode: true, run }, findings: engine.catalog.warningsOnCalling(name) };
  },
};

function messageFacts(message: MessageValue, policy: Policy, kit: Kit): Given {
  const { held, kind } = MessageValue.contentsOf(message);
  const type = kind?.format === "json" && policy.objectTypes.includes(kind.name) ? kind.name : undefined;
  const sample = textSample(message.text, type);
  const { facts, content } = factsOf(sample, policy);
  const changed = (): unknown => {
    const after = content();
    if (after === sample.content) return message;
    const part = { ...held.parts[0]!, body: bodyOf(after), charset: "utf-8" };
    return message.withPart(part.name, new MessageValue({ context: new Context(), parts: [part] }, kind, kit));
  };
  return { facts, changed };
}

/** The rules change a copy, so a step that runs again starts from the same facts. */
function objectFacts(input: unknown): Given {
  const copy = structuredClone(input) as Record<string, unknown>;
  const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;
  if (!isObject(copy) || Array.isArray(copy) || !Object.values(copy).flat().every(isObject))
    throw new TypeError("A fact is a message, or objects by their type: { Customer: customer, Line: lines }.");
  const facts = Object.entries(copy).flatMap(([type, values]) =>
    [values].flat().map((value) => objectFact(type, value as object)),
  );
  return { facts, changed: () => copy };
}
