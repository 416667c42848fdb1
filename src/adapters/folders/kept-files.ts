import { dayMs } from "../../base/index.ts";
import type { Receipt, ReceiveServices } from "../adapter.ts";
import type { FileFacts } from "./folder.ts";

export interface KeepingRules {
  /** Take a file again when its size or time changes. */
  readonly againIfChanged: boolean;
  /** Take every file again once in each such period. */
  readonly againEveryMs: number | undefined;
}

const centuryMs = 36_500 * dayMs;

/** Knows which of the files that stay in a folder have been taken. After a restart their receipts tell. */
export class KeptFiles {
  readonly #rules: KeepingRules;
  readonly #services: ReceiveServices;
  readonly #receiptKeys = new Map<string, string>();

  constructor(rules: KeepingRules, services: ReceiveServices) {
    this.#rules = rules;
    this.#services = services;
  }

  receiptOf({ name, size, modifiedAt }: FileFacts): Receipt {
    const { againIfChanged, againEveryMs } = this.#rules;
    const version = againIfChanged ? `${size}:${Math.floor(modifiedAt)}` : "";
    const period = againEveryMs ? Math.floor(this.#services.clock.now() / againEveryMs) : "";
    return { key: `${name}/${version}/${period}`, keepMs: againEveryMs ? 2 * againEveryMs : centuryMs };
  }

  has(file: FileFacts): boolean {
    return this.#receiptKeys.get(file.name) === this.receiptOf(file).key;
  }

  add({ name }: FileFacts, { key }: Receipt): void {
    if (this.#receiptKeys.get(name) !== key) this.#forget(name);
    this.#receiptKeys.set(name, key);
  }

  /** Forgets the files that have gone, so that one of the same name is new. */
  keepOnly(names: readonly string[]): void {
    const present = new Set(names);
    for (const name of this.#receiptKeys.keys()) if (!present.has(name)) this.#forget(name);
  }

  #forget(name: string): void {
    const key = this.#receiptKeys.get(name);
    if (key !== undefined) this.#services.forget(key);
    this.#receiptKeys.delete(name);
  }
}
