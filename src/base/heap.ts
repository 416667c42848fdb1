import { setFlagsFromString } from "node:v8";

/** On a machine with much memory, V8 lets garbage reach four times what is in use. This trades some speed for memory. */
export function keepHeapSmall(isWanted = true): void {
  setFlagsFromString(`--heap-growing-percent=${isWanted ? 50 : 0}`);
}
