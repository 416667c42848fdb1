import { setImmediate as promisesSettled } from "node:timers/promises";
import { ManualClock, sleep } from "../base/index.ts";
import { misuse } from "./misuse.ts";

// More than this without the clock moving is an orchestration or a route that never rests.
const mostTimersAtOneTime = 100_000;

/** A test's time. It leaps from one thing that is due to the next, so a month costs no more than a second does. */
export class Timeline {
  readonly clock: ManualClock;
  /** When the store next has work that is due. */
  readonly #nextWork: () => Promise<number>;
  readonly #underWay = new Set<Promise<unknown>>();
  readonly #appointments = new Set<{ readonly at: number }>();

  constructor(start: number, nextWork: () => Promise<number>) {
    this.clock = new ManualClock(start);
    this.#nextWork = nextWork;
  }

  /** Work that takes real time, during which the clock stands still. */
  track<T>(work: Promise<T>): Promise<T> {
    const ended: Promise<unknown> = work.catch(() => {}).finally(() => this.#underWay.delete(ended));
    this.#underWay.add(ended);
    return work;
  }

  /** A wait that no leap passes over. */
  async wait(delayMs: number, signal?: AbortSignal): Promise<void> {
    const appointment = { at: this.clock.now() + delayMs };
    this.#appointments.add(appointment);
    await sleep(this.clock, delayMs, signal);
    this.#appointments.delete(appointment);
  }

  /** Resolves when nothing more can happen without the clock moving. */
  async settle(): Promise<void> {
    const { clock } = this;
    for (let fired = 0; fired < mostTimersAtOneTime;) {
      await promisesSettled();
      const [timer] = clock.timers;
      if (timer && timer.at <= clock.now()) {
        clock.fire(timer);
        fired++;
      } else if (this.#underWay.size > 0) await Promise.race(this.#underWay);
      else if (!isUsingFiles()) return;
    }
    throw misuse(
      "never-rests",
      "The application keeps working although the clock stands still. Look for a loop that never waits, or for a message that is routed in a circle.",
    );
  }

  /** Moves on by `forMs`, or until `isDone`. */
  async advance(forMs: number, isDone: () => boolean = () => false): Promise<void> {
    const end = this.clock.now() + forMs;
    for (await this.settle(); this.clock.now() < end && !isDone();) await this.#leap(end, isDone);
  }

  /** Moves on only as far as `work` needs. */
  async finish<T>(work: Promise<T>): Promise<T> {
    let isDone = false;
    void work.catch(() => {}).finally(() => (isDone = true));
    for (await this.settle(); !isDone; await this.settle()) {
      const [timer] = this.clock.timers;
      if (!timer) break;
      this.clock.fire(timer);
    }
    return work;
  }

  /** Timers that are set already fire on time. Those that they set, such as a node's next beat, wait for the leap's end. */
  async #leap(end: number, isDone: () => boolean): Promise<void> {
    const { clock } = this;
    let landing = await this.#nextStop(end);
    for (const timer of clock.timers.slice()) {
      if (timer.at > landing) break;
      clock.fire(timer);
      await this.settle();
      if (isDone()) return;
      landing = Math.min(landing, await this.#nextStop(end));
    }
    clock.moveTo(landing);
    await this.settle();
  }

  async #nextStop(end: number): Promise<number> {
    return Math.min(end, await this.#nextWork(), ...[...this.#appointments].map(({ at }) => at));
  }
}

/** A large body is on its way through a spool file. */
function isUsingFiles(): boolean {
  return process.getActiveResourcesInfo().some((kind) => kind.startsWith("FSReq") || kind === "CloseReq");
}
