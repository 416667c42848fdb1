import { availableParallelism } from "node:os";
import { join } from "node:path";
import {
  errorFromWire,
  InFlight,
  MiB,
  WaybillError,
  type Limits,
  type Logger,
  type ServiceHandler,
} from "../base/index.ts";
import {
  hasFiles,
  type FromWorker,
  type Setup,
  type Task,
  type WireDocument,
  type WireMessage,
  type JobResult,
} from "./protocol.ts";
import { WorkerProcess } from "./worker-process.ts";

export interface Job {
  readonly task: Task;
  /** For people, such as `Pipeline XMLReceive or its map`. */
  readonly name: string;
  readonly messages: readonly WireMessage[];
  readonly bytes: number;
  /** Takes some of the documents. More come only when it has resolved. */
  take(documents: readonly WireDocument[]): Promise<void>;
}

interface Ticket {
  readonly job: Job;
  readonly resolve: (result: JobResult) => void;
  readonly reject: (error: unknown) => void;
  /** It was running beside others when a worker died, so nothing runs beside it now. */
  alone: boolean;
  hasOutput: boolean;
  isBeingTaken: boolean;
  /** The time that it has spent running, as the watchdog has seen it. */
  spentMs: number;
  /** Why its worker was killed, if it was to blame. */
  verdict?: WaybillError;
}

interface Seat {
  readonly worker: WorkerProcess;
  readonly tickets: InFlight<number, Ticket>;
  /** It takes no new jobs: one that it has is keeping it from any other. */
  isTaken: boolean;
  isKilled: boolean;
  /** Lots of documents that the node is still taking. Their files go when the worker does. */
  lent: number;
  idleMs: number;
}

const watchMs = 100;
const stalledMs = 400;
const spareIdleMs = 5_000;
// One that was started for a large message goes sooner, as its documents are about to need the memory.
const occasionalIdleMs = 300;
// Another worker is started when each has this many jobs.
const jobsPerWorker = 16;
const usualWorkers = Math.min(8, Math.max(1, availableParallelism() - 1));
const mostWorkers = usualWorkers + 8;
// A job that streams is given longer for each megabyte. One that never yields is not.
const allowanceMsPerMiB = 10_000;

/** Runs jobs in other processes, so that one that loops, hangs or takes all memory fails alone. */
export class WorkerPool {
  readonly #setup: Setup;
  readonly #limits: Limits;
  readonly #log: Logger;
  readonly #handlers: readonly ServiceHandler[];
  readonly #seats = new Set<Seat>();
  #waiting: Ticket[] = [];
  #watchdog: NodeJS.Timeout | undefined;
  #lastId = 0;
  #staysWarm = false;
  #closed = false;

  constructor(setup: Setup, limits: Limits, log: Logger, handlers: readonly ServiceHandler[]) {
    this.#handlers = handlers;
    this.#setup = setup;
    this.#limits = limits;
    this.#log = log;
  }

