import { WaybillError, type Place } from "./errors.ts";

export const KiB = 1024;
export const MiB = 1024 * KiB;
export const GiB = 1024 * MiB;

/** Bounds on input. Each is set under `limits` in waybill.yaml, and an error names the one that was passed. */
export interface Limits {
  readonly bodyBytes: number;
  readonly httpBodyBytes: number;
  /** A document that must be held as a tree. */
  readonly treeBytes: number;
  readonly xmlDepth: number;
  /** All the text that one document's entities may expand to. */
  readonly entityBytes: number;
  /** One call of user code. */
  readonly userCodeMs: number;
  /** The memory of a process that runs user code. */
  readonly userCodeBytes: number;
}

export const defaultLimits: Limits = {
  bodyBytes: 4 * GiB,
  httpBodyBytes: 256 * MiB,
  treeBytes: 256 * MiB,
  xmlDepth: 1_000,
  entityBytes: 10 * MiB,
  userCodeMs: 60_000,
  userCodeBytes: 3 * GiB,
};

export function isStackOverflow(error: unknown): boolean {
  return error instanceof RangeError && error.message.includes("call stack");
}

/** For work that recurses over a user's file: running out of stack is then a fault of `what`, such as "The schema". */
export function withinStack<T>(what: string, place: Place, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!isStackOverflow(error)) throw error;
    const { file, line, column } = place;
    const message = `${what} nests too deeply, or chains too many parts.`;
    throw new WaybillError("limit.too-deep", { message, hint: "Split it up.", file, line, column });
  }
}
