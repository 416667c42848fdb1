import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { field, type ReceiveServices } from "../adapters/index.ts";
import { loadFolder, operationsAt, type Application } from "../applications/index.ts";
import {
  describeError,
  didYouMean,
  localServices,
  silentLogger,
  type WaybillError,
  type Logger,
  type ServiceHandler,
} from "../base/index.ts";
import { testDatabases, type GivenDatabases } from "../databases/index.ts";
import type { Message } from "../messages/index.ts";
import { allInstances, interveneByFilter, type Instance } from "../operations/index.ts";
import { Directory } from "../parties/index.ts";
import { partyHandler } from "../ports/index.ts";
import { misuse } from "./misuse.ts";
import type { Answer } from "./partners.ts";
import { messageOf, TestMessage, type Content, type Properties } from "./test-message.ts";
import { TestNode } from "./test-node.ts";
import { refusal, Transforms, type PipelineOptions } from "./transforms.ts";

/** A number and a unit, such as `30d`. */
export type Duration = `${number}${"ms" | "s" | "m" | "h" | "d"}`;

export interface TestOptions {
  /** Where the clock starts. By default, now. */
  readonly now?: Date | string;
  /** An overlay, as in `waybill.<env>.yaml`. */
  readonly env?: string;
  /** A binding file, in place of any in the folder. */
  readonly bindings?: string;
  /** What `${NAME}` reads, beside the environment. */
  readonly variables?: Readonly<Record<string, string>>;
  /** URLs of test databases, by name. Code reaches no database but these and any `sandboxUrl`. */
  readonly databases?: GivenDatabases;
  /** Start what can run, although other parts of the folder cannot. */
  readonly partial?: boolean;
  /** By default, nothing is logged. */
  readonly log?: Logger;
}

// The longest that a node takes to notice what an operator has done.
const beatMs = 1_000;

/** Starts the application in a folder on the real engine. It contacts no address, and its clock stands still. */
export async function testApplication(where: string | URL = ".", options: TestOptions = {}): Promise<TestApplication> {
  const { now = Date.now(), env, bindings, variables, databases = {}, partial, log = silentLogger } = options;
  const folder = where instanceof URL ? fileURLToPath(where) : where;
  const scratch = await mkdtemp(join(tmpdir(), "waybill-test-"));
  try {
    const node = new TestNode(new Date(now).getTime(), scratch, log);
    const environment = { ...process.env, ...variables };
    const handlers: ServiceHandler[] = [];
    const { services, declare } = testDatabases(databases, localServices(handlers));
    const host = { folder, environment, databases, services, runsUserCode: true, clock: node.timeline.clock };
    const { application, problems, bundle } = await loadFolder({ ...host, env, bindings, sandbox: scratch });
    if (!application || (problems.length > 0 && !partial)) throw refusal(problems);
    declare(application.databases?.entries ?? []);
    const parties = new Directory(application.parties ?? []);
    handlers.push(partyHandler(application, () => parties));
    await node.open(application, bundle);
    return new TestApplication(application, node, new Transforms({ ...host, spoolFolder: scratch }), scratch);
  } catch (error) {
    await rm(scratch, { recursive: true, force: true });
    throw error;
  }
}

/** Each call resolves when all that follows from it at once has happened. */
export class TestApplication {
  readonly #application: Application;
  readonly #node: TestNode;
  readonly #transforms: Transforms;
  readonly #scratch: string;
  #isClosed = false;

  constructor(application: Application, node: TestNode, transforms: Transforms, scratch: string) {
    this.#application = application;
    this.#node = node;
    this.#transforms = transforms;
    this.#scratch = scratch;
  }

