import type { Application } from "../applications/index.ts";
import { WaybillError } from "../base/index.ts";
import { manifestOf } from "../operations/index.ts";
import type { LoadedApplications } from "./loaded-applications.ts";
import type { NodeOptions, Runnable } from "./node-options.ts";

interface Entry {
  readonly runnable: Promise<Runnable>;
  users: number;
  usedAt: number;
}

const idleMs = 60_000;

/** An instance keeps the code that it started with. Its application is loaded as it was then when the instance wakes. */
export class EarlierVersions {
  readonly #options: NodeOptions;
  readonly #applications: LoadedApplications;
  readonly #entries = new Map<string, Entry>();

  constructor(options: NodeOptions, applications: LoadedApplications) {
    this.#applications = applications;
    this.#options = options;
  }

  async use<T>(version: number, orchestration: string, work: (application: Application) => Promise<T>): Promise<T> {
    const key = `${version} ${orchestration}`;
    const entry = this.#entries.get(key) ?? { runnable: this.#load(version, orchestration), users: 0, usedAt: 0 };
    this.#entries.set(key, entry);
    entry.users++;
    try {
      const { application } = await entry.runnable.catch((error: unknown) => {
        this.#entries.delete(key);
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
    for (const [key, { users, usedAt }] of this.#entries)
      if (users === 0 && now - usedAt > idleMs) void this.#close(key);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#entries.keys()].map((key) => this.#close(key)));
  }

  async #load(version: number, orchestration: string): Promise<Runnable> {
    const deployment = await this.#options.store.deployments.get(version);
    if (deployment === undefined)
      throw new WaybillError("deployment.collected", { message: `The store no longer has deployment ${version}.` });
    const all = manifestOf(deployment).applications;
    const owners = all.filter(({ outline }) =>
      outline.parts.some(({ kind, name }) => kind === "orchestration" && name === orchestration),
    );
    return this.#applications.open(all, { wanted: owners });
  }

  async #close(key: string): Promise<void> {
    const { runnable } = this.#entries.get(key)!;
    this.#entries.delete(key);
    await runnable.then((loaded) => loaded.close()).catch(() => {});
  }
}
