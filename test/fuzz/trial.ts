import { describeError, WaybillError } from "../../src/base/index.ts";
import { Random } from "../simulation/random.ts";
import { mutate } from "./mutations.ts";
import type { Seed, Targets } from "./targets.ts";

/** The words of a JavaScript error, or of a value that was not meant to be shown. */
const leak =
  /Cannot (read|set|destructure|convert) |is not (a function|iterable)|\w is not defined(?! here)|call stack|Invalid (string|array) length|Internal error|\[object \w+\]|native code/;

/** The same target, number and growth always give the same input. */
export function caseOf(targets: Targets, target: string, number: number, growth: number): Seed {
  const random = new Random(number);
  const seed = targets[target]!(random);
  return { ...seed, content: mutate(seed.content, { random, growth }) };
}

/** What is wrong with how an input was taken. A result, findings and a `WaybillError` are all fine. */
export async function faultOf({ content, read }: Seed): Promise<string | undefined> {
  try {
    return (await read(content))?.map(({ message }) => message).find((message) => leak.test(message));
  } catch (error) {
    if (!(error instanceof WaybillError)) return (error as Error).stack ?? String(error);
    return leak.test(error.message) ? describeError(error) : undefined;
  }
}
