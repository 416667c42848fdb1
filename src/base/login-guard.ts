import type { Clock } from "./clock.ts";
import { WaybillError } from "./errors.ts";

/** Four tries in the first hour and then one an hour, which is below the usual limits that lock an account. */
const pausesMs = [30_000, 150_000, 750_000, 3_600_000];

class LoginPaused extends WaybillError {
  readonly refusal: WaybillError;
  readonly until: number;

  constructor(refusal: WaybillError, until: number) {
    const { code, message, hint = "", blame } = refusal;
    const time = `${new Date(until).toISOString().slice(11, 19)} UTC`;
    const pause = `Lest the account be locked, no login is tried before ${time}, or a restart or a new secret.`;
    super(code, { message, hint: `${hint} ${pause}`.trim(), blame, cause: refusal });
    this.refusal = refusal;
    this.until = until;
  }
}

/** Keeps a wrong password from locking its account. A refusal is an error whose code ends in `.login-refused`. */
export class LoginGuard {
  readonly #clock: Clock;
  #refusals = 0;
  #pause: LoginPaused | undefined;
  #isAccepted = false;
  #trial: Promise<unknown> | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** After a refusal this fails at once, for a time that grows. Until a login is accepted, only one is tried at a time. */
  async attempt<T>(signIn: () => Promise<T>): Promise<T> {
    if (this.#trial) await this.#trial;
    if (this.#pause && this.#clock.now() < this.#pause.until) throw this.#pause;
    const signingIn = this.#watch(signIn);
    if (!this.#isAccepted) await (this.#trial = signingIn.finally(() => (this.#trial = undefined)));
    return signingIn;
  }

  async #watch<T>(signIn: () => Promise<T>): Promise<T> {
    try {
      const result = await signIn();
      this.#isAccepted = true;
      this.#refusals = 0;
      return result;
    } catch (error) {
      if (!(error instanceof WaybillError) || !error.code.endsWith(".login-refused")) throw error;
      throw this.#pauseAfter(error instanceof LoginPaused ? error.refusal : error);
    }
  }

  #pauseAfter(refusal: WaybillError): LoginPaused {
    const now = this.#clock.now();
    const sincePauseMs = now - (this.#pause?.until ?? 0);
    if (this.#pause && sincePauseMs < 0) return this.#pause;
    if (sincePauseMs > pausesMs.at(-1)!) this.#refusals = 0;
    this.#isAccepted = false;
    return (this.#pause = new LoginPaused(refusal, now + (pausesMs[this.#refusals++] ?? pausesMs.at(-1)!)));
  }
}
