import {
  linkedRelease,
  mergeApplications,
  withStates,
  type Application,
  type Installed,
  type LinkedRelease,
} from "../applications/index.ts";
import { hasCode, type WaybillError } from "../base/index.ts";
import type { Deployment } from "../messagebox/index.ts";
import { manifestOf, type DeployedApplication } from "../operations/index.ts";
import { shellOf, type Absence } from "./absences.ts";
import type { NodeOptions, Runnable } from "./node-options.ts";

export interface Opened extends Runnable {
  readonly absent: readonly Absence[];
}

interface Choice {
  readonly wanted?: readonly DeployedApplication[];
  readonly mayBeAbsent?: (application: Installed) => boolean;
}

interface Entry {
  readonly runnable: Promise<Runnable>;
  users: number;
}

/** Each application is compiled once, and keeps its workers, through all the deployments that leave it as it is. */
export class LoadedApplications {
  readonly #load: NodeOptions["load"];
  readonly #entries = new Map<string, Entry>();

  constructor(load: NodeOptions["load"]) {
    this.#load = load;
  }

  /** The `wanted` among a deployment's applications, as one. It does without those that fail and `mayBeAbsent`. */
  async open(
    all: readonly DeployedApplication[],
    { wanted = all, mayBeAbsent = () => false }: Choice = {},
  ): Promise<Opened> {
    const held = wanted.map((one) => this.#hold(linkedRelease(one, all)));
    let closed: Promise<void> | undefined;
    const close = (): Promise<void> => (closed ??= Promise.all(held.map(({ letGo }) => letGo())).then(() => {}));
    try {
      const outcomes = await Promise.all(
        wanted.map((one, index) =>
          held[index]!.runnable.then(
            (runnable) => asInstalled(runnable, one),
            (cause: unknown): Absence => {
              const { footprint } = one.outline;
              if (!footprint || !mayBeAbsent(one) || !hasCode(cause, "application.cannot-run")) throw cause;
              return { ...one, footprint, cause: cause as WaybillError };
            },
          ),
        ),
      );
      const absent = outcomes.filter((outcome) => "cause" in outcome);
      const loaded = outcomes.filter((outcome): outcome is Application => !("cause" in outcome));
      if (loaded.length === 0 && absent.length > 0) throw absent[0]!.cause;
      const merged = mergeApplications([...loaded, ...absent.map((one) => shellOf(one, loaded[0]!))]);
      const application = absent.length === 0 ? merged : { ...merged, name: loaded.map(({ name }) => name).join(", ") };
      return { application, absent, close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  /** As much of a deployment as this node can run. */
  openMost(deployment: Deployment): Promise<Opened> {
    return this.open(manifestOf(deployment).applications, { mayBeAbsent: () => true });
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
    const forget = (): boolean => this.#entries.get(key) === entry && this.#entries.delete(key);
    if (entry.users === 0) {
      this.#entries.set(key, entry);
      // The next deployment tries it again.
      entry.runnable.catch(forget);
    }
    entry.users++;
    const letGo = async (): Promise<void> => {
      if (--entry.users > 0) return;
      forget();
      await entry.runnable.then((loaded) => loaded.close()).catch(() => {});
    };
    return { runnable: entry.runnable, letGo };
  }
}

function asInstalled({ application }: Runnable, { name, states, breakpoints }: Installed): Application {
  return withStates({ ...application, name }, states, breakpoints);
}
