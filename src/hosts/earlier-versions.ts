import type { Application } from "../applications/index.ts";
import type { NodeOptions, Runnable } from "./node-options.ts";

interface Entry {
  readonly runnable: Promise<Runnable>;
  users: number;
  usedAt: number;
}

const idleMs = 60_000;

/** An instance keeps the code that it started with. Such a deployment is loaded when one of its instances wakes. */
export class EarlierVersions {
  readonly #options: NodeOptions;
  readonly #entries = new Map<number, Entry>();

  constructor(options: NodeOptions) {
    this.#options = options;
  }

  async use<T>(version: number, work: (application: Application) => Promise<T>): Promise<T> {
    const entry = this.#entries.get(version) ?? { runnable: this.#load(version), users: 0, usedAt: 0 };
    this.#entries.set(version, entry);
    entry.users++;
    try {
      const { application } = await entry.runnable.catch((error: unknown) => {
        this.#entries.delete(version);
        throw error;
      });
      return await work(application);
    } finally {
      entry.users--;
      entry.usedAt = this.#options.clock.now();
    }
  }

  closeIdle(): void {
    const now = this.#options.clock.now();
    for (const [version, { users, usedAt }] of this.#entries)
      if (users === 0 && now - usedAt > idleMs) void this.#close(version);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#entries.keys()].map((version) => this.#close(version)));
  }

  async #load(version: number): Promise<Runnable> {
    const history = await this.#options.store.deployments.history();
    return this.#options.load(history.find((deployment) => deployment.version === version)!);
  }

  async #close(version: number): Promise<void> {
    const { runnable } = this.#entries.get(version)!;
    this.#entries.delete(version);
    await runnable.then((loaded) => loaded.close()).catch(() => {});
  }
}
