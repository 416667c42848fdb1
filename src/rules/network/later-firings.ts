/** The firings after those that can be described. A loop fires millions of times, so only the rules' names are kept. */
export class LaterFirings {
  count = 0;
  /** Each name stands for as many firings in a row as `#repeats` has in its place. */
  readonly #names: string[] = [];
  readonly #repeats: number[] = [];

  add(name: string): void {
    this.count++;
    if (this.#names.at(-1) !== name) {
      this.#names.push(name);
      this.#repeats.push(0);
    }
    this.#repeats[this.#repeats.length - 1]!++;
  }

  get names(): string[] {
    return this.#names.flatMap((name, place) => Array<string>(this.#repeats[place]!).fill(name));
  }
}
