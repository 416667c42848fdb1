import { codeOf, describeError, WaybillError } from "../base/index.ts";
import { splitPropertyKey, type Context } from "../messages/index.ts";
import type { Failure } from "./step.ts";

/** The fault is this machine's or the store's, so it says nothing about the message. */
export function isOutage(error: unknown): boolean {
  return /^(store\.|node\.|ENOSPC$|EDQUOT$|EMFILE$|ENFILE$|EIO$)/.test(codeOf(error));
}

const longestReason = 4_000;

export function failureOf(error: unknown): Failure {
  return { code: codeOf(error), reason: storable(describeError(error)) };
}

/** PostgreSQL's text cannot hold a NUL. */
export function storable(reason: string): string {
  return reason.slice(0, longestReason).replaceAll("\0", "\uFFFD") || "No reason was given.";
}

export function noSubscriber(service: string, context: Context): WaybillError {
  const type = context.text("BTS.MessageType");
  const own = [...context.promoted].filter(([key]) => !key.startsWith("BTS.")).slice(0, 8);
  const values = own.map(([key, value]) => `${splitPropertyKey(key).name} = ${JSON.stringify(value)}`).join(", ");
  return new WaybillError("routing.no-subscriber", {
    message: `Nothing subscribes to this ${type === undefined ? "message" : `${type} message`} from "${service}"${values && ` with ${values}`}.`,
    hint: "No send port's filter matches its promoted properties, and no orchestration waits for it. If it came too early, resume it once its orchestration waits. Otherwise correct it, or add a subscriber.",
  });
}

/** A reason without the properties that `noSubscriber` quotes, for those who may not see them. */
export function withoutValues(reason: string): string {
  return reason.replace(/(Nothing subscribes to this .*? from ".*?") with .*/s, "$1.");
}
