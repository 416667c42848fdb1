import type { Message } from "../../messages/index.ts";
import type { Arrival, StepInput } from "../orchestration.ts";
import type { Attempt } from "./state.ts";

const idOf = ({ context }: Message): string | undefined => context.text("BTS.MessageID");

/** The unread messages of one step. */
export class Inbox {
  readonly consumed: number[] = [];
  /** Counts the times that a message was not found which may be there all the same, or a task had yet to answer. */
  doubts = 0;
  readonly #arrivals: readonly Arrival[];
  /** The keys whose oldest messages are sure to be given. Undefined if all are. */
  readonly #complete: readonly string[] | undefined;
  readonly #reserved: Set<string | undefined>;
  /** Those of the messages that this step has read. Others may stand behind them. */
  readonly #keysRead = new Set<string>();

  /** `reserved` are the ids of the messages that open atomic scopes have read. */
  constructor({ arrivals, hasMore }: StepInput, waitedFor: readonly string[], reserved: readonly string[]) {
    this.#arrivals = arrivals;
    this.#complete = hasMore ? waitedFor : undefined;
    this.#reserved = new Set(reserved);
  }

  get first(): Arrival | undefined {
    return this.#arrivals[0];
  }

  at(place: number): Arrival {
    return this.#arrivals[place]!;
  }

  /** The place of the oldest message for a key, unless that came after `latest`. */
  find(key: string, latest: number): number | undefined {
    const isSure = this.#complete?.includes(key) ?? true;
    const place = isSure ? this.#arrivals.findIndex((one, at) => one.keys.includes(key) && this.#isFree(at)) : -1;
    if (place >= 0) return this.at(place).at <= latest ? place : undefined;
    if (this.#complete && (!isSure || this.#keysRead.has(key))) this.doubts++;
    return undefined;
  }

  get held(): { count: number; keys: string[] } | undefined {
    if (this.#reserved.size === 0) return undefined;
    const taken = this.#arrivals.filter(({ message }) => this.#reserved.has(idOf(message)));
    return { count: taken.length, keys: [...new Set(taken.flatMap(({ keys }) => keys))] };
  }

  take(place: number, attempt?: Attempt): void {
    if (this.#complete) for (const key of this.at(place).keys) this.#keysRead.add(key);
    const id = attempt && idOf(this.at(place).message);
    if (id === undefined) return void this.consumed.push(place);
    attempt!.taken.push(id);
    this.#reserved.add(id);
  }

  commit(attempt: Attempt): void {
    if (attempt.taken.length === 0) return;
    const taken = new Set<string | undefined>(attempt.taken);
    this.#arrivals.forEach(({ message }, place) => taken.has(idOf(message)) && this.consumed.push(place));
    this.release(attempt);
  }

  release({ taken }: Attempt): void {
    for (const id of taken) this.#reserved.delete(id);
  }

  #isFree(place: number): boolean {
    return !this.consumed.includes(place) && !this.#reserved.has(idOf(this.at(place).message));
  }
}