  get now(): Date {
    return new Date(this.#node.timeline.clock.now());
  }

  /** Hands a message to a receive location, or to the first of a receive port. One that fails there is suspended. */
  async submit(to: string, content: Content, properties?: Properties): Promise<void> {
    const submission = { message: messageOf(content, properties), onFailure: "suspend" } as const;
    await this.#node.timeline.finish(this.#location(to, false).submit(submission));
  }

  /** Calls a two-way location. The clock moves on until the reply comes, or until `timeout`. */
  async request(
    to: string,
    content: Content,
    { properties, timeout = "90s" }: { properties?: Properties; timeout?: Duration } = {},
  ): Promise<TestMessage> {
    const { timeline } = this.#node;
    const location = this.#location(to, true);
    const timeoutMs = millisecondsOf(timeout);
    let reply: TestMessage | undefined;
    const respond = async (message: Message): Promise<void> =>
      void (reply = await timeline.track(TestMessage.of(message, timeline.clock.now())));
    const calling = location.request(
      { message: messageOf(content, properties), onFailure: "refuse" },
      { timeoutMs, signal: location.signal, respond },
    );
    let hasEnded = false;
    void calling.catch(() => {}).finally(() => (hasEnded = true));
    await timeline.advance(timeoutMs, () => hasEnded);
    const outcome = await timeline.finish(calling);
    if (reply) return reply;
    const causes =
      "error" in outcome ? [describeError(outcome.error)] : (await this.suspended()).map(({ reason }) => reason);
    throw misuse(outcome.status, [`${to} gave no reply (${outcome.status}).`, ...causes].join(" "));
  }

  /** Says how the partner behind a send port answers from now on: with this reply, or as this function does. */
  stub(port: string, answer: Answer): void;
  stub(port: string, answer: Answer | Content, options?: { after?: Duration }): void;
  stub(port: string, answer: Answer | Content, { after = "0s" }: { after?: Duration } = {}): void {
    this.#node.partners.stubs.set(this.#sendPort(port), {
      answer: typeof answer === "function" ? (answer as Answer) : () => answer,
      afterMs: millisecondsOf(after),
    });
  }

  /** Moves the clock on by a duration or to a time, through every delay, time-out and retry on the way. */
  async advance(by: Duration | Date): Promise<void> {
    const forMs = by instanceof Date ? by.getTime() - this.now.getTime() : millisecondsOf(by);
    if (!(forMs >= 0)) throw misuse("bad-time", `The clock can only move on from ${this.now.toISOString()}.`);
    await this.#node.timeline.advance(forMs);
  }

  /** What the partner behind a send port has taken, after the port's map and pipeline, oldest first. */
  sent(port: string): TestMessage[] {
    return [...(this.#node.partners.taken.get(this.#sendPort(port)) ?? [])];
  }

  /** Like `sent`, with the attempts that failed or have no answer yet. */
  attempts(port: string): TestMessage[] {
    return [...(this.#node.partners.attempts.get(this.#sendPort(port)) ?? [])];
  }

  /** All unfinished work, as `waybill instances list` gives it. */
  instances(): Promise<Instance[]> {
    return allInstances(this.#node.store, {}, this.now.getTime());
  }

  async suspended(): Promise<Instance[]> {
    return (await this.instances()).filter(({ status }) => status === "suspended");
  }

  /** Resumes all that is suspended. It takes a second by the test's clock. */
  async resume(): Promise<void> {
    const { store, newId, timeline } = this.#node;
    await interveneByFilter({ store, newId, clock: timeline.clock, name: "test" }, "resume", { status: "suspended" });
    await timeline.advance(beatMs);
  }

  /** Stops the node and starts another on the same store. */
  async restart(): Promise<void> {
    await this.#node.stop();
    await this.#node.start();
  }

  /** Runs a map, by its name under `maps`, its path or its .NET name. */
  async map(name: string, ...inputs: Content[]): Promise<TestMessage> {
    const results = await this.mapToMany(name, ...inputs);
    if (results.length === 1) return results[0]!;
    throw misuse("several-results", `The map ${name} gives ${results.length} messages. Call mapToMany.`);
  }

  mapToMany(name: string, ...inputs: Content[]): Promise<TestMessage[]> {
    return this.#transforms.map(name, inputs);
  }

  /** Runs a receive or send pipeline, and gives the documents that come out. It throws if one fails. */
  pipeline(name: string, input: Content, options: PipelineOptions = {}): Promise<TestMessage[]> {
    return this.#transforms.pipeline(name, input, options);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#node.stop();
    await this.#node.store.close();
    await rm(this.#scratch, { recursive: true, force: true });
  }

  #location(name: string, twoWay: boolean): ReceiveServices {
    const ports = this.#application.receivePorts;
    const locations = ports.flatMap((port) => port.locations);
    const location = locations.find((one) => one.name === name) ?? ports.find((one) => one.name === name)?.locations[0];
    if (!location) throw unknown("receive port or location", name, [...ports, ...locations]);
    const services = this.#node.partners.locations.get(location.name);
    if (this.#isClosed) throw misuse("closed", "The application has been closed. Await each call before close().");
    if (!services) throw misuse("location-closed", `${name} is outside its schedule, and takes nothing.`);
    const port = ports.find((one) => one.locations.includes(location))!;
    const takesOneWay = operationsAt(port.name, this.#application).some(({ response }) => !response);
    if (services.twoWay === twoWay || (!twoWay && takesOneWay)) return services;
    throw misuse("wrong-call", twoWay ? `${name} is one-way. Call submit.` : `${name} is two-way. Call request.`);
  }

  #sendPort(name: string): string {
    const ports = this.#application.sendPorts;
    if (!ports.some((port) => port.name === name)) throw unknown("send port", name, ports);
    return name;
  }
}

function unknown(kind: string, name: string, known: readonly { readonly name: string }[]): WaybillError {
  const names = [...new Set(known.map((one) => one.name))];
  const hint = didYouMean(name, names) ?? `It has ${names.join(", ") || "none"}.`;
  return misuse("unknown-port", `The application has no ${kind} "${name}". ${hint}`);
}

function millisecondsOf(duration: Duration): number {
  const { data, error } = field.duration("").safeParse(duration);
  if (error) throw misuse("bad-duration", `"${duration}": ${error.issues[0]!.message}`);
  return data;
}
