import type { Compiled, Place } from "../../base/index.ts";
import { DotNetException, type Expression, type Hosted, type Type } from "../../dotnet/index.ts";
import { atHand, type HeldMessage } from "../engine/values.ts";
import type { Env } from "../model.ts";
import { xlangMessage } from "./contents.ts";
import type { Deferring, Reading } from "./expressions.ts";
import { failingAs } from "./language.ts";
import { currentOf, messageList, pipelineTypes, type MessageList } from "./library.ts";
import { MessageView } from "./message-view.ts";
import { refusal, unusable } from "./refusal.ts";
import { lookUp, type Site } from "./site.ts";
import { pathOf } from "./syntax.ts";

const manager = `${pipelineTypes}.XLANGPipelineManager`;
const failure = `${manager}Exception`;

/** The full name of a pipeline, if this is one. */
export function pipelineType(name: string, at: Place, { build, service }: Site): string | undefined {
  if (name.startsWith("Microsoft.BizTalk.DefaultPipelines.")) return name;
  return build.toolkit.fullNameOf("pipeline", name, service.namespace, at);
}

/** Finds pipelines by their type. One that the source names is checked now. */
function finder<T extends { runsUserCode: boolean }>(
  named: Expression,
  site: Site,
  compile: (request: { use: string; from: string }) => Compiled<T>,
): (type: Type) => T {
  const { build } = site;
  const known = new Map<string, Compiled<T>>();
  const find = (use: string): Compiled<T> => {
    if (!known.has(use)) known.set(use, compile({ use, from: site.service.file.path }));
    return known.get(use)!;
  };
  const name =
    named.kind === "typeof" ? pipelineType(build.toolkit.embedding.typeText(named.type), named.at, site) : undefined;
  const checked = name === undefined ? undefined : find(name);
  if (checked && !checked.value) throw unusable("pipeline", name!, checked.findings, named.at);
  build.runsUserCode ||= checked?.value!.runsUserCode ?? true;
  if (!checked) {
    // So that each is deployed with the application.
    const { sources, pipelines } = build.toolkit.options;
    for (const path of sources.paths()) if (/\.btp$/i.test(path)) pipelines.check(path);
  }
  return (type) => {
    const { value, findings } = find(type.name);
    if (!value) throw new DotNetException(failure, unusable("pipeline", type.name, findings, {}).message);
    return value;
  };
}

/** The calls of `XLANGPipelineManager`, which finish when their statement does, and an enumerator's `Current`. */
export function pipelineExpression(syntax: Expression, reading: Reading): Hosted | undefined {
  const { site } = reading;
  if (syntax.kind === "member") return currentExpression(syntax, site);
  const called = syntax.kind === "call" ? pathOf(syntax.target)?.join(".") : undefined;
  const isReceive = called === `${manager}.ExecuteReceivePipeline`;
  if (syntax.kind !== "call" || (!isReceive && called !== `${manager}.ExecuteSendPipeline`)) return undefined;
  const { embedding, options } = site.build.toolkit;
  const types = ["System.Type", ...(isReceive ? [] : [`${pipelineTypes}.SendPipelineInputMessages`]), xlangMessage];
  if (syntax.arguments.length !== types.length)
    throw refusal("arguments", `${called} takes ${types.length} arguments. Correct the call.`, syntax.at, called);
  const operands = types.map((type, index) => ({ syntax: syntax.arguments[index]!.value, type: embedding.get(type) }));
  const named = operands[0]!.syntax;
  reading.defers = true;

  if (isReceive) {
    const find = finder(named, site, (request) => options.pipelines.receive(request));
    const read = (env: Deferring, type: Type, { message }: MessageView): MessageList => {
      const [pipeline, documents] = [find(type), [] as HeldMessage[]];
      const run = (): Promise<void> =>
        pipeline.receive({ context: message.context.demoted(), parts: message.parts }, env.run, async (document) => {
          if (document.error !== undefined) throw document.error;
          documents.push(await atHand(document.message, env.run.limits));
        });
      env.afterwards.push(() => failingAs(failure, run));
      return messageList(documents);
    };
    return { type: embedding.get(`${pipelineTypes}.ReceivePipelineOutputMessages`), operands, read };
  }
  const find = finder(named, site, (request) => options.pipelines.send(request));
  const read = (env: Deferring, type: Type, { content }: MessageList, target: MessageView): void => {
    const pipeline = find(type);
    env.afterwards.push(async () => {
      if (content.messages.length === 0) throw new DotNetException(failure, "The pipeline was given no messages.");
      const sent = await failingAs(failure, () => pipeline.sendAll(content.messages, env.run));
      if (!sent) throw new DotNetException(failure, `The pipeline ${pipeline.name} gave no message.`);
      target.become(
        await atHand({ context: sent.context.demoted().remove("BTS.MessageType"), parts: sent.parts }, env.run.limits),
      );
    });
  };
  return { type: embedding.get("void"), operands, read };
}

function currentExpression({ name, target }: Expression & { kind: "member" }, site: Site): Hosted | undefined {
  const symbol = name === "Current" && target.kind === "name" ? lookUp(site, target.name) : undefined;
  if (symbol?.sort !== "variable" || symbol.type.name !== `${pipelineTypes}.SendPipelineInputEnumerator`)
    return undefined;
  const { embedding, contents } = site.build.toolkit;
  const untyped = { name, kind: { isMultiPart: false, parts: [] } };
  return {
    type: embedding.get(xlangMessage),
    operands: [{ syntax: target, type: symbol.type }],
    read: ({ run }: Env, list: MessageList) => new MessageView(currentOf(list).copy(), untyped, contents, run.limits),
  };
}
