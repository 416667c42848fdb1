import { WaybillError } from "../base/index.ts";

/** A test runner prints only an error's message, so the remedy belongs in that and not in a hint. */
export function misuse(code: string, message: string): WaybillError {
  return new WaybillError(`test.${code}`, { message });
}
