import { isBadInput, WaybillError, type ErrorDetails } from "../base/index.ts";

export interface RetryAdvice {
  /** No retry on this transport can succeed. */
  readonly permanent?: boolean;
  /** The destination asked us to wait at least this long. */
  readonly retryAfterMs?: number;
}

/** A failed send that says how to retry. Any other error is retried as the port's settings say. */
export class SendFailure extends WaybillError {
  readonly advice: RetryAdvice;

  constructor(code: string, details: ErrorDetails & RetryAdvice) {
    super(code, { blame: "environment", ...details });
    this.advice = { permanent: details.permanent, retryAfterMs: details.retryAfterMs };
  }
}

/** Throws an error about a message itself as a failure that no retry can mend, and any other as it is. */
export function refuseMessage(error: unknown, hint?: string): never {
  if (!isBadInput(error)) throw error;
  const { code, message, line, column } = error;
  throw new SendFailure(code, { message, hint: hint ?? error.hint, line, column, blame: "input", permanent: true });
}
