import type { Clock } from "../../src/base/index.ts";

/**
 * One life of a process. Everything that it waits for comes through its clock, so freezing it holds all of that back,
 * and killing it drops all of it.
 */
export class Machine implements Clock {
  state: "running" | "frozen" | "dead" = "running";
  readonly whenDead: (() => void)[] = [];
  readonly #world: Clock;
  readonly #skewMs: number;
  readonly #heldBack: (() => void)[] = [];

  constructor(world: Clock, skewMs: number) {
    this.#world = world;
    this.#skewMs = skewMs;
  }

  now = () => this.#world.now() + this.#skewMs;

  after(delayMs: number, action: () => void) {
    let isCancelled = false;
    const fire = () => {
      if (this.state === "frozen") this.#heldBack.push(fire);
      else if (this.state === "running" && !isCancelled) action();
    };
    const cancel = this.#world.after(delayMs, fire);
    return () => {
      isCancelled = true;
      cancel();
    };
  }

  soon(action: () => void) {
    this.after(0, action);
  }

  /** Never resolves on a machine that dies first. */
  wait = (delayMs: number) => new Promise<void>((resolve) => this.after(delayMs, resolve));

  freeze(forMs: number) {
    if (this.state !== "running") return;
    this.state = "frozen";
    this.#world.after(forMs, () => {
      if (this.state === "frozen") this.state = "running";
      for (const fire of this.#heldBack.splice(0)) this.#world.soon(fire);
    });
  }

  kill() {
    if (this.state === "dead") return;
    this.state = "dead";
    for (const action of this.whenDead) action();
  }
}
