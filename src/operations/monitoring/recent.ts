import type { Clock } from "../../base/index.ts";

/** An answer is reused for this many times what it cost, so all who watch take a tenth of the store's time at most. */
const reuseFactor = 10;
/** An answer that costs less is never reused. */
const cheapMs = 100;

/** Shares the answers to costly questions among the callers of one node. */
export class RecentAnswers {
  readonly #clock: Clock;
  readonly #answers = new Map<string, { readonly answer: Promise<unknown>; goodUntil: number }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get<T>(question: string, ask: () => Promise<T>): Promise<T> {
    const askedAt = this.#clock.now();
    const known = this.#answers.get(question);
    if (known && known.goodUntil > askedAt) return known.answer as Promise<T>;
    const entry = { answer: ask(), goodUntil: Infinity };
    this.#answers.set(question, entry);
    entry.answer.then(
      () => {
        const costMs = this.#clock.now() - askedAt;
        entry.goodUntil = costMs < cheapMs ? 0 : askedAt + costMs * reuseFactor;
      },
      () => (entry.goodUntil = 0),
    );
    return entry.answer;
  }
}
