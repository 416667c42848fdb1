import { fork, type ChildProcess } from "node:child_process";
import { readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { entryPath, KiB, MiB, type ServiceHandler } from "../base/index.ts";
import { slotFile, type FromWorker, type Setup, type ToWorker } from "./protocol.ts";
import { answerServices, serviceDescriptor } from "./service-line.ts";

export interface WorkerEvents {
  message(message: FromWorker): void;
  /** `running` are the jobs that it had begun and not ended. */
  exit(running: readonly number[], how: string): void;
}

/** A process, since on Node 20 one huge allocation in a thread ends the whole program. */
export class WorkerProcess {
  isReady = false;
  lastHeardAt = performance.now();
  readonly exited: Promise<void>;

  readonly #child: ChildProcess;
  readonly #folder: string;
  readonly #outbox: ToWorker[] = [];

  constructor(setup: Setup, heapBytes: number, handlers: readonly ServiceHandler[], events: WorkerEvents) {
    this.#folder = setup.folder;
    this.#child = fork(entryPath("worker"), {
      execArgv: [`--max-old-space-size=${Math.ceil(heapBytes / MiB)}`],
      serialization: "advanced",
      // What users' code prints must not mix with the command's results.
      stdio: ["ignore", 2, 2, "ipc", "pipe"],
    });
    this.#child.on("message", (messages: FromWorker[]) => {
      this.lastHeardAt = performance.now();
      for (const message of messages) {
        if (message.kind === "ready") this.#begin();
        else events.message(message);
      }
    });
    // A failed start or send is followed by "close".
    this.#child.on("error", () => {});
    this.exited = new Promise<string>((resolve) =>
      this.#child.on("close", (code, signal) => resolve(signal ?? `exit code ${code}`)),
    ).then(async (how) => {
      events.exit(this.running(), how);
      await rm(this.#folder, { recursive: true, force: true }).catch(() => {});
    });
    // With no file descriptors left, it has not even its pipes.
    if (!this.#child.connected) return;
    answerServices(this.#child.stdio[serviceDescriptor] as Duplex, handlers);
    this.#child.send(setup);
  }

  /** Everything sent in one turn of the event loop crosses together. */
  send(message: ToWorker): void {
    if (this.#outbox.push(message) === 1 && this.isReady) setImmediate(() => this.#flush());
  }

  running(): number[] {
    return (readOrEmpty(join(this.#folder, slotFile)).split("\n", 1)[0]!.match(/\d+/g) ?? []).map(Number);
  }

  /** Zero where the system does not say. */
  residentBytes(): number {
    return Number(/VmRSS:\s*(\d+)/.exec(readOrEmpty(`/proc/${this.#child.pid}/status`))?.[1] ?? 0) * KiB;
  }

  kill(): void {
    this.#child.kill("SIGKILL");
  }

  #begin(): void {
    this.isReady = true;
    this.#flush();
  }

  #flush(): void {
    if (this.#child.connected) this.#child.send(this.#outbox.splice(0));
  }
}

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return "";
  }
}
