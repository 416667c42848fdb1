import type { Installed } from "../applications/index.ts";
import { describeError } from "../base/index.ts";
import { giveVerdict, openTrials, type Database, type Trial } from "../messagebox/index.ts";
import { manifestOf } from "../operations/index.ts";
import type { LoadedApplications } from "./loaded-applications.ts";
import type { Runnable } from "./node-options.ts";

// Long enough for the slowest node, after which the deployment becomes current.
const keepForBeats = 30;

/** Loads each deployment that is proposed, and says whether it could. What it loaded makes the switch immediate. */
export class Trials {
  readonly #database: Database;
  readonly #session: string;
  readonly #applications: LoadedApplications;
  #ready: { readonly runnable: Runnable; beats: number } | undefined;
  #attending: Promise<void> | undefined;

  constructor(database: Database, session: string, applications: LoadedApplications) {
    this.#database = database;
    this.#session = session;
    this.#applications = applications;
  }

  /** A release that is `absent` already is no reason to refuse a change to another application. */
  beat(absent: readonly Installed[]): void {
    if (this.#ready && this.#ready.beats++ > keepForBeats) void this.#keep(undefined);
    // The beat itself reports a store that is away.
    this.#attending ??= this.#attend(absent)
      .catch(() => {})
      .finally(() => (this.#attending = undefined));
  }

  async close(): Promise<void> {
    await this.#attending;
    await this.#keep(undefined);
  }

  async #attend(absent: readonly Installed[]): Promise<void> {
    for (const trial of await openTrials(this.#database, this.#session)) {
      await giveVerdict(this.#database, trial.id, this.#session, null);
      await giveVerdict(this.#database, trial.id, this.#session, await this.#problemWith(trial, absent));
    }
  }

  async #problemWith(trial: Trial, absent: readonly Installed[]): Promise<string> {
    const mayBeAbsent = ({ release }: Installed): boolean =>
      absent.some((one) => one.release.version === release.version);
    try {
      await this.#keep(await this.#applications.open(manifestOf(trial).applications, { mayBeAbsent }));
      return "";
    } catch (error) {
      return describeError(error);
    }
  }

  async #keep(runnable: Runnable | undefined): Promise<void> {
    const before = this.#ready;
    this.#ready = runnable && { runnable, beats: 0 };
    await before?.runnable.close();
  }
}
