import { WaybillError } from "./errors.ts";

/** Marks what a stub still lacks. A module that calls it is reported by `check`, and nothing uses it. */
export function notWritten(what: string): never {
  throw new WaybillError("stub.not-written", { message: `${what} has not been written yet.`, symbol: what });
}
