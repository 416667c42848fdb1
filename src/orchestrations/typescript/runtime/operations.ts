// The calls of `flow` that run an artifact of the application. One more needs an entry here and a method in ../api.ts.
import type { Compiled } from "../../../base/index.ts";
import type { MessageMap } from "../../../maps/index.ts";
import { bodyOf, Context } from "../../../messages/index.ts";
import { failingAs } from "../../xlang/language.ts";
import { atHand } from "../../engine/values.ts";
import type { Env } from "../../model.ts";
import type { Kit } from "./kit.ts";
import { MessageValue, typeKey } from "./message.ts";
import { rulesOperation } from "./rules.ts";

export interface Linked {
  /** It may never return, or it calls the node's services, so its orchestration runs in a worker. */
  readonly runsUserCode: boolean;
  /** `inputs` are the call's arguments after the first. */
  readonly run: (inputs: unknown[], env: Env) => Promise<unknown>;
}

export interface Operation {
  /** Its arguments, of which the first names the artifact. One that may be left out ends in `?`. */
  readonly usage: string;
  /** With the artifact's name after it, it names the shape. */
  readonly verb: string;
  /** At deployment. `from` is the file that names the artifact. */
  link(artifact: string, from: string, kit: Kit): Compiled<Linked> | Promise<Compiled<Linked>>;
}

const transformFailure = "Microsoft.XLANGs.BaseTypes.TransformationFailureException";
const pipelineFailure = "Microsoft.XLANGs.Pipeline.XLANGPipelineManagerException";

export const operations: Readonly<Record<string, Operation>> = {
  transform: {
    usage: "map, source, ...more",
    verb: "Transform with",
    link: async (name, from, kit) =>
      linked(await kit.surroundings.maps.find(name, from), async (map, inputs, env) => {
        if (map.targetTypes.length > 1) throw new TypeError(`${name} gives several messages. Use flow.transformAll.`);
        return (await transform(map, inputs, env, kit))[0];
      }),
  },
  transformAll: {
    usage: "map, source, ...more",
    verb: "Transform with",
    link: async (name, from, kit) =>
      linked(await kit.surroundings.maps.find(name, from), (map, inputs, env) => transform(map, inputs, env, kit)),
  },
  rules: rulesOperation,
  disassemble: {
    usage: "pipeline, message",
    verb: "Disassemble with",
    link(name, from, kit) {
      const { pipelines } = kit.surroundings;
      return linked(pipelines.receive({ use: pipelines.interpret(name), from }), async (pipeline, [input], env) => {
        const { context, parts } = MessageValue.outgoing(input);
        const documents: MessageValue[] = [];
        await failingLike(input, pipelineFailure, () =>
          pipeline.receive({ context: context.demoted(), parts }, env.run, async ({ message, error }) => {
            if (error !== undefined) throw error;
            documents.push(new MessageValue(await atHand(message, env.run.limits), undefined, kit));
          }),
        );
        return documents;
      });
    },
  },
  assemble: {
    usage: "pipeline, messages",
    verb: "Assemble with",
    link(name, from, kit) {
      const { pipelines } = kit.surroundings;
      return linked(pipelines.send({ use: pipelines.interpret(name), from }), async (pipeline, [inputs], env) => {
        const messages = [inputs].flat().map((each) => MessageValue.outgoing(each));
        const sent =
          messages.length > 0
            ? await failingLike([inputs].flat()[0], pipelineFailure, () => pipeline.sendAll(messages, env.run))
            : undefined;
        if (!sent) throw new Error(`The pipeline ${name} ${messages.length > 0 ? "gave" : "was given"} no message.`);
        const context = sent.context.demoted().remove(typeKey);
        return new MessageValue(await atHand({ context, parts: sent.parts }, env.run.limits), undefined, kit);
      });
    },
  },
};

function isDotNet(message: unknown): boolean {
  return MessageValue.contentsOf(MessageValue.expect(message)).kind?.dotNet !== undefined;
}

/** With a message of a .NET type, it fails with the exception that an .odx would get. */
function failingLike<T>(message: unknown, exception: string, work: () => Promise<T>): Promise<T> {
  return isDotNet(message) ? failingAs(exception, work) : work();
}

function linked<Artifact extends { readonly runsUserCode: boolean }>(
  { value, findings }: Compiled<Artifact>,
  run: (artifact: Artifact, inputs: unknown[], env: Env) => Promise<unknown>,
): Compiled<Linked> {
  return {
    findings,
    value: value && { runsUserCode: value.runsUserCode, run: (inputs, env) => run(value, inputs, env) },
  };
}

async function transform(map: MessageMap, inputs: unknown[], { run }: Env, kit: Kit): Promise<MessageValue[]> {
  const sources = inputs.map((input) => MessageValue.expect(input).bytes);
  const made = await failingLike(inputs[0], transformFailure, async () => map.transform(sources, run));
  return made.map((bytes, place) => {
    const type = map.targetTypes[place] ?? "";
    const dotNetName = isDotNet(inputs[0]) ? kit.surroundings.catalog.byMessageType(type)?.typeName : undefined;
    const kind = kit.kind(dotNetName ?? type);
    const contentType = kind?.format === "json" ? "application/json" : "text/xml";
    return new MessageValue(
      { context: new Context(), parts: [{ name: "body", body: bodyOf(bytes), contentType }] },
      kind,
      kit,
    );
  });
}