  /** Starts a worker now and keeps it, so that no message waits for one. */
  warmUp(): void {
    this.#staysWarm = true;
    if (this.#seats.size === 0) this.#addSeat();
  }

  run(job: Job): Promise<JobResult> {
    return new Promise((resolve, reject) =>
      this.#assign({ job, resolve, reject, alone: false, hasOutput: false, isBeingTaken: false, spentMs: 0 }),
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#watchdog);
    this.#assignWaiting();
    for (const seat of this.#seats) this.#kill(seat);
    await Promise.all([...this.#seats].map(({ worker }) => worker.exited));
  }

  #assign(ticket: Ticket): void {
    if (this.#closed) return ticket.reject(outage("The node is stopping."));
    const seat = this.#seatFor();
    if (!seat) return void this.#waiting.push(ticket);
    const id = ++this.#lastId;
    const { task, messages } = ticket.job;
    if (seat.tickets.size === 0) seat.worker.lastHeardAt = performance.now();
    ticket.spentMs = 0;
    seat.tickets.set(id, ticket);
    seat.worker.send({ kind: "run", id, alone: ticket.alone, task, messages });
  }

  #seatFor(): Seat | undefined {
    let best: Seat | undefined;
    let open = 0;
    for (const seat of this.#seats) {
      if (seat.isTaken || seat.isKilled) continue;
      open++;
      // The oldest that has room, so that spare ones fall idle.
      if (seat.tickets.size < jobsPerWorker) return seat;
      if (!best || seat.tickets.size < best.tickets.size) best = seat;
    }
    return open < usualWorkers && this.#seats.size < mostWorkers ? this.#addSeat() : best;
  }

  #addSeat(): Seat {
    const setup = { ...this.#setup, folder: join(this.#setup.folder, String(++this.#lastId)) };
    const worker = new WorkerProcess(setup, this.#limits.userCodeBytes, this.#handlers, {
      message: (message) => this.#hear(seat, message),
      exit: (running, how) => this.#mourn(seat, running, how),
    });
    const seat: Seat = { worker, tickets: new InFlight(), isTaken: false, isKilled: false, lent: 0, idleMs: 0 };
    this.#seats.add(seat);
    // After the workers' mail has been read, in case it is this thread that was busy.
    this.#watchdog ??= setInterval(() => setImmediate(() => this.#watch()), watchMs).unref();
    return seat;
  }

  #hear(seat: Seat, message: FromWorker): void {
    if (message.kind === "log") return this.#log[message.level](message.fields, message.text);
    const ticket = message.kind === "ready" ? undefined : seat.tickets.get(message.id);
    if (!ticket || message.kind === "ready") return;
    const { id } = message;
    const end = (): void => {
      seat.tickets.delete(id);
      if (seat.tickets.size === 0) seat.isTaken = false;
      this.#assignWaiting();
    };
    if (message.kind === "failed") {
      end();
      return ticket.reject(errorFromWire(message.error));
    }
    const { documents, last } = message;
    if (last) end();
    ticket.hasOutput = ticket.isBeingTaken = true;
    seat.lent++;
    const taken = ticket.job.take(documents).finally(() => seat.lent--);
    taken.then(
      () => {
        ticket.isBeingTaken = false;
        if (!last) return seat.worker.send({ kind: "taken", id });
        if (documents.some((document) => hasFiles(document.message))) seat.worker.send({ kind: "drop", id });
        ticket.resolve(message.result);
      },
      (error: unknown) => {
        end();
        seat.worker.send({ kind: "drop", id });
        ticket.reject(error);
      },
    );
  }

  #watch(): void {
    for (const seat of this.#seats) {
      if (seat.isKilled || !seat.worker.isReady) continue;
      seat.idleMs = seat.tickets.size + seat.lent === 0 ? seat.idleMs + watchMs : 0;
      const isKept = this.#staysWarm && [...this.#seats][0] === seat;
      if (!isKept && seat.idleMs > (this.#staysWarm ? spareIdleMs : occasionalIdleMs)) this.#kill(seat);
      if (seat.tickets.size > 0) this.#examine(seat);
    }
  }

  #examine(seat: Seat): void {
    const { worker, tickets } = seat;
    const silentMs = performance.now() - worker.lastHeardAt;
    const running = worker.running();
    const suspects = running.flatMap((id) => tickets.get(id) ?? []);
    for (const ticket of suspects) if (!ticket.isBeingTaken) ticket.spentMs += watchMs;
    const isStalled = silentMs > stalledMs;
    const { userCodeMs, userCodeBytes } = this.#limits;
    // Any of them may be the cause, so each starts again alone. One that is half way through its output is given time.
    const isUnclear = isStalled && suspects.length > 1;
    if (isUnclear && (silentMs > userCodeMs || !suspects.some(({ hasOutput }) => hasOutput))) return this.#kill(seat);
    if (isStalled || suspects.some(({ alone, spentMs }) => alone && spentMs > stalledMs)) this.#clearOut(seat, running);

    const isOverdue = ({ job, spentMs }: Ticket): boolean =>
      silentMs > userCodeMs || spentMs > userCodeMs + (job.bytes / MiB) * allowanceMsPerMiB;
    const blamed = isUnclear ? [] : suspects.filter(isOverdue);
    for (const ticket of blamed) ticket.verdict = tooSlow(ticket.job, userCodeMs);
    if (silentMs > userCodeMs || blamed.length > 0 || worker.residentBytes() > userCodeBytes) this.#kill(seat);
  }

  /** Moves the jobs that are queued behind a long one to other workers. */
  #clearOut(seat: Seat, running: readonly number[]): void {
    seat.isTaken = true;
    for (const [id, ticket] of seat.tickets) {
      if (running.includes(id) || ticket.hasOutput) continue;
      seat.tickets.delete(id);
      seat.worker.send({ kind: "drop", id });
      this.#assign(ticket);
    }
    if (seat.tickets.size === 0) seat.isTaken = false;
  }

  #kill(seat: Seat): void {
    seat.isKilled = true;
    seat.worker.kill();
  }

  #mourn(seat: Seat, running: readonly number[], how: string): void {
    this.#seats.delete(seat);
    const suspects = running.flatMap((id) => seat.tickets.get(id) ?? []);
    const isSolved = suspects.some(({ verdict }) => verdict);
    for (const [id, ticket] of seat.tickets) {
      seat.tickets.delete(id);
      const isSuspect = !isSolved && (suspects.length === 0 || suspects.includes(ticket));
      // The cause may lie outside it, such as a system that is short of memory, so it gets a second try if it can.
      const isToBlame =
        suspects.length === 1
          ? ticket.alone || ticket.hasOutput || seat.isKilled
          : suspects.length === 0 && ticket.alone;
      if (this.#closed || !seat.worker.isReady)
        ticket.reject(outage(`A worker process ended before its work did (${how}).`));
      else if (ticket.verdict) ticket.reject(ticket.verdict);
      else if (isSuspect && isToBlame) ticket.reject(crashed(ticket.job, how));
      // Some of its documents have been taken, so it must start again from its source.
      else if (ticket.hasOutput)
        ticket.reject(outage("Another message ended the worker process that this one was in."));
      else this.#assign(Object.assign(ticket, { alone: isSuspect || ticket.alone }));
    }
    this.#assignWaiting();
  }

  #assignWaiting(): void {
    if (this.#waiting.length === 0) return;
    const waiting = this.#waiting;
    this.#waiting = [];
    for (const ticket of waiting) this.#assign(ticket);
  }
}

function tooSlow({ name }: Job, limitMs: number): WaybillError {
  return new WaybillError("limit.too-slow", {
    message: `${name} did not finish this message within ${limitMs / 1_000} s, and was stopped.`,
    hint: "Look for an endless loop or wait in its code, or raise limits.userCodeMs in waybill.yaml.",
  });
}

function crashed({ name }: Job, how: string): WaybillError {
  return new WaybillError("worker.crashed", {
    message: `${name} ended its worker process (${how}) on this message.`,
    hint: "It may have used more memory than limits.userCodeBytes, or thrown outside a promise: see the node's log.",
  });
}

function outage(message: string): WaybillError {
  return new WaybillError("node.no-worker", { message, blame: "environment" });
}
