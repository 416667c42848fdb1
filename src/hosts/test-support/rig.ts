import { expect, onTestFinished } from "vitest";
import type { Role } from "../../access/index.ts";
import type { Outgoing, ReceiveServices, Submission } from "../../adapters/index.ts";
import type { Application, ReceiveLocation, ReceivePort, SendPort } from "../../applications/index.ts";
import { createIds, silentLogger } from "../../base/index.ts";
import { VirtualClock } from "../../base/test-support/virtual-clock.ts";
import type { Store } from "../../messagebox/index.ts";
import type { Message } from "../../messages/index.ts";
import {
  allInstances,
  deploy,
  interveneByFilter,
  interveneById,
  perform,
  previewBody,
  verify,
  type InputOf,
  type Instance,
  type Operation,
} from "../../operations/index.ts";
import { directLink } from "../../stores/sqlite/link.ts";
import { sqliteStore } from "../../stores/sqlite/sqlite-store.ts";
import { WaybillNode, type NodeOptions } from "../index.ts";
import * as parts from "./parts.ts";

export interface Sent extends Outgoing {
  readonly content: parts.Fields;
  readonly at: number;
}

export interface Layout extends Partial<Application> {
  /** Changes to the receive port "In", and to its location "Inbox". */
  readonly port?: Partial<ReceivePort>;
  readonly location?: Partial<ReceiveLocation>;
  readonly hostsOfNode?: string[];
}

/** A real node on a real SQLite store, in virtual time, with partners that do as a test says. */
export class Rig {
  readonly clock = new VirtualClock();
  readonly newId = createIds(this.clock);
  readonly resources = { ...parts.plenty };
  /** Every attempt that reached each partner. */
  readonly attempts = new Map<string, Sent[]>();
  store!: Store;
  node!: WaybillNode;
  inbox!: ReceiveServices;
  readonly #applications = new Map<string, Application>();
  readonly #nodes: WaybillNode[] = [];

  static async open() {
    const rig = new Rig();
    rig.store = await sqliteStore(":memory:", await directLink(":memory:", rig.clock.now));
    onTestFinished(async () => {
      await rig.clock.until(Promise.all(rig.#nodes.map((node) => node.stop())));
      expect((await verify(rig.store)).discrepancies).toEqual([]);
      await rig.store.close();
    });
    return rig;
  }

  /** A partner's endpoint. It fails an attempt by throwing, and replies by returning. */
  partner(name: string, answer: (sent: Sent) => Promise<Message | void> | Message | void = () => {}) {
    return parts.sender(async (outgoing) => {
      const sent = { ...outgoing, content: await parts.contentOf(outgoing.message), at: this.clock.now() };
      this.attempts.set(name, [...this.sent(name), sent]);
      return answer(sent);
    }, `test://${name}`);
  }

  /** A send port to a partner of the same name that takes everything. */
  port(name: string, more?: Partial<SendPort>) {
    return parts.sendPort(name, parts.transport(this.partner(name)), more);
  }

  sent = (name: string) => this.attempts.get(name) ?? [];
  numbers = (name: string) => this.sent(name).map(({ content }) => content.n);

  /** Deploys, and starts the first node or moves it on. */
  async deploy({ port, location, hostsOfNode = [], ...rest }: Layout) {
    const inbox = parts.location(
      "Inbox",
      parts.receiver((services) => void (this.inbox = services)),
      location,
    );
    const application = parts.application({ receivePorts: [parts.receivePort("In", [inbox], port)], ...rest });
    const hash = this.newId();
    this.#applications.set(hash, application);
    await deploy(this.store, application, parts.bundleNamed(hash), { sandbox: false, onStart: false });
    if (this.node) await this.clock.until(this.node.refresh());
    else this.node = await this.addNode({ hosts: hostsOfNode });
    await this.clock.run(10);
  }

  async addNode(more?: Partial<NodeOptions>) {
    const node = new WaybillNode({
      name: "node",
      hosts: [],
      store: this.store,
      clock: this.clock,
      newId: this.newId,
      log: silentLogger,
      routing: parts.noRouting,
      spoolFolder: "/nowhere",
      load: async ({ hash }) => ({ application: this.#applications.get(hash)!, close: async () => {} }),
      measure: async () => this.resources,
      ...more,
    });
    await this.clock.until(node.start());
    this.#nodes.push(node);
    return node;
  }

  /** Hands in one input, and lets whatever follows at once happen. */
  async submit(content: unknown, more?: Partial<Submission>) {
    const outcome = await this.clock.until(
      this.inbox.submit({ message: parts.messageOf(content), onFailure: "suspend", ...more }),
    );
    await this.clock.run(10);
    return outcome as typeof outcome & { messageId: string };
  }

  async submitEach(...contents: unknown[]) {
    for (const content of contents) await this.submit(content);
  }

  async request(content: unknown, timeoutMs = 30_000, { loopBack = false } = {}) {
    let reply: unknown;
    const respond = async (message: Message) => void (reply = await parts.contentOf(message));
    const options = { timeoutMs, signal: new AbortController().signal, respond, loopBack };
    const outcome = await this.clock.until(
      this.inbox.request({ message: parts.messageOf(content), onFailure: "refuse" }, options),
    );
    return { ...outcome, reply };
  }

  instances(status?: Instance["status"]) {
    return allInstances(this.store, { status }, this.clock.now());
  }

  /** As an operator would, from another process: the node finds out at its next beat. */
  async operate(action: "resume" | "terminate", id?: string) {
    const operator = { store: this.store, clock: this.clock, newId: this.newId, name: "tester" };
    const report = await (id
      ? interveneById(operator, action, [id])
      : interveneByFilter(operator, action, { status: "suspended" }));
    await this.clock.run(1_100);
    return report;
  }

  perform<O extends Operation>(operation: O, input: InputOf<O>, role: Role = "administrator") {
    const { store, clock, newId, node } = this;
    return perform(operation, input, {
      store,
      clock,
      newId,
      node,
      caller: { name: "tester", role, party: null, via: "local" },
    });
  }

  async storedBody(id: string) {
    return Buffer.from((await this.perform(previewBody, { id })).bytes, "base64").toString();
  }

  history = async (messageId: string) =>
    (await this.store.reports.events(messageId)).map(({ kind, service }) => `${kind} ${service}`);
}
