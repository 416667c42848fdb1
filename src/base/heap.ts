import { setFlagsFromString } from "node:v8";

/** On a machine with much memory, V8 lets garbage reach three times what is in use. This allows only `percent` of it. */
export function limitGarbage(percent: number): void {
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}
