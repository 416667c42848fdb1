import {
  linkedRelease,
  mergeApplications,
  withStates,
  type Application,
  type Installed,
  type LinkedRelease,
} from "../applications/index.ts";
import type { Deployment } from "../messagebox/index.ts";
import type { NodeOptions, Runnable } from "./node-options.ts";

interface Entry {
  readonly runnable: Promise<Runnable>;
  users: number;
}

export function applicationsOf({ manifest }: Pick<Deployment, "manifest">): readonly Installed[] {
  return (JSON.parse(manifest) as { applications: readonly Installed[] }).applications;
}

/** Each application is compiled once, and keeps its workers, through all the deployments that leave it as it is. */
export class LoadedApplications {
  readonly #load: NodeOptions["load"];
  readonly #entries = new Map<string, Entry>();

  constructor(load: NodeOptions["load"]) {
    this.#load = load;
  }

  /** The `wanted` among a deployment's applications, as one. */
  async open(all: readonly Installed[], wanted = all): Promise<Runnable> {
    const held = wanted.map((one) => this.#hold(linkedRelease(one, all)));
    let closed: Promise<void> | undefined;
    const close = (): Promise<void> => (closed ??= Promise.all(held.map(({ letGo }) => letGo())).then(() => {}));
    try {
      const runnables = await Promise.all(held.map(({ runnable }) => runnable));
      const applications = wanted.map((one, index) => asInstalled(runnables[index]!, one));
      return { application: mergeApplications(applications), close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  /** Gives `work` one of a deployment's applications by itself. It is loaded only if nothing else holds it. */
  async lend<T>(wanted: Installed, all: readonly Installed[], work: (loaded: Runnable) => Promise<T> | T): Promise<T> {
    const { runnable, letGo } = this.#hold(linkedRelease(wanted, all));
    try {
      const loaded = await runnable;
      return await work({ ...loaded, application: asInstalled(loaded, wanted) });
    } finally {
      await letGo();
    }
  }

  #hold(release: LinkedRelease): { runnable: Promise<Runnable>; letGo: () => Promise<void> } {
    const key = JSON.stringify(
      [release, ...release.references].map((one) => [one.hash, one.baseFolder, one.secretsVersion]),
    );
    const entry = this.#entries.get(key) ?? { runnable: this.#load(release), users: 0 };
    this.#entries.set(key, entry);
    entry.users++;
    const letGo = async (): Promise<void> => {
      if (--entry.users > 0) return;
      this.#entries.delete(key);
      await entry.runnable.then((loaded) => loaded.close()).catch(() => {});
    };
    return { runnable: entry.runnable, letGo };
  }
}

function asInstalled({ application }: Runnable, { name, states, breakpoints }: Installed): Application {
  return withStates({ ...application, name }, states, breakpoints);
}
