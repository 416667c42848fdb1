import { userInfo } from "node:os";
import { Access, type Caller } from "../access/index.ts";
import { ApiError, send } from "../api/index.ts";
import { createIds, describeError, systemClock, WaybillError } from "../base/index.ts";
import { download, perform, type Download, type InputOf, type Operation, type OutputOf } from "../operations/index.ts";
import type { Store } from "../messagebox/index.ts";
import type { StorePurpose } from "../stores/index.ts";
import { withStore, type TargetOptions } from "./store-option.ts";
import { printable } from "./terminal.ts";

export type Call = <O extends Operation>(operation: O, input: InputOf<O>) => Promise<OutputOf<O>>;

/** Runs one operation: on the node at `--url`, or else here, on the store. */
export function call<O extends Operation>(
  options: TargetOptions,
  operation: O,
  input: InputOf<O>,
): Promise<OutputOf<O>> {
  return withCalls(options, (callOne) => callOne(operation, input));
}

/** The same for several calls, and for a download, which must be read before the store is closed. */
export function withCalls<T>(
  options: TargetOptions,
  work: (call: Call) => Promise<T>,
  purpose: StorePurpose = "inspect",
): Promise<T> {
  if (options.url !== undefined) return work(remoteCall(options.url, options.token));
  return withStore(options, purpose, (store) => {
    const context = { store, clock: systemClock, newId: createIds(systemClock), caller: localCaller() };
    return work((operation, input) => perform(operation, input, context));
  });
}

const itemsPerPage = 500;

/** Follows a list from page to page, for at most `most` items. */
export async function* pagesOf<Item>(
  fetchPage: (page: { cursor: string | undefined; limit: number }) => Promise<{ items: Item[]; next: string | null }>,
  most = Infinity,
): AsyncIterable<Item[]> {
  for (let cursor: string | null | undefined, left = most; cursor !== null && left > 0;) {
    const { items, next } = await fetchPage({ cursor, limit: Math.min(left, itemsPerPage) });
    yield items;
    left -= items.length;
    cursor = next;
  }
}

/** Whoever can open the store can do anything to it, so a local command is an administrator's. */
export function localCaller(): Caller {
  return { name: userName(), role: "administrator", party: null, via: "local" };
}

/** For an act that is no operation, as it needs this machine's files or a store that is not open. */
export async function recordLocalAct(store: Store, name: string, detail: Record<string, unknown>): Promise<void> {
  const { trail } = new Access({ store, clock: systemClock, newId: createIds(systemClock) });
  await trail.record(localCaller(), name, "done", detail);
}

function remoteCall(url: string, token: string | undefined): Call {
  if (!token) {
    throw new WaybillError("usage.no-token", {
      message: "--url needs an API token.",
      hint: "Set WAYBILL_TOKEN to one that `waybill tokens create` gave.",
      blame: "usage",
    });
  }
  return async <O extends Operation>(operation: O, input: InputOf<O>) => {
    try {
      const response = await send(operation.route, input as object, { url, token });
      return (operation.output === download ? downloadOf(response) : await response.json()) as OutputOf<O>;
    } catch (error) {
      throw remoteFailure(url, error);
    }
  };
}

function downloadOf({ headers, body }: Response): Download {
  const [, fileName = ""] = /filename\*=UTF-8''(.*)/.exec(headers.get("content-disposition") ?? "") ?? [];
  return { fileName: decodeURIComponent(fileName), chunks: (body as AsyncIterable<Uint8Array> | null) ?? [] };
}

function remoteFailure(url: string, error: unknown): WaybillError {
  if (error instanceof ApiError) {
    const { code, message, hint } = error.problem;
    const lines = message.split("\n").map(printable).join("\n");
    return new WaybillError(code, { message: lines, hint, blame: error.status < 500 ? "input" : "environment" });
  }
  return new WaybillError("api.unreachable", {
    message: `${url} did not answer as a Waybill node (${describeError((error as Error).cause ?? error)}).`,
    hint: "Give the address that ends the node's `ready` line.",
    blame: "environment",
  });
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run as a user that has no name.
    return `user ${process.getuid?.()}`;
  }
}
