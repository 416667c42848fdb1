import { expect } from "vitest";
import type { BoundOrchestration, SendPort } from "../../applications/index.ts";
import { blocks } from "../../base/index.ts";
import * as parts from "../../hosts/test-support/parts.ts";
import { Rig } from "../../hosts/test-support/rig.ts";
import { bodyOf, Context, mainBody, type Message } from "../../messages/index.ts";
import { document, project } from "./project.ts";

export const textOf = (message: Message) => mainBody(message).bytes!.toString();
export const messageOf = (text: string): Message => ({
  context: new Context(),
  parts: [{ name: "body", body: bodyOf(text) }],
});

interface Options extends Partial<BoundOrchestration> {
  /** By the name of a send port: it replies by returning, and fails by throwing. */
  readonly partners?: Record<string, (message: Message) => string | void>;
  readonly retry?: SendPort["primary"]["retry"];
  readonly twoWay?: boolean;
}

/** Orchestrations on a real node, which keeps nothing of an instance but its snapshot between steps. */
class World {
  readonly rig: Rig;
  readonly #sent = new Map<string, Message[]>();

  constructor(rig: Rig) {
    this.rig = rig;
  }

  /** Each receive port is bound to "In", and each send port to one of its own name. */
  async deploy(odx: string | string[], { partners = {}, retry, twoWay = false, ...settings }: Options = {}) {
    const { pipelines, compiled } = project([odx].flat());
    expect((await compiled).flatMap(({ findings }) => findings.filter(blocks))).toEqual([]);
    const all = (await compiled).map(({ value }) => value!);
    const logical = all.flatMap(({ ports }) => ports).filter(({ binding }) => binding !== "direct");
    const both = { receive: pipelines.receive({ use: "XMLReceive", from: "" }).value!, send: parts.asItIs };
    const sending = new Map(logical.filter(({ direction }) => direction === "send").map((port) => [port.name, port]));
    const sendPorts = [...sending].map(([name, port]) => {
      const endpoint = parts.sender(async ({ message }) => {
        this.#sent.set(name, [...this.sent(name), message]);
        const answer = partners[name]?.(message);
        return answer ? messageOf(answer) : undefined;
      });
      const primary = parts.transport(endpoint, retry && { retry });
      return parts.sendPort(name, primary, { filter: [], twoWay: port.twoWay, pipelines: both, concurrency: 1 });
    });
    await this.rig.deploy({
      port: { twoWay },
      location: { pipelines: both },
      sendPorts,
      orchestrations: all.map((orchestration) => ({
        orchestration,
        state: "started",
        host: "default",
        maxInstances: undefined,
        breakpoints: [],
        ...settings,
      })),
      portBindings: logical.map(({ owner, name, direction }) =>
        direction === "send"
          ? { owner, name, kind: "send port", boundTo: name }
          : { owner, name, kind: "receive port", boundTo: "In" },
      ),
    });
    return this;
  }

  async put(text: string) {
    await this.rig.submit(null, { message: messageOf(text) });
    return this.pass(50);
  }

  order = (fields = {}) => this.put(document("Order", { Id: "A", Note: "first", ...fields }));
  reply = (fields = {}) => this.put(document("Reply", { Id: "A", Note: "answer", ...fields }));

  async pass(ms: number) {
    await this.rig.clock.run(ms);
    return this;
  }

  sent = (port = "Out") => this.#sent.get(port) ?? [];
  said = () => this.sent("Say").map((message) => /<string>(.*)<\/string>/s.exec(textOf(message))![1]);
  resume = () => this.rig.operate("resume");
  instances = async () => (await this.rig.instances()).map(({ status, reason }) => `${status}: ${reason}`);
}

export async function deployed(odx: string | string[], options?: Options) {
  return new World(await Rig.open()).deploy(odx, options);
}

/** Deploys, and puts in one order. */
export async function started(odx: string | string[], options?: Options, fields = {}) {
  return (await deployed(odx, options)).order(fields);
}
