import type { Cancel, Clock } from "./clock.ts";

export interface Timer {
  readonly at: number;
  readonly action: () => void;
}

/** Time that moves only when it is told to. Timers that are due together fire in the order that they were set. */
export class ManualClock implements Clock {
  #now: number;
  readonly #timers: Timer[] = [];

  constructor(start: number) {
    this.#now = start;
  }

  /** The earliest first. */
  get timers(): readonly Timer[] {
    return this.#timers;
  }

  now = (): number => this.#now;

  after(delayMs: number, action: () => void): Cancel {
    const timer = { at: this.#now + Math.max(0, Math.ceil(delayMs)), action };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return () => void this.#remove(timer);
  }

  soon(action: () => void): void {
    this.after(0, action);
  }

  /** Never backwards. It fires nothing. */
  moveTo(time: number): void {
    this.#now = Math.max(this.#now, time);
  }

  /** Moves on to the timer's time, and fires it unless it has been cancelled. */
  fire(timer: Timer): void {
    if (!this.#remove(timer)) return;
    this.moveTo(timer.at);
    timer.action();
  }

  #remove(timer: Timer): boolean {
    const index = this.#timers.indexOf(timer);
    if (index >= 0) this.#timers.splice(index, 1);
    return index >= 0;
  }
}
