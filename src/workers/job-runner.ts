import { mkdirSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Application, Pipelines } from "../applications/index.ts";
import { errorToWire, InFlight, MiB, type Logger, type RememberingServices } from "../base/index.ts";
import { bytesInMemory, Spool, type Message } from "../messages/index.ts";
import type { StepResult } from "../orchestrations/index.ts";
import type { Disassembled, Emit, PipelineRun } from "../pipelines/index.ts";
import {
  canCross,
  fromWire,
  hasFiles,
  spooled,
  pipelinesByOwner,
  slotFile,
  toWire,
  type FromWorker,
  type Task,
  type ToWorker,
  type WireDocument,
  type JobResult,
} from "./protocol.ts";
import { mapInput, mapResult, putBack, takeOutInto } from "./step-messages.ts";
import { resultMessage } from "./try-out.ts";

type Order = Extract<ToWorker, { kind: "run" }>;

interface Running {
  readonly spool: Spool;
  documents: WireDocument[];
  bytes: number;
  /** Resolves when the node has taken the documents that were last sent. */
  taken: Promise<void> | undefined;
  onTaken: (() => void) | undefined;
  dropped: boolean;
}

const documentsPerSend = 250;
const bytesPerSend = 1 * MiB;
const jobsAtOnce = 32;
// Jobs that end at once run back to back for this long, before the worker turns to its mail.
const stretchMs = 4;

/** The inside of a worker process: it runs one job after another, and starts the next early only if one waits. */
export class JobRunner {
  readonly #application: Application;
  readonly #services: RememberingServices;
  readonly #pipelines: Map<string, Pipelines>;
  readonly #send: (message: FromWorker) => void;
  readonly #log: Logger;
  readonly #folder: string;
  readonly #slot: number;
  readonly #queued = new InFlight<number, Order>();
  readonly #running = new InFlight<number, Running>();
  /** Spools whose files the node has yet to take. */
  readonly #lent = new Map<number, Spool>();
  /** The answers that the services remember were all given after this job had come. */
  #answeredUpTo = 0;
  #isStarting = false;
  #lastWasAlone = false;

  constructor(
    application: Application,
    services: RememberingServices,
    folder: string,
    log: Logger,
    send: (message: FromWorker) => void,
  ) {
    this.#application = application;
    this.#services = services;
    this.#pipelines = pipelinesByOwner(application);
    this.#folder = folder;
    this.#log = log;
    this.#send = send;
    mkdirSync(folder, { recursive: true });
    this.#slot = openSync(join(folder, slotFile), "w");
  }

  get isBusy(): boolean {
    return this.#running.size + this.#queued.size > 0;
  }

  receive(message: ToWorker): void {
    const { id } = message;
    if (message.kind === "run") {
      this.#queued.set(id, message);
      void this.#startQueued();
      return;
    }
    const job = this.#running.get(id);
    if (message.kind === "drop") {
      if (job) job.dropped = true;
      this.#queued.delete(id);
      this.#lent.get(id)?.release();
      this.#lent.delete(id);
    }
    job?.onTaken?.();
  }

  async #startQueued(): Promise<void> {
    if (this.#isStarting) return;
    this.#isStarting = true;
    let turn = nextTurn();
    let turnedAt = performance.now();
    for (const [id, order] of this.#queued) {
      if (this.#running.size >= (order.alone || this.#lastWasAlone ? 1 : jobsAtOnce)) break;
      this.#lastWasAlone = order.alone;
      if (id > this.#answeredUpTo) {
        this.#services.forget();
        this.#answeredUpTo = Math.max(...this.#queued.keys());
      }
      this.#queued.delete(id);
      await Promise.race([this.#run(order), turn]);
      if (!this.#running.has(id) && performance.now() - turnedAt < stretchMs) continue;
      await turn;
      turn = nextTurn();
      turnedAt = performance.now();
    }
    this.#isStarting = false;
  }

  async #run({ id, task, messages }: Order): Promise<void> {
    const { limits } = this.#application;
    const spool = new Spool(this.#folder, limits.bodyBytes);
    const job: Running = { spool, documents: [], bytes: 0, taken: undefined, onTaken: undefined, dropped: false };
    const run = { limits, log: this.#log, spool };
    this.#running.set(id, job);
    this.#writeSlot();
    try {
      const result = await this.#perform(task, messages.map(fromWire), run, (document) =>
        this.#emit(id, job, document),
      );
      await job.taken;
      this.#send({ kind: "documents", id, documents: job.documents, last: true, result });
      if (!job.dropped && job.documents.some((document) => hasFiles(document.message))) this.#lent.set(id, spool);
    } catch (error) {
      this.#send({ kind: "failed", id, error: errorToWire(error) });
    }
    if (!this.#lent.has(id)) spool.release();
    this.#running.delete(id);
    this.#writeSlot();
    void this.#startQueued();
  }

  async #perform(task: Task, messages: readonly Message[], run: PipelineRun, emit: Emit): Promise<JobResult> {
    const outputs: Message[] = [];
    let result: StepResult | undefined;
    if (task.kind === "step") {
      const { orchestration } = this.#application.orchestrations.find(
        (bound) => bound.orchestration.name === task.orchestration,
      )!;
      result = mapResult(await orchestration.step(mapInput(task.input, putBack(messages)), run), takeOutInto(outputs));
    } else if (task.kind === "trial")
      outputs.push(resultMessage(await this.#application.exhibits!.run(task.trial, run)));
    else if (task.kind === "receive") await this.#pipelines.get(task.owner)!.receive.receive(messages[0]!, run, emit);
    else outputs.push(...[(await this.#pipelines.get(task.owner)!.send.send(messages[0]!, run)) ?? []].flat());
    for (const message of outputs) await emit({ message });
    return result ?? (run.activities && { activities: run.activities });
  }

  #emit(id: number, job: Running, document: Disassembled): Promise<void> | undefined {
    const { message, error, recoverable } = document;
    if (job.dropped) throw new Error("The node has dropped this job.");
    if (!canCross(message))
      return spooled(message, job.spool).then((copy) => this.#emit(id, job, { ...document, message: copy }));
    job.documents.push({
      message: toWire(message),
      error: error === undefined ? undefined : errorToWire(error),
      recoverable,
    });
    job.bytes += bytesInMemory(message);
    return job.documents.length >= documentsPerSend || job.bytes >= bytesPerSend ? this.#sendSome(id, job) : undefined;
  }

  /** One lot is made while the node takes the last, and no more. */
  async #sendSome(id: number, job: Running): Promise<void> {
    await job.taken;
    if (job.dropped) return;
    job.taken = new Promise((resolve) => (job.onTaken = resolve));
    this.#send({ kind: "documents", id, documents: job.documents, last: false });
    job.documents = [];
    job.bytes = 0;
    await nextTurn();
  }

  #writeSlot(): void {
    try {
      writeSync(this.#slot, `${[...this.#running.keys()].join(" ")}\n`, 0);
    } catch {
      // The disk is full, which is no job's fault. Without a name here, the pool finds a culprit by running each alone.
    }
  }
}
